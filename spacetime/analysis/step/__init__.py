"""The step diameter: how far apart the cells are that one step of the algorithm touches."""

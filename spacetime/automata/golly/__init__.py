"""An automaton as Golly runs it, with one finite state for a whole cell."""

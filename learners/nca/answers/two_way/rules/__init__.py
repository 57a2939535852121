"""The kinds of rule. Each has a function from a space and some batches to an automaton."""

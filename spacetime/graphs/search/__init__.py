"""The formula search on graphs: from a function's answers to a rule."""

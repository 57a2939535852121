"""From a model's tables to formulas in the notation, and from those to a task file."""

"""The search for formulas over the integers."""

"""Layouts as integer relations, which isl decides at every size at once."""

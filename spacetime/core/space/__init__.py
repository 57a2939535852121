"""Lattices, adjacencies and encodings: where the arrays lie."""

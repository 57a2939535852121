"""Graphs: lattices that come with the input, and rules that read along their edges."""

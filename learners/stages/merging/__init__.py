"""Automaton inference by state merging: on a chain, and on a grid, one line after another."""

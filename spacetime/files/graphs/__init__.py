"""Graphs in files: edge lists, GraphML, and a rule on graphs in a model file."""

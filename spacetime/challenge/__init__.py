"""Inputs that are likely to expose a wrong rule. `train` and `verify` try the same ones."""

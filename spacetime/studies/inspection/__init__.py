"""Instruments for seeing what a model learned."""

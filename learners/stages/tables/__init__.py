"""A sweep's rule as one table: running it, minimising it, repairing it and writing it down.

A cell is computed once, from its symbol and from a *message* sent by each of a few neighbours.
Each row of the table is an *entry*.
"""

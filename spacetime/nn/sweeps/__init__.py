"""The kit for learning an automaton that computes each cell once, after its neighbours.

Importing it imports isl and numba.
"""

from spacetime.automata.engines.jit import kernel
from spacetime.automata.sweep_order import sweep_direction
from spacetime.core.notation.dataflow import levels
from spacetime.nn.sweeps.affine_cells import AffineCellMap
from spacetime.nn.sweeps.substrates import TableEntries, entries_to_substrate

__all__ = [
    "AffineCellMap",
    "TableEntries",
    "entries_to_substrate",
    "kernel",
    "levels",
    "sweep_direction",
]

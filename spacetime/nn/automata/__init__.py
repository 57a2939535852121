"""The kit for learning an automaton whose states are the learner's own.

Importing it imports isl and numba.
"""

from spacetime.automata.engines.jit import kernel
from spacetime.automata.sweep_order import sweep_direction
from spacetime.core.notation.dataflow import levels
from spacetime.core.pictures import varied_rows
from spacetime.grammar.pushdown import Pushdown
from spacetime.grammar.trellis import Trellis
from spacetime.nn.automata.affine_cells import AffineCellMap
from spacetime.nn.automata.substrates import TableEntries, entries_to_substrate
from spacetime.nn.automata.writer import AutomatonWriter, substrate_rule, wrong_problems

__all__ = [
    "AffineCellMap",
    "AutomatonWriter",
    "Pushdown",
    "TableEntries",
    "Trellis",
    "entries_to_substrate",
    "kernel",
    "levels",
    "substrate_rule",
    "sweep_direction",
    "varied_rows",
    "wrong_problems",
]

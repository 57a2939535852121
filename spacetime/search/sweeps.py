"""Sweeps: automata that compute each cell once, from the messages of a few earlier neighbours."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from spacetime.automata.sweep_order import sweep_direction
from spacetime.core.examples import Batch
from spacetime.core.notation.dataflow import levels
from spacetime.core.space.adjacency import Moore, VonNeumann
from spacetime.core.types import Bools, Cell, Ints, Sizes

if TYPE_CHECKING:
    from spacetime.search.spaces import CellularSpace, LaidOut

_PROBE = 4


@dataclass(frozen=True)
class CellOrder:
    """The cells between the inputs and the outputs, each after those that send it messages."""

    cells: Ints
    """Their numbers on the lattice."""
    reach: Bools
    """(cells, input symbols): whether the symbol can affect the cell."""
    skips_blanks: bool
    """Whether cells were left out because no input reaches them."""


class Sweep:
    """The wiring of an automaton that computes each cell once, from messages at `offsets`.

    A sweep with at most one offset is a *chain*.
    """

    def __init__(self, space: CellularSpace, offsets: Sequence[Cell]) -> None:
        self.space, self.offsets, self._order = space, tuple(offsets), cache(self._find_order)
        self._probe = space.signature.equal_sizes(_PROBE)

    def order(self, sizes: Sizes) -> CellOrder:
        return self._order(tuple(sizes.items()))

    def lay_out(self, batches: Sequence[Batch]) -> LaidOut:
        """Return the problems' cells, in the order in which they are computed."""
        return self.space.lay_out(batches, self.offsets, lambda sizes: self.order(sizes).cells)

    def times(self, sizes: Sizes) -> Ints:
        """Return a time for each cell that is later than its senders'. A cycle has the time -1."""
        space = self.space
        if space.links:
            senders = space.neighbours(sizes, self.offsets)
            return levels(len(senders), senders[senders >= 0], np.nonzero(senders >= 0)[0])
        weights = sweep_direction(self.offsets) or (0,) * space.axes
        return np.asarray(weights @ np.indices(space.at(sizes).shape).reshape(space.axes, -1))

    def _find_order(self, items: tuple[tuple[str, int], ...]) -> CellOrder:
        cells = self.space.at(sizes := dict(items))
        senders, count = self.space.neighbours(sizes, self.offsets), len(cells.inputs)
        order = np.argsort(self.times(sizes), kind="stable")
        # The extra row and column take the index -1.
        reach = np.zeros((count + 1, self.space.signature.symbol_count(sizes) + 1), bool)
        reach[np.arange(count)[:, None], cells.inputs] = True
        for cell in order:
            reach[cell] |= reach[senders[cell]].any(0)
        is_read = (cells.outputs >= 0).any(1)
        matters = np.append(is_read, False)
        for cell in order[::-1]:
            matters[senders[cell]] |= matters[cell]
        is_needed = reach[:-1, :-1].any(1) | is_read
        kept = order[(matters[:-1] & is_needed)[order]]
        return CellOrder(kept, reach[kept, :-1], bool((matters[:-1] & ~is_needed).any()))

    @cached_property
    def needless_connections(self) -> int | None:
        """How many inputs it joins to outputs that they were never seen to move.

        None if it fails to join an input to an output that it does move.
        """
        needless = 0
        for measured in self.space.dependencies:
            order, joined = self.order(measured.sizes), np.zeros_like(measured.moved)
            outputs = self.space.at(measured.sizes).outputs[order.cells]
            cells, slots = np.nonzero(outputs >= 0)
            joined[outputs[cells, slots]] = order.reach[cells]
            if (measured.moved & ~joined).any():
                return None
            needless += int((joined & ~measured.moved).sum())
        return needless

    @cached_property
    def quiescent_symbol(self) -> int | None:
        """If blank cells are skipped, their symbol. Given only zeros, it has to send zeros."""
        return self.space.blank if self.order(self._probe).skips_blanks else None

    @cached_property
    def likely_entries(self) -> int:
        """The size of the table, if each message has ten values."""
        inputs = self.space.at(self._probe).inputs[self.order(self._probe).cells]
        codes = [len(slot.array.alphabet) for slot in self.space.input_slots]
        symbols = np.where(np.unique(inputs >= 0, axis=0), codes, 1).prod(1).sum()
        return int(symbols * 10 ** len(self.offsets))

    @cached_property
    def shared(self) -> Bools:
        """(offsets, input slots): whether the sender always holds the same input symbol."""
        inputs = self.space.at(self._probe).inputs
        senders = self.space.neighbours(self._probe, self.offsets)
        is_same = (inputs[senders] == inputs[:, None]) | (senders < 0)[..., None]
        return np.asarray(is_same.all(0))

    @cached_property
    def contexts(self) -> Ints:
        """(offsets, symbols): a number for the inputs that sender and receiver share.

        A message may mean different things in different contexts.
        """
        radices = self.space.radices
        digits = np.indices(radices).reshape(len(radices), -1)
        rows = [np.unique(digits * s[:, None], axis=1, return_inverse=True)[1] for s in self.shared]
        return np.array(rows, np.int64).reshape(len(self.offsets), self.space.symbol_count)


def fitting_sweeps(space: CellularSpace, count: int) -> list[Sweep]:
    """Return the sweeps with this many offsets that fit the dependencies, the likeliest first."""
    # On three axes there are thousands of choices, unless the diagonals are left out.
    adjacency = VonNeumann() if space.axes > 2 and count > 1 else Moore()
    near = space.links or [
        o for o in adjacency.offsets(space.axes) if any(o) and space.is_adjacent(o)
    ]
    choices = list(combinations(near, count))
    if (hint := space.hint) is not None:
        choices = [tuple(hint)] if len(hint) == count else []
    sweeps = filter(_has_an_order, (Sweep(space, offsets) for offsets in choices))
    fitting = [sweep for sweep in sweeps if sweep.needless_connections is not None]
    return sorted(fitting, key=lambda s: (s.needless_connections or 0, np.abs(s.offsets).sum()))


def _has_an_order(sweep: Sweep) -> bool:
    """Return whether no cell hears from itself, as it would along an axis that wraps."""
    space = sweep.space
    if space.links:
        return all((sweep.times(sizes) >= 0).all() for sizes in space.problem_set.sizes())
    is_along_a_wrap = any(np.dot(np.abs(offset), space.wrap) for offset in sweep.offsets)
    return sweep_direction(sweep.offsets) is not None and not is_along_a_wrap

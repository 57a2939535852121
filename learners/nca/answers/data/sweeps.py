"""A layout with the offsets from which a cell gets messages, and its cells in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from spacetime import Batch, Bools, Ints, Sizes
from spacetime.nn.automata import AffineCellMap, sweep_direction

_PROBE = 4


@dataclass(frozen=True)
class CellOrder:
    """The cells between the inputs and the outputs, each after those that send it messages."""

    cells: Ints
    """Their numbers on the lattice."""
    sources: Ints
    """(cells, offsets): the sender's place in this order, or -1 for none."""
    reach: Bools
    """(cells, input symbols): whether the symbol can affect the cell."""
    skips_blanks: bool
    """Whether cells were left out because no input reaches them."""


class SweptProblems(NamedTuple):
    """Answered problems as one list of cells. Problem p has those from `start[p]`, in order."""

    start: Ints
    symbol: Ints
    source: Ints
    """(cells, offsets): the sender, counted from the problem's first cell, or -1."""
    target: Ints
    """(cells, output slots): the code to be read there, or -1."""


class Sweep:
    """The wiring of an automaton that computes each cell once, from messages at `offsets`."""

    def __init__(self, cell_map: AffineCellMap, offsets: Sequence[tuple[int, ...]]) -> None:
        self.cell_map, self.offsets, self._order = cell_map, tuple(offsets), cache(self._find_order)
        self._probe = cell_map.signature.equal_sizes(_PROBE)

    def order(self, sizes: Sizes) -> CellOrder:
        return self._order(tuple(sizes.items()))

    def _senders(self, shape: tuple[int, ...]) -> Ints:
        """Return the cell at each offset from each cell, or -1: (cells, offsets)."""
        cells = np.indices(shape).reshape(len(shape), -1).T
        there = cells[:, None] + np.array(self.offsets, int).reshape(-1, len(shape))
        inside = ((there >= 0) & (there < shape)).all(-1)
        return np.where(inside, there @ np.cumprod((*shape[1:], 1)[::-1])[::-1], -1)

    def _find_order(self, items: tuple[tuple[str, int], ...]) -> CellOrder:
        cells = self.cell_map.at(sizes := dict(items))
        senders, count, axes = self._senders(cells.shape), len(cells.inputs), len(cells.shape)
        weights = sweep_direction(self.offsets) or (0,) * axes
        order = np.argsort(weights @ np.indices(cells.shape).reshape(axes, -1), kind="stable")
        # The extra row and column take the index -1.
        reach = np.zeros((count + 1, self.cell_map.signature.symbol_count(sizes) + 1), bool)
        reach[np.arange(count)[:, None], cells.inputs] = True
        for cell in order:
            reach[cell] |= reach[senders[cell]].any(0)
        is_read = (cells.outputs >= 0).any(1)
        matters = np.append(is_read, False)
        for cell in order[::-1]:
            matters[senders[cell]] |= matters[cell]
        is_needed = reach[:-1, :-1].any(1) | is_read
        kept, place = order[(matters[:-1] & is_needed)[order]], np.full(count + 1, -1)
        place[kept] = np.arange(len(kept))
        skips_blanks = bool((matters[:-1] & ~is_needed).any())
        return CellOrder(kept, place[senders[kept]], reach[kept, :-1], skips_blanks)

    @cached_property
    def quiescent_symbol(self) -> int | None:
        """If blank cells are skipped, their symbol. Given only zeros, it has to send zeros."""
        return self.cell_map.blank if self.order(self._probe).skips_blanks else None

    @cached_property
    def likely_entries(self) -> int:
        """The size of the table, if each message has ten values."""
        inputs = self.cell_map.at(self._probe).inputs[self.order(self._probe).cells]
        codes = [len(array.alphabet) for array in self.cell_map.inputs]
        symbols = np.where(np.unique(inputs >= 0, axis=0), codes, 1).prod(1).sum()
        return int(symbols * 10 ** len(self.offsets))

    @cached_property
    def shared(self) -> Bools:
        """(offsets, input slots): whether the sender always holds the same input symbol."""
        cells = self.cell_map.at(self._probe)
        senders = self._senders(cells.shape)
        is_same = (cells.inputs[senders] == cells.inputs[:, None]) | (senders < 0)[..., None]
        return np.asarray(is_same.all(0))

    @cached_property
    def contexts(self) -> Ints:
        """(offsets, symbols): a number for the inputs that sender and receiver share.

        A message may mean different things in different contexts.
        """
        radices = self.cell_map.radices
        digits = np.indices(radices).reshape(len(radices), -1)
        rows = [np.unique(digits * s[:, None], axis=1, return_inverse=True)[1] for s in self.shared]
        return np.array(rows, np.int64).reshape(len(self.offsets), self.cell_map.symbol_count)

    def encode(self, batch: Batch) -> tuple[Ints, Ints]:
        """Return the symbols (problems, cells) and the targets (problems, cells, output slots)."""
        cells = self.order(batch.sizes).cells
        symbols = self.cell_map.symbols(batch.sizes, batch.inputs)[:, cells]
        targets = self.cell_map.output_codes(batch.sizes, batch.outputs)[:, cells]
        return symbols.astype(np.int32, order="C"), targets.astype(np.int16, order="C")

    def swept(self, batches: Sequence[Batch]) -> SweptProblems:
        symbols, targets = zip(*map(self.encode, batches), strict=True)
        sources = [
            np.tile(self.order(batch.sizes).sources.astype(np.int32), (len(batch.inputs), 1))
            for batch in batches
        ]
        lengths = np.concatenate([[0], *(np.full(*symbol.shape) for symbol in symbols)])
        return SweptProblems(
            lengths.cumsum(),
            np.concatenate([symbol.ravel() for symbol in symbols]),
            np.concatenate(sources),
            np.concatenate([target.reshape(-1, target.shape[-1]) for target in targets]),
        )

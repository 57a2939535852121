"""A frame with the neighbours that a cell hears, and problems laid out in the order of a sweep."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from spacetime.automata.sweep_order import sweep_direction
from spacetime.core.types import Bools, Cell, Ints, Sizes
from spacetime.learners.nca.answers.frames import Frame
from spacetime.supervision.problem_sets import Batch

_PROBE = 4


@dataclass(frozen=True)
class Route:
    """The cells that lie between an input and a readout, each after those that it hears."""

    inputs: Ints
    outputs: Ints
    sources: Ints
    """(cells, offsets): the cell heard, or -1."""
    reach: Bools
    """(cells, input symbols): what can affect the cell."""
    skips_blanks: bool


class Trials(NamedTuple):
    """Answered problems, cell after cell. Problem p has the cells from `start[p]`."""

    start: Ints
    symbol: Ints
    source: Ints
    """(cells, offsets), counted from the problem's first cell."""
    target: Ints
    """(cells, output slots): the code to be read there, or -1."""


class Sweep:
    def __init__(self, frame: Frame, offsets: Sequence[Cell]) -> None:
        self.frame, self.offsets, self._route = frame, tuple(offsets), cache(self._find_route)

    def route(self, sizes: Sizes) -> Route:
        return self._route(tuple(sizes.items()))

    def _heard(self, shape: tuple[int, ...]) -> Ints:
        cells = np.indices(shape).reshape(len(shape), -1).T
        there = cells[:, None] + np.array(self.offsets, int).reshape(-1, len(shape))
        inside = ((there >= 0) & (there < shape)).all(-1)
        return np.where(inside, there @ np.cumprod((*shape[1:], 1)[::-1])[::-1], -1)

    def _find_route(self, items: tuple[tuple[str, int], ...]) -> Route:
        laid = self.frame.lay(dict(items))
        heard, count = self._heard(laid.shape), len(laid.inputs)
        weights = sweep_direction(self.offsets) or (0,) * len(laid.shape)
        order = np.argsort(
            weights @ np.indices(laid.shape).reshape(len(weights), -1), kind="stable"
        )
        reach = np.zeros((count + 1, self.frame.signature.symbol_count(dict(items)) + 1), bool)
        reach[np.arange(count)[:, None], laid.inputs] = True
        for cell in order:
            reach[cell] |= reach[heard[cell]].any(0)
        is_read = (laid.outputs >= 0).any(1)
        matters = np.append(is_read, False)
        for cell in order[::-1]:
            matters[heard[cell]] |= matters[cell]
        # A blank cell that hears nothing says nothing, so those that no input reaches are left out.
        is_reached = reach[:-1, :-1].any(1)
        kept = order[(matters[:-1] & (is_reached | is_read))[order]]
        place = np.full(count + 1, -1)
        place[kept] = np.arange(len(kept))
        skips = bool((matters[:-1] & ~is_reached & ~is_read).any())
        return Route(
            laid.inputs[kept], laid.outputs[kept], place[heard[kept]], reach[kept, :-1], skips
        )

    @cached_property
    def _probe(self) -> Sizes:
        return self.frame.signature.equal_sizes(_PROBE)

    @cached_property
    def quiet_symbol(self) -> int | None:
        """The symbol under which silence has to give silence, if cells are left out."""
        return self.frame.blank if self.route(self._probe).skips_blanks else None

    @cached_property
    def likely_entries(self) -> int:
        """The size of the table, if each message has ten values."""
        held = np.unique(self.route(self._probe).inputs >= 0, axis=0)
        codes = [len(slot.array.alphabet) for slot in self.frame.inputs]
        return int(np.where(held, codes, 1).prod(1).sum() * 10 ** len(self.offsets))

    @cached_property
    def shared(self) -> Bools:
        """(offsets, input slots): whether the neighbour always holds the same symbol."""
        laid = self.frame.lay(self._probe)
        heard = self._heard(laid.shape)
        is_same = (laid.inputs[heard] == laid.inputs[:, None]) | (heard < 0)[..., None]
        return np.asarray(is_same.all(0))

    @cached_property
    def dialects(self) -> Ints:
        """(offsets, symbols). A message's meaning may depend on the inputs that both ends hold."""
        digits = np.indices(self.frame.radices).reshape(len(self.frame.radices), -1)
        rows = [
            np.unique(digits * shared[:, None], axis=1, return_inverse=True)[1]
            for shared in self.shared
        ]
        return np.array(rows, np.int64).reshape(len(self.offsets), self.frame.symbols)

    def spell(self, batch: Batch) -> tuple[Ints, Ints]:
        """The symbols (problems, cells) and the targets (problems, cells, output slots)."""
        route, frame = self.route(batch.sizes), self.frame
        inputs, outputs = (np.pad(side, ((0, 0), (0, 1))) for side in (batch.inputs, batch.outputs))
        symbol = np.zeros((len(inputs), len(route.inputs)), np.int32)
        for slot, radix, numbers in zip(frame.inputs, frame.radices, route.inputs.T, strict=True):
            symbol = symbol * radix + np.where(
                numbers < 0, radix - 1, slot.array.alphabet.codes(inputs[:, numbers])
            )
        targets = [
            np.where(numbers < 0, -1, slot.array.alphabet.codes(outputs[:, numbers]))
            for slot, numbers in zip(frame.outputs, route.outputs.T, strict=True)
        ]
        return symbol.astype(np.int32), np.stack(targets, -1).astype(np.int16)

    def trials(self, batches: Sequence[Batch]) -> Trials:
        symbols, targets = zip(*map(self.spell, batches), strict=True)
        sources = [
            np.tile(self.route(b.sizes).sources.astype(np.int32), (len(b.inputs), 1))
            for b in batches
        ]
        lengths = np.concatenate([[0], *(np.full(*symbol.shape) for symbol in symbols)])
        return Trials(
            lengths.cumsum(),
            np.concatenate([symbol.ravel() for symbol in symbols]),
            np.concatenate(sources),
            np.concatenate([target.reshape(-1, target.shape[-1]) for target in targets]),
        )

"""A layout as the two-way stages see it: each cell has one symbol, and perhaps one answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from spacetime import Array, Batch, Box, Expr, Ints, Moore, ProblemSet, lookup
from spacetime.nn.automata import AffineCellMap, AutomatonWriter

Offset = tuple[int, ...]
NO_ANSWER = -1
_MOST_NEIGHBOURS = 26


@dataclass(frozen=True)
class LaidOut:
    """Answered problems as one list of cells. Problem p has those from `start[p]`, in row order."""

    symbols: Ints
    answers: Ints
    start: Ints
    shapes: list[tuple[int, ...]]
    """For each batch: its number of problems, and then the lattice's shape."""
    wrap: tuple[bool, ...]

    def blocks(self, values: Ints) -> list[Ints]:
        """Return a value for each cell as one array for each batch."""
        parts = np.split(values, np.cumsum(list(map(math.prod, self.shapes)))[:-1])
        return [part.reshape(shape) for part, shape in zip(parts, self.shapes, strict=True)]

    def neighbours(self, offsets: Sequence[Offset]) -> Ints:
        """Return the cell at each offset (offsets, cells). Past an edge it is -1."""
        found = np.empty((len(offsets), len(self.symbols)), np.int32)
        for row, offset in zip(found, offsets, strict=True):
            row[:] = np.arange(len(row))
            for block in self.blocks(row):
                for axis, (step, wraps) in enumerate(zip(offset, self.wrap, strict=True), 1):
                    block[:] = np.roll(block, -step, axis)
                    if step and not wraps:
                        block.swapaxes(0, axis)[
                            slice(-step, None) if step > 0 else slice(-step)
                        ] = -1
        return found


class Space:
    def __init__(self, problem_set: ProblemSet, cell_map: AffineCellMap) -> None:
        self.problem_set, self.cell_map, self.axes = problem_set, cell_map, cell_map.axes
        box = cell_map.encoding.lattice
        assert isinstance(box, Box)
        self.wrap, self.symbol_count = box.wrap, cell_map.symbol_count
        self._radices = [len(array.alphabet) for array in cell_map.outputs]
        self.answer_count = math.prod(self._radices)

    @property
    def answer_names(self) -> list[str]:
        return [f"={','.join(some)}" for some in product(*map(_names, self.cell_map.outputs))]

    def writer(self) -> AutomatonWriter:
        return AutomatonWriter(self.problem_set.task, self.cell_map)

    def lay_out(self, batches: Sequence[Batch]) -> LaidOut:
        cell_map, symbols, answers, shapes = self.cell_map, [], [], []
        for batch in batches:
            codes = cell_map.output_codes(batch.sizes, batch.outputs)
            joined = np.ravel_multi_index(tuple(np.moveaxis(codes, -1, 0).clip(0)), self._radices)
            answers.append(np.where((codes >= 0).any(-1), joined, NO_ANSWER).ravel())
            symbols.append(cell_map.symbols(batch.sizes, batch.inputs).ravel())
            shapes.append((len(batch.inputs), *cell_map.at(batch.sizes).shape))
        lengths = np.repeat([math.prod(shape[1:]) for shape in shapes], [s[0] for s in shapes])
        start = np.append(0, lengths.cumsum())
        return LaidOut(np.concatenate(symbols), np.concatenate(answers), start, shapes, self.wrap)

    @cached_property
    def is_answered_everywhere(self) -> bool:
        """Whether nearly every cell has an answer to learn from."""
        cells = self.cell_map.at(self.cell_map.signature.equal_sizes(8))
        return bool((cells.outputs >= 0).any(1).mean() > 0.7)

    def allows(self, offset: Offset) -> bool:
        """Whether the layout's adjacency has it. A layout search may widen the adjacency."""
        allowed = self.cell_map.encoding.spacetime.adjacency.offsets(self.axes)
        return self.problem_set.searches_layout or allowed is None or offset in allowed

    @cached_property
    def neighbourhoods(self) -> list[list[Offset]]:
        """The adjacency's offsets along the axes, and then all of them, the nearest first."""
        allowed = self.cell_map.encoding.spacetime.adjacency.offsets(self.axes)
        every = [tuple(o) for o in allowed or Moore().offsets(self.axes) if any(o)]
        every = sorted(every, key=lambda offset: sum(map(abs, offset)))[:_MOST_NEIGHBOURS]
        nearest = [offset for offset in every if sum(map(abs, offset)) == 1]
        return [some for some in (nearest, every if every != nearest else []) if some]

    @cached_property
    def copies(self) -> Ints | None:
        """The answer that is each symbol again, or -1. None unless a cell has one of each."""
        cell_map = self.cell_map
        if len(cell_map.inputs) != 1 or len(cell_map.outputs) != 1 or cell_map.blank is not None:
            return None
        given, wanted = _names(*cell_map.inputs), _names(*cell_map.outputs)
        if set(given).isdisjoint(wanted) and len(given) == len(wanted):
            return np.arange(len(given))
        return np.array([wanted.index(name) if name in wanted else NO_ANSWER for name in given])

    def copied(self, symbol: Expr) -> Expr:
        """Return the answer that is this symbol again."""
        assert self.copies is not None
        is_same = (self.copies == np.arange(self.symbol_count)).all()
        return symbol if is_same else lookup(self.copies.clip(0), symbol)


def _names(array: Array) -> list[str]:
    return list(array.alphabet.letters or map(str, array.alphabet.values))


def along(axis: int, step: int, axes: int) -> Offset:
    return tuple(step * (k == axis) for k in range(axes))

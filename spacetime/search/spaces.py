"""The one model of cells: what each holds, what is read from it, and which are its neighbours."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from spacetime.analysis.affine.relations import AffineLayout, NotAffineError
from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.examples import Batch, row_count
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Expr
from spacetime.core.space.adjacency import Moore
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.lattices import Box
from spacetime.core.space.neighbour_maps import as_formulas
from spacetime.core.space.wires import Wires
from spacetime.core.types import Cell, Ints, Sizes, describe_sizes
from spacetime.layouts.dependencies import Dependencies
from spacetime.search.links import link, link_number
from spacetime.search.slots import Slot, array_slots, wired_slots
from spacetime.search.sweeps import Sweep, fitting_sweeps
from spacetime.supervision.problem_sets import ProblemSet

_MOST_SYMBOLS, _MOST_NEIGHBOURS, _FEW_ROWS, _PROBE = 4096, 26, 1000, 8


@dataclass(frozen=True)
class Contents:
    """What the cells hold at given sizes. Symbols are numbered as in a `Batch`."""

    shape: tuple[int, ...]
    inputs: Ints
    """(cells, input slots): the number of the input symbol there, or -1."""
    outputs: Ints
    """(cells, output slots): the number of the output symbol that is read there, or -1."""


class LaidOut(NamedTuple):
    """Answered problems as one list of cells. Problem p has those from `start[p]` on."""

    start: Ints
    symbols: Ints
    neighbours: Ints
    """(cells, offsets): the place in this list of the cell at each offset, or -1 for none."""
    targets: Ints
    """(cells, output slots): the code that must be read there, or -1."""


class CellularSpace:
    """A layout as a stage sees it. `lay_out` puts problems on its cells.

    A cell's *symbol* numbers all that it holds. It has a digit for each of the `input_slots`: the
    code there, or one past the codes if the slot is empty. `radices` count each digit's values, and
    `symbol_count` is their product. `blank` is the symbol of a cell with no input, if there can be
    one. Likewise a cell's *answer* has a digit for each of the `output_slots`, and there are
    `answer_count` answers. Unless the space `is_finite`, some slot holds any integer, and that side
    has no such numbering: a stage then reads the values by the numbers that `at` gives.

    >>> import spacetime
    >>> task = spacetime.load_task("rule110")
    >>> problem_set = spacetime.ProblemSet(task, size=3)
    >>> space = CellularSpace(problem_set, task.encoding("line"))
    >>> space.lay_out([problem_set.batch(step=0, count=1)], [(-1,)]).neighbours.tolist()
    [[-1], [0], [1]]
    """

    def __init__(
        self,
        problem_set: ProblemSet,
        encoding: Encoding,
        dependencies: Sequence[Dependencies] = (),
        hint: Sequence[Cell] | None = None,
    ) -> None:
        """`hint` has the offsets that a sweep must read, if the user has named them."""
        self.problem_set, self.encoding, self.dependencies = problem_set, encoding, dependencies
        self.signature = signature = problem_set.signature
        self._probe, spacetime = signature.equal_sizes(_PROBE), encoding.spacetime
        self.axes = len(encoding.shape(self._probe))
        self.map = as_formulas(spacetime, signature.sizes)
        """The neighbourhood map, if the adjacency is one and formulas give it."""
        self.wires: Wires | None = None
        """What the cells hold and which are their neighbours, unless formulas give both."""
        self.input_slots, self.output_slots = self._slots()
        lattice = encoding.lattice
        self.wrap = lattice.wrap if isinstance(lattice, Box) else spacetime.at(self._probe).seams()
        count = spacetime.at(self._probe).mapped.shape[1] if spacetime.is_mapped else 0
        self.links = [link(number, self.axes) for number in range(min(count, _MOST_NEIGHBOURS))]
        """Under a map, a name for each neighbour, which serves wherever an offset does."""
        self.is_finite = signature.is_finite
        if self.is_finite:
            limits.require(self.symbol_count, _MOST_SYMBOLS, "combinations of inputs in a cell")
        self.hint, self._at = hint, cache(self._contents)
        self._graph = cache(lambda items: spacetime.at(dict(items)))
        if any(len(o) != self.axes or not self.is_adjacent(o) for o in hint or ()):
            raise SpacetimeError(
                f"the hinted offsets are not all in the adjacency of {encoding.name}"
            )

    def _slots(self) -> tuple[list[Slot], list[Slot]]:
        signature, encoding = self.signature, self.encoding

        def both_sides(slots: Callable[[Array], Iterable[Slot]]) -> tuple[list[Slot], list[Slot]]:
            inputs = [slot for array in signature.inputs for slot in slots(array)]
            return inputs, [slot for array in signature.outputs for slot in slots(array)]

        if self.map or not encoding.spacetime.is_mapped:
            with suppress(NotAffineError):
                return both_sides(partial(array_slots, AffineLayout(signature, encoding)))
        if encoding not in (*self.problem_set.task.encodings, *self.problem_set.layouts):
            # No task file could give a saved model this layout again.
            raise SpacetimeError(f"{encoding.name} has placements that are not affine")
        self.wires = Wires(signature.inputs, signature.outputs, encoding)
        return both_sides(partial(wired_slots, self.wires, signature))

    @cached_property
    def despite_errors(self) -> "CellularSpace":
        """The same cells, with only those dependencies that wrong labels cannot account for."""
        sure = [measured.despite_errors for measured in self.dependencies]
        return CellularSpace(self.problem_set, self.encoding, sure, self.hint)

    @property
    def lengths(self) -> tuple[Expr, ...]:
        """The length of each axis, in the notation."""
        if isinstance(box := self.encoding.lattice, Box):
            return box.lengths
        assert self.wires is not None
        return tuple(map(self.wires.length, range(self.axes)))

    @cached_property
    def radices(self) -> tuple[int, ...]:
        return tuple(len(slot.array.alphabet) + slot.may_be_empty for slot in self.input_slots)

    @cached_property
    def symbol_count(self) -> int:
        return math.prod(self.radices)

    @cached_property
    def blank(self) -> int | None:
        return self.symbol_count - 1 if all(s.may_be_empty for s in self.input_slots) else None

    @cached_property
    def answer_radices(self) -> tuple[int, ...]:
        return tuple(len(slot.array.alphabet) for slot in self.output_slots)

    @cached_property
    def answer_count(self) -> int:
        return math.prod(self.answer_radices)

    def at(self, sizes: Sizes) -> Contents:
        """Return what the cells hold at these sizes. Cells are in row order."""
        return self._at(tuple(sizes.items()))

    def _contents(self, items: tuple[tuple[str, int], ...]) -> Contents:
        shape = self.encoding.shape(sizes := dict(items))
        coordinates = np.indices(shape).reshape(self.axes, -1)

        def numbers(arrays: Sequence[Array], slots: Sequence[Slot]) -> Ints:
            columns, start = [], 0
            for array in arrays:
                own = [slot.elements(sizes, coordinates) for slot in slots if slot.array is array]
                if len(missing := np.setdiff1d(np.arange(array.count(sizes)), own)):
                    where = f"{array.element(missing[0], sizes)} at {describe_sizes(sizes)}"
                    raise SpacetimeError(f"{self.encoding.name} leaves out {where}")
                columns += [np.where(elements < 0, -1, start + elements) for elements in own]
                start += array.count(sizes)
            return np.column_stack(columns)

        inputs = numbers(self.signature.inputs, self.input_slots)
        return Contents(shape, inputs, numbers(self.signature.outputs, self.output_slots))

    def neighbours(self, sizes: Sizes, offsets: Sequence[Cell]) -> Ints:
        """Return the cell at each offset from each cell, or -1 past an edge: (cells, offsets)."""
        graph = self._graph(tuple(sizes.items()))
        columns = [
            graph.at_offset(o) if (number := link_number(o)) is None else graph.mapped[:, number]
            for o in offsets
        ]
        return np.array(columns, np.int64).reshape(len(offsets), graph.count).T

    def cells(self, sizes: Sizes) -> Ints:
        """Return the numbers of the cells that are in the lattice, which may have holes."""
        return np.flatnonzero(self._graph(tuple(sizes.items())).is_inside)

    def symbols(self, sizes: Sizes, inputs: Ints) -> Ints:
        """Return each cell's symbol (problems, cells), given the inputs (problems, symbols)."""
        digits = np.moveaxis(_codes(self.input_slots, self.at(sizes).inputs, inputs), -1, 0)
        return np.asarray(np.ravel_multi_index(tuple(digits), self.radices, mode="wrap"))

    def targets(self, batch: Batch) -> Ints:
        """Return the code to be read from each slot, or -1: (problems, cells, output slots)."""
        return _codes(self.output_slots, self.at(batch.sizes).outputs, batch.outputs)

    def lay_out(
        self,
        batches: Sequence[Batch],
        offsets: Sequence[Cell] = (),
        order: Callable[[Sizes], Ints] | None = None,
    ) -> LaidOut:
        """Return the problems' cells, each with its neighbours at these offsets.

        `order` chooses the cells to list, and their order. By default they are all there, by rows.
        """
        lengths, symbols, neighbours, targets, first = [0], [], [], [], 0
        for batch in batches:
            near, count = self.neighbours(batch.sizes, offsets), len(batch.inputs)
            cells = order(batch.sizes) if order else self.cells(batch.sizes)
            place = np.full(len(near) + 1, -1, np.int32)
            place[cells] = np.arange(len(cells))
            starts = first + len(cells) * np.arange(count, dtype=np.int32)[:, None, None]
            near = place[near[cells]]
            shape = count * len(cells), len(offsets)
            neighbours.append(np.where(near < 0, near, near + starts).reshape(shape))
            symbols.append(self.symbols(batch.sizes, batch.inputs)[:, cells].ravel())
            targets.append(self.targets(batch)[:, cells].reshape(-1, len(self.output_slots)))
            lengths += [len(cells)] * count
            first += count * len(cells)
        joined = (np.concatenate(parts, dtype=np.int32) for parts in (symbols, neighbours, targets))
        return LaidOut(np.cumsum(lengths), *joined)

    def answers(self, cells: LaidOut) -> Ints:
        """Return each cell's answer, or -1 where nothing is read."""
        joined = np.ravel_multi_index(tuple(cells.targets.T.clip(0)), self.answer_radices)
        return np.where((cells.targets >= 0).any(1), joined, -1)

    @property
    def answer_names(self) -> list[str]:
        names = (_names(slot.array) for slot in self.output_slots)
        return [f"={','.join(some)}" for some in product(*names)]

    @cached_property
    def copies(self) -> Ints | None:
        """The answer that repeats each symbol, or -1. None unless a cell has one of each."""
        is_single = len(self.input_slots) == len(self.output_slots) == 1
        if not (is_single and self.is_finite) or self.blank is not None:
            return None
        given, wanted = _names(self.input_slots[0].array), _names(self.output_slots[0].array)
        if set(given).isdisjoint(wanted) and len(given) == len(wanted):
            return np.arange(len(given))
        return np.array([wanted.index(name) if name in wanted else -1 for name in given])

    @cached_property
    def is_answered_everywhere(self) -> bool:
        """Whether nearly every cell has an answer to learn from."""
        outputs = self.at(self._probe).outputs[self.cells(self._probe)]
        return bool((outputs >= 0).any(1).mean() > 0.7)

    @cached_property
    def has_one_answer(self) -> bool:
        """Whether the whole output is one symbol, such as a verdict."""
        return bool((self.at(self._probe).outputs >= 0).sum() == 1)

    @property
    def is_crowded(self) -> bool:
        """Whether a cell holds several symbols of one array, as where a line is folded."""
        return len(self.input_slots) + len(self.output_slots) > len(self.signature.arrays)

    @property
    def has_few_rows(self) -> bool:
        """Whether the problems are a file's, and so few that many rules may fit them all."""
        return bool(rows := self.problem_set.examples) and row_count(rows or ()) < _FEW_ROWS

    def allows(self, offset: Cell) -> bool:
        """Return whether a cell may read there. A layout search may widen the adjacency."""
        is_free = self.problem_set.searches_layout and not (self.links or self.wires)
        return is_free or not any(offset) or self.is_adjacent(offset)

    def is_adjacent(self, offset: Cell) -> bool:
        """Return whether the adjacency itself has this offset, or link, for every cell."""
        if not self.links:
            allowed = self.encoding.spacetime.adjacency.offsets(self.axes)
            return allowed is None or offset in allowed
        there = self.neighbours(self._probe, [offset])[:, 0]
        cells = np.flatnonzero(there >= 0)
        graph = self.encoding.spacetime.at(self._probe)
        return bool(len(cells) and graph.reads(cells, there[cells]).all())

    def along(self, axis: int, step: int) -> Cell:
        """Return the offset of this many cells along an axis."""
        return tuple(step * (k == axis) for k in range(self.axes))

    @cached_property
    def chains(self) -> list[Sweep]:
        """The sweeps of at most one offset that join each output to the inputs that move it."""
        return [*fitting_sweeps(self, 0), *fitting_sweeps(self, 1)]

    @cached_property
    def wide_sweeps(self) -> list[Sweep]:
        """The same, for two offsets and then for three."""
        return [*fitting_sweeps(self, 2), *fitting_sweeps(self, 3)]

    @cached_property
    def neighbourhoods(self) -> list[list[Cell]]:
        """The adjacency's offsets along the axes, and then all of them, the nearest first.

        Under a map there are only its links.
        """
        if self.links:
            return [self.links]
        allowed = self.encoding.spacetime.adjacency.offsets(self.axes)
        every = [tuple(o) for o in allowed or Moore().offsets(self.axes) if any(o)]
        every = sorted(every, key=lambda offset: sum(map(abs, offset)))[:_MOST_NEIGHBOURS]
        nearest = [offset for offset in every if sum(map(abs, offset)) == 1]
        return [some for some in (nearest, every if every != nearest else []) if some]


def lines(previous: Ints) -> tuple[Ints, Ints]:
    """Return the first cell of each cell's line, and the cell's distance from it.

    `previous` has each cell's neighbour at one offset, which must not wrap.

    >>> import numpy as np
    >>> [part.tolist() for part in lines(np.array([-1, 0, 1, -1, 3]))]
    [[0, 0, 0, 3, 3], [0, 1, 2, 0, 1]]
    """
    first, distance = (
        np.where(previous < 0, np.arange(len(previous)), previous),
        1 * (previous >= 0),
    )
    while distance[first].any():
        first, distance = first[first], distance + distance[first]
    return first, distance


def _codes(slots: Sequence[Slot], numbers: Ints, rows: Ints) -> Ints:
    values = np.pad(rows.astype(np.int64), ((0, 0), (0, 1)))[:, numbers]
    for number, slot in enumerate(slots):
        values[..., number] = slot.array.alphabet.codes(values[..., number])
    return np.where(numbers < 0, -1, values)


def _names(array: Array) -> list[str]:
    return list(array.alphabet.letters or map(str, array.alphabet.values))

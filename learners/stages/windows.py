"""Tabulate a rule of one step: a cell's answer follows from the symbols in a window round it.

Near an edge the rule may differ, so the window also has a marker for each neighbour along an axis
that lies outside. Whatever the answers do not need is left out.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from spacetime import Batch, Cell, Ints, Moore, lookup
from spacetime.search import AutomatonWriter, CellularSpace, Hypothesis, Stage, select, thinned

_MOST_WINDOWS, _MOST_FIELDS, _SAMPLE, _SIGHTINGS = 1 << 20, 60, 20_000, 2
_DRAWS, _CELLS_A_DRAW = 40, 400_000


@dataclass(frozen=True)
class Field:
    """A part of a window: the symbol at an offset, or a marker of whether that lies outside."""

    offset: Cell
    is_marker: bool = False

    def values(self, space: CellularSpace) -> int:
        return 2 if self.is_marker else space.symbol_count


def read_fields(
    space: CellularSpace, batches: Sequence[Batch], fields: Sequence[Field]
) -> tuple[Ints, Ints]:
    """Return each field in each cell (fields, cells), and each cell's answer or -1."""
    cells = space.lay_out(batches, [field.offset for field in fields])
    symbols = np.append(cells.symbols, 0)
    rows = [
        near < 0 if field.is_marker else symbols[near]
        for field, near in zip(fields, cells.neighbours.T, strict=True)
    ]
    return np.array(rows, np.int64).reshape(len(fields), len(cells.symbols)), space.answers(cells)


def edge_markers(space: CellularSpace, reach: int = 1) -> list[Field]:
    steps = [sign * step for step in range(1, reach + 1) for sign in (-1, 1)]
    axes = [axis for axis in range(space.axes) if not space.wrap[axis]]
    return [Field(space.along(axis, step), is_marker=True) for step in steps for axis in axes]


class Windows(Stage):
    name = "windows"

    def cost(self, space: CellularSpace) -> float | str:
        if not space.is_answered_everywhere or space.signature.has_blanks:
            return "windows need an answer in nearly every cell"
        if not any(offset_sets(space)):
            return "an output depends on inputs that are far from it"
        return 0.7 if space.axes == 1 else 0.2

    def problem_count(self, space: CellularSpace) -> int:
        return 8000

    def fit(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> Hypothesis | str:
        for offsets in offset_sets(space):
            markers = [Field(link, is_marker=True) for link in space.links]
            markers = markers or edge_markers(space, max(int(np.abs(offsets).max()), 1))
            fields = [*map(Field, offsets), *markers]
            kept = _needed(space, thinned(problems, _SAMPLE, rng), fields)
            if kept is None or math.prod(field.values(space) for field in kept) > _MOST_WINDOWS:
                continue
            if (table := _filled(space, problems, kept, rng)) is not None:
                return _written(space, kept, table)
        return "no small window decides a cell's answer"


def offset_sets(space: CellularSpace) -> Iterator[list[Cell]]:
    """Yield the windows to try: the one that a function shows, or else ever wider squares."""
    here = (0,) * space.axes
    if space.links:
        yield [here, *space.links]
        return
    choices = [Moore(radius).offsets(space.axes) for radius in (1, 2, 4)]
    if not space.problem_set.examples:
        shown = {here, *_measured_offsets(space)}
        choices = [sorted(shown), sorted({*shown, *choices[0]})]
        # A window that spans the longest input would fit whatever the function is.
        if np.ptp(choices[0], axis=0).max() >= max(space.problem_set.size - 1, 3):
            return
    for offsets in choices:
        if len(allowed := list(filter(space.allows, offsets))) <= _MOST_FIELDS:
            yield sorted(allowed, key=lambda offset: sum(map(abs, offset)))


def _measured_offsets(space: CellularSpace) -> Iterator[Cell]:
    """Yield the offset from each output to the nearest copy of each input that moves it."""
    for measured in space.dependencies:
        contents, lattice = space.at(measured.sizes), space.encoding.lattice
        places = np.indices(contents.shape).reshape(space.axes, -1).T
        read, slots = np.nonzero(contents.outputs >= 0)
        moved = measured.moved[contents.outputs[read, slots]]
        for symbol in np.flatnonzero(moved.any(0)).tolist():
            holders, readers = (
                places[(contents.inputs == symbol).any(1)],
                places[read[moved[:, symbol]]],
            )
            moves = lattice.offset(readers[:, None], holders[None], measured.sizes)
            nearest = moves[np.arange(len(moves)), np.abs(moves).sum(-1).argmin(1)]
            yield from map(tuple, nearest.tolist())


def _needed(
    space: CellularSpace, batches: Sequence[Batch], fields: list[Field]
) -> list[Field] | None:
    """Return the fields without those that no answer needs, or None if all are too few."""
    values, answers = read_fields(space, batches, fields)
    values, answers = values[:, answers >= 0], answers[answers >= 0]
    terms = values * np.random.default_rng(0).integers(1 << 50, size=(len(fields), 1))

    def window_count(keys: Ints) -> int | None:
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        return len(first) if (answers == answers[first[group]]).all() else None

    keys, kept = terms.sum(0), list(fields)
    if (count := window_count(keys)) is None:
        return None
    for number in reversed(range(len(fields))):
        if fewer := window_count(keys - terms[number]):
            keys, count = keys - terms[number], fewer
            kept.remove(fields[number])
    # From a file, a window that is seldom seen twice is only a name for its row.
    return None if space.problem_set.examples and _SIGHTINGS * count > len(answers) else kept


def _filled(
    space: CellularSpace, problems: Sequence[Batch], fields: list[Field], rng: np.random.Generator
) -> Ints | None:
    """Return each window's answer, or None if one has two. A function is asked for those unseen."""
    shape, problem_set = [field.values(space) for field in fields], space.problem_set
    table = np.full(math.prod(shape), -1)

    def windows(batches: Sequence[Batch]) -> tuple[Ints, Ints]:
        values, answers = read_fields(space, batches, fields)
        return np.cumprod([*shape, 1][::-1])[-2::-1].astype(int) @ values, answers

    def enter(batches: Sequence[Batch]) -> bool:
        keys, answers = windows(batches)
        keys, answers = keys[answers >= 0], answers[answers >= 0]
        table[keys] = np.where(table[keys] < 0, answers, table[keys])
        return bool((table[keys] == answers).all())

    if not enter(problems):
        return None
    sizes = problem_set.sizes()[-1]
    count = _CELLS_A_DRAW // len(space.at(sizes).inputs) + 1
    blank = space.signature.output_values(
        sizes, np.zeros((count, (space.at(sizes).outputs >= 0).sum()), int)
    )
    for draw in range(0 if problem_set.examples else _DRAWS):
        problem_set.progress("windows", draw, _DRAWS)
        drawn = Batch(sizes, problem_set.uniform(sizes, count, rng), blank)
        keys, answers = windows([drawn])
        unseen = np.flatnonzero((table[keys] < 0) & (answers >= 0))
        first = unseen[np.unique(keys[unseen], return_index=True)[1]]
        if not len(rows := np.unique(first // (len(keys) // count))):
            break
        if not enter([problem_set.solve(sizes, select(drawn, rows).inputs)]):
            return None
    return table.clip(0).reshape(shape)


def _written(space: CellularSpace, fields: list[Field], table: Ints) -> Hypothesis:
    writer = AutomatonWriter(space)
    reads = [
        writer.is_outside(f.offset) if f.is_marker else writer.beside(writer.symbols, f.offset)
        for f in fields
    ]
    return Hypothesis(writer.substrate(lookup(table, *reads) if fields else int(table)))

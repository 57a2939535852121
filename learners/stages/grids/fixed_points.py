"""Fixed points: find an equation that every cell's answer obeys, and apply it until none changes.

The equation reads the cell's inputs, and the least or the greatest of its neighbours' answers.
Many tables may obey it, so the value that the cells start from is part of the search.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from operator import and_

import numpy as np

from spacetime import Batch, Cell, Expr, where
from spacetime.learners.stages.grids.cases import Cases, on_edges, smallest_formula, with_edges
from spacetime.learners.stages.grids.cells import (
    AnswerTable,
    CellRows,
    cell_answers,
    formula_cost,
    input_columns,
    input_meanings,
    input_names,
    letter_names,
    padded,
    shown,
    stand_ins,
)
from spacetime.learners.stages.grids.subproblems import answer_tables, flows, why_not_asked
from spacetime.search import AutomatonWriter, CellularSpace, Hypothesis, Stage, thinned
from spacetime.search.formulas.operations import OPERATIONS

_PROBLEMS, _TRIED_ON, _SMALL_SIDE = 600, 60, 3


@dataclass(frozen=True)
class _Extreme:
    """The least ("min") or greatest ("max") of some neighbours. Past an edge lies `outside`."""

    name: str
    offsets: Sequence[Cell]
    outside: float


class FixedPoint(Stage):
    """The stage for pictures with an answer in each cell."""

    name = "a fixed point"
    takes_integers = True

    def cost(self, space: CellularSpace) -> float | str:
        if (space.axes < 2 and not space.links) or not space.is_answered_everywhere:
            return "a fixed point needs a picture with an answer in each cell"
        return formula_cost(space, 0.3)

    def fit(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> Hypothesis | str:
        few, best = thinned(problems, _TRIED_ON, rng), None
        for found in _proposals(space, *self._evidence(space, problems, rng)):
            if found.wrong_share(few):
                continue
            if not found.wrong_share(problems):
                return found
            best = best or found
        return best or "no small equation between neighbours has the answers as its fixed point"

    def _evidence(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> tuple[list[AnswerTable], Sequence[Cell]]:
        """Return tables that obey the equation, and the neighbours whose answers they show."""
        batches = thinned(problems, _PROBLEMS, rng)
        return [AnswerTable(b, cell_answers(space, b)) for b in batches], space.neighbourhoods[-1]


class FixedPointOfSubproblems(FixedPoint):
    """The stage for pictures with one answer, such as the length of the way through a maze.

    In a small picture no best path turns back, so there the answers to the sub-problems obey the
    equation, if each cell reads only the neighbours before it.
    """

    name = "a fixed point, from sub-problems"

    def cost(self, space: CellularSpace) -> float | str:
        if space.axes != 2 or any(len(slot.array.shape) != 2 for slot in space.input_slots):
            return "a fixed point needs a picture"
        if isinstance(cost := formula_cost(space, 0.3), str):
            return cost
        if reason := why_not_asked(space):
            return reason
        return cost if any(flows(space)) else "the answer is in no corner of the picture"

    def _evidence(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> tuple[list[AnswerTable], Sequence[Cell]]:
        flow, side = next(flows(space)), min(_SMALL_SIDE, space.problem_set.size)
        batch = space.problem_set.draw(space.signature.equal_sizes(side), _PROBLEMS, rng)
        return [AnswerTable(batch, answer_tables(space, flow, batch))], flow.offsets


def _proposals(
    space: CellularSpace, tables: Sequence[AnswerTable], visible: Sequence[Cell]
) -> Iterator[Hypothesis]:
    corners, inputs = list(_corners(space)), input_names(space)
    for stand_in, extreme in product(stand_ins(tables), _extremes(space)):
        space.problem_set.progress("equations", 0, 1)
        seen = replace(extreme, offsets=[o for o in extreme.offsets if o in visible])
        cells = CellRows.joined([_cells(space, t.with_infinity(stand_in), seen) for t in tables])
        inner = smallest_formula(cells.only(~on_edges(cells, corners)), ["nearest", *inputs])
        if inner and (equation := with_edges(cells, inner, corners, inputs)):
            for start in (np.inf, 0) if extreme.name == "min" else (0, -np.inf):
                yield _written(space, extreme, equation, start, stand_in)


def _extremes(space: CellularSpace) -> Iterator[_Extreme]:
    """Yield first those that ignore what lies outside, and then those that start from there."""
    for sign, offsets in product((1, 0, -1), space.neighbourhoods):
        for name, ignored in (("min", np.inf), ("max", -np.inf)):
            yield _Extreme(name, offsets, sign * ignored if sign else 0.0)


def _corners(space: CellularSpace) -> dict[str, list[Cell]]:
    """Return each corner, where a source may lie, as the offsets that lead out of the lattice."""
    every = () if any(space.wrap) else product((-1, 1), repeat=space.axes)
    return {f"corner {c}": [space.along(*pair) for pair in enumerate(c)] for c in every}


def _cells(space: CellularSpace, table: AnswerTable, extreme: _Extreme) -> CellRows:
    batch, values = table.batch, padded(table.values, extreme.outside)
    near = values.T[space.neighbours(batch.sizes, extreme.offsets).T]
    columns = {
        "nearest": reduce(OPERATIONS[extreme.name].compute, near).T,
        **input_columns(space, batch),
        **{
            name: (space.neighbours(batch.sizes, offsets) < 0).all(1)
            for name, offsets in _corners(space).items()
        },
    }
    return CellRows(columns, table.values, letter_names(space))


def _written(
    space: CellularSpace, extreme: _Extreme, equation: Cases, start: float, stand_in: float
) -> Hypothesis:
    writer = AutomatonWriter(space)
    # Before the first tick every register is 0, so any other start needs a flag.
    started = writer.register("started", 2, 1) if start else None
    nearest = writer.register("least" if extreme.name == "min" else "greatest", int)
    value = writer.register("value", int)

    def read(offset: Cell) -> Expr:
        there, outside = writer.beside(value, offset, previous=True), extreme.outside
        return where(writer.is_outside(offset), outside, there) if outside else there

    nearest[writer.cell] = OPERATIONS[extreme.name].write(*map(read, extreme.offsets))
    corners = {
        name: reduce(and_, map(writer.is_outside, offsets))
        for name, offsets in _corners(space).items()
    }
    meanings = {"nearest": nearest[writer.cell], **input_meanings(space, writer), **corners}
    step = equation.write(meanings)
    value[writer.cell] = where(started.previous[writer.cell], step, start) if started else step
    # A path has at most as many steps as there are cells, and the last tick changes nothing.
    holder = shown(writer, value, stand_in)
    return Hypothesis(writer.read_from([holder], writer.cell_count + 4, must_settle=True))

"""Dynamic programs: each cell holds the answer to the sub-problem that ends there.

The rule for that table is sought in three forms. A cell follows from its neighbours; or it adds up
a hidden register over its sub-problem; or it is the best that a hidden register has been there.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from spacetime import Batch
from spacetime.learners.stages.grids.cases import Cases
from spacetime.learners.stages.grids.cells import AnswerTable, formula_cost, shown, stand_ins
from spacetime.learners.stages.grids.hidden import running_best
from spacetime.learners.stages.grids.subproblems import answer_tables, flows, why_not_asked
from spacetime.learners.stages.grids.tables import NEIGHBOURS, Grid
from spacetime.search import AutomatonWriter, CellularSpace, Hypothesis, Stage, select, thinned
from spacetime.search.formulas.operations import formula

_FIRST_CELLS, _FEWEST_PROBLEMS, _ADDED_PROBLEMS, _ROUNDS = 6000, 40, 12, 5


class DynamicProgram(Stage):
    """The stage for layouts with an answer in each cell."""

    name = "a recurrence"
    takes_integers = True

    def cost(self, space: CellularSpace) -> float | str:
        if space.axes != 2 or any(space.wrap):
            return "a dynamic program needs a table of two axes"
        if isinstance(cost := formula_cost(space, 0.2), str):
            return cost
        if reason := self._obstacle(space):
            return reason
        if not any(all(map(space.allows, flow.offsets)) for flow in flows(space)):
            return "the answers are not built up from one corner of the table"
        return cost

    def _obstacle(self, space: CellularSpace) -> str | None:
        return None if space.is_answered_everywhere else "a recurrence needs an answer in each cell"

    def fit(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> Hypothesis | str:
        for flow in flows(space):
            if found := _fitted(Grid(space, flow), problems, rng):
                return found
        return "no small formula gives a cell's answer from its neighbours'"


class Subproblems(DynamicProgram):
    """The stage for layouts with one answer. It asks the function for the other cells'."""

    name = "a recurrence, from sub-problems"

    def _obstacle(self, space: CellularSpace) -> str | None:
        return why_not_asked(space)


def _fitted(grid: Grid, problems: Sequence[Batch], rng: np.random.Generator) -> Hypothesis | None:
    """Fit the tables of a few of the largest problems, and add those of any that are then wrong."""
    space = grid.space

    def tabulated(batches: Sequence[Batch]) -> list[AnswerTable]:
        return [AnswerTable(batch, answer_tables(space, grid.flow, batch)) for batch in batches]

    def can_be_asked(batch: Batch) -> bool:
        return not space.has_one_answer or max(batch.sizes.values()) <= space.problem_set.size

    usable = [batch for batch in problems if max(batch.sizes.values()) <= space.problem_set.size]
    largest = max(usable, key=lambda batch: len(space.at(batch.sizes).inputs))
    count = max(_FIRST_CELLS // len(space.at(largest.sizes).inputs), _FEWEST_PROBLEMS)
    first = problems if space.has_few_rows else thinned([largest], count, rng)
    tables, found = tabulated(first), None
    for _ in range(_ROUNDS):
        if (other := next(_proposals(grid, tables), None)) is None:
            break
        found = other
        wrong = [select(batch, found.is_wrong(batch)) for batch in filter(can_be_asked, problems)]
        if not (wrong := [batch for batch in wrong if len(batch.inputs)]):
            break
        tables += tabulated(thinned(wrong, _ADDED_PROBLEMS, rng))
    return found


def _proposals(grid: Grid, tables: Sequence[AnswerTable]) -> Iterator[Hypothesis]:
    for stand_in in stand_ins(tables):
        if answer := grid.recurrence([table.with_infinity(stand_in) for table in tables]):
            yield _written(grid, answer, stand_in=stand_in)
    if np.isinf(np.concatenate([table.values.ravel() for table in tables])).any():
        return
    above, beside, diagonal = NEIGHBOURS
    overlap = formula("-", formula("+", above, beside), diagonal)
    gains = [replace(t, values=t.values - overlap.compute(grid.around(t))) for t in tables]
    if hidden := grid.recurrence(gains):
        yield _written(grid, Cases(formula("+", overlap, "hidden")), hidden, "total")
    if found := running_best(grid, tables):
        name = "greatest" if found.best == "max" else "least"
        yield _written(grid, found.answer, found.hidden, name)


def _written(
    grid: Grid,
    answer: Cases,
    hidden: Cases | None = None,
    name: str = "table",
    stand_in: float = np.inf,
) -> Hypothesis:
    writer, more = AutomatonWriter(grid.space), {}
    if hidden:
        register = writer.register("ending_here", int)
        grid.define(writer, register, hidden)
        more["hidden"] = register[writer.cell]
    table = writer.register(name, int)
    grid.define(writer, table, answer, **more)
    return Hypothesis(writer.read_from([shown(writer, table, stand_in)]))

"""Tables of answers, as the columns from which a dynamic program computes each cell."""

from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import combinations
from operator import and_
from typing import Any

from spacetime import Array, Batch, Expr, Floats, Ints
from spacetime.learners.stages.grids.cases import Cases, on_edges, smallest_formula, with_edges
from spacetime.learners.stages.grids.cells import (
    AnswerTable,
    CellRows,
    input_columns,
    input_meanings,
    input_names,
    letter_names,
    padded,
)
from spacetime.learners.stages.grids.subproblems import Flow
from spacetime.search import AutomatonWriter, CellularSpace, tidy_comparisons
from spacetime.search.formulas.operations import Formula, formula

NEIGHBOURS = ("above", "beside", "diagonal")
"""The columns that hold a register of the cells at a flow's offsets."""


class Grid:
    """A space with a flow. It names what a cell can read, both as numbers and in the notation."""

    def __init__(self, space: CellularSpace, flow: Flow) -> None:
        self.space, self.flow = space, flow
        self.inputs, self.letters = input_names(space), letter_names(space)
        self.extents = [f"extent {number}" for number in range(len(flow.extents))]
        # With one extent, the diagonal neighbour's sub-problem is two symbols shorter.
        self.depth = 1 if len(self.extents) > 1 else 2

    def edges(self, depth: int) -> list[str]:
        """Return the edges on which a sub-problem has at most this size, the outermost first."""
        return list(self._edge_tests([0] * len(self.extents), depth))

    def _edge_tests(self, extents: Sequence[Any], depth: int) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for size in range(depth + 1):
            can_be_less = size == 0 and len(extents) == 1
            tests = [extent <= size if can_be_less else extent == size for extent in extents]
            found |= {f"all {size}": reduce(and_, tests)} if tests[1:] else {}
            found |= {f"extent {k} is {size}": test for k, test in enumerate(tests)}
        return found

    def neighbours(self, batch: Batch) -> Ints:
        """Return the cells at the flow's offsets, or -1: (offsets, cells)."""
        return self.space.neighbours(batch.sizes, self.flow.offsets).T

    def given(self, batch: Batch) -> dict[str, Any]:
        """Return the columns that no register affects: the inputs, the extents and the edges."""
        extents = self.flow.at(self.space.at(batch.sizes).shape)
        named = dict(zip(self.extents, extents, strict=True))
        edges = self._edge_tests(list(extents), self.depth)
        return input_columns(self.space, batch) | named | edges

    def around(self, table: AnswerTable) -> dict[str, Floats]:
        """Return the table's values at each of the flow's offsets. Past an edge they are 0."""
        cells = zip(NEIGHBOURS, self.neighbours(table.batch), strict=True)
        return {name: padded(table.values)[:, near] for name, near in cells}

    def cells(self, tables: Sequence[AnswerTable]) -> CellRows:
        own = [
            CellRows(self.around(t) | self.given(t.batch), t.values, self.letters) for t in tables
        ]
        return CellRows.joined(own)

    def define(self, writer: AutomatonWriter, register: Array, rule: Cases, **more: Expr) -> None:
        """Define a register by a rule, which reads it from the neighbours, and `more` columns."""
        extents = self.flow.written(writer.cell, writer.lengths)
        edges, indices = self._edge_tests(extents, self.depth), list(map(str, writer.cell))
        near = zip(NEIGHBOURS, self.flow.offsets, strict=True)
        meanings = {
            **{name: writer.beside(register, o) for name, o in near if name in rule.names},
            **dict(zip(self.extents, extents, strict=True)),
            **input_meanings(self.space, writer),
            **{name: tidy_comparisons(test, indices) for name, test in edges.items()},
        }
        register[writer.cell] = rule.write(meanings | more)

    @cached_property
    def terms(self) -> list[Formula]:
        """The least and the greatest of the neighbours, and how two inputs differ."""
        above, beside, diagonal = NEIGHBOURS
        pairs = [formula(name, above, beside) for name in ("min", "max")]
        found = [*pairs, *(formula(pair.head, pair, diagonal) for pair in pairs)]
        for first, second in combinations(self.inputs, 2):
            are_letters = not self.letters.isdisjoint([first, second])
            found.append(formula("!=" if are_letters else "gap", first, second))
        return found

    def recurrence(self, tables: Sequence[AnswerTable]) -> Cases | None:
        """Return a rule for a cell of the tables, from its inputs and its neighbours, or None."""
        cells, edges = self.cells(tables), self.edges(self.depth)
        inside, names = cells.only(~on_edges(cells, edges)), [*NEIGHBOURS, *self.inputs]
        inner = smallest_formula(inside, names, self.terms)
        inner = inner or smallest_formula(inside, [*names, *self.extents])
        if inner is None:
            return None
        return with_edges(cells, inner, edges, [*self.extents, *names], self.terms)

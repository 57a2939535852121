"""The terms that the search reduces, over a node's edges or over a graph's nodes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spacetime.core.notation.expressions import Expr
from spacetime.core.notation.functions import where
from spacetime.core.notation.integers import to_number
from spacetime.core.types import Floats, Ints
from spacetime.graphs.rules import NOTHING, THERE, WEIGHT, Reduction
from spacetime.graphs.search.evidence import written
from spacetime.search.formulas.operations import Formula, formula

REDUCTIONS: tuple[Reduction, ...] = ("minimum", "maximum", "sum")
ALWAYS = formula(1)
_UFUNCS = np.minimum, np.maximum, np.add


def _comparisons(a: Formula | str | float, b: Formula | str | float) -> list[Formula]:
    both = [formula(name, *pair) for name in ("<", "<=") for pair in ((a, b), (b, a))]
    return [formula("==", a, b), formula("!=", a, b), *both]


def edge_values(names: Sequence[str], *, has_weights: bool) -> Iterator[Formula]:
    """Yield what an edge may bring: a value of the other end, perhaps changed on the way."""
    yield from (formula(leaf) for leaf in (1, WEIGHT)[: 1 + has_weights])
    for name in names:
        yield formula(there := name + THERE)
        yield formula("+", there, 1)
        yield from (formula(way, there, WEIGHT) for way in ("+", "min", "max", "*") * has_weights)


def edge_tests(
    names: Sequence[str], thresholds: Sequence[float | str], *, has_weights: bool
) -> Iterator[Formula]:
    """Yield the tests that pick some of a node's edges, by how the two ends compare."""
    for limit in (0, *thresholds, *names) * has_weights:
        yield from _comparisons(WEIGHT, limit)
    for name in names:
        there = name + THERE
        yield from _comparisons(there, name)
        yield from (formula(way, there, end) for way in ("==", "!=") for end in (0, np.inf))
        for step in (1, WEIGHT)[: 1 + has_weights]:
            for first, second in ((there, name), (name, there)):
                yield (is_tight := formula("==", formula("+", first, step), second))
                # Infinity plus any step is infinity, which is seldom what is meant.
                yield formula("min", is_tight, formula("!=", first, np.inf))


def node_tests(names: Sequence[str], thresholds: Sequence[float | str]) -> Iterator[Formula]:
    for number, name in enumerate(names):
        for other in (0, 1, np.inf, -np.inf, *thresholds, *names[:number]):
            yield from _comparisons(name, other)
        yield formula("==", formula("%", name, 2), 1)


@dataclass(frozen=True)
class TermTable:
    """Values and tests on some items. Row r has the items from `begins[r]` on."""

    values: Sequence[Formula]
    tests: Sequence[Formula]
    columns: Mapping[str, Floats]
    begins: Ints

    def _computed(self, formulas: Sequence[Formula]) -> Floats:
        found = np.empty((len(formulas), int(self.begins[-1])))
        with np.errstate(all="ignore"):
            for number, each in enumerate(formulas):
                found[number] = each.compute(self.columns)
        return found

    @cached_property
    def amounts(self) -> Floats:
        return self._computed(self.values)

    @cached_property
    def picks(self) -> np.ndarray:
        return np.asarray(self._computed(self.tests) == 1)

    def choices(self, wanted: str | None) -> Ints:
        """Return rows of a value, a test and a reduction, the smallest first.

        With `wanted`, only those are given that read this column.
        """
        distinct = {
            row.tobytes(): k for k, row in reversed(list(enumerate(self.picks))) if row.any()
        }
        grids = np.meshgrid(range(len(self.values)), sorted(distinct.values()), range(3))
        found = np.column_stack([grid.ravel() for grid in grids]).astype(np.int64)
        sizes, reads = np.zeros((2, len(found)), int)
        for column, formulas in enumerate((self.values, self.tests)):
            sizes += np.array([each.size for each in formulas])[found[:, column]]
            names = ({name.removesuffix(THERE) for name in each.names} for each in formulas)
            reads += np.array([wanted is None or wanted in some for some in names])[
                found[:, column]
            ]
        return found[reads > 0][np.argsort(sizes[reads > 0], kind="stable")]

    def size(self, choice: Ints) -> int:
        return self.values[int(choice[0])].size + self.tests[int(choice[1])].size

    def reduced(self, choice: Ints) -> Floats:
        """Return the reduction's value in each row."""
        value, test, reduction = choice.tolist()
        nothing = to_number(NOTHING[REDUCTIONS[reduction]])
        items = np.append(np.where(self.picks[test], self.amounts[value], nothing), nothing)
        found = _UFUNCS[reduction].reduceat(items, self.begins[:-1])
        return np.where(np.diff(self.begins) > 0, found, nothing)

    def term(self, choice: Ints) -> tuple[Reduction, Expr]:
        value, test, reduction = (
            self.values[choice[0]],
            self.tests[choice[1]],
            REDUCTIONS[choice[2]],
        )
        if reduction == "sum" and value == ALWAYS:
            return reduction, written(test)
        return reduction, where(written(test), written(value), to_number(NOTHING[reduction]))

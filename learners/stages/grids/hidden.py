"""Find a hidden register of which a table of answers is the running best.

If an answer is never worse than those of the cell's neighbours, it may be the best of those and of
a hidden value, such as the length of the match that ends at the cell. The answers show that value
only where it sets a record. So its rule cannot be fitted cell by cell: rules are run whole, and
changed one term at a time, the nearest rule first.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import combinations, count, product

import numpy as np

from spacetime.learners.stages.grids.cases import Cases, on_edges, with_edges
from spacetime.learners.stages.grids.cells import AnswerTable
from spacetime.learners.stages.grids.tables import NEIGHBOURS, Grid
from spacetime.search.formulas.enumeration import CONSTANTS
from spacetime.search.formulas.fitting import prunings
from spacetime.search.formulas.operations import OPERATIONS, Formula, formula

_MOST_RUNS, _MOST_TESTS = 12_000, 4


@dataclass(frozen=True)
class RunningBest:
    """The answer is the `best`, "max" or "min", of its neighbours and of the `hidden` register."""

    best: str
    hidden: Cases

    @property
    def answer(self) -> Cases:
        """The answer's rule, in which the column "hidden" is the register."""
        above, beside, _ = NEIGHBOURS
        inner = formula(self.best, formula(self.best, above, beside), "hidden")
        return Cases(inner, self.hidden.edges)


def running_best(grid: Grid, tables: Sequence[AnswerTable]) -> RunningBest | None:
    """Return a hidden register that explains these tables, or None."""
    cells = grid.cells(tables)
    # On the border, where one symbol or none has been read, the register is the answer itself.
    border = grid.edges(grid.depth - 1)
    inside, (above, beside, _) = cells.only(~on_edges(cells, border)), NEIGHBOURS
    for best in ("max", "min"):
        extreme = OPERATIONS[best].compute
        record = extreme(inside.columns[above], inside.columns[beside])
        if (extreme(record, inside.wanted) == inside.wanted).all():
            # NaN is wrong everywhere, so every edge gets a case.
            edges = with_edges(cells, formula(np.nan), border, [*grid.extents, *grid.inputs])
            return _climb(grid, tables, RunningBest(best, edges)) if edges else None
    return None


class _Runner:
    """Runs rules on the tables of one size, a front of cells at a time."""

    def __init__(self, grid: Grid, table: AnswerTable, start: RunningBest) -> None:
        given, near = grid.given(table.batch), grid.neighbours(table.batch)
        self._wanted = table.values.T
        self._extreme = OPERATIONS[start.best].compute
        above, beside, _ = grid.around(table).values()
        self._record = self._extreme(above, beside).T
        border = np.broadcast_to(start.hidden.compute(given), table.values.shape).T
        self._border, self._is_inside = np.pad(border, ((0, 1), (0, 0))), np.isnan(border[:, 0])
        self._is_scored = self._is_inside[:, None] & ~np.isnan(self._wanted + self._record)
        times = np.sum([given[name] for name in grid.extents], 0)
        fronts = (self._is_inside & (times == time) for time in np.unique(times[self._is_inside]))
        self._fronts = [
            (cells, near[:, cells], {name: given[name].T[cells] for name in grid.inputs})
            for cells in map(np.flatnonzero, fronts)
        ]

    def faults(self, rule: Formula) -> int:
        """Return the number of cells whose answers this rule for the register gets wrong."""
        hidden = self._border.copy()
        for cells, near, inputs in self._fronts:
            hidden[cells] = rule.compute(inputs | dict(zip(NEIGHBOURS, hidden[near], strict=True)))
        is_wrong = self._extreme(self._record, hidden[:-1]) != self._wanted
        return int(np.count_nonzero(is_wrong & self._is_scored))


def _climb(grid: Grid, tables: Sequence[AnswerTable], start: RunningBest) -> RunningBest | None:
    """Search on the first table. The others only judge the rules that are right on that."""
    first, *others = (_Runner(grid, table, start) for table in tables)
    worst = -np.inf if start.best == "max" else np.inf
    terms, order = list(_terms(grid, worst)), count()
    seeds = [formula(0), *(formula("where", test, 0, 0) for test in _tests(grid))]
    waiting, seen = [(0, 0, next(order), seed) for seed in seeds], set[Formula]()
    with np.errstate(all="ignore"):
        while waiting and len(seen) < _MOST_RUNS:
            grid.space.problem_set.progress("hidden registers", len(seen), _MOST_RUNS)
            right = []
            for rule in _changes(heapq.heappop(waiting)[-1], terms):
                if rule not in seen:
                    seen.add(rule)
                    faults = first.faults(rule) or sum(other.faults(rule) for other in others)
                    heapq.heappush(waiting, (faults, rule.size, next(order), rule))
                    right += [] if faults else [rule]
            if right:
                rule = _simplest(right, [first, *others])
                return replace(start, hidden=replace(start.hidden, inner=rule))
    return None


def _tests(grid: Grid) -> list[Formula]:
    """Return the comparisons of inputs by which a rule may choose between two branches."""
    found = [formula("==", *pair) for pair in combinations(grid.inputs, 2)]
    if found:
        return found[:_MOST_TESTS]
    alphabet = grid.space.input_slots[0].array.alphabet
    values = alphabet.values if alphabet.is_finite and len(alphabet) <= _MOST_TESTS else [0]
    return [formula("==", grid.inputs[0], v) for v in (values[1:] if len(values) == 2 else values)]


def _terms(grid: Grid, worst: float) -> Iterator[Formula]:
    """Yield the least or greatest of some neighbours, or nothing, plus or minus one amount."""
    steps = [formula(constant) for constant in CONSTANTS if constant]
    steps += [formula(name) for name in grid.inputs if name not in grid.letters]
    yield from (formula(0), formula(worst), *steps)
    bases = [formula(name) for name in NEIGHBOURS]
    for name, size in product(("min", "max"), (2, 3)):
        groups = combinations(bases[:3], size)
        bases += [reduce(partial(formula, name), some) for some in groups]
    yield from bases
    yield from (formula(sign, base, step) for base in bases for step in steps for sign in "+-")


def _changes(rule: Formula, terms: Sequence[Formula]) -> Iterator[Formula]:
    """Yield the rule with a term in place of a branch, or joined to a branch or to the whole."""
    yield from (formula(name, rule, term) for term in terms for name in ("max", "min"))
    if rule.head == "where":
        test, then, other = rule.args
        yield from (formula("where", test, new, other) for new in _changes(then, terms))
        yield from (formula("where", test, then, new) for new in _changes(other, terms))
    elif rule.args and rule.args[0].head == "where":
        yield from (formula(rule.head, new, rule.args[1]) for new in _changes(rule.args[0], terms))
    else:
        yield from terms


def _simplest(rules: Sequence[Formula], runners: Sequence[_Runner]) -> Formula:
    """Return the smallest of these right rules, without any part that it does not need."""
    found = min(rules, key=lambda rule: rule.size)
    right = [rule for rule in prunings(found) if not any(r.faults(rule) for r in runners)]
    return _simplest(right, runners) if right else found

"""Leads: small sets of candidate registers that determine the answer, and so may give a formula."""

import math
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from spacetime import Floats, Ints
from spacetime.learners.stages.folds.candidates import Pool
from spacetime.learners.stages.folds.determining import Question
from spacetime.learners.stages.folds.evidence import Evidence
from spacetime.learners.stages.folds.lines import StackedLines
from spacetime.learners.stages.folds.registers import (
    FINAL,
    OWN,
    OWN_EARLIER,
    Accumulator,
    needed,
    run,
)
from spacetime.search.formulas.enumeration import behaviours
from spacetime.search.formulas.operations import Formula, formula

_HANDED_BACK, _WELL_SHOWN, _DOUBT, _PROBED_ROWS, _MOST_CONDITIONS = 400, 20, 6.0, 100, 400
_SPARSE_DEPTH, _LARGEST_VALUE = 1000, 10
_PROMISE = 3
"""A lead that comes with its step has its rank divided by this."""


class Goal(NamedTuple):
    """How the answer is made: in which direction, and from how many of the answers before."""

    direction: int
    depth: int

    def columns(self, lines: StackedLines) -> dict[str, Floats]:
        found, values = {}, lines.answers
        for name in (OWN, OWN_EARLIER)[: self.depth]:
            found[name] = values = lines.brought(values, self.direction, math.nan)
        return found

    def rows(self, lines: StackedLines) -> Ints:
        """Return the cells in which the answer is known, and those before that it reads."""
        return np.flatnonzero(~np.isnan([lines.answers, *self.columns(lines).values()]).any(0))


class Feature(NamedTuple):
    weight: float
    register: Accumulator
    is_final: bool

    @property
    def column(self) -> str:
        return self.register.name + FINAL * self.is_final


class Lead(NamedTuple):
    """Features that determine the answer in the sample. The lowest `rank` is tried first."""

    rank: float
    goal: Goal
    features: tuple[Feature, ...]
    step: Formula | None = None
    """The answer's step, if the lead comes with one."""


class Leads:
    """The candidates for one piece of evidence, and the sets of them that are worth following."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence, sample = evidence, evidence.sample
        directions = [evidence.direction] if evidence.direction else [1, -1]
        recursive = (Goal(direction, depth) for depth in (1, 2) for direction in directions)
        self.goals = [Goal(directions[0], 0), *(g for g in recursive if len(g.rows(sample)))]
        is_sparse = len(self.goals) == 1 and evidence.direction
        cells = self.goals[0].rows(sample) if is_sparse else np.arange(len(sample))
        self._place = np.zeros(len(sample), np.int64)
        self._place[cells] = np.arange(len(cells))
        self.known = dict[str, Accumulator]()
        self._pools = [Pool(sample, cells, evidence.inputs, d) for d in directions]

    def add_readers_of_the_answer(self) -> None:
        """Add candidates that read the one answer, if every sub-problem in the sample has one."""
        if self._evidence.direction and not np.isnan(self._evidence.sample.answers).any():
            self._pools[0].add_readers_of_the_answer()

    def find(self, depth: int, reach: int, most: int) -> list[Lead]:
        """Return the leads whose registers are no larger than `most`, the most promising first.

        `depth` limits the registers that read another, and `reach` the pairs and triples.
        """
        # With no answer known in the cell before, the answer's own register must be a candidate.
        depth = max(depth, _SPARSE_DEPTH) if len(self.goals) == 1 else depth
        for pool in self._pools:
            pool.grow(depth, most)
            self.known |= pool.named
        values = np.array([row for pool in self._pools for row in pool.values])
        (features, places), found = self._features(most), list[Lead]()
        for goal in self.goals:
            question = self._question(goal, values)
            for chosen, agreeing in question.sets(places, reach, 1 if goal.depth > 1 else 3):
                lead = _lead(goal, [features[k] for k in chosen])
                found.append(lead._replace(rank=lead.rank + _DOUBT * (agreeing < _WELL_SHOWN)))
            if not goal.depth:
                found += self._equal(question, features, places)
                found += self._conditions(question, features, places, reach)
        return sorted(found, key=lambda lead: lead.rank)

    def _features(self, most: int) -> tuple[list[Feature], Ints]:
        """Return the features, the simplest first, and each one's row of values and view."""
        found, first = [], 0
        for number, pool in enumerate(self._pools):
            for k, (register, weight) in enumerate(zip(pool.registers, pool.weights, strict=True)):
                found.append((Feature(weight, register, is_final=False), (first + k, 2 * number)))
                if not self._evidence.direction and k < _HANDED_BACK:
                    final = Feature(weight + 2 * number, register, is_final=True)
                    found.append((final, (first + k, 2 * number + 1)))
            first += len(pool.registers)
        found = [pair for pair in found if pair[0].register.size <= most]
        found.sort(key=lambda pair: pair[0].weight)
        return [f for f, _ in found], np.array([p for _, p in found], np.int64).reshape(-1, 2)

    def _question(self, goal: Goal, values: np.ndarray) -> Question:
        sample = self._evidence.sample
        rows = np.random.default_rng(0).permutation(goal.rows(sample))
        # One answer that is made from registers alone needs only their last values.
        is_plain = self._evidence.direction and not goal.depth
        given = [] if is_plain else [*sample.inputs.values(), *goal.columns(sample).values()]
        keys = behaviours(np.column_stack([np.zeros(len(sample)), *given])[rows])
        views = []
        for pool in self._pools:
            before = sample.before[pool.direction][rows]
            views.append([rows, rows if is_plain else np.where(before < 0, rows, before)])
            views.append([sample.end[pool.direction][rows]] * 2)
        groups, seen = np.unique(keys, return_inverse=True)[1], self._place[np.array(views)]
        return Question(groups, sample.answers[rows], values, seen.transpose(0, 2, 1))

    def _equal(self, question: Question, features: Sequence[Feature], places: Ints) -> list[Lead]:
        """Return the features that are the answer. Among large values, any would determine it."""
        rows = np.arange(len(question.answers))[:_PROBED_ROWS]
        is_equal = question.seen(places, rows) == question.answers[rows].astype(np.float32)
        equal = [features[k] for k in np.flatnonzero(is_equal.all(1)).tolist()]
        return [_lead(self.goals[0], [feature], formula(feature.column)) for feature in equal]

    def _conditions(
        self, question: Question, features: Sequence[Feature], places: Ints, reach: int
    ) -> Iterator[Lead]:
        """Yield sets of features that have given values exactly when one verdict holds.

        A rare verdict is determined by many sets by chance, so these are tested on every line.
        """
        every = self._evidence.every
        rows = np.flatnonzero(~np.isnan(every.answers))
        verdicts = np.unique(every.answers[rows]).tolist()
        if len(verdicts) != 2 or not self._evidence.direction:
            return
        for verdict, other in (verdicts, verdicts[::-1]):
            seen = question.seen(places, np.flatnonzero(question.answers == verdict)[:_PROBED_ROWS])
            holds = every.answers[rows] == verdict
            conditions = dict[bytes, tuple[Feature, Formula]]()
            for k in np.flatnonzero((seen == seen[:, :1]).all(1))[:_MOST_CONDITIONS]:
                name = features[k].column
                values = run(needed([name], self.known), every)[name][rows]
                value = values[holds.argmax()]
                # A large value is likelier to be a hash of the few lines than a part of the rule.
                if abs(value) <= _LARGEST_VALUE and (is_met := values == value)[holds].all():
                    test = formula("==", name, float(value))
                    conditions.setdefault(is_met.tobytes(), (features[k], test))
            kept, table = list(conditions.values()), [np.frombuffer(c, bool) for c in conditions]
            for some in _conjunctions(np.array(table), holds, reach) if kept else ():
                step = reduce(partial(formula, "min"), [kept[k][1] for k in some[::-1]])
                step = (
                    step if (verdict, other) == (1, 0) else formula("where", step, verdict, other)
                )
                yield _lead(self.goals[0], [kept[k][0] for k in some], step)


def _lead(goal: Goal, features: Sequence[Feature], step: Formula | None = None) -> Lead:
    rank = sum(1 + feature.weight for feature in features) + goal.depth
    return Lead(rank / _PROMISE if step else rank, goal, tuple(features[::-1]), step)


def _conjunctions(table: np.ndarray, holds: np.ndarray, reach: int) -> Iterator[Ints]:
    """Yield sets of the conditions (conditions, rows) that are all met only where it `holds`."""
    rows = np.unique(behaviours(np.column_stack([table.T, holds]) * 1.0), return_index=True)[1]
    rows = rows[np.argsort(-table[:, rows].sum(0))]  # near misses first, since those clash
    views = np.arange(len(rows)).repeat(2).reshape(1, -1, 2)
    values = np.ascontiguousarray(table[:, rows], np.float32)
    question = Question(np.zeros(len(rows), np.int64), holds[rows] * 1.0, values, views)
    places = np.column_stack([np.arange(len(table)), np.zeros(len(table), np.int64)])
    return (chosen for chosen, _ in question.sets(places, 10 * reach))

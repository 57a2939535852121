"""Given the hidden registers, find the answer's step, and how its sweep begins."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from spacetime.learners.stages.folds.evidence import Evidence
from spacetime.learners.stages.folds.leads import Lead
from spacetime.learners.stages.folds.registers import (
    ANSWER,
    BEFORE,
    FINAL,
    FIRST,
    OWN,
    OWN_EARLIER,
    Accumulator,
    Fold,
    needed,
    run,
)
from spacetime.search.formulas.fitting import fit_formula, is_function
from spacetime.search.formulas.operations import Formula, formula

_STARTS = (0, -math.inf, math.inf, 1, -1)


class AnswerFitting:
    """The search for the answer's step, given the hidden registers."""

    def __init__(self, evidence: Evidence, lead: Lead, hidden: Sequence[Accumulator]) -> None:
        goal, features = lead.goal, lead.features
        self._lines, self._goal, self._hidden = evidence.every, goal, hidden
        columns = run(hidden, self._lines)
        is_plain = evidence.direction and not goal.depth and features
        names = [] if is_plain else list(self._lines.inputs)
        for _, register, is_final in features:
            views = ["", BEFORE] if register.step.args else [BEFORE]  # a copy adds only its past
            views = [FINAL] if is_final else [""] if is_plain else views
            names += [register.name + view for view in views]
        self._columns = goal.columns(self._lines) | {name: columns[name] for name in names}
        self._letters, rows = evidence.letters(hidden), goal.rows(self._lines)
        rows = rows[~np.isnan([column[rows] for column in self._columns.values()]).any(0)]
        self._given = {name: column[rows] for name, column in self._columns.items()}
        self._wanted = self._lines.answers[rows]

    @property
    def is_determined(self) -> bool:
        return is_function(list(self._given.values()), self._wanted)

    def fold(self, most: int, constants: Sequence[float], leaves: int = 3) -> Fold | None:
        step = fit_formula(
            self._given,
            self._wanted,
            leaves=leaves,
            most=most,
            constants=constants,
            letters=self._letters,
            unscaled=(OWN, OWN_EARLIER),
        )
        return self.with_step(step) if step else None

    def with_step(self, step: Formula) -> Fold | None:
        """Return the fold that has this step for its answer, if it is right on every line."""
        for answer in self._answers(step):
            known = {register.name: register for register in (*self._hidden, answer)}
            if (found := Fold(tuple(needed([ANSWER], known)))).is_right(self._lines):
                return found.with_plain_starts(self._lines)
        return None

    def _answers(self, step: Formula) -> Iterator[Accumulator]:
        """Yield the answer's register with each way to begin: a start, or a first step."""
        direction, lines = self._goal.direction, self._lines
        for start in _STARTS if self._goal.depth else (0,):
            yield Accumulator(ANSWER, step, direction, formula(start))
        rows = np.flatnonzero((lines.before[direction] < 0) & ~np.isnan(lines.answers))
        given = {n: c[rows] for n, c in self._columns.items() if n not in (OWN, OWN_EARLIER)}
        if first := fit_formula(given, lines.answers[rows], most=7, letters=self._letters):
            for start in _STARTS if OWN_EARLIER in step.names else (0,):
                whole = formula("where", FIRST, first, step)
                yield Accumulator(ANSWER, whole, direction, formula(start))

"""Search for the smallest fold that gives the answers on some lines.

Candidate registers are run on a sample of the lines. For each small set of them that determines the
answer, a formula is sought: from those registers alone, or with the answer in the cell before.
"""

from typing import NamedTuple

import numpy as np

from spacetime.learners.stages.folds.aggregates import aggregates
from spacetime.learners.stages.folds.answers import AnswerFitting
from spacetime.learners.stages.folds.evidence import Evidence
from spacetime.learners.stages.folds.leads import Lead, Leads
from spacetime.learners.stages.folds.registers import Fold, needed
from spacetime.search.formulas.enumeration import CONSTANTS

_MORE_CONSTANTS = (*CONSTANTS, -1, *range(3, 11))
_LARGEST_FOLD, _LARGEST_STEP, _MOST_HIDDEN = 60, 21, 3
_BESIDE_A_REGISTER = 3
"""The least that a fold's size exceeds that of a hidden register."""
_REJECTION = 0.1
"""The work of finding that a lead does not determine the answer, as a share of a fit."""


class _Reach(NamedTuple):
    depth: int
    reach: int
    """These two are as in `Leads.find`."""
    fits: int
    """The most leads for which a formula is sought."""


_QUICK, _THOROUGH = _Reach(150, 6_000, 40), _Reach(3_000, 150_000, 150)


def smallest_fold(evidence: Evidence) -> Fold | None:
    """Return the smallest fold that gives every answer, of the first round that finds any."""
    search = _FoldSearch(evidence)
    with np.errstate(all="ignore"):
        search.without_hidden_registers()
        search.with_hidden_registers(_QUICK)
        if not search.best and evidence.direction:
            search.with_two_sweeps()
        if not search.best:
            search.leads.add_readers_of_the_answer()
            search.with_hidden_registers(_THOROUGH)
    return search.best


class _FoldSearch:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self.leads = evidence, Leads(evidence)
        self._tried = set[tuple[object, ...]]()
        self.best: Fold | None = None

    @property
    def _room(self) -> int:
        """The size that a fold may have, to rival the best."""
        return self.best.size if self.best else _LARGEST_FOLD

    def without_hidden_registers(self) -> None:
        for goal in self.leads.goals:
            self._follow(Lead(0, goal, ()), may_widen=True)

    def with_hidden_registers(self, effort: _Reach) -> None:
        if (most := self._room - _BESIDE_A_REGISTER) < _BESIDE_A_REGISTER:
            return
        leads = self.leads.find(effort.depth, effort.reach, most)
        work = 0.0
        for lead in leads:
            work += self._follow(lead, may_widen=work < 2)
            if work >= effort.fits:
                break

    def with_two_sweeps(self) -> None:
        for fold in aggregates(self._evidence):
            self._offer(fold)

    def _follow(self, lead: Lead, *, may_widen: bool) -> float:
        """Seek a formula, with more constants too if it `may_widen`, and return the work spent."""
        hidden = needed([f.register.name for f in lead.features], self.leads.known)
        most = min(self._room - Fold(tuple(hidden)).size - 1, _LARGEST_STEP)
        key = lead.goal, lead.features, lead.step
        if most < 1 or key in self._tried or sum(bool(r.step.args) for r in hidden) > _MOST_HIDDEN:
            return 0
        self._tried.add(key)
        fitting = AnswerFitting(self._evidence, lead, hidden)
        if not fitting.is_determined:
            return _REJECTION
        if lead.step and (found := fitting.with_step(lead.step)):
            self._offer(found)
            return _REJECTION
        self._offer(fitting.fold(most, CONSTANTS))
        if may_widen and not self.best:
            self._offer(fitting.fold(most, _MORE_CONSTANTS, leaves=2 if hidden else 3))
        return 1

    def _offer(self, fold: Fold | None) -> None:
        """Keep the smaller fold or, of two of one size, that whose answer has the smaller step."""
        folds = [some for some in (self.best, fold) if some]
        self.best = min(folds, key=lambda f: (f.size, f.registers[-1].size), default=None)

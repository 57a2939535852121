"""Repair and merge in turn, and then look for the problems that are still wrong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from spacetime.learners.nca.answers.merging import merge
from spacetime.learners.nca.answers.problems import distinct, mutants
from spacetime.learners.nca.answers.repairing import repair
from spacetime.learners.nca.answers.tables import Table
from spacetime.supervision.problem_sets import Batch, ProblemSet

_POLISHES, _CLEAN_CHECKS, _MOST_CHECKS = 5, 3, 16
_FRESH = 10_000


@dataclass(frozen=True)
class Candidate:
    table: Table
    wrong: float
    """The share of `batches` that it gets wrong."""
    batches: Sequence[Batch]


def polish(
    problem_set: ProblemSet, table: Table, batches: Sequence[Batch], rng: np.random.Generator
) -> Candidate:
    """For as long as either stage gains: in problems right, or else in entries saved."""
    trials, best, least = table.sweep.trials(batches), table, (np.inf, 0)
    for turn in range(_POLISHES):
        problem_set.progress("repairing and merging", turn, _POLISHES)
        repair(table, trials, rng)
        table = merge(table, trials, rng)
        score = float((table.trace(trials)[0] > 0).mean()), int((table.visits(trials) > 0).sum())
        if score >= least:
            break
        best, least = table.copy(), score
    return Candidate(best, least[0], batches)


def challenge(
    problem_set: ProblemSet,
    candidate: Candidate,
    refit: Callable[[Sequence[Batch]], Candidate | None],
    rng: np.random.Generator,
) -> Candidate:
    """Breed problems from those that use the rarest entries, until some rounds find no fault."""
    sweep, clean = candidate.table.sweep, 0
    for turn in range(_MOST_CHECKS):
        if candidate.wrong or clean == _CLEAN_CHECKS:
            break
        problem_set.progress("trying fresh problems", turn, _MOST_CHECKS)
        table, batches = candidate.table, candidate.batches
        largest = [batch for batch in batches if batch.sizes == batches[-1].sizes]
        inputs, used = np.vstack([b.inputs for b in largest]), table.trace(sweep.trials(largest))[1]
        rarest = np.bincount(used)[used].reshape(len(inputs), -1).min(1)
        parents = inputs[np.argsort(rarest, kind="stable")[: _FRESH // 30]]
        fresh = distinct(mutants(problem_set, largest[0].sizes, parents, _FRESH, rng))
        wrong = float((table.trace(sweep.trials([fresh]))[0] > 0).mean())
        candidate, clean = Candidate(table, wrong, [*batches, fresh]), 0 if wrong else clean + 1
        if wrong:
            candidate = refit(candidate.batches) or candidate
    return candidate

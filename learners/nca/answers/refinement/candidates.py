"""Repair and merge in turn, and then look for the problems that are still wrong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from spacetime import Batch, Bools, ProblemSet
from spacetime.learners.nca.answers.data.cache import ProblemCache
from spacetime.learners.nca.answers.data.problems import distinct
from spacetime.learners.nca.answers.refinement.merging import merge
from spacetime.learners.nca.answers.refinement.repair import repair
from spacetime.learners.nca.answers.tables import Table
from spacetime.nn import mutate

_ROUNDS, _CLEAN_CHECKS, _MOST_CHECKS = 5, 3, 16
_FRESH = 10_000


@dataclass(frozen=True)
class Candidate:
    """A table, with the problems that it was fitted to."""

    table: Table
    wrong: float
    """The share of `batches` that it gets wrong."""
    batches: Sequence[Batch]
    method: str = ""
    parameters: int = 0
    """Those of the net that it began as, if it did."""
    is_in_doubt: bool = False
    """Whether it is exact, but may have only memorised."""
    used: Bools | None = None
    """The table's values that are known, if those are more than `batches` use."""


def refine(
    problem_set: ProblemSet, table: Table, batches: Sequence[Batch], rng: np.random.Generator
) -> Candidate:
    """Repair and merge in turn, while fewer problems are wrong or fewer entries are used."""
    swept, best, least = table.swept(batches), table, (np.inf, 0)
    for turn in range(_ROUNDS):
        problem_set.progress("repairing and merging", turn, _ROUNDS)
        repair(table, swept, rng)
        table = merge(table, swept, rng)
        score = float((table.trace(swept)[0] > 0).mean()), int((table.visits(swept) > 0).sum())
        if score >= least:
            break
        best, least = table.copy(), score
    return Candidate(best, least[0], batches)


def refit_on_counterexamples(
    problems: ProblemCache,
    candidate: Candidate,
    refit: Callable[[Sequence[Batch]], Candidate | None],
    rng: np.random.Generator,
) -> Candidate:
    """Try fresh problems, and refit until some rounds are clean."""
    problem_set, clean = problems.problem_set, 0
    for turn in range(_MOST_CHECKS):
        if candidate.wrong or clean == _CLEAN_CHECKS:
            break
        problem_set.progress("trying fresh problems", turn, _MOST_CHECKS)
        is_file = problem_set.examples is not None
        fresh = problems.further_rows(rng) if is_file else _mutants(problem_set, candidate, rng)
        if not fresh:
            break
        wrong = candidate.table.wrong_share(fresh)
        candidate = replace(candidate, wrong=wrong, batches=[*candidate.batches, *fresh])
        clean = 0 if wrong else clean + 1
        if wrong:
            candidate = refit(candidate.batches) or candidate
    return candidate


def _mutants(
    problem_set: ProblemSet, candidate: Candidate, rng: np.random.Generator
) -> list[Batch]:
    """Return mutants of the largest problems that use the rarest entries."""
    table, batches = candidate.table, candidate.batches
    largest = [batch for batch in batches if batch.sizes == batches[-1].sizes]
    inputs = np.vstack([batch.inputs for batch in largest])
    used = table.trace(table.sweep.swept(largest))[1]
    rarest = np.bincount(used)[used].reshape(len(inputs), -1).min(1)
    parents, sizes = inputs[np.argsort(rarest, kind="stable")[: _FRESH // 30]], largest[0].sizes
    mutants = mutate(problem_set.signature, sizes, parents, _FRESH, rng)
    return [distinct(problem_set.solve(sizes, mutants))]

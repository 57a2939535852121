"""The attempts that train a net or anneal a table, and the order in which they are made."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

import numpy as np

from spacetime import Batch
from spacetime.learners.nca.answers.data.cache import ProblemCache
from spacetime.learners.nca.answers.data.problems import distinct
from spacetime.learners.nca.answers.data.sweeps import Sweep
from spacetime.learners.nca.answers.refinement.candidates import (
    Candidate,
    refine,
    refit_on_counterexamples,
)
from spacetime.learners.nca.answers.refinement.merging import merge_roughly, silence
from spacetime.learners.nca.answers.starts.annealing import anneal
from spacetime.learners.nca.answers.starts.projection import project
from spacetime.learners.nca.answers.starts.relaxation import Effort, relax, rounded_loss
from spacetime.learners.nca.answers.tables import Table
from spacetime.nn import seeded

_QUICK = Effort(width=32, steps=300, rate=2e-2, cells=64, batch=32)
_MIDDLING = Effort(width=64, steps=900, rate=1e-2, cells=128, batch=24)
_WIDE = Effort(width=128, steps=3000, rate=5e-3, cells=128, batch=20, lasso=3e-3)
_LONG = Effort(width=64, steps=3000, rate=1e-2, cells=256, batch=20)
_LARGE_TABLE, _MOST_COMPARED, _ANNEALS = 5000, 15, 5
_ANNEALED = ((2, 4), (3, 8), (4, 12), (5, 50), (6, 50), (7, 40))
"""The values of a message to try in turn, each with the rounds that it gets without a gain."""

Attempt = Callable[[ProblemCache, Sweep, int], Candidate]
"""Given its number, it returns the table that it reached."""


def attempts(sweeps: list[Sweep], best: Callable[[], Sweep]) -> Iterator[tuple[Sweep, Attempt]]:
    """Yield attempts without end, cheap ones first.

    They begin on the likeliest sweep. Later, the best sweep so far takes turns with the others.
    """
    first, *others = sweeps
    is_small, signature = first.likely_entries <= _LARGE_TABLE, first.cell_map.signature
    has_one_answer = sum(a.count(signature.equal_sizes(3)) for a in signature.outputs) == 1
    usual = partial(_by_relaxation, _MIDDLING if is_small else _WIDE)
    yield first, partial(_by_relaxation, _QUICK if is_small else _WIDE)
    if is_small and has_one_answer and len(first.offsets) > 1:
        yield from [(first, _by_annealing)] * _ANNEALS
    if others and is_small:
        yield first, partial(_by_comparing_sweeps, others[:_MOST_COMPARED])
    yield best(), usual
    for turn in count():
        yield best(), partial(_by_relaxation, (_WIDE, _LONG)[turn % 2])
        if others:
            yield others[turn % len(others)], usual


def _by_relaxation(effort: Effort, problems: ProblemCache, sweep: Sweep, number: int) -> Candidate:
    """Train a net with soft states, and project it to a table."""
    problem_set, short = problems.problem_set, problems.short(sweep, effort.cells)
    rng = problem_set.rng(3, number)
    with seeded(int(rng.integers(1 << 62)), problem_set.device):
        net = relax(problem_set, sweep, short, effort, f"attempt {number}")
        table = project(net, sweep, short)
    batches = list(map(distinct, {id(batch): batch for batch in short}.values()))
    table = merge_roughly(table, sweep.swept(batches), rng)
    table = refine(problem_set, table, batches, rng).table
    found = finished(problems, table, batches + problems.long(sweep), rng)
    return replace(found, method="a net", parameters=sum(w.numel() for w in net.parameters()))


def _by_comparing_sweeps(
    others: Sequence[Sweep], problems: ProblemCache, first: Sweep, number: int
) -> Candidate:
    """Train a quick net on each sweep, and go on with the sweep whose net does best.

    Where an input is broadcast, the measured dependencies fit many sweeps.
    """
    problem_set, short = problems.problem_set, problems.short(first, _QUICK.cells)

    def loss(place: int, sweep: Sweep) -> float:
        with seeded(int(problem_set.rng(10, place).integers(1 << 62)), problem_set.device):
            name = f"attempt {number}, neighbours {place + 1}"
            return rounded_loss(relax(problem_set, sweep, short, _QUICK, name), sweep, short)

    _, best = min(enumerate([first, *others]), key=lambda pair: loss(*pair))
    return _by_relaxation(_MIDDLING, problems, best, number)


def _by_annealing(problems: ProblemCache, sweep: Sweep, number: int) -> Candidate:
    """Anneal ever larger tables. The smallest that fits is the likeliest to be right at length."""
    problem_set, batches = problems.problem_set, problems.every(sweep)
    rng, swept, found = problem_set.rng(3, number), sweep.swept(batches), list[tuple[int, Table]]()
    for messages, patience in _ANNEALED:
        found.append(anneal(sweep, swept, messages, patience, rng, problem_set.progress))
        if not found[-1][0]:
            break
    _, table = min(found, key=lambda entry: entry[0])
    best = finished(problems, table, batches + problems.long(sweep), rng)
    return replace(best, method="annealing", parameters=table.values.size)


def finished(
    problems: ProblemCache, table: Table, batches: Sequence[Batch], rng: np.random.Generator
) -> Candidate:
    """Refine a table on these problems and any counterexamples, and try it on fresh ones."""
    batches = [*problems.counterexamples, *batches]
    found = refine(problems.problem_set, table, batches, rng)
    if not found.wrong:
        found = replace(found, table=silence(found.table, found.table.swept(batches)))
    refit = partial(refine, problems.problem_set, found.table, rng=rng)
    return refit_on_counterexamples(problems, found, refit, rng)

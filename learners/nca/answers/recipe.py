"""Relax, project, merge, repair and distil; and on a stall, start again with more effort.

Every choice is made on problems of training size.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count, islice

import numpy as np

from spacetime import ProblemSet, Rule, SpacetimeError, TransitionSet
from spacetime.core.notation.signatures import Answer, Problem
from spacetime.core.types import Cell
from spacetime.learners.nca.answers.annealing import anneal
from spacetime.learners.nca.answers.merging import merge_roughly
from spacetime.learners.nca.answers.naming import table_to_substrate
from spacetime.learners.nca.answers.neighbours import find_sweeps
from spacetime.learners.nca.answers.polishing import Candidate, challenge, polish
from spacetime.learners.nca.answers.prefixes import merge_prefixes
from spacetime.learners.nca.answers.problems import distinct
from spacetime.learners.nca.answers.projecting import project
from spacetime.learners.nca.answers.relaxing import Effort, relax, residual
from spacetime.learners.nca.answers.stock import Stock
from spacetime.learners.nca.answers.sweeps import Sweep
from spacetime.learners.nca.answers.tables import Table
from spacetime.nn.loop import reproducibly
from spacetime.supervision.predictors import LearnedAutomaton
from spacetime.supervision.problem_sets import Batch

_QUICK = Effort(width=32, steps=300, rate=2e-2, cells=64, batch=32)
_MIDDLING = Effort(width=64, steps=900, rate=1e-2, cells=128, batch=24)
_WIDE = Effort(width=128, steps=3000, rate=5e-3, cells=128, batch=20, lasso=3e-3)
_LONG = Effort(width=64, steps=3000, rate=1e-2, cells=256, batch=20)
_LARGE_TABLE, _AUDITIONS = 5000, 15
_ANNEALS, _LADDER = 5, ((2, 4), (3, 8), (4, 12), (5, 50), (6, 50), (7, 40))

Start = Callable[[Stock, Sweep, int], tuple[Candidate, int] | None]
"""From an attempt's number to the table that it reaches, and the parameters that it began with."""


def invent(
    problem_set: ProblemSet,
    hint: Sequence[Cell] | None,
    attempts: int,
    distil: Callable[[TransitionSet], Rule],
) -> LearnedAutomaton:
    sweeps, checkpoint = find_sweeps(problem_set, hint), problem_set.checkpoint
    stock = Stock(problem_set, sweeps[0])
    best = checkpoint.notes.setdefault("best", {"attempts": 0, "wrong": 2.0})
    plan = _plan(sweeps, lambda: sweeps[best.get("sweep", 0)])
    for sweep, start in islice(plan, best["attempts"], attempts):
        if not best["wrong"]:
            break
        if found := start(stock, sweep, best["attempts"] + 1):
            candidate, parameters = found
            if candidate.wrong < best["wrong"]:
                sweep = candidate.table.sweep
                best.update(wrong=candidate.wrong, sweep=sweeps.index(sweep), parameters=parameters)
                trials = sweep.trials(candidate.batches)
                checkpoint.tensors["table"] = candidate.table.values
                checkpoint.tensors["used"] = candidate.table.visits(trials) > 0
        best["attempts"] += 1
        checkpoint.save()
    table = Table(sweeps[best["sweep"]], checkpoint.tensors["table"])
    substrate = table_to_substrate(table, checkpoint.tensors["used"], _empty_answer(problem_set))
    net = distil(
        TransitionSet(substrate, problem_set.seed, problem_set.device, problem_set.progress)
    )
    return LearnedAutomaton(substrate, net, best["parameters"], best["attempts"], not best["wrong"])


def _plan(sweeps: list[Sweep], leader: Callable[[], Sweep]) -> Iterator[tuple[Sweep, Start]]:
    """The likeliest neighbours first, then the best so far at rising effort, and the others."""
    first, *others = sweeps
    is_small, signature = first.likely_entries <= _LARGE_TABLE, first.frame.signature
    has_one_answer = sum(a.count(signature.equal_sizes(3)) for a in signature.outputs) == 1
    is_chart = is_small and has_one_answer and len(first.offsets) > 1
    yield first, partial(_by_descent, _QUICK if is_small else _WIDE)
    if len(first.offsets) == 1:
        yield first, _by_prefixes
    yield from [(first, _by_annealing)] * (_ANNEALS * is_chart)
    if others and is_small:
        yield first, partial(_by_audition, others[:_AUDITIONS])
    yield leader(), partial(_by_descent, _MIDDLING if is_small else _WIDE)
    for turn in count():
        yield leader(), partial(_by_descent, (_WIDE, _LONG)[turn % 2])
        if others:
            yield others[turn % len(others)], partial(_by_descent, _MIDDLING if is_small else _WIDE)


def _by_descent(effort: Effort, stock: Stock, sweep: Sweep, number: int) -> tuple[Candidate, int]:
    problem_set, rng, short = (
        stock.problem_set,
        stock.problem_set.rng(3, number),
        stock.short(sweep, effort.cells),
    )
    with reproducibly(int(rng.integers(1 << 62)), problem_set.device):
        net = relax(problem_set, sweep, short, effort, f"attempt {number}")
        table = project(net, sweep, short)
    batches = list({id(batch): distinct(batch) for batch in short}.values())
    table = merge_roughly(table, sweep.trials(batches), rng)
    table = polish(problem_set, table, batches, rng).table
    parameters = sum(weight.numel() for weight in net.parameters())
    return _finished(problem_set, table, batches + stock.long(), rng), parameters


def _by_audition(
    others: Sequence[Sweep], stock: Stock, first: Sweep, number: int
) -> tuple[Candidate, int]:
    """A broadcast joins inputs to outputs for many choices of neighbour. A quick net tries each."""
    problem_set, short = stock.problem_set, stock.short(first, _QUICK.cells)

    def loss(place: int, sweep: Sweep) -> float:
        with reproducibly(int(problem_set.rng(10, place).integers(1 << 62)), problem_set.device):
            net = relax(
                problem_set, sweep, short, _QUICK, f"attempt {number}, neighbours {place + 1}"
            )
        return residual(net, sweep, short)

    sweeps = [first, *others]
    losses = [loss(*pair) for pair in enumerate(sweeps)]
    return _by_descent(_MIDDLING, stock, sweeps[int(np.argmin(losses))], number)


def _by_prefixes(stock: Stock, sweep: Sweep, number: int) -> tuple[Candidate, int] | None:
    problem_set, rng = stock.problem_set, stock.problem_set.rng(3, number)

    def refit(batches: Sequence[Batch]) -> Candidate | None:
        problem_set.progress("merging prefixes", 0, 1)
        table = merge_prefixes(sweep, sweep.trials(batches))
        return polish(problem_set, table, batches, problem_set.rng(4)) if table else None

    found = refit(stock.every() + stock.long())
    return (challenge(problem_set, found, refit, rng), found.table.values.size) if found else None


def _by_annealing(stock: Stock, sweep: Sweep, number: int) -> tuple[Candidate, int]:
    """The fewest messages that fit are the likeliest to be right at length."""
    problem_set, rng, batches = stock.problem_set, stock.problem_set.rng(3, number), stock.every()
    trials, found = sweep.trials(batches), list[tuple[int, Table]]()
    for messages, patience in _LADDER:
        found.append(anneal(sweep, trials, messages, patience, rng, problem_set.progress))
        if not found[-1][0]:
            break
    _, table = min(found, key=lambda entry: entry[0])
    return _finished(problem_set, table, batches + stock.long(), rng), table.values.size


def _finished(
    problem_set: ProblemSet, table: Table, batches: Sequence[Batch], rng: np.random.Generator
) -> Candidate:
    found = polish(problem_set, table, batches, rng)
    return challenge(
        problem_set, found, lambda more: polish(problem_set, found.table, more, rng), rng
    )


def _empty_answer(problem_set: ProblemSet) -> Answer | None:
    signature = problem_set.signature
    sizes = signature.equal_sizes(0)
    if len(sizes) > 1 or signature.symbol_count(sizes) or "number" in signature.styles.values():
        return None
    try:
        return problem_set.task.answer(
            Problem(sizes, tuple(np.zeros(a.extent(sizes), int) for a in signature.inputs))
        )
    except SpacetimeError:  # a task need not define it
        return None

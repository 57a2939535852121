"""Choose the one problem, and the few working arrays, with which to illustrate a task."""

from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np

from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.programs import Program
from spacetime.core.notation.signatures import Answer, Problem, flatten
from spacetime.core.sampling import random_problem
from spacetime.core.tasks import Task

_DRAWS, _TRIES, _WORD, _PICTURE, _MOST_SHOWN = 24, 100, 8, 81, 4


def admitted_problems(task: Task, count: int) -> list[Problem]:
    """Return up to this many short problems in the task's domain."""
    signature, rng = task.signature, np.random.default_rng(0)
    most = _PICTURE if any(len(array.shape) > 1 for array in signature.inputs) else _WORD
    top = max(
        n
        for n in range(2, 10)
        if n == 2 or signature.symbol_count(signature.equal_sizes(n)) <= most
    )
    # A sparse domain may have only shorter inputs that chance can find.
    sizes = [top, top - 1] * _TRIES + [*range(1, top + 1)] * _TRIES
    drawn = (random_problem(task, signature.equal_sizes(n), rng) for n in sizes)
    return list(islice(filter(signature.admits, drawn), count))


def example_problem(task: Task, answer: Callable[[Problem], Answer]) -> tuple[Problem, Answer]:
    """Return a short problem of the domain that has varied symbols, and is accepted if any is."""
    signature = task.signature
    if not (drawn := admitted_problems(task, _DRAWS)):
        raise SpacetimeError("no input in the task's domain could be drawn. Give one as INPUT")

    def interest(pair: tuple[Problem, Answer]) -> tuple[int, ...]:
        given, found = pair[0].flat, flatten(pair[1])
        is_accepted = signature.is_recognition and bool(found[0])
        inputs = zip(signature.inputs, pair[0].inputs, strict=True)
        is_unpadded = all(
            v.flat[-1:].all() for a, v in inputs if signature.styles[a.name] == "number"
        )
        values, counts = np.unique(found, return_counts=True)
        variety = len(values), len(set(given.tolist())), -int(counts.max(initial=0))
        return is_accepted, is_unpadded, *variety

    return max(((problem, answer(problem)) for problem in drawn), key=interest)


def telling_arrays(program: Program, working: Sequence[str]) -> list[str]:
    """Return the working arrays to show at first. The choice is the same for every input.

    If there are many, it is those that an output reads, and those whose names have the same first
    word.
    """
    if len(working) <= _MOST_SHOWN:
        return list(working)
    outputs = {array.name for array in program.signature.outputs}
    read = {x.array.name for r in program.recurrences if r.name in outputs for x in r.reads}
    kinds = {name.split()[0] for name in read if len(name.split()) > 1}
    alike = [
        name
        for name in working
        if kinds.intersection(name.split()[:1]) and all(map(str.isidentifier, name.split()))
    ]
    return list(dict.fromkeys([*(name for name in working if name in read), *alike]))[:_MOST_SHOWN]

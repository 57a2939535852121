"""Find which axes of a function's inputs must be equally long, and so share a size."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, product
from typing import Any

import numpy as np

from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Const, Expr
from spacetime.core.notation.signatures import Problem, Signature, unflatten
from spacetime.core.sampling import structured_problems, symbol_ranges, uniform_problem
from spacetime.core.system.budget import Budget
from spacetime.core.types import Ints, Sizes
from spacetime.problems.calling import PlainFunction
from spacetime.problems.parameters import input_values
from spacetime.problems.samplers import FunctionSampler, Generate
from spacetime.problems.signatures import input_style, size_symbols, to_signature

Sharing = tuple[int, ...]
"""For each axis of each input in turn, the number of its size."""
_MOST_SIZES, _MOST_AXES, _MOST_NUMBERS = 3, 6, 2
_BASES, _SECONDS = 24, 10.0


def fit_input_sizes(
    function: PlainFunction, usual: Mapping[str, Any], generate: Generate | None = None
) -> Signature:
    """Return a signature that has the inputs, with the loosest sharing of sizes that suits them.

    Two axes share a size only if the function raises otherwise. Of more axes, some also do if it
    would otherwise ignore symbols, as `zip` does. Where that cannot be told, or would leave over
    three sizes, all the inputs share theirs. So do three numbers, since they are padded.

    A function that raises on inputs of equal lengths too must raise on every input that is tried
    with unequal ones. The inputs that `generate` draws must fit the sizes.
    """
    kinds = [given.kind for given in function.inputs]
    ranks = [_rank(kind) for kind in kinds]
    tied = tied_inputs(function, usual)
    equal = [[n] * len(tied.sizes) for n in (1, 3)]
    is_partial = sum(ranks) > 1 and _refuses(function, tied, equal, any)
    how = all if is_partial else any
    if sum(ranks) <= 2:
        loose = _draft(function, usual, range(sum(ranks)))
        are_lists = sum(kind in ("word", "tokens", "list") for kind in kinds) == 2
        is_tied = are_lists and _refuses(function, loose, [(3, 1), (1, 3)], how)
        return tied if is_tied and _fits(generate, tied) else loose
    if sum(ranks) > _MOST_AXES or kinds.count("number") > _MOST_NUMBERS:
        return tied
    accepted = []
    with Budget(_SECONDS).spending():
        for sharing in _sharings(kinds):
            draft = _draft(function, usual, sharing)
            rising = range(2, 2 + len(draft.sizes))  # numpy would broadcast a length of 1
            if not _refuses(function, draft, scales := [rising, rising[::-1]], how):
                if not any(_ignores(function, draft, some) for some in scales):
                    return draft if len(draft.sizes) <= _MOST_SIZES else tied
                accepted.append(draft)
    # It ignores symbols however the sizes are shared, or seems to.
    is_tied = not accepted or any(str(draft.inputs) == str(tied.inputs) for draft in accepted)
    return tied if is_tied else accepted[-1]


def tied_inputs(function: PlainFunction, usual: Mapping[str, Any]) -> Signature:
    """Return a signature whose inputs all have the same length, and grids the same width."""
    sharing = [axis for given in function.inputs for axis in range(_rank(given.kind))]
    return _draft(function, usual, sharing)


def _rank(kind: str) -> int:
    return {"grid": 2, "verdict": 0}.get(kind, 1)


def _sharings(kinds: Sequence[str]) -> list[Sharing]:
    """Return every sharing, the loosest first. A grid's two axes never share a size."""
    owners = [number for number, kind in enumerate(kinds) for _ in range(_rank(kind))]
    found = [
        sharing
        for sharing in product(*(range(axis + 1) for axis in range(len(owners))))
        if list(dict.fromkeys(sharing)) == list(range(max(sharing) + 1))
        and len(set(zip(owners, sharing, strict=True))) == len(owners)
    ]
    return sorted(found, key=lambda sharing: -max(sharing))


def _draft(function: PlainFunction, usual: Mapping[str, Any], sharing: Sequence[int]) -> Signature:
    sizes = list(islice(size_symbols([given.name for given in function.inputs]), len(sharing)))
    lengths, inputs = (sizes[number] for number in sharing), []
    for given in function.inputs:
        shape = list[Expr](islice(lengths, _rank(given.kind)))
        array = Array(given.name, input_values(given, usual), *shape or [Const(1)])
        inputs.append((array, input_style(given.kind)))
    return to_signature(inputs)


def _problems(draft: Signature, sizes: Sizes) -> Iterator[Problem]:
    rng = np.random.default_rng(0)
    drawn = (uniform_problem(draft, sizes, rng) for _ in range(_BASES))
    return chain.from_iterable(zip(structured_problems(draft, sizes, rng), drawn, strict=False))


def _results(function: PlainFunction, draft: Signature, sizes: Sizes, row: Ints) -> Any:
    """Return what the function gives for this row of symbols, or None if it raises."""
    try:
        return function.results(draft, [v.tolist() for v in unflatten(row, draft.inputs, sizes)])
    except SpacetimeError:
        return None


def _refuses(
    function: PlainFunction,
    draft: Signature,
    scales: Sequence[Sequence[int]],
    how: Callable[[Iterable[bool]], bool],
) -> bool:
    """Return whether it raises on `any`, or on `all`, of some inputs of these sizes."""
    every = [dict(zip(draft.sizes, some, strict=True)) for some in scales]
    problems = (problem for sizes in every for problem in islice(_problems(draft, sizes), 16))
    return how(_results(function, draft, p.sizes, p.flat) is None for p in problems)


def _fits(generate: Generate | None, draft: Signature) -> bool:
    if generate is None:
        return True
    rng = np.random.default_rng(0)
    try:
        for size in range(1, _BASES):
            FunctionSampler(generate, draft).problem(rng, size)
    except SpacetimeError:
        return False
    return True


def _ignores(function: PlainFunction, draft: Signature, scales: Sequence[int]) -> bool:
    """Return whether some symbol of the inputs was never seen to move the answer."""
    sizes, rng = dict(zip(draft.sizes, scales, strict=True)), np.random.default_rng(0)
    unmoving = dict(enumerate(symbol_ranges(draft, sizes)))
    for problem in _problems(draft, sizes):
        results = _results(function, draft, sizes, problem.flat)
        for position, values in list(unmoving.items()):
            changed = problem.flat
            step = rng.integers(1, max(len(values), 2))
            changed[position] = values[(values.index(int(changed[position])) + step) % len(values)]
            if _results(function, draft, sizes, changed) != results:
                del unmoving[position]
        if not unmoving:
            return False
    return True

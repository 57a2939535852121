"""Carry a witness from one size to a larger one, in the ways that tend to keep it a witness."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np

from spacetime.analysis.one_shot.dependencies import Witness
from spacetime.core.notation.signatures import Problem, Signature, unflatten
from spacetime.core.types import Ints, Sizes

Stretch = Callable[[int, int], Ints]
"""From an axis's old and new lengths, the old index that each new one copies."""

_PLACES: Sequence[Callable[[int], int]] = (
    lambda n: n // 2,
    lambda n: min(1, n),
    lambda n: n,
    lambda n: 0,
    lambda n: max(n - 1, 0),
)


def _scale(old: int, new: int) -> Ints:
    return np.arange(new) * old // max(new, 1)


def _pump(place: Callable[[int], int], period: int, old: int, new: int) -> Ints:
    """Insert repeats of the `period` symbols beside the place, as in a pumping lemma."""
    at, extra, period = place(old), max(new - old, 0), min(period, old)
    if at + period <= old:
        repeats = at + np.arange(-extra, 0) % period
    else:
        repeats = max(at - period, 0) + np.arange(extra) % period
    return np.concatenate([np.arange(at), repeats, np.arange(at, old)])[:new]


def stretched(
    signature: Signature, witnesses: Sequence[Witness], sizes: Sizes, rng: np.random.Generator
) -> Iterator[tuple[Problem, int]]:
    """Candidate inputs of the new sizes, likeliest first, each with the position to flip."""
    pumps = [[partial(_pump, place, period) for place in _PLACES] for period in range(1, 9)]
    seeds = [
        (flat, witness)
        for witness in witnesses
        for flat in (witness.problem.flat, witness.changed)
        if all(values.size for values in witness.problem.inputs)
    ]
    plainest: list[Stretch] = [_scale, *pumps[0]]
    for stretch in plainest:
        for flat, witness in seeds:
            yield _apply(signature, flat, witness, sizes, stretch, None)
    fills = rng.permutation(max(len(a.alphabet.drawn) for a in signature.inputs))[:10].tolist()
    padded = (
        _apply(signature, flat, witness, sizes, partial(_pad, place), fill)
        for place in (_PLACES[2], _PLACES[3])
        for fill in fills
        for flat, witness in seeds[:4]
    )
    periodic = (
        _apply(signature, flat, witness, sizes, pump, None)
        for of_period in pumps[1:]
        for pump in of_period
        for flat, witness in seeds[:2]
    )
    # One new symbol can be guessed, and several have to follow a pattern.
    is_next = bool(seeds) and max(sizes.values()) - max(seeds[0][1].problem.sizes.values()) == 1
    yield from chain(padded, periodic) if is_next else chain(periodic, padded)


def _pad(place: Callable[[int], int], old: int, new: int) -> Ints:
    """Insert new symbols, which -1 stands for."""
    at = place(old)
    return np.concatenate([np.arange(at), np.full(max(new - old, 0), -1), np.arange(at, old)])[:new]


def _apply(
    signature: Signature,
    flat: Ints,
    witness: Witness,
    sizes: Sizes,
    stretch: Stretch,
    fill: int | None,
) -> tuple[Problem, int]:
    origins, inputs = [], []
    numbers = unflatten(np.arange(len(flat)), signature.inputs, witness.problem.sizes)
    for array, origin in zip(signature.inputs, numbers, strict=True):
        for axis, length in enumerate(array.extent(sizes)):
            index = stretch(origin.shape[axis], length)
            is_new = (index < 0).reshape(-1, *[1] * (origin.ndim - 1 - axis))
            origin = np.where(is_new, -1, origin.take(index, axis))
        filler = array.alphabet.drawn[(fill or 0) % len(array.alphabet.drawn)]
        inputs.append(np.where(origin < 0, filler, flat[origin]))
        origins.append(origin.ravel())
    copies = np.flatnonzero(np.concatenate(origins) == witness.position)
    end = 0 if 2 * witness.position < len(flat) else -1
    return Problem(sizes, tuple(inputs)), int(copies[end]) if len(copies) else 0

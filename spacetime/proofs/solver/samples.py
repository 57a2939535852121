"""Run both programs on small random inputs, and keep every array, to guess invariants from."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from spacetime.core.notation.alphabets import Alphabet
from spacetime.core.notation.dataflow import Dataflow
from spacetime.core.notation.indexing import row_number
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.notation.signatures import Problem
from spacetime.core.types import Bools, Ints, Sizes
from spacetime.proofs.solver.theories import SmtArray, SmtElement, Theory

_LENGTHS = {1: (0, 1, 2, 3, 4, 6, 9, 15), 2: (0, 1, 2, 5, 7)}
_PROBLEMS = {1: 150, 2: 30}
_SPREADS = (1, 2, 4, 10, 100)


@dataclass(frozen=True)
class SampledRuns:
    """Problems of one size on which neither program fails, and each array (problems, ...)."""

    sizes: Sizes
    values: Mapping[SmtArray, Ints]

    def read(self, element: SmtElement, cells: Mapping[str, Any], count: int) -> tuple[Ints, Bools]:
        """Return the element's values (problems, cells), and the cells where it is in its array."""
        values, inside = self.values[element.owner], np.ones(count, bool)
        index = [np.broadcast_to(part.evaluate(cells), count) for part in element.index]
        for part, length in zip(index, values.shape[1:], strict=True):
            inside &= (part >= 0) & (part < length)
        found = np.zeros((len(values), count), np.int64)
        rows = values.reshape(len(values), math.prod(values.shape[1:]))
        numbers = np.broadcast_to(row_number(index, values.shape[1:]), count)
        found[:, inside] = rows[:, numbers[inside]]
        return found, inside


def small_sizes(theory: Theory, lengths: tuple[int, ...] | range) -> Iterator[Sizes]:
    """Yield the sizes that the theory covers, among these lengths, the smallest first."""
    names = theory.signature.sizes
    for chosen in sorted(product(lengths, repeat=len(names)), key=sum):
        if theory.condition.evaluate(sizes := dict(zip(names, chosen, strict=True))):
            yield sizes


def sampled_runs(theory: Theory) -> list[SampledRuns]:
    rng, axes = np.random.default_rng(0), len(theory.signature.sizes)
    found = []
    for sizes in small_sizes(theory, _LENGTHS.get(axes, (1, 3))):
        count, values = _PROBLEMS.get(axes, 30), dict[SmtArray, Ints]()
        for given in theory.inputs:
            rows = _drawn(given.array.alphabet, count, given.array.count(sizes), rng)
            values[given] = rows.reshape(count, *given.array.extent(sizes))
        are_whole = [_run(theory, side, sizes, values) for side in theory.programs]
        kept = np.logical_and(*are_whole)
        found.append(SampledRuns(sizes, {array: some[kept] for array, some in values.items()}))
    return found


def _drawn(alphabet: Alphabet, count: int, length: int, rng: np.random.Generator) -> Ints:
    """Return rows of varied kinds: narrow or wide, of one sign or both, and some in order."""
    spread, uniform = rng.choice(_SPREADS, (count, 1)), rng.random((count, length))
    if alphabet.is_finite:
        skewed = uniform ** rng.choice((0.4, 1, 1, 2.5), (count, 1))
        rows = alphabet.decoded((skewed * len(alphabet)).astype(np.int64))
    else:
        shifts = (-2, -1, -1, -1, 0) if alphabet.least is None else (0, 0, 1)
        rows = (uniform * (2 * spread + 1)).astype(np.int64) + spread * rng.choice(
            shifts, (count, 1)
        )
    rows[0::8] = np.sort(rows[0::8])
    rows[1::8] = np.sort(rows[1::8])[:, ::-1]
    return rows


def _run(theory: Theory, side: str, sizes: Sizes, values: dict[SmtArray, Ints]) -> Bools:
    """Add one program's arrays to `values`, and return the problems on which it did not fail."""
    dataflow = Dataflow(theory.programs[side], sizes)
    count = len(values[theory.inputs[0]])
    inputs = np.hstack([values[a].reshape(count, a.array.count(sizes)) for a in theory.inputs])
    state, is_whole = np.zeros((dataflow.count, count), np.int64), np.ones(count, bool)

    def decide(recurrence: Recurrence, window: Ints, nodes: Ints) -> Ints:
        found = np.broadcast_to(recurrence.compute(window), window.shape[1:])
        fits = recurrence.array.alphabet.holds(found)
        is_whole[~fits.all(0)] = False
        state[nodes] = found * fits
        return state[nodes]

    dataflow.run(inputs.T, decide)
    for array in theory.computed:
        if array.side == side:
            own = state[dataflow.spans[array.array.name]]
            values[array] = own.T.reshape(count, *array.array.extent(sizes))
    return is_whole


def disagreements(theory: Theory, samples: list[SampledRuns]) -> Iterator[Problem]:
    """Yield, for each size, the smallest sampled problems on which the outputs differ."""
    for runs in samples:
        inputs = [runs.values[given] for given in theory.inputs]
        differs = np.zeros(len(inputs[0]), bool)
        for ours, theirs in theory.outputs:
            unequal = runs.values[ours] != runs.values[theirs]
            differs |= unequal.any(tuple(range(1, unequal.ndim)))
        problems = (
            Problem(runs.sizes, tuple(x[k] for x in inputs)) for k in np.flatnonzero(differs)
        )
        yield from sorted(problems, key=lambda problem: int(abs(problem.flat).sum()))[:3]

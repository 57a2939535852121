"""The problems to learn from. None is past the training size."""

import numpy as np

from spacetime.core.types import Ints, Sizes
from spacetime.supervision.problem_sets import Batch, ProblemSet

_LEAN, _STICK, _SHORT = 0.7, 0.85, 8
"""In a short input, leaning makes runs enough."""
_MOST_SAMPLED = 1500


def draw(problem_set: ProblemSet, sizes: Sizes, count: int, rng: np.random.Generator) -> Batch:
    """The task's own, and uniform ones. Of those, some lean on one symbol and some come in runs."""
    own = [
        problem.flat for problem in problem_set.task.hard_problems(sizes) if problem.sizes == sizes
    ]
    sampled = min(count * 3 // 4, _MOST_SAMPLED)
    problems = (problem_set.task.sampled(sizes, rng) for _ in range(sampled))
    own += [problem.flat for problem in problems if problem and problem.sizes == sizes]
    inputs, start = problem_set.uniform(sizes, count, rng), 0
    for array in problem_set.signature.inputs:
        part = inputs[:, start : (start := start + array.count(sizes))]
        favourite = array.alphabet.decoded(rng.integers(len(array.alphabet), size=(count, 1)))
        kind, chance = rng.random((count, 1)), rng.random(part.shape)
        part[:] = np.where((kind < 0.45) & (chance < _LEAN), favourite, part)
        copied = np.where(
            (kind > 0.8) & (chance < _STICK * (part.shape[1] > _SHORT)), 0, np.arange(part.shape[1])
        )
        part[:] = np.take_along_axis(part, np.maximum.accumulate(copied, 1), 1)
    if own:
        # A sampler is slow, and may be the only source of rare inputs, so its draws are repeated.
        share = count * 3 // 4 if sampled < len(own) + sampled // 2 else min(len(own), count // 8)
        inputs[:share] = np.resize(own, (share, inputs.shape[1]))
    return problem_set.solve(sizes, rng.permutation(inputs))


def _constant(problem_set: ProblemSet, sizes: Sizes, count: int, rng: np.random.Generator) -> Ints:
    """Each array is one symbol throughout."""
    parts = (
        a.alphabet.decoded(rng.integers(len(a.alphabet), size=(count, 1))).repeat(a.count(sizes), 1)
        for a in problem_set.signature.inputs
    )
    return np.hstack(list(parts))


def mutants(
    problem_set: ProblemSet, sizes: Sizes, parents: Ints, count: int, rng: np.random.Generator
) -> Batch:
    """The parents with a few symbols redrawn, or with all before or after some place redrawn."""
    inputs, noise = (
        parents[rng.integers(len(parents), size=count)],
        problem_set.uniform(sizes, count, rng),
    )
    length = inputs.shape[1]
    is_later = np.arange(length) >= rng.integers(length + 1, size=(count, 1))
    ways = rng.random(inputs.shape) * length < 2, is_later, ~is_later
    # A deep state is reached, and left again, only by long runs.
    for _ in range(2):
        place, reach = rng.integers(length + 1, size=(2, count, 1))
        is_run = (np.abs(np.arange(length) - place) < reach // 2) & (rng.random((count, 1)) < 0.3)
        inputs = np.where(is_run, _constant(problem_set, sizes, count, rng), inputs)
    redrawn = np.choose(rng.integers(4, size=(count, 1)) % 3, ways)
    return problem_set.solve(sizes, np.where(redrawn, noise, inputs))


def distinct(batch: Batch) -> Batch:
    whole = np.ascontiguousarray(np.hstack([batch.inputs, batch.outputs]))
    kept = np.sort(np.unique(whole.view(f"V{whole.strides[0]}").ravel(), return_index=True)[1])
    return Batch(batch.sizes, batch.inputs[kept], batch.outputs[kept])

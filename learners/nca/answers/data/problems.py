"""Draw answered problems that cover more of a rule than uniform ones would."""

import numpy as np

from spacetime import Batch, ProblemSet, Sizes

_BIAS, _REPEAT = 0.7, 0.85
_SHORT = 8
"""Up to this length, a bias towards one symbol gives enough runs."""
_MOST_SAMPLED = 1500


def draw(problem_set: ProblemSet, sizes: Sizes, count: int, rng: np.random.Generator) -> Batch:
    """Return a mix of the task's own problems and random ones.

    Of the random ones, some are uniform, some favour one symbol, and some have long runs.
    """
    if problem_set.examples:
        return problem_set.draw(sizes, count, rng)
    task, sampled = problem_set.task, min(count * 3 // 4, _MOST_SAMPLED)
    problems = [*task.hard_problems(sizes), *(task.sampled(sizes, rng) for _ in range(sampled))]
    own = [problem.flat for problem in problems if problem and problem.sizes == sizes]
    inputs, start = problem_set.uniform(sizes, count, rng), 0
    for array in task.signature.inputs:
        part = inputs[:, start : (start := start + array.count(sizes))]
        favourite = array.alphabet.decoded(rng.integers(len(array.alphabet), size=(count, 1)))
        kind, chance = rng.random((count, 1)), rng.random(part.shape)
        part[:] = np.where((kind < 0.45) & (chance < _BIAS), favourite, part)
        if (length := part.shape[1]) > _SHORT:
            sources = np.where((kind > 0.8) & (chance < _REPEAT), 0, np.arange(length))
            part[:] = np.take_along_axis(part, np.maximum.accumulate(sources, 1), 1)
    if own:
        # A sampler is slow, and may be the only source of rare inputs, so its draws are repeated.
        share = count * 3 // 4 if sampled < len(own) + sampled // 2 else min(len(own), count // 8)
        inputs[:share] = np.resize(own, (share, inputs.shape[1]))
    return problem_set.solve(sizes, rng.permutation(inputs))


def distinct(batch: Batch) -> Batch:
    """Return the batch without its repeated problems."""
    kept = np.sort(np.unique(batch.inputs, return_index=True, axis=0)[1])
    return Batch(batch.sizes, batch.inputs[kept], batch.outputs[kept])

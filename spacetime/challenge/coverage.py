"""Every short input, and then random ones of every length and density."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from spacetime.core.notation.signatures import Problem, Signature
from spacetime.core.pictures import varied_rows
from spacetime.core.sampling import every_problem, problem_count

_LONGEST_ENUMERATED, _MOST_SIZES = 24, 60
_LONGEST = {1: 48, 2: 9}
"""By the number of sizes that a task has, how far every size is tried."""


def short_problems(signature: Signature, most: int) -> Iterator[list[Problem]]:
    """Yield all the problems of one size after another, while there are at most `most` in all."""
    names = signature.sizes
    scales = product(range(1, _LONGEST_ENUMERATED // max(len(names), 1) + 1), repeat=len(names))
    every = (dict(zip(names, some, strict=True)) for some in scales)
    for sizes in sorted(every, key=lambda sizes: problem_count(signature, sizes))[:_MOST_SIZES]:
        if not (problems := every_problem(signature, sizes, most)):
            return
        most -= len(problems)
        yield problems


def varied_problems(signature: Signature, most: int) -> Iterator[list[Problem]]:
    """Yield about `most` random problems, shared among all the sizes up to a middling one."""
    names, rng = signature.sizes, np.random.default_rng(0)
    scales = list(product(range(1, _LONGEST.get(len(names), 4) + 1), repeat=len(names)))
    for some in sorted(scales, key=sum):
        sizes = dict(zip(names, some, strict=True))
        rows = np.unique(varied_rows(signature, sizes, most // len(scales) + 1, rng), axis=0)
        yield Problem.of_rows(signature, sizes, rows)

"""Answered problems, drawn once for all attempts."""

from functools import cache

import numpy as np

from spacetime.core.types import Sizes
from spacetime.learners.nca.answers.problems import distinct, draw
from spacetime.learners.nca.answers.sweeps import Sweep
from spacetime.supervision.problem_sets import Batch, ProblemSet


class Stock:
    def __init__(self, problem_set: ProblemSet, sweep: Sweep) -> None:
        self.problem_set, self.count = problem_set, int(np.clip(sweep.likely_entries, 2000, 10_000))
        self._drawn = cache(self._draw)

    def _draw(self, scales: tuple[int, ...], count: int) -> Batch:
        sizes = dict(zip(self.problem_set.signature.sizes, scales, strict=True))
        return draw(self.problem_set, sizes, count, self.problem_set.rng(5, count, *scales))

    def _at(self, sizes: Sizes, count: int) -> Batch:
        return self._drawn(tuple(sizes.values()), count)

    def short(self, sweep: Sweep, cells: int) -> list[Batch]:
        """Every size up to the largest that the cells allow, with that one repeated to fill up."""
        problem_set, size = self.problem_set, 1

        def total(size: int) -> int:
            return sum(len(sweep.route(sizes).inputs) for sizes in problem_set.sizes(size))

        while size < problem_set.size and (size < 3 or total(size + 1) <= cells):
            size += 1
        batches = [self._at(sizes, self.count) for sizes in problem_set.sizes(size)]
        return batches + batches[-1:] * (
            (cells - total(size)) // max(len(sweep.route(batches[-1].sizes).inputs), 1)
        )

    def every(self) -> list[Batch]:
        """Many of every size."""
        return [distinct(self._at(sizes, self.count)) for sizes in self.problem_set.sizes()]

    def long(self) -> list[Batch]:
        """A few of every size, and many of the largest."""
        every = self.problem_set.sizes()
        many = [self._at(sizes, 4 * self.count // len(every) + 1) for sizes in every]
        return [distinct(batch) for batch in (*many, self._at(every[-1], 4 * self.count))]

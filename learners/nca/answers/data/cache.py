"""Answered problems, drawn once and used by every attempt."""

from functools import cache

import numpy as np

from spacetime import Batch, ProblemSet, Sizes
from spacetime.learners.nca.answers.data.problems import distinct, draw
from spacetime.learners.nca.answers.data.sweeps import Sweep


class ProblemCache:
    def __init__(self, problem_set: ProblemSet, sweep: Sweep) -> None:
        self.problem_set, self._drawn = problem_set, cache(self._draw)
        self.count = int(np.clip(sweep.likely_entries, 2000, 10_000))

    def _draw(self, scales: tuple[int, ...], count: int) -> Batch:
        sizes = dict(zip(self.problem_set.signature.sizes, scales, strict=True))
        return draw(self.problem_set, sizes, count, self.problem_set.rng(5, count, *scales))

    def _at(self, sizes: Sizes, count: int) -> Batch:
        return self._drawn(tuple(sizes.values()), count)

    def short(self, sweep: Sweep, cells: int) -> list[Batch]:
        """Return a batch of each small size, so that one problem of each has about `cells` in all.

        If the training size comes first, the last batch is repeated.
        """
        problem_set, size = self.problem_set, 1

        def total(size: int) -> int:
            return sum(len(sweep.order(sizes).cells) for sizes in problem_set.sizes(size))

        while size < problem_set.size and (size < 3 or total(size + 1) <= cells):
            size += 1
        batches = [self._at(sizes, self.count) for sizes in problem_set.sizes(size)]
        repeats = (cells - total(size)) // max(len(sweep.order(batches[-1].sizes).cells), 1)
        return batches + batches[-1:] * repeats

    def every(self) -> list[Batch]:
        """Return many problems of every size."""
        return [distinct(self._at(sizes, self.count)) for sizes in self.problem_set.sizes()]

    def long(self) -> list[Batch]:
        """Return a few problems of every size, and many of the largest."""
        every = self.problem_set.sizes()
        few = [self._at(sizes, 4 * self.count // len(every) + 1) for sizes in every]
        return [distinct(batch) for batch in (*few, self._at(every[-1], 4 * self.count))]

"""Answered problems, drawn once and used by every attempt."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property

import numpy as np

from spacetime import Batch, ProblemSet, Sizes, SpacetimeError
from spacetime.learners.nca.answers.data.breeding import breed_rare_answers
from spacetime.learners.nca.answers.data.problems import distinct, draw
from spacetime.learners.nca.answers.data.sweeps import Sweep
from spacetime.nn import thinned

_FEWEST, _MOST = 2000, 10_000
_MOST_SIZES, _MOST_SYMBOLS = 400, 2_000_000


class ProblemCache:
    def __init__(self, problem_set: ProblemSet) -> None:
        self.problem_set, self._drawn = problem_set, cache(self._draw)
        self.counterexamples: list[Batch] = []

    def count(self, sweep: Sweep) -> int:
        """Return how many problems of one size to draw."""
        is_chain = len(sweep.offsets) <= 1
        return _FEWEST if is_chain else int(np.clip(sweep.likely_entries, _FEWEST, _MOST))

    def _draw(self, scales: tuple[int, ...], count: int) -> Batch:
        sizes = dict(zip(self.problem_set.signature.sizes, scales, strict=True))
        return draw(self.problem_set, sizes, count, self.problem_set.rng(5, count, *scales))

    def _at(self, sizes: Sizes, count: int) -> Batch:
        return self._drawn(tuple(sizes.values()), count)

    def short(self, sweep: Sweep, cells: int) -> list[Batch]:
        """Return a batch of each small size, so that one problem of each has about `cells` in all.

        If the training size comes first, the last batch is repeated.
        """
        problem_set = self.problem_set
        size = least = max(problem_set.sizes()[0].values(), default=1)

        def total(size: int) -> int:
            return sum(len(sweep.order(sizes).cells) for sizes in problem_set.sizes(size))

        while size < problem_set.size and (size < least + 2 or total(size + 1) <= cells):
            size += 1
        batches = [self._at(sizes, self.count(sweep)) for sizes in problem_set.sizes(size)]
        repeats = (cells - total(size)) // max(len(sweep.order(batches[-1].sizes).cells), 1)
        return batches + batches[-1:] * repeats

    def every(self, sweep: Sweep) -> list[Batch]:
        """Return many problems of every size."""
        if self.problem_set.examples:
            return self.rows
        drawn = [self._at(sizes, self.count(sweep)) for sizes in self.problem_set.sizes()]
        return self._with_bred(drawn)

    @cached_property
    def bred(self) -> list[Batch]:
        drawn = (self._at(sizes, _FEWEST) for sizes in self.problem_set.sizes())
        return breed_rare_answers(self.problem_set, drawn)

    def _with_bred(self, batches: Sequence[Batch]) -> list[Batch]:
        """Return one batch for each size, with the problems that were bred for it."""
        found = []
        for sizes in {tuple(batch.sizes.values()): batch.sizes for batch in batches}.values():
            own = [(b.inputs, b.outputs) for b in (*batches, *self.bred) if b.sizes == sizes]
            found.append(distinct(Batch(sizes, *map(np.vstack, zip(*own, strict=True)))))
        return found

    def long(self, sweep: Sweep) -> list[Batch]:
        """Return a few problems of every size, and many of the largest."""
        if self.problem_set.examples:
            return self.rows
        every, count = self.problem_set.sizes(), 4 * self.count(sweep)
        few = [self._at(sizes, count // len(every) + 1) for sizes in every]
        return [distinct(batch) for batch in (*few, self._at(every[-1], count))]

    @property
    def for_chains(self) -> list[Batch]:
        """The problems that states are merged on."""
        return [*self.counterexamples, *self._for_chains]

    @cached_property
    def _for_chains(self) -> list[Batch]:
        problem_set = self.problem_set
        if problem_set.examples:
            return self._empty(problem_set.examples) + self.rows
        every = problem_set.sizes()
        count = min(_FEWEST, 50 * _FEWEST // len(every) + 1)
        batches = [*(self._at(sizes, count) for sizes in every), self._at(every[-1], 4 * _FEWEST)]
        sizes, signature = problem_set.signature.equal_sizes(0), problem_set.signature
        if len(sizes) == 1 and not signature.symbol_count(sizes):
            with suppress(SpacetimeError):  # a task need not define it
                if all(signature.styles[array.name] != "number" for array in signature.inputs):
                    batches.insert(0, problem_set.solve(sizes, np.zeros((1, 0), np.int64)))
        return self._with_bred(batches)

    @staticmethod
    def _empty(examples: Sequence[Batch]) -> list[Batch]:
        return [_wide(batch) for batch in examples if 0 in batch.sizes.values()]

    @cached_property
    def rows(self) -> list[Batch]:
        """As many of a file's rows as are worth learning from at once. Short ones come first."""
        batches = [b for b in self.problem_set.examples or () if all(b.sizes.values())]
        found, room = list[Batch](), _MOST_SYMBOLS
        for number, batch in enumerate(batches := batches[:_MOST_SIZES]):
            width = batch.inputs.shape[1] + batch.outputs.shape[1]
            most = max(room // (len(batches) - number) // width, 1)
            found += map(_wide, thinned([batch], most, self.problem_set.rng(5, number)))
            room -= len(found[-1].inputs) * width
        return found

    def further_rows(self, rng: np.random.Generator) -> list[Batch]:
        """Return a sample of all of a file's rows, unless every one is learned from already."""
        examples = [b for b in self.problem_set.examples or () if all(b.sizes.values())]
        if sum(len(b.inputs) for b in examples) == sum(len(b.inputs) for b in self.rows):
            return []
        some = [examples[k] for k in np.sort(rng.permutation(len(examples))[:_MOST_SIZES])]
        return list(map(_wide, thinned(some, _MOST, rng)))


def _wide(batch: Batch) -> Batch:
    return Batch(batch.sizes, batch.inputs.astype(np.int64), batch.outputs.astype(np.int64))

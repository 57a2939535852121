"""Problems for the two-way stages, from ever wider sources."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import product

import numpy as np

from spacetime import Batch, Bools, Ints, Problem, ProblemSet, Sizes
from spacetime.learners.nca.answers.data.problems import distinct
from spacetime.nn import mutate
from spacetime.nn.automata import varied_rows

Source = Callable[[int, int], list[Batch]]
"""From a count and the number of a draw, to a batch at each of several sizes."""
_SCALES = 24


class Sources:
    """The task's own problems, if it has a sampler; others in its domain; and any input at all."""

    def __init__(self, problem_set: ProblemSet) -> None:
        self.problem_set, signature, top = problem_set, problem_set.signature, problem_set.size
        scales = product({1, min(2, top), min(4, top), top}, repeat=len(signature.sizes))
        chosen = [*scales, *((n,) * len(signature.sizes) for n in _scales(top))]
        ordered = sorted(set(chosen), key=lambda some: (np.prod(some), some))
        self.sizes = [dict(zip(signature.sizes, some, strict=True)) for some in ordered]
        self.own, self.admitted, self.anything = (
            cache(partial(self._drawn, rows)) for rows in (self._own, self._admitted, self._varied)
        )

    def widening(self) -> list[Source]:
        """Return the sources on which a rule has to be right."""
        widest = self.admitted if self.has_domain() else self.anything
        return [self.own, widest] if self.problem_set.task.sample else [widest]

    def has_domain(self) -> bool:
        sizes, rng = self.sizes[-1], self.problem_set.rng(21)
        return not self._is_admitted(sizes, self.problem_set.uniform(sizes, 50, rng)).all()

    def _drawn(
        self, rows: Callable[[Sizes, int, np.random.Generator], Ints], count: int, draw: int
    ) -> list[Batch]:
        found, rng = [], self.problem_set.rng(20, count, draw)
        for sizes in self.sizes:
            share = 0.3 if sizes is self.sizes[-1] else 0.7 / len(self.sizes)
            if len(inputs := rows(sizes, int(share * count) + 1, rng)):
                found.append(distinct(self.problem_set.solve(sizes, inputs)))
        return found

    def _own(self, sizes: Sizes, count: int, rng: np.random.Generator) -> Ints:
        task = self.problem_set.task
        drawn = [*task.hard_problems(sizes), *(task.sampled(sizes, rng) for _ in range(count))]
        rows = [problem.flat for problem in drawn if problem and problem.sizes == sizes]
        return np.array(rows, np.int64).reshape(-1, task.signature.symbol_count(sizes))

    def _varied(self, sizes: Sizes, count: int, rng: np.random.Generator) -> Ints:
        signature = self.problem_set.signature
        rows = varied_rows(signature, sizes, count, rng)
        hard = [p.flat for p in self.problem_set.task.hard_problems(sizes) if p.sizes == sizes]
        if self.problem_set.task.sample and len(own := self._own(sizes, count // 16 + 1, rng)):
            rows[: count // 3] = mutate(signature, sizes, own, count // 3, rng)
        return np.vstack([rows, *hard])

    def _admitted(self, sizes: Sizes, count: int, rng: np.random.Generator) -> Ints:
        rows = np.unique(self._varied(sizes, count, rng), axis=0)
        return rows[self._is_admitted(sizes, rows)]

    def _is_admitted(self, sizes: Sizes, rows: Ints) -> Bools:
        problems = (Problem.of_row(self.problem_set.signature, sizes, row) for row in rows)
        return np.array(list(map(self.problem_set.admits, problems)), bool)


def _scales(top: int) -> list[int]:
    """Return every small size, and ever fewer large ones."""
    return [round(scale) for scale in np.geomspace(1, top, _SCALES).tolist()]


def chosen(batch: Batch, rows: Bools | Ints) -> Batch:
    return Batch(batch.sizes, batch.inputs[rows], batch.outputs[rows])


def joined(batches: Sequence[Batch]) -> list[Batch]:
    """Return one batch for each size, without repeats, the smallest first."""
    groups: dict[tuple[int, ...], list[Batch]] = {}
    for batch in sorted(batches, key=lambda batch: batch.inputs.shape[1]):
        if len(batch.inputs):
            groups.setdefault(tuple(batch.sizes.values()), []).append(batch)
    return [
        distinct(Batch(own[0].sizes, *map(np.vstack, zip(*((b.inputs, b.outputs) for b in own)))))  # noqa: B905
        for own in groups.values()
    ]


def count_of(batches: Sequence[Batch]) -> int:
    return sum(len(batch.inputs) for batch in batches)

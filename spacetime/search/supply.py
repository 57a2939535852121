"""The answered problems that the stages learn from. Each draw is made once, and shared."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import cycle, islice, product

import numpy as np

from spacetime.challenge.breeding import Breeder
from spacetime.core.errors import SpacetimeError
from spacetime.core.examples import Batch, joined, scale, thinned
from spacetime.core.mutation import mutate
from spacetime.core.notation.reference import by_size
from spacetime.core.notation.signatures import Problem
from spacetime.core.pictures import varied_rows
from spacetime.core.types import Bools, Ints, Sizes
from spacetime.supervision.problem_sets import ProblemSet

Source = Callable[[int, int], list[Batch]]
"""From a count and the number of a draw, to a batch at each of several sizes."""
_FEWEST_SIZES, _PROBLEMS_A_SIZE, _AT_THE_LARGEST = 20, 500, 0.25
_MOST_SAMPLED, _GENERATIONS, _CHILDREN = 1000, 8, 2500
_SELDOM, _MOST_STRAYS = 0.3, 8000
_SHORT_SIZES = 6
_MOST_ROW_SIZES, _MOST_SYMBOLS = 400, 2_000_000


class Supply:
    """Problems of training size. A function has three sources, each wider than the one before.

    They are `sampled`, from the task's own sampler; `admitted`, which is any input in its domain;
    and `anything`. A file has only its `rows`.
    """

    def __init__(self, problem_set: ProblemSet) -> None:
        self.problem_set, self.signature = problem_set, problem_set.signature
        self.sampled: Source = cache(partial(self._drawn, self._sampled_rows))
        self.admitted: Source = cache(partial(self._drawn, self._admitted_rows))
        self.anything: Source = cache(partial(self._drawn, self._varied_rows))
        self.rows = cache(self._rows)

    @cached_property
    def has_domain(self) -> bool:
        sizes, rng = self._sizes[0], self.problem_set.rng(21)
        return not self._is_admitted(sizes, self.problem_set.uniform(sizes, 50, rng)).all()

    @cached_property
    def _sizes(self) -> list[Sizes]:
        """Every choice of sizes: the largest, a ladder of equal ones, then a few unequal ones."""
        names, top, rng = self.signature.sizes, self.problem_set.size, self.problem_set.rng(19)
        ladder = [(round(n),) * len(names) for n in np.geomspace(1, top, _FEWEST_SIZES + 4)]
        corners = list(product({1, min(2, top), min(4, top), top}, repeat=len(names)))
        every = [tuple(sizes.values()) for sizes in self.problem_set.sizes()]
        shuffled = [some[k] for some in (corners, every) for k in rng.permutation(len(some))]
        chosen = dict.fromkeys([ladder[-1], *ladder, *shuffled])
        return [dict(zip(names, scales, strict=True)) for scales in chosen]

    def _drawn(
        self, rows: Callable[[Sizes, int, np.random.Generator], Ints], count: int, draw: int
    ) -> list[Batch]:
        found, rng = [], self.problem_set.rng(20, count, draw)
        chosen = self._sizes[: max(_FEWEST_SIZES, count // _PROBLEMS_A_SIZE)]
        for sizes in chosen:
            share = (1 - _AT_THE_LARGEST) / len(chosen) + _AT_THE_LARGEST * (sizes is chosen[0])
            if len(inputs := rows(sizes, int(share * count) + 1, rng)):
                found.append(self.problem_set.solve(sizes, inputs))
        found = joined([*found, *self._strays(count, rng)])
        return found if draw else joined([*self._empty, *found, *self._bred(found, count)])

    @cached_property
    def _misses_sizes(self) -> bool:
        """Whether the task has a sampler that seldom gives the sizes that it is asked for."""
        task, rng = self.problem_set.task, self.problem_set.rng(23)
        asked = self._sizes[:_FEWEST_SIZES] * 2 if task.sample else []
        hits = sum(
            (p := task.sampled(sizes, rng)) is not None and p.sizes == sizes for sizes in asked
        )
        return hits < _SELDOM * len(asked)

    def _strays(self, count: int, rng: np.random.Generator) -> list[Batch]:
        """Return such a sampler's problems at whatever sizes it gives them."""
        problem_set = self.problem_set
        asked = islice(cycle(problem_set.sizes()), min(count, _MOST_STRAYS) * self._misses_sizes)
        drawn = filter(None, (problem_set.task.sampled(sizes, rng) for sizes in asked))
        kept = (problem for problem in drawn if scale(problem.sizes) <= problem_set.size)
        return [problem_set.solve(sizes, inputs) for sizes, inputs in _by_size(kept)]

    def _sampled_rows(self, sizes: Sizes, count: int, rng: np.random.Generator) -> Ints:
        task = self.problem_set.task
        drawn = [task.sampled(sizes, rng) for _ in range(min(count, _MOST_SAMPLED))]
        rows = [p.flat for p in (*task.hard_problems(sizes), *drawn) if p and p.sizes == sizes]
        return np.array(rows, np.int64).reshape(-1, self.signature.symbol_count(sizes))

    def _varied_rows(self, sizes: Sizes, count: int, rng: np.random.Generator) -> Ints:
        rows = varied_rows(self.signature, sizes, count, rng)
        rows[count - count // 4 :] = self.problem_set.uniform(sizes, count // 4, rng)
        own = self._sampled_rows(sizes, count // 8 + 1, rng)
        if self.problem_set.task.sample and len(own):
            rows[count // 2 :][: count // 3] = mutate(self.signature, sizes, own, count // 3, rng)
        return np.vstack([rows, own])

    def _admitted_rows(self, sizes: Sizes, count: int, rng: np.random.Generator) -> Ints:
        rows = self._varied_rows(sizes, count, rng)
        return rows[self._is_admitted(sizes, rows)] if self.has_domain else rows

    def _is_admitted(self, sizes: Sizes, rows: Ints) -> Bools:
        problems = Problem.of_rows(self.signature, sizes, rows)
        return np.array(list(map(self.problem_set.admits, problems)), bool)

    @cached_property
    def _empty(self) -> list[Batch]:
        """Problems in which some input is empty, if the task answers those."""
        signature, rng, found = self.signature, self.problem_set.rng(18), list[Batch]()
        if any(signature.styles[a.name] == "number" or a.shape[1:] for a in signature.inputs):
            return []
        for scales in product(
            range(min(self.problem_set.size, 4) + 1), repeat=len(signature.sizes)
        ):
            sizes = dict(zip(signature.sizes, scales, strict=True))
            with suppress(SpacetimeError):
                if 0 in scales and len(rows := self.problem_set.uniform(sizes, 200, rng)):
                    found.append(self.problem_set.solve(sizes, rows))
        return found

    def _bred(self, drawn: Sequence[Batch], count: int) -> list[Batch]:
        """Return more words with a rare answer, for a task that has no sampler to give them."""
        breeder, found = Breeder(self.signature), list[Batch]()
        if self.problem_set.task.sample or not breeder.applies:
            return []
        for batch in drawn:
            breeder.note(batch)
        how = _GENERATIONS, min(_CHILDREN, count), self.problem_set.size, self.problem_set.rng(12)
        for children in breeder.generations(*how):
            for sizes, inputs in _by_size(filter(self.problem_set.admits, children)):
                found.append(batch := self.problem_set.solve(sizes, inputs))
                breeder.note(batch)
        return found

    def shortest(self, count: int, draw: int) -> list[Batch]:
        """Return uniformly random problems of the few smallest sizes, in the domain or not."""
        problem_set, rng = self.problem_set, self.problem_set.rng(16, draw)
        chosen = sorted(self._sizes, key=self.signature.symbol_count)[:_SHORT_SIZES]
        drawn = (problem_set.uniform(sizes, count // _SHORT_SIZES, rng) for sizes in chosen)
        return joined(map(problem_set.solve, chosen, drawn))

    def mutants(self, sizes: Sizes, parents: Ints, count: int, draw: int) -> list[Batch]:
        """Return answered near misses of these inputs."""
        rows = mutate(self.signature, sizes, parents, count, self.problem_set.rng(17, draw))
        rows = rows[self._is_admitted(sizes, rows)] if self.has_domain else rows
        return joined([self.problem_set.solve(sizes, rows)]) if len(rows) else []

    def _rows(self, count: int) -> list[Batch]:
        """Return up to this many of a file's rows, with an equal share for each size."""
        batches = (self.problem_set.examples or [])[:_MOST_ROW_SIZES]
        found, room = list[Batch](), _MOST_SYMBOLS
        for number, batch in enumerate(sorted(batches, key=lambda batch: len(batch.inputs))):
            width = max(batch.inputs.shape[1] + batch.outputs.shape[1], 1)
            most = max(min(count, room // width) // (len(batches) - number), 1)
            found += thinned([batch], most, self.problem_set.rng(5, number))
            count, room = count - len(found[-1].inputs), room - len(found[-1].inputs) * width
        return joined(found)


def _by_size(problems: Iterable[Problem]) -> Iterator[tuple[Sizes, Ints]]:
    listed = list(problems)
    for group in by_size(listed):
        yield listed[group[0]].sizes, np.stack([listed[k].flat for k in group])

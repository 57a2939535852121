"""What a learner is given when it learns from whole problems: those up to a size, answered."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from spacetime.core.errors import SpacetimeError
from spacetime.core.examples import Batch, distinct_rows, scale, select
from spacetime.core.mutation import uniform_rows
from spacetime.core.notation.reference import by_size
from spacetime.core.notation.signatures import Problem, Signature, unflatten
from spacetime.core.sampling import USE_A_SAMPLER, is_held_out
from spacetime.core.space.encodings import Encoding
from spacetime.core.system.budget import Budget
from spacetime.core.tasks import Task
from spacetime.core.types import Bools, Ints, Progress, Sizes, describe_sizes, quiet
from spacetime.layouts.dependencies import measure_dependencies
from spacetime.layouts.proposals import layout_rounds
from spacetime.supervision.checkpoints import Checkpoint


@dataclass(frozen=True)
class ProblemSet:
    """What a learner of whole problems is given: a source of answered problems, up to `size`.

    `batch` gives each step's problems. `draw` and `seen` give those of chosen `sizes`, and `solve`
    answers the learner's own inputs. `rng` gives random streams that survive a resumed run.

    If the task is a file, `examples` has its rows for training. They are then all that is drawn,
    at the nearest sizes that the file has, and `solve` is an error.

    >>> import spacetime
    >>> problem_set = spacetime.ProblemSet(spacetime.load_task("reverse"), size=5)
    >>> batch = problem_set.batch(step=0, count=3)
    >>> batch.sizes, batch.inputs.shape
    ({'n': 5}, (3, 5))
    """

    task: Task
    """Under supervision on answers, always a black box."""
    size: int
    encoding: str | None = None
    """The one that the user named."""
    seed: int = 0
    device: str = "cpu"
    progress: Progress = quiet
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    deadline: float = float("inf")
    """When the budget ends, by `time.monotonic`."""
    searches_layout: bool = False
    """Whether layouts other than the task's own may be tried."""
    admits: Callable[[Problem], bool] = lambda problem: True
    """Whether a problem is in the task's domain."""
    refute: Callable[..., Batch | None] = lambda substrate, rule, is_brief: None
    """Given a substrate, its rule and whether the search `is_brief`: an input on which `verify`
    finds it wrong, and then some inputs like it; or None. They may be longer than `size`."""
    stages: Sequence[Any] = ()
    """The stages of the search that the user chose, or their names. With none, all are tried."""
    layouts: Sequence[Encoding] = ()
    """The layouts that the user gave for the search, in place of those that it would propose."""

    @property
    def signature(self) -> Signature:
        """The task's inputs and outputs."""
        return self.task.signature

    @property
    def seconds_left(self) -> float:
        """What remains of the budget. A learner returns its best so far when this runs out."""
        return self.deadline - time.monotonic()

    def spending(self, seconds: float) -> AbstractContextManager[None]:
        """Return a context whose block is ended after these seconds, or when the budget is."""
        return Budget(min(seconds, self.seconds_left)).spending()

    @cached_property
    def examples(self) -> list[Batch] | None:
        """The rows up to `size`, the shortest first, or None if the task can answer any input."""
        if self.task.examples is None:
            return None
        rows = [b for b in self.task.examples.training if scale(b.sizes) <= self.size]
        if not any(all(batch.sizes.values()) for batch in rows):
            raise SpacetimeError(f"{self.task.name} has no row to train on, up to size {self.size}")
        return rows

    def encodings(self) -> Iterator[Sequence[Encoding]]:
        """Yield rounds of encodings to try: the task's own, and then those of the layout search."""
        if self.encoding or self.task.encodings:
            yield [self.task.encoding(self.encoding)] if self.encoding else self.task.encodings
        if self.searches_layout:
            dependencies = measure_dependencies(self.task, self.size, self.rng(2))
            yield from layout_rounds(self.task, dependencies)

    def sizes(self, size: int | None = None) -> list[Sizes]:
        """Return combinations of sizes from 1, with every pair of values, and the largest last."""
        names, most = self.signature.sizes, min(size or self.size, self.size)
        if self.examples:
            return [
                b.sizes for b in self.examples if all(b.sizes.values()) and scale(b.sizes) <= most
            ]
        scales = product(range(1, most + 1), repeat=len(names))
        kept = (some for some in scales if len(some) < 3 or max(some) < 3 or sum(some) % most == 0)
        return [dict(zip(names, some, strict=True)) for some in kept]

    def rng(self, *purpose: int) -> np.random.Generator:
        """Return a generator fixed by the seed and `purpose`, so a resumed run draws the same."""
        return np.random.default_rng([self.seed, *purpose])

    def solve(self, sizes: Sizes, inputs: Ints) -> Batch:
        """Return these inputs (problems, symbols) with their answers, but for any without one."""
        outputs, is_answered = self.answered(sizes, inputs)
        return select(Batch(sizes, inputs, outputs), is_answered)

    def answered(self, sizes: Sizes, inputs: Ints) -> tuple[Ints, Bools]:
        """Return every row's answer, and whether it has one, since a function may refuse some."""
        if self.examples:
            raise SpacetimeError(
                f"{self.task.name} is a file of examples, and answers nothing more"
            )
        if max(sizes.values(), default=0) > self.size:
            raise SpacetimeError(f"{describe_sizes(sizes)} is past the training size, {self.size}")
        first, twin = distinct_rows(inputs)
        outputs, is_answered = self.task.answered(sizes, inputs[first])
        return outputs[twin], is_answered[twin]

    def uniform(self, sizes: Sizes, count: int, rng: np.random.Generator) -> Ints:
        """Return uniformly random inputs (problems, symbols)."""
        return uniform_rows(self.signature, sizes, count, rng)

    def draw(self, sizes: Sizes, count: int, rng: np.random.Generator) -> Batch:
        """Return problems from the task's sampler, which may choose nearby sizes, or uniform."""
        if self.examples:
            return _drawn(self._nearest(sizes), count, rng)
        # A function may refuse every input of some sizes, such as the odd ones.
        others = (self.signature.equal_sizes(n) for n in range(self.size, 0, -1))
        nearest = sorted(others, key=lambda other: abs(scale(other) - scale(sizes)))
        for some, total in product([sizes, *nearest], (count, 8 * count + 64)):
            if found := len((batch := self._draw(some, total, rng)).inputs):
                return select(batch, np.arange(count) % found)
        raise SpacetimeError(f"{self.task.name} answered no input that was drawn. {USE_A_SAMPLER}")

    def _draw(self, sizes: Sizes, count: int, rng: np.random.Generator) -> Batch:
        drawn = [
            p
            for _ in range(count if self.task.sample else 0)
            if (p := self.task.sampled(sizes, rng))
        ]
        drawn = [p for p in drawn if max(p.sizes.values(), default=0) <= self.size]
        if not drawn:
            return self.solve(sizes, self.uniform(sizes, count, rng))
        group = np.resize(max(by_size(drawn), key=len), count)
        return self.solve(drawn[group[0]].sizes, np.stack([drawn[k].flat for k in group]))

    def _nearest(self, sizes: Sizes) -> Batch:
        rows = (batch for batch in self.examples or () if all(batch.sizes.values()))
        return min(rows, key=lambda b: sum(abs(b.sizes[name] - sizes[name]) for name in sizes))

    def batch(self, step: int, count: int, *, holds_out: bool = False) -> Batch:
        """Return a step's problems, the same for every learner. Every fourth has the full size.

        If it `holds_out`, none is a held-out problem of that size, even with its zeros left off.
        """
        rng = self.rng(0, step)
        while holds_out and not self.examples:
            drawn = self.batch(step, count)
            if len(kept := np.flatnonzero(~is_held_out(self._at_full_size(drawn)))):
                return select(drawn, np.resize(kept, count))
            step += 1 << 20
        if self.examples:
            weights = np.array([len(b.inputs) * all(b.sizes.values()) for b in self.examples])
            chosen = self.examples[rng.choice(len(weights), p=weights / weights.sum())]
            return _drawn(chosen if step % 4 else self._nearest(self.sizes()[-1]), count, rng)
        scales = rng.integers(1, self.size + 1, len(self.signature.sizes)).tolist()
        sizes = dict(zip(self.signature.sizes, scales, strict=True))
        return self.draw(sizes if step % 4 else self.signature.equal_sizes(self.size), count, rng)

    def _at_full_size(self, batch: Batch) -> Ints:
        """Return the inputs, with each number filled up with leading zeros to the training size."""
        signature, full = self.signature, self.signature.equal_sizes(self.size)
        parts = unflatten(batch.inputs, signature.inputs, batch.sizes)
        rows = []
        for array, part in zip(signature.inputs, parts, strict=True):
            flat = part.reshape(len(part), array.count(batch.sizes))
            missing = (array.count(full) - flat.shape[1]) * (
                signature.styles[array.name] == "number"
            )
            rows.append(np.pad(flat, ((0, 0), (0, missing))))
        return np.hstack(rows)

    def seen(
        self, sizes: Sizes, count: int, rng: np.random.Generator, *, held_out: bool = False
    ) -> Batch:
        """Return problems of which none is held out; or, for validation, of which all are.

        A file's held-out rows are never at hand, so its rows for training serve for both.
        """
        if self.examples:
            return self.draw(sizes, count, rng)
        drawn = self.draw(sizes, count * 16 if held_out else count + count // 8 + 2, rng)
        if not len(kept := np.flatnonzero(is_held_out(drawn.inputs) == held_out)):
            raise SpacetimeError(
                f"there are too few problems at {describe_sizes(sizes)} to hold any out"
            )
        return select(drawn, np.resize(kept, count))


def _drawn(batch: Batch, count: int, rng: np.random.Generator) -> Batch:
    """Return some rows, with repeats only if there are too few."""
    rows = rng.choice(len(batch.inputs), min(count, len(batch.inputs)), replace=False)
    some = select(batch, np.resize(rows, count))
    return Batch(batch.sizes, some.inputs.astype(np.int64), some.outputs.astype(np.int64))


def usual_size(signature: Signature) -> int:
    """Return 6, as the mirage paper trains on; or 16 for a task of one size with short inputs."""
    is_short = signature.symbol_count(signature.equal_sizes(16)) <= 64
    return 16 if len(signature.sizes) == 1 and is_short else 6

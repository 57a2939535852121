"""What a learner is given when it learns from whole problems: those up to a size, answered."""

from dataclasses import dataclass, field
from itertools import product

import numpy as np

from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.reference import by_size
from spacetime.core.notation.signatures import Signature
from spacetime.core.sampling import is_held_out
from spacetime.core.tasks import Task
from spacetime.core.types import Ints, Progress, Sizes, describe_sizes, quiet
from spacetime.supervision.checkpoints import Checkpoint


@dataclass(frozen=True)
class Batch:
    """Problems of one size, as rows of symbols, with their answers."""

    sizes: Sizes
    inputs: Ints
    outputs: Ints


@dataclass(frozen=True)
class ProblemSet:
    task: Task
    """Under supervision on answers, always a black box."""
    size: int
    encoding: str | None = None
    """The one that the user named."""
    seed: int = 0
    device: str = "cpu"
    progress: Progress = quiet
    checkpoint: Checkpoint = field(default_factory=Checkpoint)

    @property
    def signature(self) -> Signature:
        return self.task.signature

    def sizes(self, size: int | None = None) -> list[Sizes]:
        """Every combination of sizes from 1, with the largest last."""
        names, scales = self.signature.sizes, range(1, min(size or self.size, self.size) + 1)
        return [dict(zip(names, s, strict=True)) for s in product(scales, repeat=len(names))]

    def rng(self, *purpose: int) -> np.random.Generator:
        """A stream that depends on nothing drawn before, so that a resumed run draws the same."""
        return np.random.default_rng([self.seed, *purpose])

    def solve(self, sizes: Sizes, inputs: Ints) -> Batch:
        if max(sizes.values(), default=0) > self.size:
            raise SpacetimeError(f"{describe_sizes(sizes)} is past the training size, {self.size}")
        whole = np.ascontiguousarray(np.pad(inputs, ((0, 0), (0, 1))))
        rows = whole.view(f"V{whole.strides[0]}").ravel()
        _, first, twin = np.unique(rows, return_index=True, return_inverse=True)
        return Batch(sizes, inputs, self.task.answers(sizes, inputs[first])[twin])

    def uniform(self, sizes: Sizes, count: int, rng: np.random.Generator) -> Ints:
        parts = (
            a.alphabet.decoded(rng.integers(len(a.alphabet), size=(count, a.count(sizes))))
            for a in self.signature.inputs
        )
        return np.hstack(list(parts))

    def draw(self, sizes: Sizes, count: int, rng: np.random.Generator) -> Batch:
        """From the task's sampler, which may choose nearby sizes, or else uniformly."""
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

    def batch(self, step: int, count: int) -> Batch:
        """A step's problems, the same for every learner. A quarter of steps have the largest."""
        rng = self.rng(0, step)
        scales = rng.integers(1, self.size + 1, len(self.signature.sizes)).tolist()
        sizes = dict(zip(self.signature.sizes, scales, strict=True))
        return self.draw(sizes if step % 4 else self.signature.equal_sizes(self.size), count, rng)

    def seen(
        self, sizes: Sizes, count: int, rng: np.random.Generator, *, held_out: bool = False
    ) -> Batch:
        """Problems for training, none of which is held out; or for validation, all of which are."""
        drawn = self.draw(sizes, count * 16 if held_out else count + count // 8 + 2, rng)
        if not len(kept := np.flatnonzero(is_held_out(drawn.inputs) == held_out)):
            raise SpacetimeError(
                f"there are too few problems at {describe_sizes(sizes)} to hold any out"
            )
        return Batch(
            drawn.sizes, *(side[np.resize(kept, count)] for side in (drawn.inputs, drawn.outputs))
        )


def usual_size(signature: Signature) -> int:
    """The mirage paper trains on 6 digits by 6. A single size can afford more."""
    return (
        16
        if len(signature.sizes) == 1 and signature.symbol_count(signature.equal_sizes(16)) <= 64
        else 6
    )

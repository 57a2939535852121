"""What a learner is given when it learns from whole problems: those up to a size, answered."""

from dataclasses import dataclass, field
from itertools import product

import numpy as np

from spacetime.core.errors import SpacetimeError
from spacetime.core.mutation import uniform_rows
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
    """What a learner of whole problems is given: a source of answered problems, up to `size`.

    `batch` gives each step's problems. `draw` and `seen` give those of chosen `sizes`, and `solve`
    answers the learner's own inputs. `rng` gives random streams that survive a resumed run.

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

    @property
    def signature(self) -> Signature:
        """The task's inputs and outputs."""
        return self.task.signature

    def sizes(self, size: int | None = None) -> list[Sizes]:
        """Return every combination of sizes from 1, with the largest last."""
        names, scales = self.signature.sizes, range(1, min(size or self.size, self.size) + 1)
        return [dict(zip(names, s, strict=True)) for s in product(scales, repeat=len(names))]

    def rng(self, *purpose: int) -> np.random.Generator:
        """Return a generator fixed by the seed and `purpose`, so a resumed run draws the same."""
        return np.random.default_rng([self.seed, *purpose])

    def solve(self, sizes: Sizes, inputs: Ints) -> Batch:
        """Return these inputs (problems, symbols) with their answers."""
        if max(sizes.values(), default=0) > self.size:
            raise SpacetimeError(f"{describe_sizes(sizes)} is past the training size, {self.size}")
        _, first, twin = np.unique(inputs, return_index=True, return_inverse=True, axis=0)
        return Batch(sizes, inputs, self.task.answers(sizes, inputs[first])[twin])

    def uniform(self, sizes: Sizes, count: int, rng: np.random.Generator) -> Ints:
        """Return uniformly random inputs (problems, symbols)."""
        return uniform_rows(self.signature, sizes, count, rng)

    def draw(self, sizes: Sizes, count: int, rng: np.random.Generator) -> Batch:
        """Return problems from the task's sampler, which may choose nearby sizes, or uniform."""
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
        """Return a step's problems, the same for every learner. Every fourth has the full size."""
        rng = self.rng(0, step)
        scales = rng.integers(1, self.size + 1, len(self.signature.sizes)).tolist()
        sizes = dict(zip(self.signature.sizes, scales, strict=True))
        return self.draw(sizes if step % 4 else self.signature.equal_sizes(self.size), count, rng)

    def seen(
        self, sizes: Sizes, count: int, rng: np.random.Generator, *, held_out: bool = False
    ) -> Batch:
        """Return problems of which none is held out; or, for validation, of which all are."""
        drawn = self.draw(sizes, count * 16 if held_out else count + count // 8 + 2, rng)
        if not len(kept := np.flatnonzero(is_held_out(drawn.inputs) == held_out)):
            raise SpacetimeError(
                f"there are too few problems at {describe_sizes(sizes)} to hold any out"
            )
        return Batch(
            drawn.sizes, *(side[np.resize(kept, count)] for side in (drawn.inputs, drawn.outputs))
        )


def usual_size(signature: Signature) -> int:
    """Return 6, as the mirage paper trains on; or 16 for a task of one size with short inputs."""
    is_short = signature.symbol_count(signature.equal_sizes(16)) <= 64
    return 16 if len(signature.sizes) == 1 and is_short else 6

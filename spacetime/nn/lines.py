"""The lines that a decoder is trained on: drawn afresh, or read from a scratchpad file."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.signatures import Signature
from spacetime.core.sampling import is_held_out
from spacetime.core.scratchpads import chains, scratchpad_to_parts
from spacetime.core.system.text import numbered_lines
from spacetime.core.types import describe_sizes
from spacetime.supervision.problem_sets import Batch, ProblemSet


@dataclass(frozen=True)
class Lines:
    batch: Batch
    chains: list[list[str]]

    def taken(self, rows: list[int]) -> "Lines":
        batch = Batch(self.batch.sizes, self.batch.inputs[rows], self.batch.outputs[rows])
        return Lines(batch, [self.chains[row] for row in rows])


def read_lines(signature: Signature, path: str) -> Lines:
    """All but those that are held out for validation and tests."""
    inputs, outputs, thoughts, sizes = [], [], [], None
    share = lru_cache(None)(str)  # a large file repeats a few tokens millions of times
    for number, line in numbered_lines(path):
        try:
            problem, chain, answer = scratchpad_to_parts(signature, line)
        except SpacetimeError as error:
            raise SpacetimeError(error.cause, f"{path}:{number}") from None
        if (sizes := sizes or problem.sizes) != problem.sizes:
            its, first = describe_sizes(problem.sizes), describe_sizes(sizes)
            raise SpacetimeError(f"this line has {its}, and the first {first}", f"{path}:{number}")
        inputs.append(problem.flat)
        outputs.append(answer)
        thoughts.append(list(map(share, chain)))
    if sizes is None or (held_out := is_held_out(np.array(inputs))).all():
        raise SpacetimeError("the file holds no line to train on", path)
    lines = Lines(Batch(sizes, np.array(inputs), np.array(outputs)), thoughts)
    return lines.taken(np.flatnonzero(~held_out).tolist())


class Supply:
    def __init__(self, problem_set: ProblemSet, stored: Lines | None, *, with_chains: bool) -> None:
        self.problem_set, self.stored, self.with_chains = problem_set, stored, with_chains
        self.sizes = (
            stored.batch.sizes if stored else problem_set.signature.equal_sizes(problem_set.size)
        )

    def lines(self, count: int, rng: np.random.Generator) -> Lines:
        if self.stored:
            found = self.stored.taken(rng.integers(len(self.stored.chains), size=count).tolist())
            return found if self.with_chains else Lines(found.batch, [[]] * count)
        return self._chained(self.problem_set.seen(self.sizes, count, rng))

    def validation(self, count: int) -> Lines:
        return self._chained(
            self.problem_set.seen(self.sizes, count, self.problem_set.rng(7), held_out=True)
        )

    def _chained(self, batch: Batch) -> Lines:
        task = self.problem_set.task
        if self.with_chains and (task.chain or task.program or not self.stored):
            return Lines(batch, chains(task, batch.sizes, batch.inputs))
        return Lines(batch, [[]] * len(batch.inputs))

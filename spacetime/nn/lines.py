"""The lines that a decoder is trained on: drawn afresh, or read from a scratchpad file."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from spacetime.core.errors import SpacetimeError
from spacetime.core.examples import Batch
from spacetime.core.notation.signatures import Signature
from spacetime.core.sampling import is_held_out
from spacetime.core.scratchpads import chains, intermediate_values, scratchpad_to_parts
from spacetime.core.system.text import numbered_lines
from spacetime.core.tasks import Task
from spacetime.core.types import Floats, Ints, describe_sizes
from spacetime.supervision.problem_sets import ProblemSet


@dataclass(frozen=True)
class Lines:
    """Scratchpad lines: a batch of answered problems, and the tokens of each one's chain."""

    batch: Batch
    chains: list[list[str]]

    def intermediates(self, task: Task) -> dict[str, Floats]:
        """Return the task's intermediate values by name, each (lines, output symbols)."""
        return intermediate_values(task, self.batch.sizes, self.batch.inputs)


def _taken(lines: Lines, rows: Ints) -> Lines:
    batch = Batch(lines.batch.sizes, lines.batch.inputs[rows], lines.batch.outputs[rows])
    return Lines(batch, [lines.chains[row] for row in rows])


def file_to_lines(signature: Signature, path: str) -> Lines:
    """Return the file's lines, except those that are held out for validation and tests."""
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
    return _taken(lines, np.flatnonzero(~held_out))


class LineSource:
    """Lines for training and for validation: from `stored`, or else drawn afresh."""

    def __init__(self, problem_set: ProblemSet, stored: Lines | None, *, with_chains: bool) -> None:
        self.problem_set, self.stored, self.with_chains = problem_set, stored, with_chains
        self.sizes = (
            stored.batch.sizes if stored else problem_set.signature.equal_sizes(problem_set.size)
        )

    def step_lines(self, count: int, step: int) -> Lines:
        """Return a step's lines. A file of examples has few of any one size, so all sizes serve."""
        if self.problem_set.examples and not self.stored:
            return self._chained(self.problem_set.batch(step, count))
        return self.lines(count, self.problem_set.rng(0, step))

    def lines(self, count: int, rng: np.random.Generator) -> Lines:
        if self.stored:
            found = _taken(self.stored, rng.integers(len(self.stored.chains), size=count))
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

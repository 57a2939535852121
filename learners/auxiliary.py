"""A GPT-style decoder shown answers, with linear probes trained on intermediate values."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from spacetime import Floats, ProblemSet, SpacetimeError, Task
from spacetime.nn import DecoderLearner, DecoderObjective, Lines

_PROBED_HEADS = 2


def _values(task: Task, lines: Lines) -> Floats:
    """Return the intermediate values (lines, outputs, names)."""
    if not (named := lines.intermediates(task)):
        raise SpacetimeError(
            f"{task.name} has no intermediate values. Name some with intermediates="
        )
    return np.stack(list(named.values()), -1)


class _ProbedObjective(DecoderObjective):
    """Adds the error of linear probes on two heads of the last layer, where outputs are chosen."""

    def __init__(self, learner: "Aux", problem_set: ProblemSet) -> None:
        super().__init__(learner, problem_set)
        values, heads = _values(problem_set.task, self.sample), min(learner.heads, _PROBED_HEADS)
        self.weight = learner.weight
        self.mean, self.deviation = values.mean((0, 1)), values.std((0, 1)) + 1e-9
        self.probes = nn.ModuleList(
            nn.Linear(learner.width // learner.heads, values.shape[-1]) for _ in range(heads)
        )

    def lines_loss(self, lines: Lines, step: int) -> Tensor:
        result = self.read(lines)
        wanted = (_values(self.problem_set.task, lines) - self.mean) / self.deviation
        heads = result.heads[:, -wanted.shape[1] :]
        guesses = torch.stack([probe(heads[:, :, k]) for k, probe in enumerate(self.probes)])
        missed = (guesses - result.loss.new_tensor(wanted)).square().mean()
        return result.loss + self.weight * missed


@dataclass
class Aux(DecoderLearner):
    weight: float = 10.0
    """Of the probes' squared error, on values scaled to a variance of 1."""

    supervisions = ("steps",)

    def objective(self, problem_set: ProblemSet) -> DecoderObjective:
        if not 0 <= self.weight < math.inf:
            raise SpacetimeError(f"weight must be finite and at least 0, not {self.weight}")
        return _ProbedObjective(self, problem_set)


learner = Aux

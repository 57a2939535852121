"""A GPT-style decoder shown answers, with linear probes trained on intermediate values."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from spacetime import ProblemSet, SpacetimeError, Task
from spacetime.core.scratchpads import intermediate_values
from spacetime.core.types import Floats
from spacetime.nn.decoder import Decoder
from spacetime.nn.lines import Lines
from spacetime.nn.thinking import Course, DecoderLearner

_PROBED_HEADS = 2


def _values(task: Task, lines: Lines) -> Floats:
    """(lines, outputs, names)"""
    if not (named := intermediate_values(task, lines.batch.sizes, lines.batch.inputs)):
        raise SpacetimeError(
            f"{task.name} has no intermediate values. Name some with intermediates="
        )
    return np.stack(list(named.values()), -1)


class _Probed(Course):
    """Each of two heads of the last layer has to give the values, where their output is chosen."""

    def __init__(self, net: Decoder, task: Task, sample: Lines, learner: "Aux") -> None:
        super().__init__(net)
        values, heads = _values(task, sample), min(learner.heads, _PROBED_HEADS)
        self.task, self.weight = task, learner.weight
        self.mean, self.spread = values.mean((0, 1)), values.std((0, 1)) + 1e-9
        self.probes = nn.ModuleList(
            nn.Linear(learner.width // learner.heads, values.shape[-1]) for _ in range(heads)
        )

    def loss(self, lines: Lines, step: int) -> Tensor:
        reading, wanted = self.read(lines), (_values(self.task, lines) - self.mean) / self.spread
        heads = reading.heads[:, -wanted.shape[1] :]
        guesses = torch.stack([probe(heads[:, :, k]) for k, probe in enumerate(self.probes)])
        missed = (guesses - reading.errors.new_tensor(wanted)).square().mean()
        return reading.errors.sum() / reading.count + self.weight * missed


@dataclass
class Aux(DecoderLearner):
    weight: float = 10.0
    """Of the probes' squared error, on values scaled to a variance of 1."""

    supervisions = ("steps",)

    def check(self, problem_set: ProblemSet) -> None:
        super().check(problem_set)
        if not 0 <= self.weight < math.inf:
            raise SpacetimeError(f"weight must be finite and at least 0, not {self.weight}")

    def course(self, net: Decoder, problem_set: ProblemSet, sample: Lines) -> Course:
        return _Probed(net, problem_set.task, sample, self)


learner = Aux

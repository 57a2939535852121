"""A GPT-style decoder whose chain of thought is taken away in stages (Deng et al., 2024)."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from spacetime import ProblemSet, SpacetimeError
from spacetime.nn.decoder import Decoder
from spacetime.nn.lines import Lines
from spacetime.nn.thinking import Course, DecoderLearner

_SMOOTHING, _READY, _LEAST_AGE = 4.0, 0.8, 60
_PAPER_STAGE = 3156
"""An eighth of an epoch."""
_DEADLINE = 0.75
"""The share of the steps by which the whole chain is gone, ready or not."""


class _Removal(Course):
    gone: Tensor
    fit: Tensor
    """The running share of lines that are right."""

    def __init__(self, net: Decoder, problem_set: ProblemSet, length: int, learner: "ICoT") -> None:
        super().__init__(net)
        self.problem_set, self.length, self.learner = problem_set, length, learner
        self.register_buffer("gone", torch.zeros(2, dtype=torch.int64))
        self.register_buffer("fit", torch.zeros(()))

    def removed(self) -> int:
        return int(self.gone[0])

    def loss(self, lines: Lines, step: int) -> Tensor:
        # Now and then a token more goes, so that the next stage is no shock.
        extra = self.problem_set.rng(9, step).geometric(1 - math.exp(-_SMOOTHING)) - 1
        reading = self.read(lines, self.removed() + extra)
        self.fit.lerp_(reading.is_right.float().mean(), 0.05)
        self.gone[1] = step + 1
        return reading.errors.sum() / reading.count

    def resets(self, age: int) -> bool:
        """The next token goes, and the optimiser starts afresh."""
        (removed, step), learner = self.gone.tolist(), self.learner
        is_ready = age >= learner.stage if learner.stage else age > _LEAST_AGE and self.fit > _READY
        pace = max(learner.steps // (100 * self.length + 1), 1)
        is_late = step + (self.length - removed) * pace > _DEADLINE * learner.steps
        if removed == self.length or not (is_ready or is_late):
            return False
        self.gone[0] += 1
        self.fit.zero_()
        return True


@dataclass
class ICoT(DecoderLearner):
    stage: int = 0
    """The steps between removals. With 0, a token goes when 80% of lines are right."""

    supervisions = ("steps",)
    reads_chains = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self.stage = self.stage or _PAPER_STAGE * (self.preset == "paper")

    def check(self, problem_set: ProblemSet) -> None:
        super().check(problem_set)
        if self.stage < 0:
            raise SpacetimeError(f"stage must be at least 0, not {self.stage}")

    def course(self, net: Decoder, problem_set: ProblemSet, sample: Lines) -> Course:
        return _Removal(net, problem_set, max(map(len, sample.chains)), self)


learner = ICoT

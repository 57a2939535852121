"""A GPT-style decoder whose chain of thought is taken away in stages (Deng et al., 2024)."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from spacetime import ProblemSet, SpacetimeError
from spacetime.nn import DecoderLearner, DecoderObjective, Lines

_SMOOTHING, _READY, _LEAST_AGE = 4.0, 0.8, 60
_PAPER_STAGE = 3156
"""An eighth of an epoch."""
_DEADLINE = 0.75
"""The share of the steps by which the whole chain is gone, ready or not."""


class _RemovalObjective(DecoderObjective):
    counts: Tensor
    """The tokens removed, and the steps taken."""
    accuracy: Tensor
    """The running share of lines that are right."""

    def __init__(self, learner: "ICoT", problem_set: ProblemSet) -> None:
        super().__init__(learner, problem_set)
        self.stage, self.steps = learner.stage, learner.steps
        self.register_buffer("counts", torch.zeros(2, dtype=torch.int64))
        self.register_buffer("accuracy", torch.zeros(()))

    def removed(self) -> int:
        return int(self.counts[0])

    def lines_loss(self, lines: Lines, step: int) -> Tensor:
        # Removal smoothing: now and then a token more goes, so that the next stage is no shock.
        extra = self.problem_set.rng(9, step).geometric(1 - math.exp(-_SMOOTHING)) - 1
        result = self.read(lines, self.removed() + extra)
        self.accuracy.lerp_(result.is_right.float().mean(), 0.05)
        self.counts[1] = step + 1
        return result.loss

    def resets(self, age: int) -> bool:
        """Remove the next token if it is time to, and then start the optimiser afresh."""
        removed, step = self.counts.tolist()
        is_ready = age >= self.stage if self.stage else age > _LEAST_AGE and self.accuracy > _READY
        pace = max(self.steps // (100 * self.longest + 1), 1)
        is_late = step + (self.longest - removed) * pace > _DEADLINE * self.steps
        if removed == self.longest or not (is_ready or is_late):
            return False
        self.counts[0] += 1
        self.accuracy.zero_()
        return True


@dataclass
class ICoT(DecoderLearner):
    stage: int = 0
    """The steps between removals. With 0, a token goes when 80% of lines are right."""

    supervisions = ("steps",)
    reads_chains = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.preset == "paper":
            self.stage = self.stage or _PAPER_STAGE

    def objective(self, problem_set: ProblemSet) -> DecoderObjective:
        if self.stage < 0:
            raise SpacetimeError(f"stage must be at least 0, not {self.stage}")
        return _RemovalObjective(self, problem_set)


learner = ICoT

"""An automaton that sweeps with a rounded state, trained on answers by gradient descent alone."""

from dataclasses import dataclass, replace
from typing import Literal

from torch import Tensor

from spacetime.learners.relaxed import Relaxed
from spacetime.nn import Schedule


@dataclass
class Rounded(Relaxed):
    """The recipe nearest to the mirage paper's that we have seen multiply at every length."""

    steps: int = 6000
    batch: int = 32
    rate: float = 0.02
    channels: int = 3
    hidden: int = 15
    embedding: int = 4
    perception: Literal["depthwise", "dense"] = "dense"
    activation: Literal["relu", "sine"] = "sine"
    squashing: Literal["tanh", "sigmoid"] = "sigmoid"
    projection: Literal["none", "round"] = "round"
    chaos: float = 0.0
    jitter: float = 1.0
    sparsity: float = 0.002
    sweep: bool = True
    curriculum: float = 0.7

    def schedule(self) -> Schedule:
        return replace(super().schedule(), floor=0.1, hold=0.6, clip=1, beta2=0.99)

    def loss(self, errors: Tensor) -> Tensor:
        return errors.mean()


learner = Rounded

"""What every learner shares that trains one net by gradients on whole problems."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from torch import Tensor, nn

from spacetime.nn.checks import require_positive
from spacetime.nn.loop import Schedule, optimize, seeded
from spacetime.nn.predictors import TorchPredictor, record, start_history
from spacetime.supervision.learners import ProblemLearner
from spacetime.supervision.predictors import Predictor
from spacetime.supervision.problem_sets import ProblemSet


class Objective(nn.Module, ABC):
    """A net with its loss, and whatever else changes while it is trained."""

    net: TorchPredictor
    outputs: int
    """The output symbols of the problems in `output_losses`."""

    @abstractmethod
    def loss(self, step: int) -> Tensor:
        """Return the loss on this step's batch."""

    @abstractmethod
    def output_losses(self) -> Tensor:
        """Return each output symbol's loss on fixed problems, for the history."""

    def resets(self, age: int) -> bool:
        """Return whether the optimiser starts afresh, `age` steps after it last did."""
        return False

    def trained_net(self) -> TorchPredictor:
        return self.net.cpu().eval()


@dataclass
class GradientLearner(ProblemLearner):
    steps: int = 2000
    batch: int = 64
    rate: float = 2e-3

    def __post_init__(self) -> None:
        require_positive(self, steps=10**9, batch=1 << 16, rate=10)

    @abstractmethod
    def _objective(self, problem_set: ProblemSet) -> Objective: ...

    @abstractmethod
    def schedule(self) -> Schedule:
        """Return the optimiser's settings."""

    def fit_problems(self, problem_set: ProblemSet) -> Predictor:
        """Train the net, reporting progress and keeping the checkpoint."""
        with seeded(problem_set.seed, problem_set.device):
            objective = self._objective(problem_set)
            start_history(objective.net, objective.outputs)

            def after(step: int) -> bool:
                problem_set.progress("steps", step, self.steps)
                record(objective.net, step, self.steps, objective.output_losses)
                return problem_set.seconds_left <= 0

            optimize(
                objective.to(problem_set.device),
                objective.loss,
                self.schedule(),
                after,
                resets=objective.resets,
                checkpoint=problem_set.checkpoint,
            )
        return objective.trained_net()

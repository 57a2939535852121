"""The base classes of learners."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

from spacetime.automata.rules import Rule, Weights
from spacetime.automata.substrates import Substrate
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.signatures import Signature
from spacetime.core.space.encodings import Encoding
from spacetime.supervision.predictors import LearnedAutomaton, Predictor
from spacetime.supervision.problem_sets import ProblemSet, usual_size


class NoNetError(SpacetimeError):
    """The net in a model file cannot be rebuilt, though its projected rule can be run."""


class Learner:
    """A way to train a model. The constructor's keywords are its options.

    For supervision on steps, write `fit(transitions)`, from a `TransitionSet` to a `Rule`. To learn
    from whole problems, subclass `ProblemLearner`, or list "answers" in `supervisions` and write
    `fit_problems` as well. `name`, `options`, `hints` and `training_size` may be overridden.
    """

    supervisions: ClassVar[tuple[str, ...]] = ("steps",)
    """The kinds of supervision that it takes, with the default first."""

    holds_out: ClassVar[bool] = False
    """Whether it never trains on a held-out problem, as with `ProblemSet.seen`."""

    options_for_answers: ClassVar[tuple[str, ...]] = ()
    """The options that mean nothing under supervision on steps."""

    takes_stages: ClassVar[bool] = False
    """Whether it searches, and so honours the `stages` and `layouts` of a `ProblemSet`."""

    @property
    def takes_integers(self) -> bool:
        """Whether it may be given a task whose arrays hold any integer, and not only symbols."""
        return self.takes_stages

    @property
    def name(self) -> str:
        """What the model file and the tables call it."""
        return type(self).__name__.lower()

    @property
    def options(self) -> dict[str, Any]:
        """What the model file records: by default, the public attributes that are plain values."""
        plain = str | int | float | bool | None
        return {k: v for k, v in vars(self).items() if k[0] != "_" and isinstance(v, plain)}

    @property
    def hints(self) -> dict[str, Any]:
        """The options that give away something of the algorithm. They are printed with results."""
        return {}

    def training_size(self, signature: Signature) -> int:
        """Return the largest size to train on, where the user names none."""
        return usual_size(signature)

    def load_rule(self, substrate: Substrate, structure: Any, weights: Weights) -> Rule:
        """Return the rule in a model file. Without this method, its projected tables still run."""
        raise NoNetError(f"the learner {self.name} needs a method load_rule to reload its net")

    def load_predictor(
        self, signature: Signature, encoding: Encoding | None, structure: Any, weights: Weights
    ) -> Predictor:
        """Return the predictor in a model file."""
        raise NoNetError(f"the learner {self.name} needs a method load_predictor to reload its net")


class ProblemLearner(Learner, ABC):
    """A learner that is shown whole problems with their answers. Write `fit_problems`."""

    supervisions: ClassVar[tuple[str, ...]] = ("answers",)

    @abstractmethod
    def fit_problems(self, problem_set: ProblemSet) -> Predictor | LearnedAutomaton:
        """Train on problems of up to `problem_set.size`, and return the model."""


def training_method(learner: Learner, name: str) -> Callable[[Any], object]:
    """Return the learner's `fit` or `fit_problems`. One that it lacks is an error."""
    if not callable(method := getattr(learner, name, None)):
        shown = "a TransitionSet" if name == "fit" else "a ProblemSet"
        raise SpacetimeError(f"the learner {learner.name} needs a method {name}, given {shown}")
    return method  # type: ignore[no-any-return]

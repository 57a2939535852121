"""What a model records of its task and of how it was trained."""

from typing import Literal

from pydantic import BaseModel, JsonValue

from spacetime.core.agreement import Agreement
from spacetime.core.descriptions import Description
from spacetime.core.examples import ChosenFields
from spacetime.supervision.predictors import Ending, Trial


class Origin(BaseModel):
    """The task that a model was trained on, as its file records it."""

    name: str
    settings: dict[str, JsonValue]
    recipe: tuple[str, dict[str, JsonValue]] | None
    """The bundled task, and its keywords, that make the task again."""
    description: Description = Description()
    has_domain: bool | None = None
    """Whether the task refuses some inputs. A file that does not say is older than domains."""
    unanswered: list[tuple[str, ...]] = []
    """The sets of sizes that cannot be 0 together, since the task has no answer there."""


class Longest(BaseModel):
    """The share of exact answers among `count` problems, of sizes from `size` up."""

    size: int
    count: int
    exact: float
    chance: float


class Challenge(BaseModel):
    """The result of the search that `verify` makes, when it was run at the end of training."""

    count: int = 0
    """How many inputs were answered correctly."""
    largest: dict[str, int] = {}
    """The largest sizes among those inputs."""
    counterexample: str | None = None
    """A line for `run` to which the model gives `answer`, where `expected` is right."""
    answer: str | None = None
    expected: str | None = None
    obstacle: str | None = None
    """Why the search shows nothing, though it found no wrong answer."""


class Refused(BaseModel):
    """How many of training's `calls` to a function it raised on, and one such call."""

    count: int
    calls: int
    example: str


class Training(BaseModel):
    """How a model was trained: the JSON keys of `train`.

    >>> training = train("parity", learner="exact").training
    >>> training.supervision, training.exact, training.seconds > 0
    ('steps', True, True)
    """

    learner: str
    options: dict[str, JsonValue]
    hints: dict[str, JsonValue] = {}
    supervision: Literal["steps", "answers", "unknown"]
    """It is unknown for a function that was wrapped."""
    seed: int
    encoding: str | None = None
    """None for a learner that reads no encoding."""
    seconds: float | None = None
    """None in a loaded model. Files hold no time, so that the same seed gives the same bytes."""
    sizes: dict[str, int] | None = None
    """The largest trained on. Supervision on windows has none."""
    holds_out: bool = False
    """Whether it saw only that size, and none of the held-out problems, on which it is scored."""
    parameters: int
    parameters_before_distilling: int | None = None
    attempts: int | None = None
    method: str | None = None
    """From answers, the stage that found the rule."""
    ending: Ending | None = None
    """Why the search ended: `found`, `budget`, `attempts`, or `exhausted` if nothing was left."""
    exact: bool = False
    """Whether the search that `verify` makes found no wrong answer."""
    challenge: Challenge | None = None
    """None if that search was not made, as in a file of format 1 or 2."""
    windows: int = 0
    wrong_windows: int = 0
    accuracy: float | None = None
    """The share of exact answers at the largest training size: on held-out problems, if any."""
    held_out: int | None = None
    """How many problems, never shown in training, that share is of."""
    examples: int | None = None
    """How many of a file's rows the learner was given."""
    chance: float | None = None
    """What always giving the commonest answer of those would score on the held-out rows."""
    fields: ChosenFields | None = None
    """Which of a file's fields were read as the inputs and the outputs, and which were left out."""
    template: str | None = None
    """How a file's one text was parted into operands, such as `{a}+{b}=`, if it was."""
    refused: Refused | None = None
    """The inputs that were outside a function's domain, if any were."""
    longest: Longest | None = None
    """The score on a file's longest held-out rows, or on a function's far longer problems."""
    layout: str | None = None
    """The one that the search chose, as source."""
    trials: list[Trial] = []
    """The best on each layout that the search tried, the nearest first."""
    questions: list[str] = []
    """Lines for `run`, whose answers the examples leave open."""
    suspects: list[int] = []
    """The lines of a file whose answers the rule takes for wrong labels. It is then not `exact`."""
    corrections: list[str] = []
    """The rule's answer to each of the `suspects`."""
    pattern: str | None = None
    """What the few rows that it gets wrong have in common, which is why they are not suspects."""
    counterexamples: list[str] = []
    """Inputs that were answered wrongly, and then learned from. They may exceed `sizes`."""
    agreement: Agreement | None = None
    """How the recurrences were tested against `solve` before training."""
    versions: dict[str, str]


def training_size(training: Training) -> int | None:
    """Return the largest size that was trained on, or None if the supervision had no sizes."""
    return max(training.sizes.values()) if training.sizes else None

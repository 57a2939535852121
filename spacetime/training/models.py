"""A trained model, with all that is needed to run it and to say how it was made."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, final

import numpy as np
from pydantic import JsonValue

from spacetime.automata.engines.choice import check_device, run_engine
from spacetime.automata.rules import ExactRule, Rule, Weights
from spacetime.automata.substrates import Substrate
from spacetime.core.batches import batch_to_problems, is_batch
from spacetime.core.conversion import to_problem
from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.notation.integers import is_finite, to_lists
from spacetime.core.notation.programs import Program
from spacetime.core.notation.reference import by_size
from spacetime.core.notation.signatures import Answer, Problem, Signature, stack_inputs, unflatten
from spacetime.core.notation.styles import without_blanks
from spacetime.core.space.encodings import Encoding
from spacetime.core.system.notices import warn
from spacetime.core.tasks import Task
from spacetime.core.types import Ints, Progress, Sizes, quiet
from spacetime.supervision.predictors import Predictor
from spacetime.training.error_states import RangeCheck
from spacetime.training.records import Challenge, Origin, Training

ANYWAY = "For an answer that may be wrong, use --inexact (inexact=True in Python)"


@dataclass(eq=False, kw_only=True, repr=False)
class Model(ABC):
    """A trained model, from `train` or `load_model`.

    `run` and `predict` answer one problem, and `run_batch` and `predict_batch` many. `training`
    says how it was made, `status` whether it is exact, `signature` what it takes and gives, and
    `weights` are its net's.

    >>> model = train("parity", learner="exact")
    >>> model.run("1011"), model.predict([1, 0, 1, 1])
    ('accept', [1])
    """

    origin: Origin
    training: Training
    signature: Signature
    recurrences: Program | None
    """The task's own, for checking against. No answer comes from them."""
    weights: Weights
    structure: JsonValue
    task: Task | None = None
    """Set after training, or when it is named on loading."""

    @property
    @abstractmethod
    def status(self) -> Literal["exact", "not exact", "untested"]:
        """Whether training found no wrong answer, found one, or did not search enough to tell."""

    @property
    def no_rule(self) -> str:
        """Why the model is not one exact rule, if it is not."""
        return "this net could not be projected to an exact rule"

    @abstractmethod
    def _check_status(self, inexact: bool) -> None:
        """Raise or warn if the model is not exact."""

    @abstractmethod
    def _outputs(
        self, sizes: Sizes, inputs: Ints, engine: str, net: bool, device: str, progress: Progress
    ) -> Ints:
        """Return the output symbols (problems, symbols) for these inputs (problems, symbols)."""

    def outputs(
        self,
        sizes: Sizes,
        inputs: Ints,
        *,
        engine: str = "auto",
        net: bool = False,
        device: str = "cpu",
        progress: Progress = quiet,
    ) -> Ints:
        """Return the outputs of a `Batch` with these sizes and inputs, right or wrong."""
        outputs = self._outputs(sizes, inputs, engine, net, device, progress)
        return self.signature.blanks_last(sizes, outputs)

    def answers(
        self,
        problems: Sequence[Problem],
        *,
        engine: str = "auto",
        net: bool = False,
        device: str = "cpu",
        progress: Progress = quiet,
    ) -> list[Answer]:
        """Return each problem's output arrays, right or wrong, for measuring the model.

        Problems of the same sizes are run together. To use a model, call `run` or `predict`.
        """
        found: dict[int, Answer] = {}
        for group in by_size(problems):
            sizes = problems[group[0]].sizes
            inputs = stack_inputs([problems[number] for number in group])
            outputs = self.outputs(
                sizes, inputs, engine=engine, net=net, device=device, progress=progress
            )
            answers = zip(*unflatten(outputs, self.signature.outputs, sizes), strict=True)
            found.update(zip(group, answers, strict=True))
        return [found[number] for number in range(len(problems))]

    def check_answerable(self, problems: Sequence[Problem], *, inexact: bool = False) -> None:
        """Raise if a user must not be given the answers to these problems, as `run` does.

        The task's domain must be at hand. Unless `inexact` is set, an automaton that is not exact
        is refused too, and so is an empty input to which the task gave no answer.
        """
        origin = self.origin
        if origin.has_domain and self.signature.domain is None:
            raise SpacetimeError(
                f"{origin.name} is defined only on some inputs, and this model cannot tell which, "
                "since a model file holds no code. Name the task that has the domain with --task "
                "(load_model's task= in Python)"
            )
        # A file of examples is silent on most inputs, so its silence on an empty one means nothing.
        unanswered = [] if inexact or self.training.examples else origin.unanswered
        for problem in problems:
            if not inexact and self.training.supervision == "answers" and _holds_inf(problem):
                raise SpacetimeError(f"the model was never tested on an input with inf. {ANYWAY}")
            zeros = tuple(name for name in self.signature.sizes if not problem.sizes[name])
            if zeros in unanswered:
                given = self.signature.describe(self.signature.inputs, problem.inputs)
                raise SpacetimeError(
                    f"{origin.name} gave no answer to an empty input such as {given}, so the "
                    f"model was never tested on one. {ANYWAY}"
                )
        self._check_status(inexact)

    def run(self, *inputs: object, inexact: bool = False, **how: Any) -> Any:
        """Return the answer as the text that `spacetime run` prints.

        An input is text, a list, array or tensor in index order, or an integer for a number.
        Arguments that can only be a batch go to `run_batch`. An automaton that is not exact
        answers only if `inexact` is set. The other keywords are `engine`, `net`, `device` and
        `progress`.
        """
        if is_batch(self.signature, inputs):
            return self.run_batch(*inputs, inexact=inexact, **how)
        (answer,) = self._checked_answers([to_problem(self.signature, inputs)], inexact, how)
        return self.signature.answer_text(answer)

    def predict(self, *inputs: object, inexact: bool = False, **how: Any) -> Any:
        """Like `run`, but return lists of integers, as the task's `solve` does.

        A model whose template spells the answer returns that text.
        """
        if is_batch(self.signature, inputs):
            return self.predict_batch(*inputs, inexact=inexact, **how)
        (answer,) = self._checked_answers([to_problem(self.signature, inputs)], inexact, how)
        return self._as_lists(answer)

    def run_batch(self, *batches: object, inexact: bool = False, **how: Any) -> list[str]:
        """Return the answers to many problems, whose sizes may differ.

        Give a list, array or tensor for each input, or one list with a tuple for each problem.

        >>> model = train("multiply", learner="exact")
        >>> model.run_batch([2, 12], [3, 34])
        ['6', '408']
        >>> model.run_batch([(2, 3), ("12", "34")])
        ['6', '408']
        """
        answers = self._checked_answers(batch_to_problems(self.signature, batches), inexact, how)
        return list(map(self.signature.answer_text, answers))

    def predict_batch(self, *batches: object, inexact: bool = False, **how: Any) -> list[Any]:
        """Like `run_batch`, but return each answer as `predict` does."""
        answers = self._checked_answers(batch_to_problems(self.signature, batches), inexact, how)
        return list(map(self._as_lists, answers))

    def _checked_answers(
        self, problems: Sequence[Problem], inexact: bool, how: dict[str, Any]
    ) -> list[Answer]:
        self.check_answerable(problems, inexact=inexact)
        return self.answers(problems, **how)

    def _as_lists(self, answer: Answer) -> Any:
        if (template := self.signature.template) and template.answer:
            return self.signature.answer_text(answer)
        pairs = zip(self.signature.outputs, answer, strict=True)
        lists = [to_lists(without_blanks(a, self.signature.styles[a.name], v)) for a, v in pairs]
        return lists[0] if len(lists) == 1 else tuple(lists)


@final
@dataclass(eq=False, kw_only=True, repr=False)
class AutomatonModel(Model):
    """A local rule with discrete state, which can be proved."""

    substrate: Substrate
    rule: ExactRule | None
    """The projected rule. None if the net could not be shown to equal any table."""
    restore_net: Callable[[], Rule]
    placement: Encoding | None = None
    """Where the recurrences lie, if the registers are not theirs."""

    def __post_init__(self) -> None:
        self.training.encoding = self.substrate.encoding_name

    @cached_property
    def net(self) -> Rule:
        return self.restore_net()

    @property
    def status(self) -> Literal["exact", "not exact", "untested"]:
        return exact_status(self.training)

    def _check_status(self, inexact: bool) -> None:
        check_exact(self, inexact=inexact)

    def running_rule(self, *, net: bool) -> Rule:
        """Return the projected rule; or the net, if that is asked for or has no projection."""
        return self.net if self.rule is None or (net and self.weights) else self.rule

    @cached_property
    def range_check(self) -> RangeCheck | None:
        """The check that values stay in range, or None if no window can leave it."""
        program = self.substrate.program
        return RangeCheck.of(program, self.recurrences) if self.recurrences else None

    def _outputs(
        self, sizes: Sizes, inputs: Ints, engine: str, net: bool, device: str, progress: Progress
    ) -> Ints:
        columns = np.ascontiguousarray(inputs.T)
        if self.range_check:
            self.range_check.run(sizes, columns)
        rule = self.running_rule(net=net)
        if self.rule is None:
            if engine not in ("auto", "ticks"):
                raise SpacetimeError("this net heeds its whole window, so only ticks can run it")
            engine = "ticks"
        return run_engine(self.substrate, rule, sizes, columns, engine, device, progress).T


@final
@dataclass(eq=False, kw_only=True, repr=False)
class Network(Model):
    """A model that is not an automaton. It can be tested, but not proved."""

    encoding_name: str | None
    encoding: Encoding | None
    restore_net: Callable[[], Predictor]

    def __post_init__(self) -> None:
        self.training.encoding = self.encoding_name

    @cached_property
    def net(self) -> Predictor:
        return self.restore_net()

    @property
    def status(self) -> Literal["exact", "not exact", "untested"]:
        # Being right at the training size says nothing of a net's answers at another.
        training = self.training
        return "untested" if training.exact or training.accuracy is None else "not exact"

    def _check_status(self, inexact: bool) -> None:
        if not inexact:
            warn(
                f"this {self.training.learner} net is not exact, so its answers may be wrong. "
                "Measure it with evaluate"
            )

    def _outputs(
        self, sizes: Sizes, inputs: Ints, engine: str, net: bool, device: str, progress: Progress
    ) -> Ints:
        if engine != "auto":
            raise SpacetimeError(f"engines run automata, and {self.training.learner} makes none")
        return self.net.predict(sizes, inputs, check_device(device))


def exact_status(training: Training) -> Literal["exact", "not exact", "untested"]:
    """Return the status of a rule with discrete state."""
    challenge = training.challenge
    if not training.exact:
        is_open = challenge and challenge.obstacle and challenge.counterexample is None
        return "untested" if is_open else "not exact"
    return "untested" if _missing_test(training) else "exact"


def check_exact(model: Model, *, inexact: bool) -> None:
    """Raise if such a rule is not exact, and warn if there is a doubt, unless `inexact` is set."""
    if inexact:
        return
    subject, training = f"this model of {model.origin.name}", model.training
    if suspects := training.suspects:
        count = f"{len(suspects):,} of its file's rows"
        warn(f"{subject} disagrees with {count}, which it takes for wrong labels")
    elif not training.exact:
        raise SpacetimeError(f"{subject} is NOT EXACT: {_fault(training)}. {ANYWAY}")
    elif missing := _missing_test(training):
        warn(f"{subject} is untested, so its answers may be wrong: {missing}")


def _holds_inf(problem: Problem) -> bool:
    return not all(is_finite(values).all() for values in problem.inputs)


def _fault(training: Training) -> str:
    """Return the reason why an automaton is not exact."""
    found = training.challenge or Challenge()
    if found.counterexample is not None:
        texts = (found.counterexample, found.answer, found.expected)
        given, answer, expected = (repr(shorten(text or "")) for text in texts)
        return f"on {given} it gives {answer}, where {expected} is right"
    return (found.obstacle or "it has given wrong answers, as evaluate can show").rstrip(".")


def _missing_test(training: Training) -> str | None:
    """Return the test that a rule has missed, though its record calls it exact, or None."""
    if training.supervision == "steps" or training.challenge:
        return None
    if not training.examples:
        return "it was saved without a search for wrong answers, which verify makes"
    if not training.held_out:
        return "no row was left to hold out"
    return "every held-out row has the same answer" if training.chance == 1 else None


def require_rule(model: Model, purpose: str) -> tuple[Substrate, ExactRule]:
    if not isinstance(model, AutomatonModel) or model.rule is None:
        raise SpacetimeError(f"{model.no_rule}, so {purpose}")
    return model.substrate, model.rule

"""Checks on the arguments that several functions share."""

from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacetime.core.batches import batch_to_problems, is_batch
from spacetime.core.conversion import to_problem
from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.notation.signatures import Problem, Signature
from spacetime.core.tasks import Task
from spacetime.core.types import Progress, quiet
from spacetime.files.loading import attach_task, load_model
from spacetime.files.plugins import configured_learner
from spacetime.training.models import Model

if TYPE_CHECKING:
    from spacetime.explanation.evidence import Learned

_LONG_BUDGET = 120.0


def as_model(
    model: Model | str | Path, task: Task | str | Path | Callable[..., Any] | None
) -> Model:
    """Return the model, or the one in this file, with the task attached if one is given."""
    if isinstance(model, str | PathLike):
        return load_model(model, task=task)
    if not isinstance(model, Model):
        raise SpacetimeError(f"a model is a Model or its file, and not {type(model).__name__}")
    if task is not None:
        attach_task(model, task)
    return model


def learned_steps(task: Task, budget: float, progress: Progress = quiet) -> "Learned | None":
    """Return the rule that a quick layout search finds. A long budget lets it train nets too."""
    from spacetime.explanation.evidence import learn_steps  # imports isl and networkx

    options = {"distil": False, "attempts": 1 if budget < _LONG_BUDGET else None}
    return learn_steps(task, configured_learner("nca", options), budget, progress)


def as_count(name: str, value: object, least: int = 1) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        shown = shorten(repr(value))
        raise SpacetimeError(f"{name} must be a whole number, at least {least}, and not {shown}")
    return int(value)


def as_sizes(sizes: Iterable[int] | int | None) -> list[int]:
    given = list(sizes) if isinstance(sizes, Iterable) else [sizes] if sizes is not None else []
    if not all(isinstance(size, Integral) for size in given):
        raise SpacetimeError(
            f"sizes are whole numbers such as [16, 64], not {shorten(repr(sizes))}"
        )
    return list(map(int, given))


def as_one_problem(signature: Signature, inputs: Sequence[object], holder: str) -> Problem:
    if not is_batch(signature, inputs):
        return to_problem(signature, inputs)
    if len(problems := batch_to_problems(signature, inputs)) != 1:
        raise SpacetimeError(f"{holder} one problem, and {len(problems)} were given")
    return problems[0]

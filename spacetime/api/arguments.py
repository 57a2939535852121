"""Checks on the arguments that several functions share."""

import copy
import time
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from spacetime.core.batches import batch_to_problems, is_batch
from spacetime.core.conversion import to_problem
from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.notation.signatures import Problem, Signature
from spacetime.core.space.encodings import Encoding
from spacetime.core.tasks import Task
from spacetime.files.attaching import attach_task
from spacetime.files.loading import load_model
from spacetime.files.plugins import TaskSource, configured_learner, configured_task
from spacetime.graphs.arguments import to_graph_problem
from spacetime.graphs.models import GraphModel
from spacetime.supervision.learners import Learner
from spacetime.training.models import Model

DISCOVERY_BUDGET = 60.0
LONG_BUDGET = 120.0
"""From this many seconds, a search for a rule trains nets too."""


def as_model(model: Model | str | Path, task: TaskSource | None) -> Model:
    """Return the model, or the one in this file, with the task attached if one is given."""
    if isinstance(model, str | PathLike):
        return load_model(model, task=task)
    if not isinstance(model, Model):
        raise SpacetimeError(f"a model is a Model or its file, and not {type(model).__name__}")
    if task is not None:
        attach_task(model, task)
    return model


def as_model_of(
    model: Model | str | Path,
    task: TaskSource,
    settings: Mapping[str, Any],
) -> Model:
    """Return a copy of the model, attached to the task. Settings default to the model's own."""
    if isinstance(model, str | PathLike) and not settings:
        return load_model(model, task=task)
    model = copy.copy(as_model(model, None))
    if settings:
        task = configured_task(task, {**model.origin.settings, **settings})
    attach_task(model, task)
    return model


def quick_learner(*, is_patient: bool) -> Learner:
    """Return the learner of a quick layout search. A patient one trains nets too."""
    return configured_learner("nca", {"distil": False, "attempts": None if is_patient else 1})


def seconds_left(seconds: float, start: float) -> float:
    """Return what is left of `seconds` since `start`, but at least a tenth, to make a report in."""
    return max(seconds - (time.monotonic() - start), seconds / 10)


def _as_list(given: object) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def as_stages(stages: object) -> list[Any]:
    """Return a list of stages and of their names. A class stands for an instance of it."""
    return [stage() if isinstance(stage, type) else stage for stage in _as_list(stages)]


def as_layouts(task: Task, layouts: object) -> list[Encoding]:
    """Return a list of encodings. A name is of one that the task has, or that a search proposes."""
    found: list[Encoding] = []
    for layout in _as_list(layouts):
        if isinstance(layout, str):
            from spacetime.layouts.proposals import with_layouts  # imports networkx

            layout = with_layouts(task, layout).encoding(layout)
        if not isinstance(layout, Encoding):
            raise SpacetimeError(
                f"layouts holds {shorten(repr(layout))}, which is no Layout or name"
            )
        if any(layout.name == other.name for other in found):
            raise SpacetimeError(f"two layouts are named {layout.name}", layout.line)
        found.append(layout)
    return found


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


def as_answerable(model: Model, inputs: Sequence[object], holder: str, *, inexact: bool) -> Any:
    """Return the one problem that these inputs are, unless `run` would refuse it."""
    if isinstance(model, GraphModel):
        given = inputs[0] if len(inputs) == 1 and isinstance(inputs[0], list) else inputs
        model.check_graphs(
            [found := to_graph_problem(model.rule.signature, given)], inexact=inexact
        )
        return found
    problem = as_one_problem(model.signature, inputs, holder)
    model.check_answerable([problem], inexact=inexact)
    return problem


def as_one_problem(signature: Signature, inputs: Sequence[object], holder: str) -> Problem:
    if not is_batch(signature, inputs):
        return to_problem(signature, inputs)
    if len(problems := batch_to_problems(signature, inputs)) != 1:
        raise SpacetimeError(f"{holder} one problem, and {len(problems)} were given")
    return problems[0]

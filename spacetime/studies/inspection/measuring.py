"""Take every measurement that suits a model, on fresh problems of one size."""

import numpy as np
from pydantic import BaseModel

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.reference import by_size
from spacetime.core.notation.signatures import flatten
from spacetime.core.sampling import uniform_problem
from spacetime.core.scratchpads import intermediate_values
from spacetime.core.types import Progress, quiet
from spacetime.studies.inspection.fourier import Fourier, fit_fourier
from spacetime.studies.inspection.probes import Probe, fit_probe
from spacetime.studies.inspection.rules import Register, describe_rule
from spacetime.studies.inspection.sensitivity import Sensitivity, measure_sensitivity
from spacetime.studies.inspection.trees import Edge, attention_tree
from spacetime.supervision.predictors import Internals
from spacetime.supervision.problem_sets import usual_size
from spacetime.training.models import AutomatonModel, Model, Network
from spacetime.training.records import Training, training_size
from spacetime.training.scoring import fresh_problems

_CHANGED = 200
"""The problems whose symbols are changed one by one."""


class History(BaseModel):
    """Each output's loss and gradient norm during training."""

    step: list[int]
    loss: list[list[float]]
    gradient: list[list[float]]
    """Both are (records, outputs)."""


class Attention(BaseModel):
    """A net's mean attention, and what each output attends to."""

    labels: list[str]
    read_at: list[int]
    maps: list[list[list[list[float]]]]
    """By layer and head, the mean over problems: (reader, source)."""
    trees: list[list[Edge]]
    """By output symbol."""


class Inspection(BaseModel):
    """The result of `inspect`. A measurement that does not suit the model is empty or None."""

    task: str
    training: Training
    sizes: dict[str, int]
    count: int
    accuracy: list[float]
    """For each output symbol. It is empty if there is no task to compare with."""
    sensitivity: Sensitivity
    fourier: list[Fourier]
    history: History | None
    attention: Attention | None
    probes: list[Probe]
    rule: list[Register]
    files: list[str] = []
    """The plots and tables, if a folder was named."""


def inspect_model(
    model: Model, size: int | None = None, count: int = 1000, progress: Progress = quiet
) -> Inspection:
    signature, rng = model.signature, np.random.default_rng(0)
    sizes = signature.equal_sizes(size or training_size(model.training) or usual_size(signature))
    if model.task and not size and model.task.rejects_all(sizes):
        sizes = {name: max(length - 1, 1) for name, length in sizes.items()}
    symbols = sum(array.count(sizes) for array in signature.arrays)
    limits.require(symbols, limits.INSPECTED_SYMBOLS, "symbols to inspect; try a smaller size")
    if not 8 <= count <= 100_000:
        raise SpacetimeError(f"the count is from 8 to 100,000, not {count}")

    if has_truth := bool(model.task or model.recurrences):
        problems, truths = fresh_problems(model, sizes, count, rng)
    else:
        problems = [uniform_problem(signature, sizes, rng) for _ in range(count)]
        truths = list(map(flatten, model.answers(problems)))
    group = rng.permutation(max(by_size(problems), key=len)).tolist()
    problems, sizes = [problems[k] for k in group], dict(problems[group[0]].sizes)
    inputs, outputs = np.stack([p.flat for p in problems]), np.stack([truths[k] for k in group])
    answers = np.stack(list(map(flatten, model.answers(problems))))

    inside = model.net.internals(sizes, inputs, outputs) if isinstance(model, Network) else None
    inside = inside or Internals()
    values = intermediate_values(model.task, sizes, inputs) if model.task and inside.states else {}
    return Inspection(
        task=model.origin.name,
        training=model.training,
        sizes=sizes,
        count=len(problems),
        accuracy=(answers == outputs).mean(0).tolist() if has_truth else [],
        sensitivity=measure_sensitivity(model, sizes, inputs[:_CHANGED], rng, progress),
        fourier=[fit for pair in inside.over_digits.items() if (fit := fit_fourier(*pair))],
        history=_history(inside),
        attention=_attention(inside),
        probes=[
            fit_probe(name, place, states, wanted)
            for name, wanted in values.items()
            for place, states in inside.states.items()
        ],
        rule=describe_rule(model) if isinstance(model, AutomatonModel) else [],
    )


def _history(inside: Internals) -> History | None:
    records = {name: values.tolist() for name, values in inside.history.items()}
    return History(**records) if records else None


def _attention(inside: Internals) -> Attention | None:
    if not inside.attention:
        return None
    return Attention(
        labels=list(inside.labels),
        read_at=list(inside.read_at),
        maps=[maps.astype(float).round(4).tolist() for maps in inside.attention],
        trees=[attention_tree(inside.attention, position) for position in inside.read_at],
    )

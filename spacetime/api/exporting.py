"""The function `export`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacetime.api.arguments import as_model, as_one_problem
from spacetime.core.errors import SpacetimeError
from spacetime.core.tasks import Task
from spacetime.files.golly import Export, write_golly
from spacetime.report import golly  # noqa: F401  (it tells Jupyter how to show the result)
from spacetime.training.models import Model


def export(
    model: Model | str | Path,
    *inputs: object,
    out: str | Path,
    format: str = "golly",
    task: Task | str | Path | Callable[..., Any] | None = None,
    force: bool = False,
) -> Export:
    """Write an automaton's rule, a starting pattern and a legend for Golly, in the folder `out`.

    The pattern holds these inputs, or else a random problem.

    >>> export(train("parity", learner="exact"), "1011", out="golly").pattern
    'golly/spacetime-parity.rle'
    """
    if format != "golly":
        raise SpacetimeError(f"the only format is golly, not {format!r}")
    model, holder = as_model(model, task), "a starting pattern holds"
    problem = as_one_problem(model.signature, inputs, holder) if inputs else None
    return write_golly(model, out, problem, force=force)

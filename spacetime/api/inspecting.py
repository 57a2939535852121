"""The function `inspect`."""

from pathlib import Path

from spacetime.api.arguments import as_count, as_model
from spacetime.core.errors import SpacetimeError
from spacetime.core.types import Progress, quiet
from spacetime.files.attaching import attach_task
from spacetime.files.plugins import TaskSource
from spacetime.graphs.models import GraphModel
from spacetime.report.inspection import prepare_inspection_folder, write_inspection
from spacetime.studies.inspection.measuring import Inspection, inspect_model
from spacetime.training.models import Model


def inspect(
    model: Model | str | Path,
    *,
    out: str | Path | None = None,
    size: int | None = None,
    count: int = 1000,
    task: TaskSource | None = None,
    force: bool = False,
    progress: Progress = quiet,
) -> Inspection:
    """Measure what the model learned, on `count` problems of one size.

    That is the training size by default. With `out`, plots and tables are written in that folder.

    >>> inspect(train("parity", learner="exact"), size=4, count=20).sensitivity.missed
    []
    """
    attach_task(model := as_model(model, task))
    if isinstance(model, GraphModel):
        raise SpacetimeError("a rule on graphs is a few formulas, with no net. explain prints them")
    size = None if size is None else as_count("the size", size)
    if out is not None:
        prepare_inspection_folder(Path(out), force=force)
    found = inspect_model(model, size, as_count("the count", count, 0), progress)
    if out is not None:
        found.files = write_inspection(found, Path(out))
    return found

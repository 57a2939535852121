"""The function `export`."""

from pathlib import Path
from typing import Any, Literal, overload

from spacetime.api.arguments import as_answerable, as_model
from spacetime.core.errors import SpacetimeError
from spacetime.core.system.notices import warn
from spacetime.files.golly import Export, write_golly
from spacetime.files.plugins import TaskSource
from spacetime.graphs.models import GraphModel
from spacetime.report import exports  # noqa: F401  (it tells Jupyter how to show the result)
from spacetime.report.runs.player import ExportedPage, write_player
from spacetime.training.models import Model


@overload
def export(
    model: Model | str | Path, *inputs: object, format: Literal["html"], **how: Any
) -> ExportedPage: ...
@overload
def export(model: Model | str | Path, *inputs: object, **how: Any) -> Export: ...
def export(  # type: ignore[misc]
    model: Model | str | Path,
    *inputs: object,
    out: str | Path,
    format: str = "golly",
    task: TaskSource | None = None,
    claim: str | None = None,
    inexact: bool = False,
    force: bool = False,
) -> Export | ExportedPage:
    """Write an automaton in the folder `out`, starting from these inputs or from a random problem.

    The format `golly` is a rule, a pattern and a legend. The format `html` is one offline page,
    with the algorithm, what `verify` says of it, and a box in which to run it on any input. Give
    a `claim`, as to `verify`, to show the status of that. The result has the answer to the
    inputs, so they are refused wherever `run` would refuse them, and `inexact` is as for `run`.
    Another model's page in the folder is kept, unless `force` is given.

    >>> model = train("parity", learner="exact")
    >>> export(model, "1011", out="golly").pattern
    'golly/spacetime-parity.rle'
    >>> export(model, out="site", format="html")
    <ExportedPage site/spacetime-parity.html: proved>
    """
    if format not in ("golly", "html"):
        raise SpacetimeError(f"the formats are golly and html, not {format!r}")
    model, holder = as_model(model, task), "an export starts from"
    problem = as_answerable(model, inputs, holder, inexact=inexact) if inputs else None
    if isinstance(model, GraphModel) and (format == "golly" or claim is not None):
        raise SpacetimeError("a rule on graphs is exported with the format html, and with no claim")
    if problem is None and model.status == "not exact" and not inexact:
        warn(f"this model of {model.origin.name} is NOT EXACT, so its answers may be wrong")
    if format == "html":
        return write_player(model, Path(out), problem, claim, force=force)
    if claim is not None:
        raise SpacetimeError("a claim goes with the format html")
    return write_golly(model, out, problem, force=force)

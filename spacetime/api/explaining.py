"""The function `explain`."""

from pathlib import Path

from spacetime.api.arguments import as_model
from spacetime.core.errors import SpacetimeError
from spacetime.core.system.atomic import write_atomically
from spacetime.core.system.overwriting import FileKind, check_replaceable
from spacetime.files.plugins import TaskSource
from spacetime.graphs.models import GraphModel
from spacetime.report import explanation  # noqa: F401  (it tells Jupyter how to show the result)
from spacetime.studies.explanation.guessing import (
    Explanation,
    algorithm_to_explanation,
    graph_rule_to_explanation,
    model_to_algorithm,
)
from spacetime.training.models import Model


def explain(
    model: Model | str | Path,
    *,
    out: str | Path | None = None,
    latex: bool = False,
    task: TaskSource | None = None,
    force: bool = False,
) -> Explanation:
    """Return an automaton's algorithm as the source of a task file, and write it to `out`.

    A formula is given only once it is proved equal to the model's rule. Otherwise there is a table.
    `latex` adds the algorithm as a LaTeX document, which is then what `out` gets. `task` is needed
    only if the layout exists only as Python.

    >>> "odd[i - 1] ^ x[i - 1]" in explain(train("parity", learner="exact")).source
    True
    """
    kind, suffix = ("LaTeX", ".tex") if latex else ("task", ".py")
    if out is not None and Path(out).suffix != suffix:
        raise SpacetimeError(f"a {kind} file's name ends in {suffix}, and {out} does not")
    model = as_model(model, task)
    if isinstance(model, GraphModel):
        found = graph_rule_to_explanation(model, latex=latex)
    else:
        found = algorithm_to_explanation(model, *model_to_algorithm(model), latex=latex)
    if out is not None:
        text = (found.latex or found.source).encode()
        # A file that explain wrote may have been edited since, so only a twin is replaced.
        twin = FileKind("the same source", lambda path: path.read_bytes() == text)
        check_replaceable(out, twin, force=force)
        write_atomically(Path(out), text)
    return found

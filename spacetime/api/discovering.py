"""The function `discover`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from spacetime.analysis.pipeline import BUDGET, require_sizes
from spacetime.api.arguments import learned_steps
from spacetime.core.tasks import Task
from spacetime.core.types import Progress, quiet
from spacetime.explanation.evidence import learned_proposal
from spacetime.files.plugins import configured_task
from spacetime.layouts.discovering import Discovery, discover_layouts
from spacetime.report import discovery  # noqa: F401  (it tells Jupyter how to show the result)


def discover(
    task: Task | str | Path | Callable[..., Any],
    *,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = quiet,
) -> Discovery:
    """Propose layouts on which the task is local, each with its `source` to paste into the task.

    >>> discover("parity").layouts[0].diameter
    1
    """
    require_sizes(task := configured_task(task, settings or {}))
    found = Discovery(task=task.name, layouts=[], searched=[], tried=0, notes=[])
    found = found if task.examples else discover_layouts(task, progress)
    if not found.layouts and task.program is None:
        found.searched.append("the layouts on which a rule can be learned from answers")
        if learned := learned_steps(task, BUDGET, progress):
            found.tried += len(learned.model.training.trials)
            if proposed := learned_proposal(task, learned, BUDGET):
                found.layouts, found.notes = [proposed[0]], [*found.notes, proposed[1]]
    return found

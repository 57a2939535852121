"""The function `discover`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from spacetime.core.tasks import Task
from spacetime.core.types import Progress, quiet
from spacetime.discovery.pipeline import Discovery, discover_layouts
from spacetime.files.plugins import configured_task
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
    return discover_layouts(configured_task(task, settings or {}), progress)

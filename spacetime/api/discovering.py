"""The function `discover`."""

import time
from collections.abc import Mapping
from typing import Any

from spacetime.analysis.reports import require_budget, require_sizes
from spacetime.api.arguments import DISCOVERY_BUDGET, LONG_BUDGET, quick_learner, seconds_left
from spacetime.core.errors import SpacetimeError
from spacetime.core.types import Progress, quiet
from spacetime.files.plugins import TaskSource, configured_task
from spacetime.layouts.discovering import Discovery, discover_layouts
from spacetime.report import discovery  # noqa: F401  (it tells Jupyter how to show the result)
from spacetime.studies.explanation.evidence import learned_proposal
from spacetime.studies.explanation.learned import Learned, learn_steps

_MEASURING_SHARE = 0.4
"""Of the budget for a black box, which keeps the rest to learn a rule in."""


def discover(
    task: TaskSource,
    *,
    settings: Mapping[str, Any] | None = None,
    budget: float = DISCOVERY_BUDGET,
    progress: Progress = quiet,
) -> Discovery:
    """Propose layouts on which the task is local, each with its `source` to paste into the task.

    The whole call takes about `budget` seconds at most.

    >>> discover("parity").layouts[0].diameter
    1
    """
    require_budget(budget)
    start = time.monotonic()
    require_sizes(task := configured_task(task, settings or {}))
    if task.graph:
        raise SpacetimeError(f"{task.name} has its graph for a lattice, so run analyze or train")
    found = Discovery(task=task.name, layouts=[], searched=[], tried=0, notes=[])
    if not task.examples:
        share = 1 if task.program else _MEASURING_SHARE
        found = discover_layouts(task, share * seconds_left(budget, start), progress)
    if not found.layouts and task.program is None:
        seconds = seconds_left(budget, start)
        learner, start = quick_learner(is_patient=budget >= LONG_BUDGET), time.monotonic()
        found.searched.append("the layouts on which a rule can be learned from answers")
        if isinstance(learned := learn_steps(task, learner, seconds, progress), Learned):
            found.tried += len(learned.model.training.trials)
            if proposed := learned_proposal(learned, seconds_left(seconds, start)):
                found.layouts, found.notes = [proposed[0]], [*found.notes, proposed[1]]
    return found

"""Training and scoring from Python, with bundled names resolved as on the command line."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spacetime.core.errors import SpacetimeError
from spacetime.core.tasks import Task
from spacetime.core.types import Progress, quiet
from spacetime.files.loading import attach_task
from spacetime.files.plugins import configured_learner, is_bundled
from spacetime.report import pages  # noqa: F401  (it tells Jupyter how to show reports and layouts)
from spacetime.supervision.checkpoints import UNSAVED
from spacetime.supervision.learners import Learner
from spacetime.training.models import Model
from spacetime.training.pipeline import task_to_model
from spacetime.training.scoring import Evaluation, score_model
from spacetime.training.sources import source_files
from spacetime.training.verification import Verification, verify_model


def train(
    task: Task,
    *,
    learner: Learner | str = "nca",
    options: Mapping[str, Any] | None = None,
    encoding: str | None = None,
    supervision: str | None = None,
    size: int | None = None,
    seed: int = 0,
    device: str = "cpu",
    checkpoint: str | Path | None = None,
    force: bool = False,
    progress: Progress = quiet,
) -> Model:
    """Fit a model, on the named encoding or on one that suits the learner.

    `size` is the largest to train on, for a learner of whole problems. Such a run keeps its place
    in the file `checkpoint`, and carries on from there if it is started again, unless the task
    or the learner has changed. `save_model` deletes that file, once the model is written. With
    `force`, the checkpoint may replace a file of another kind.
    """
    is_own = isinstance(learner, str) and not is_bundled("learner", learner)
    sources = source_files([learner] if is_own else [], options or {})
    if isinstance(learner, str):
        learner = configured_learner(learner, options or {})
    elif options:
        raise SpacetimeError("options go with a learner's name; give a Learner its own")
    model = task_to_model(
        task,
        learner,
        encoding=encoding,
        supervision=supervision,
        size=size,
        seed=seed,
        device=device,
        checkpoint=checkpoint,
        force=force,
        sources=sources,
        progress=progress,
    )
    if checkpoint and model.training.sizes is not None:
        UNSAVED[model] = Path(checkpoint).absolute()
    return model


def evaluate(
    model: Model, sizes: Sequence[int], *, count: int = 100, seed: int = 0, **how: Any
) -> Evaluation:
    """Score `count` random problems at each size, and adversarial ones beside them.

    Takes the keywords of `Model.run` too.
    """
    attach_task(model)
    return score_model(model, sizes, count=count, seed=seed, **how)


def verify(model: Model, task: Task | None = None, *, progress: Progress = quiet) -> Verification:
    """Prove the model right at every size, or find an input on which it is wrong.

    It is held to the recurrences that it stores, or to `task` if one is given.
    """
    attach_task(model, task)
    return verify_model(model, task, progress)

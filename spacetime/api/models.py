"""The functions that start from a model."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from spacetime.api.arguments import as_count, as_model, as_one_problem, as_sizes
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.signatures import Problem
from spacetime.core.system.overwriting import protect_sources
from spacetime.core.tasks import Task
from spacetime.core.types import Progress, quiet
from spacetime.files.loading import attach_task
from spacetime.training.models import Model
from spacetime.training.scoring import Evaluation, score_model
from spacetime.training.verification import Verification, verify_model


def evaluate(
    model: Model | str | Path,
    sizes: Iterable[int] = (),
    *,
    count: int = 100,
    seed: int = 0,
    task: Task | str | Path | Callable[..., Any] | None = None,
    **how: Any,
) -> Evaluation:
    """Score `count` random problems at each size, and adversarial ones beside them.

    If `task` is a file of examples, every row is scored, and `sizes` may be left out.
    It takes the keywords of `Model.run` too.

    >>> evaluate(train("parity", learner="exact"), [4, 32], count=10)
    <Evaluation exact: 100.0% at 4, 100.0% at 32>
    """
    attach_task(model := as_model(model, task))
    count, seed = as_count("the count", count), as_count("the seed", seed, 0)
    return score_model(model, as_sizes(sizes), count=count, seed=seed, **how)


def verify(
    model: Model | str | Path,
    task: Task | str | Path | Callable[..., Any] | None = None,
    *,
    progress: Progress = quiet,
) -> Verification:
    """Prove the model right at every size, or find an input on which it is wrong.

    It is held to the recurrences that it stores, or to those of `task` if one is given.

    >>> verify(train("parity", learner="exact")).status
    'proved'
    """
    attach_task(model := as_model(model, task))
    return verify_model(model, None if task is None else model.task, progress)


def animate(
    model: Model | str | Path,
    *inputs: object,
    out: str | Path,
    net: bool = False,
    task: Task | str | Path | Callable[..., Any] | None = None,
    force: bool = False,
) -> None:
    """Write an automaton's run on one problem as a `.gif`, or an `.html` page with a time slider.

    >>> animate(train("parity", learner="exact"), "1011", out="run.gif")
    """
    from spacetime.report.animation import write_animation  # imports matplotlib

    protect_sources(out, [source for source in (model, task) if isinstance(source, str | Path)])
    model = as_model(model, task)
    problem = as_one_problem(model.signature, inputs, "an animation shows")
    write_animation(model, problem, str(out), net=net, force=force)


def read_problems(subject: Model | Task, path: str | Path) -> list[Problem]:
    r"""Return the problems in a text file or a table, as a batch for this model or task.

    >>> _ = Path("words.txt").write_text("1011\n11\n")
    >>> model = train("parity", learner="exact")
    >>> model.run_batch(read_problems(model, "words.txt"))
    ['accept', 'reject']
    """
    from spacetime.files.inputs import file_to_problems  # most scripts never need it

    if not isinstance(subject, Model | Task):
        raise SpacetimeError("read_problems takes a Model or a Task, and then the file")
    return file_to_problems(subject.signature, str(path))

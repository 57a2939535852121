"""The functions that start from a task."""

import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.random import default_rng

from spacetime.analysis import reports
from spacetime.analysis.reports import BUDGET, Report
from spacetime.api.arguments import (
    LONG_BUDGET,
    as_count,
    as_layouts,
    as_model_of,
    as_sizes,
    as_stages,
    quick_learner,
    seconds_left,
)
from spacetime.core.batches import batch_to_problems, is_batch
from spacetime.core.conversion import to_problem
from spacetime.core.domain_agreement import check_domain
from spacetime.core.scratchpads import problem_to_scratchpad
from spacetime.core.space.encodings import Encoding
from spacetime.core.system.calls import limiting_calls
from spacetime.core.system.overwriting import prepare_output, protect_sources
from spacetime.core.tasks import Task
from spacetime.core.types import Progress, quiet
from spacetime.files.plugins import TaskSource, configured_learner, configured_task, is_bundled
from spacetime.files.writing import MODEL, save_model
from spacetime.graphs.models import learns_on_the_graph
from spacetime.problems.sampling import sample_records
from spacetime.report.evidence.page import PAGE_SECONDS, report_to_page
from spacetime.report.files import PAGE, write_file
from spacetime.supervision.checkpoints import UNSAVED
from spacetime.supervision.learners import Learner
from spacetime.training.models import Model
from spacetime.training.readings import readings_to_model
from spacetime.training.sources import named_files, source_files
from spacetime.training.supervising import choose_supervision, has_training_size

if TYPE_CHECKING:
    from spacetime.search import Stage

_PAGE_SHARE = 0.25


def analyze(
    task: TaskSource,
    *,
    settings: Mapping[str, Any] | None = None,
    model: Model | str | Path | None = None,
    sizes: Iterable[int] = (),
    budget: float = BUDGET,
    html: str | Path | None = None,
    force: bool = False,
) -> Report:
    """Say whether the task's long range is a mirage of its layout.

    The verdict is `mirage`, `local` or `undetermined`. `sizes` chooses what is shown; growth is
    judged on sizes of its own. `html` names a file for the report as one page. The whole call
    takes about `budget` seconds at most, and then reports what it has.

    The rule of `model`, which must be an exact automaton of this task, is taken as the algorithm.
    Without one, a task that has no recurrences gets a quick search for a rule, unless its own
    encodings settle the question.

    >>> analyze("parity").verdict
    'local'
    """
    reports.require_budget(budget)
    start, source = time.monotonic(), str(task) if isinstance(task, str | Path) else None
    model_file, sizes = model if isinstance(model, str | Path) else None, as_sizes(sizes)
    if model is None:
        task = configured_task(task, settings or {})
    else:
        model = as_model_of(model, task, settings or {})
        assert model.task is not None
        task = model.task
    reports.validate(task, sizes, budget)
    if html is not None:
        protect_sources(html, [task.file, model_file, *named_files(task.settings).values()])
        prepare_output(html, PAGE, force=force)
    for_page = min(budget * _PAGE_SHARE, PAGE_SECONDS) if html is not None else 0
    seconds = seconds_left(budget - for_page, start)
    report = None
    if task.graph:
        report = _analyze_on_graph(task, model, sizes, seconds)
    elif task.encodings and model is None:
        report = reports.analyze(task, sizes=sizes, budget=seconds)
    if report is None or _wants_a_rule(task, report):
        seconds = seconds_left(budget - for_page, start)
        is_patient = budget >= LONG_BUDGET
        report = _analyze_by_rule(task, model, sizes, seconds, report, is_patient=is_patient)
    if report.partial:
        note = f"Partial report: the budget of {budget:g} s ran out."
        report.notes.insert(0, f"{note} Raise it with --budget (budget= in Python).")
    report.source, report.description = source, task.description
    report.has_chosen_sizes, report.model_file = bool(sizes), str(model_file or "")
    report.settings = {k: task.settings.get(k, value) for k, value in (settings or {}).items()}
    report.has_model, report.has_rows = model is not None, task.examples is not None
    if html is not None:
        write_file(html, report_to_page(report, for_page))
    return report


def _analyze_on_graph(task: Task, model: Model | None, sizes: list[int], seconds: float) -> Report:
    from spacetime.graphs.analysis import analyze_with_rule  # imports numba

    return analyze_with_rule(task, model, quick_learner(is_patient=False), sizes, seconds)


def _wants_a_rule(task: Task, report: Report) -> bool:
    """Return whether only an algorithm could show that a rival of the baseline is local."""
    has_a_rival = any(encoding.fair for encoding in report.encodings[1:])
    is_open = report.verdicts.one_shot == "intrinsic" and not report.partial
    return task.program is None and task.graph is None and has_a_rival and is_open


def _analyze_by_rule(
    task: Task,
    model: Model | None,
    sizes: list[int],
    seconds: float,
    bare: Report | None,
    *,
    is_patient: bool,
) -> Report:
    """Report on the rule of the model, or on one learned now, or else on the `bare` task."""
    from spacetime.studies.explanation import evidence, learned  # imports networkx

    if model is None and task.program:
        return evidence.analyze_bare(task, None, sizes, seconds)
    if model:
        start = time.monotonic()
        found = learned.model_steps(model, seconds)
    else:
        learner = quick_learner(is_patient=is_patient)
        start = time.monotonic()  # after the learner's imports, which no budget covers
        found = learned.learn_steps(task, learner, seconds)
    if isinstance(found, learned.Learned):
        return evidence.analyze_learned(task, found, sizes, seconds_left(seconds, start))
    if bare:
        bare.failures.insert(0, found.why)
        return bare
    return evidence.analyze_bare(task, found, sizes, seconds_left(seconds, start))


def train(
    task: TaskSource,
    *,
    out: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    learner: Learner | type[Learner] | str | Path = "nca",
    options: Mapping[str, Any] | None = None,
    encoding: str | None = None,
    stages: Iterable["Stage | str"] = (),
    layouts: Iterable[Encoding | str] = (),
    supervision: str | None = None,
    size: int | None = None,
    budget: float | None = None,
    seed: int = 0,
    device: str = "cpu",
    checkpoint: str | Path | None = None,
    force: bool = False,
    progress: Progress = quiet,
) -> Model:
    """Return a trained model, on the named encoding or on one that suits the learner.

    It is also saved in the file `out`, if that is given. `size` is the largest to train on, for a
    learner of whole problems. Such a run keeps its place in the file `checkpoint`, by default
    beside `out`, and carries on from there if it is started again, unless the task or the learner
    has changed. That file is deleted once the model is saved. With `force`, either may replace a
    file of another kind.

    The task may be a plain function or a file of examples. Without an encoding, a black box's
    layout is searched for. Learning ends within about `budget` seconds: 600 for such a search.
    `stages` and `layouts` are what it tries, in place of its own: each a `Stage` or an `Encoding`,
    or the name of a bundled one.

    >>> train("parity", learner="exact")
    <Model parity on line: by exact, 0 parameters, exact>
    """
    task, options = configured_task(task, settings or {}), options or {}
    check_domain(task)
    is_own = isinstance(learner, str | Path) and not is_bundled("learner", str(learner))
    sources = source_files([task.file, learner if is_own else None], options)
    learner = configured_learner(learner, options)
    stages, layouts = as_stages(stages), as_layouts(task, layouts)
    asked = supervision or ("answers" if learner.takes_stages and (stages or layouts) else None)
    fit: Callable[..., Model] = readings_to_model
    if is_on_graph := learns_on_the_graph(task, learner):
        from spacetime.graphs.training import graph_task_to_model as fit  # imports numba
    else:
        supervision = choose_supervision(task, learner, asked)
    if is_on_graph or not has_training_size(learner, str(supervision)):
        checkpoint = None
    elif checkpoint is None and out is not None:
        checkpoint = f"{out}.checkpoint"
    read = [*named_files(task.settings).values(), *named_files(options).values()]
    for path in filter(None, (out, checkpoint)):
        protect_sources(path, [*sources, *read])
    if out is not None:
        prepare_output(out, MODEL, force=force)
    model = fit(
        task,
        learner,
        encoding=encoding,
        stages=stages,
        layouts=layouts,
        supervision=supervision,
        size=size and as_count("the training size", size),
        budget=budget,
        seed=as_count("the seed", seed, 0),
        device=device,
        checkpoint=checkpoint,
        force=force,
        sources=sources,
        progress=progress,
    )
    if checkpoint:
        UNSAVED[model] = Path(checkpoint).absolute()
    if out is not None:
        save_model(model, out, force=force)
    return model


def sample(
    task: TaskSource,
    *,
    size: int,
    count: int,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    progress: Progress = quiet,
) -> list[dict[str, Any]]:
    """Return answered problems of every size up to `size`. As JSON lines, they are examples.

    >>> sorted(sample("multiply", size=3, count=5)[0])
    ['a', 'b', 'p']
    """
    task, rng = configured_task(task, settings or {}), default_rng(as_count("the seed", seed, 0))
    size, count = as_count("the size", size), as_count("the count", count)
    with limiting_calls():
        return sample_records(task, size, count, rng, progress)


def scratchpad(
    task: TaskSource,
    *inputs: object,
    settings: Mapping[str, Any] | None = None,
) -> list[str]:
    """Return a line for each problem, with its chain of thought and its answer.

    The inputs are those of `Model.run`: one problem's, or a batch.

    >>> scratchpad("multiply", 2, 3)
    ['2 * 3||6 0 #### 6 0']
    """
    task = configured_task(task, settings or {})
    if is_batch(task.signature, inputs):
        problems = batch_to_problems(task.signature, inputs)
    else:
        problems = [to_problem(task.signature, inputs)]
    return [problem_to_scratchpad(task, problem) for problem in problems]

"""Train and score one job, in a process of its own, so that a crash loses no other."""

import os
import platform
import subprocess
import sys
import threading
import time
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from spacetime.automata.engines.choice import check_device
from spacetime.comparison.jobs import Job, Point, Run, Source
from spacetime.core.errors import SpacetimeError, TooLargeError, blame
from spacetime.core.notation.signatures import flatten
from spacetime.core.sampling import balanced_problems, uniform_problem
from spacetime.core.system.notices import printing_warnings
from spacetime.core.types import Ints
from spacetime.files.plugins import configured_learner, configured_task
from spacetime.files.writing import save_model
from spacetime.training.models import Model
from spacetime.training.pipeline import task_to_model
from spacetime.training.scoring import Score, true_answers


def run_apart(job: Job) -> tuple[Run, bytes | None]:
    """The run, and its model file."""
    with TemporaryDirectory() as name:
        folder, command = Path(name), [sys.executable, "-P", "-m", __name__, name]
        (folder / "job").write_text(job.model_dump_json(), "utf-8")
        one_core = dict.fromkeys(("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
        # In a session of its own, so that an interruption reaches it only through `_follow`.
        with subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=2,
            env=os.environ | one_core,
            start_new_session=True,
        ) as process:
            status = process.wait()
        if not (folder / "run").is_file():
            return Run.failed(job, f"its process ended with status {status}"), None
        run = Run.model_validate_json((folder / "run").read_bytes())
        return run, None if run.error else (folder / "model").read_bytes()


def _run(job: Job, folder: Path) -> Run:
    try:
        check_device(job.device)
    except SpacetimeError as error:  # the machines of a cluster may differ
        raise SpacetimeError(f"on the machine {platform.node()}, {error.cause}") from None
    task = configured_task(_unpacked(job.task, folder / "task"), job.task.options, as_text=True)
    source = _unpacked(job.learner, folder / "learner")
    learner, start = configured_learner(source, job.learner.options, as_text=True), time.monotonic()
    how = job.model_dump(include={"supervision", "size", "seed", "device", "checkpoint"})
    model = task_to_model(task, learner, **how)
    seconds = time.monotonic() - start
    save_model(model, folder / "model")
    return Run(
        **job.model_dump(include={"label", "seed", "supervision"}),
        training=model.training,
        seconds=seconds,
        points=[_point(model, size, job) for size in job.sizes],
    )


def _unpacked(source: Source, folder: Path) -> str:
    for name, contents in source.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)
    return str(folder / Path(source.name).name) if source.files else source.name


def _point(model: Model, size: int, job: Job) -> Point:
    """The problems depend on the size alone, so every learner and seed meets the same."""
    assert model.task is not None
    signature, rng = model.signature, np.random.default_rng([0, size])
    sizes = signature.equal_sizes(size)
    answers = partial(model.answers, device=job.device if model.training.sizes else "cpu")
    draw = partial(
        balanced_problems, model.task, sizes, job.count, rng, partial(true_answers, model)
    )
    try:
        signature.require_size(sizes)
        answers([uniform_problem(signature, sizes, rng)])  # before many are drawn and solved
        problems, truths = draw(held_out=size == job.held_out)
        found = list(map(flatten, answers(problems)))
    except (TooLargeError, MemoryError) as error:
        return Point(size=size, skipped=str(error) or "it ran out of memory")
    score = Score.of([answer == truth for answer, truth in zip(found, truths, strict=True)])
    exact, per_symbol = _chance(draw()[1], truths)
    return Point(size=size, chance_exact=exact, chance_per_symbol=per_symbol, **score.model_dump())


def _chance(others: list[Ints], truths: list[Ints]) -> tuple[float, float]:
    """The guesses come from other problems, since the commonest of these would flatter them."""
    ((whole, _),) = Counter(tuple(answer.tolist()) for answer in others).most_common(1)
    rows = np.array([answer for answer in others if len(answer) == len(whole)])
    by_place = [Counter(column).most_common(1)[0][0] for column in rows.T.tolist()]
    first, second = (
        Score.of([truth == np.resize(guess, len(truth)) for truth in truths])
        for guess in (whole, by_place)
    )
    return first.exact, second.per_symbol


def _follow() -> None:
    """Stop when the process that started this one does, however that ends."""
    os.read(0, 1)
    os._exit(1)


def main(folder: Path) -> None:
    threading.Thread(target=_follow, daemon=True).start()
    job = Job.model_validate_json((folder / "job").read_bytes())
    try:
        with printing_warnings():
            run = _run(job, folder)
    except Exception as error:
        cause = str(error if isinstance(error, SpacetimeError) else blame(error, job.label))
        for copies in ("task", "learner"):
            cause = cause.replace(f"{folder / copies}{os.sep}", "")
        run = Run.failed(job, cause)
    (folder / "run").write_text(run.model_dump_json(), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

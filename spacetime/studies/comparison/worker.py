"""Train and score one job, in a process of its own, so that a crash loses no other."""

import os
import platform
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from spacetime.automata.engines.choice import check_device
from spacetime.core.errors import SpacetimeError, TooLargeError, blame
from spacetime.core.system.notices import printing_warnings
from spacetime.files.plugins import configured_learner, configured_task
from spacetime.files.writing import save_model
from spacetime.graphs.models import learns_on_the_graph
from spacetime.studies.comparison.jobs import Job, Point, Run
from spacetime.studies.comparison.shipping import unpack
from spacetime.training.models import Model
from spacetime.training.scoring import chance, fresh_problems, mark, try_sizes
from spacetime.training.trained import Trained
from spacetime.training.trainer import task_to_model

_POLL = 0.1


def run_apart(job: Job, is_cancelled: Callable[[], bool]) -> tuple[Run, bytes | None]:
    """Return the job's run and the bytes of its model file, from a new process.

    That process, and any that it started, are killed as soon as `is_cancelled` returns True.
    """
    with TemporaryDirectory() as name:
        folder, command = Path(name), [sys.executable, "-P", "-m", __name__, name]
        (folder / "job").write_text(job.model_dump_json(), "utf-8")
        one_core = dict.fromkeys(("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
        # In a session of its own, so that Ctrl-C reaches only the caller, which then ends it.
        with subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=2,
            env=os.environ | one_core,
            start_new_session=True,
        ) as process:
            status = _wait(process, is_cancelled)
        if not (folder / "run").is_file():
            return Run.failed(job, f"its process ended with status {status}"), None
        run = Run.model_validate_json((folder / "run").read_bytes())
        return run, None if run.error else (folder / "model").read_bytes()


def _wait(process: subprocess.Popen[bytes], is_cancelled: Callable[[], bool]) -> int:
    while not is_cancelled():
        with suppress(subprocess.TimeoutExpired):
            return process.wait(_POLL)
    with suppress(ProcessLookupError, PermissionError):  # it may have just ended
        os.killpg(process.pid, signal.SIGKILL)
    return process.wait()


def _run(job: Job, folder: Path) -> Run:
    try:
        check_device(job.device)
    except SpacetimeError as error:  # the machines of a cluster may differ
        raise SpacetimeError(f"on the machine {platform.node()}, {error.cause}") from None
    task = configured_task(*unpack(job.task))
    learner = configured_learner(*unpack(job.learner))
    how = {"encoding", "supervision", "size", "seed", "device", "checkpoint"}
    fit: Callable[..., Model] = task_to_model
    if learns_on_the_graph(task, learner):
        from spacetime.graphs.training import graph_task_to_model as fit  # imports numba
    model = fit(task, learner, **job.model_dump(include=how))
    save_model(model, folder / "model")
    if isinstance(learner, Trained):
        model.training.seconds = None
    return Run(
        **job.model_dump(include={"label", "seed", "supervision"}),
        training=model.training,
        seconds=model.training.seconds,
        points=[_point(model, size, job) for size in job.sizes],
    )


def _point(model: Model, size: int, job: Job) -> Point:
    """Return the score at one size, on problems that are the same for every learner and seed."""
    sizes, rng = model.signature.equal_sizes(size), np.random.default_rng([0, size])
    device = job.device if model.training.sizes else "cpu"
    try:
        try_sizes(model, sizes, rng, device=device)
        drawn = fresh_problems(model, sizes, job.count, rng, held_out=size == job.held_out)
        fresh = mark(model, *drawn, device=device)
    except (TooLargeError, MemoryError) as error:
        return Point(size=size, skipped=str(error) or "it ran out of memory")
    _, others = fresh_problems(model, sizes, job.count, rng, held_out=False)
    exact, per_symbol = chance(others, fresh.truths)
    return Point(size=size, chance_exact=exact, chance_per_symbol=per_symbol, **dict(fresh.score))


def _follow() -> None:
    """Exit when the parent process ends, which closes this one's standard input."""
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
        run = Run.failed(job, cause)
    (folder / "run").write_text(run.model_dump_json(), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

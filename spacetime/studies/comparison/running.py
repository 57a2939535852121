"""Run the jobs that are not yet finished, and keep each as it comes in."""

import re
from contextlib import closing
from pathlib import Path

from pydantic import ValidationError

from spacetime.automata.engines.choice import check_device
from spacetime.core.errors import SpacetimeError
from spacetime.core.system.atomic import prepare_to_write, write_atomically
from spacetime.core.system.notices import warn
from spacetime.core.types import Progress, quiet
from spacetime.studies.comparison.jobs import Job, Run
from spacetime.studies.comparison.planning import Request, request_to_jobs
from spacetime.studies.comparison.scheduling import locally, on_cluster
from spacetime.studies.comparison.summary import Comparison, runs_to_comparison
from spacetime.supervision.checkpoints import CHANGED, discard_checkpoint


def compare_learners(
    request: Request,
    folder: Path,
    *,
    cluster: str | None = None,
    workers: int | None = None,
    progress: Progress = quiet,
) -> Comparison:
    if not cluster:  # whose workers check their own
        check_device(request.device)
    task, jobs = request_to_jobs(request, is_remote=bool(cluster))

    def path(job: Job, suffix: str) -> Path:
        name = re.sub(r"[^\w=-]+", "-", Path(job.label).name, flags=re.ASCII)[:80]
        return folder / "runs" / f"{name}-seed{job.seed}-{job.key}.{suffix}"

    for name in ("comparison.csv", "comparison.png"):
        prepare_to_write(folder / name)
    prepare_to_write(path(jobs[0], "checkpoint"))
    runs = {job.key: run for job in jobs if (run := _kept(path(job, "json")))}
    kept, rest = len(runs), [job for job in jobs if job.key not in runs]
    for job in rest:
        job.checkpoint = str(path(job, "checkpoint"))
    _warn_of_other_checkpoints(folder / "runs", rest)
    workers = workers and min(workers, len(rest))
    progress("runs", kept, len(jobs))
    finished = on_cluster(rest, cluster) if cluster and rest else locally(rest, workers)
    with closing(finished):  # a notebook keeps the traceback, and so the generator, alive
        for job, run, model in finished:
            runs[job.key] = run
            if model is not None:
                write_atomically(path(job, "model"), model)
                write_atomically(path(job, "json"), run.model_dump_json(indent=1).encode())
                discard_checkpoint(path(job, "checkpoint"))
            progress("runs", len(runs), len(jobs))
    comparison = runs_to_comparison(task.name, [runs[job.key] for job in jobs], kept)
    if not comparison.runs:
        first = comparison.failures[0]
        raise SpacetimeError(f"every run failed. For {first.label}: {first.error}")
    return comparison


def _warn_of_other_checkpoints(folder: Path, jobs: list[Job]) -> None:
    """Warn of each job that has no checkpoint, though its learner and seed have left one."""
    found = set(map(str, folder.glob("*.checkpoint")))
    by_run = {name.rpartition("-")[0]: name for name in found}
    for job in jobs:
        other = by_run.get((job.checkpoint or "").rpartition("-")[0])
        if other and job.checkpoint not in found:
            warn(
                f"{job.label}, seed {job.seed}, starts afresh, and does not resume {other}: "
                f"{CHANGED}"
            )


def _kept(path: Path) -> Run | None:
    try:
        return Run.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None

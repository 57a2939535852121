"""Hand jobs to local processes or to a Dask cluster, and take each as it finishes."""

import os
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any

from spacetime.core.errors import SpacetimeError
from spacetime.studies.comparison.jobs import Job, Run
from spacetime.studies.comparison.worker import run_apart

Finished = Generator[tuple[Job, Run, bytes | None], None, None]
"""The jobs as they finish. Closing the generator stops those that have not."""
_PATIENCE = 15
"""Seconds to wait for a scheduler, or for a worker while there is none."""
_POLL = 1.0


def locally(jobs: Sequence[Job], workers: int | None) -> Finished:
    """Yield each job as a process on this machine finishes it."""
    cancelled = Event()

    def run(job: Job) -> tuple[Job, Run, bytes | None]:
        return job, *run_apart(job, cancelled.is_set)

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = ThreadPoolExecutor(workers or cores)
    try:
        for future in as_completed([pool.submit(run, job) for job in jobs]):
            yield future.result()
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)


def on_cluster(jobs: Sequence[Job], address: str) -> Finished:
    """Yield each job as a Dask cluster finishes it. A dead worker's job goes to another."""
    try:
        from distributed import Client
    except ImportError:
        advice = "pip install 'dask[distributed]'"
        raise SpacetimeError(f"a cluster needs Dask: {advice}") from None
    try:
        client = Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SpacetimeError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        # Submitted before any worker is asked for, since an adaptive cluster starts them on demand.
        futures = {client.submit(_run_on_worker, job, pure=False): job for job in jobs}
        finished = SimpleQueue[Any]()
        for future in futures:
            future.add_done_callback(finished.put)
        while futures:
            try:
                future = finished.get(timeout=_POLL)
            except Empty:
                _require_worker(client, address)
                continue
            job = futures.pop(future)
            try:
                run, model = future.result()
            except Exception as error:
                run, model = Run.failed(job, f"the cluster lost it: {error!r}"), None
            yield job, run, model


def _run_on_worker(job: Job) -> tuple[Run, bytes | None]:
    """Run a job on a Dask worker. Dask marks a running task as cancelled, but cannot stop it."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return run_apart(job.model_copy(update={"checkpoint": None}), lambda: task.state == "cancelled")


def _require_worker(client: Any, address: str) -> None:
    """Raise if the cluster has no worker, where Dask would wait for one for ever."""
    try:
        client.wait_for_workers(1, timeout=_PATIENCE)
    except TimeoutError:
        raise SpacetimeError(
            f"the scheduler at {address} has had no worker for {_PATIENCE} s. "
            f"Start one with `dask worker {address}`, and repeat this command"
        ) from None
    except Exception as error:  # Dask has several ways to say that the connection is closed
        raise SpacetimeError(f"the scheduler at {address} stopped answering: {error}") from None

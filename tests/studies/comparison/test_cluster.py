"""A Dask cluster that lacks a worker, or whose workers lack the device."""

import platform

import pytest
from distributed import LocalCluster

from spacetime import SpacetimeError
from spacetime.studies.comparison import scheduling
from spacetime.studies.comparison.jobs import Run
from spacetime.studies.comparison.planning import Request, request_to_jobs


@pytest.fixture
def cluster():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with LocalCluster(n_workers=0, threads_per_worker=1, processes=False, **local) as made:
        yield made


@pytest.fixture
def jobs():
    return request_to_jobs(Request("parity", learners=["exact"], seeds=2))[1]


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(scheduling, "_PATIENCE", 1)
    monkeypatch.setattr(scheduling, "_POLL", 0.05)


def test_a_scheduler_without_workers(cluster, jobs, impatient):
    with pytest.raises(SpacetimeError, match=r"has had no worker.*dask worker tcp://127.0.0.1"):
        list(scheduling.on_cluster(jobs, cluster.scheduler_address))


def test_a_scheduler_that_loses_its_last_worker(cluster, jobs, impatient, monkeypatch):
    def run(job, is_cancelled):
        if job.seed:
            from distributed import Reschedule

            raise Reschedule  # so that it is never finished
        return Run(label=job.label, seed=job.seed, supervision=job.supervision), None

    monkeypatch.setattr(scheduling, "run_apart", run)
    cluster.scale(1)
    cluster.wait_for_workers(1)
    finished = scheduling.on_cluster(jobs, cluster.scheduler_address)
    assert next(finished)[0] is jobs[0]
    cluster.scale(0)
    with pytest.raises(SpacetimeError, match="has had no worker"):
        next(finished)


def test_the_worker_checks_the_device(cluster, jobs):
    cluster.scale(1)
    job = jobs[0].model_copy(update={"device": "cuda:99"})
    ((_, run, model),) = scheduling.on_cluster([job], cluster.scheduler_address)
    assert model is None
    assert f"on the machine {platform.node()}, the device 'cuda:99' cannot be used" in run.error

"""Interrupting `compare` in a program that lives on, such as a notebook, stops its workers."""

import signal
import threading
import time
from pathlib import Path

import psutil
import pytest
from distributed import LocalCluster

import spacetime

LEARNER = """
import os, pathlib, time
from spacetime.learners.exact import learner as Exact

class Endless(Exact):
    def __init__(self, folder: str = ""):
        self.folder = folder
    def fit(self, transitions):
        pathlib.Path(self.folder, str(os.getpid())).touch()
        time.sleep(120)

learner = Endless
"""


@pytest.fixture
def endless(tmp_path):
    """The name of a learner that never finishes, and a function that lists its processes' ids."""
    (folder := tmp_path / "started").mkdir()
    (tmp_path / "endless.py").write_text(LEARNER)
    return (
        f"{tmp_path / 'endless.py'}:folder={folder}",
        lambda: [int(path.name) for path in folder.iterdir()],
    )


def holds_in_the_end(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return bool(condition())


def interrupt_compare(learner, started, **how):
    def press():
        holds_in_the_end(started)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press, daemon=True).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            spacetime.compare("parity", [learner], seeds=3, **how)
    finally:
        signal.signal(signal.SIGINT, before)


def test_the_running_job_is_stopped_and_no_other_starts(endless):
    interrupt_compare(*endless, workers=1)
    (worker,) = endless[1]()
    assert not psutil.pid_exists(worker)


def test_an_interruption_between_results_stops_the_jobs_too(endless, tmp_path):
    learner, started = endless

    def progress(what, done, total):
        if done and holds_in_the_end(started):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as kept:  # as a notebook keeps the traceback
        spacetime.compare(
            "parity", ["exact", learner], sizes=[4], workers=2, out=tmp_path, progress=progress
        )
    assert kept.traceback
    assert not any(map(psutil.pid_exists, started()))
    assert len(list(Path(tmp_path, "runs").glob("*.model"))) == 1


def test_a_job_on_a_cluster_is_stopped(endless):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **local) as cluster:
        interrupt_compare(*endless, cluster=cluster.scheduler_address)
        (worker,) = endless[1]()
        assert holds_in_the_end(lambda: not psutil.pid_exists(worker))

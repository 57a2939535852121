import csv
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

TASK = """
from helper import shifted
from spacetime import Array, Box, Layout, Task, symbols
n, i = symbols("n i")
x, y = Array("x", 2, n), Array("y", 2, n)
y[i] = x[i - 1]
task = Task([x], [y], shifted, encodings=[Layout("line", Box(n), x[i].at(i), y[i].at(i))])
"""
LEARNER = """
import os, pathlib, time
import numpy as np
from spacetime import Predictor, ProblemLearner
from spacetime.core.limits import require

class Planted(Predictor):
    def __init__(self, reach):
        self.reach = reach
    def predict(self, sizes, inputs, device="cpu"):
        require(sizes["n"], 100, "symbols for this net")
        return np.pad(inputs, ((0, 0), (1, 0)))[:, :-1] * (sizes["n"] <= self.reach)

class Mine(ProblemLearner):
    def __init__(self, reach: int = 0, fate: str = "", gate: str = ""):
        self.reach, self.fate, self.gate = reach, fate, gate
    def fit_problems(self, problem_set):
        if self.gate:
            pathlib.Path(self.gate, f"{os.getppid()} {os.getpid()}").touch()
            while not pathlib.Path(self.gate, "open").exists():
                time.sleep(0.05)
        if self.fate == "crash":
            os._exit(9)
        assert not self.fate, "planted"
        return Planted(self.reach)

learner = Mine
"""
FLAGS = "--out", "d", "--size", "4", "--sizes", "8,16,200", "--count", "50"


@pytest.fixture
def files(cli, monkeypatch):
    monkeypatch.delitem(sys.modules, "helper", raising=False)
    Path("t.py").write_text(TASK)
    Path("helper.py").write_text("def shifted(x):\n    return [0, *x[:-1]]\n")
    Path("=mine.py").write_text(LEARNER)


def test_standings_failures_and_kept_runs(cli, files):
    mine = [f"=mine.py:{option}" for option in ("reach=8", "reach=2", "fate=crash", "fate=raise")]
    found = json.loads(
        cli("compare", "t.py", "--learners", ",".join(["exact", *mine]), *FLAGS, "--json").out
    )
    assert [(s["supervision"], s["fitted"], s["longest"]) for s in found["learners"]] == [
        ("answers", 1, 8),
        ("answers", 0, None),
        ("steps", 1, 200),
    ]
    crash, fault = (run["error"] for run in found["failures"])
    assert ("status 9" in crash, "=mine.py:24" in fault) == (True, True)
    short, _, _, long = found["learners"][0]["rows"]
    assert (short["chance_exact"] < 0.3, "too many symbols" in long["skipped"]) == (True, True)
    rows = list(csv.DictReader(Path("d/comparison.csv").read_text().splitlines()))
    assert (len(rows), rows[4]["learner"]) == (12, "'=mine.py:reach=8")
    assert Path("d/comparison.png").read_bytes().startswith(b"\x89PNG")

    again = cli("compare", "t.py", "--learners", ",".join(["exact", *mine[:2]]), *FLAGS).out
    for words in ("Kept 3 finished runs", "8 (2x)", "did not fit *", "do not rank"):
        assert words in again
    Path("=mine.py").write_text(LEARNER.replace("<=", "<"))
    changed = json.loads(cli("compare", "t.py", "--learners", mine[0], *FLAGS, "--json").out)
    assert (changed["kept"], changed["learners"][0]["longest"]) == (0, 4)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--learners", "nobody"), "neither a file nor a bundled learner"),
        (("--learners", "exact:depth=2"), "unknown option 'depth'"),
        (("--learners", "exact", "--option", "depth=2"), "none of these learners takes"),
        (("--learners", "exact", "--sizes", "0"), "at least 1"),
        (("--learners", "exact", "--seeds", "99999"), "too many runs"),
    ],
)
def test_bad_requests_are_refused_before_any_run(cli, flags, cause):
    result = cli("compare", "parity", "--out", "d", *flags)
    assert (result.code, cause in result.err, Path("d").exists()) == (2, True, False)


def until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return value


def test_a_cluster_that_lacks_the_files_and_loses_a_worker(files, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (gate := tmp_path / "gate").mkdir()
    with ExitStack() as stack:

        def start(*command, **how):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-m", *command], **how))
            stack.callback(process.kill)
            return process

        common = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        common += "--scheduler-file", "scheduler.json"
        start("dask", "scheduler", "--port", "0", *common, cwd=elsewhere)
        for _ in range(2):
            start("dask", "worker", "--no-nanny", "--nthreads", "1", *common, cwd=elsewhere)
        known = elsewhere / "scheduler.json"
        address = json.loads(until(lambda: known.exists() and known.read_text()))["address"]
        flags = "--learners", f"=mine.py:reach=8:gate={gate}", "--seeds", "3", "--cluster", address
        command = start(
            "spacetime", "compare", "t.py", *flags, *FLAGS, "--json", stdout=subprocess.PIPE
        )

        until(lambda: len(list(gate.iterdir())) == 2)
        for path in ("t.py", "helper.py", "=mine.py"):
            Path(path).unlink()
        os.kill(int(next(gate.iterdir()).name.split()[0]), signal.SIGKILL)
        (gate / "open").touch()
        found = json.loads(command.communicate(timeout=120)[0])
    assert (found["failures"], found["learners"][0]["fitted"]) == ([], 3)
    assert len(list(gate.iterdir())) == 5  # the gate, three runs, and the one that was done again

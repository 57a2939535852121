"""A job for a cluster runs on a machine that has none of the user's files."""

import shutil
import sys
from pathlib import Path

import pytest

from spacetime import SpacetimeError
from spacetime.studies.comparison.planning import Request, request_to_jobs
from spacetime.studies.comparison.worker import run_apart

FILES = {
    "t.py": """
import loose.ends
from kept import rotate
from spacetime import Array, Box, Layout, Task, symbols
n, i = symbols("n i")
x, y = Array("x", 2, n), Array("y", 2, n)
y[i] = x[i - 1]

def solve(x):
    return [loose.ends.zero(3), *rotate(x)[1:]]

def plain(x: list[bool]) -> list[bool]:
    return [bool(bit) for bit in solve(x)[: len(x)]]

task = Task([x], [y], solve, encodings=[Layout("line", Box(n), x[i].at(i), y[i].at(i))])
""",
    "loose/ends.py": """
from functools import cache
@cache
def zero(depth):
    return zero(depth - 1) if depth else 0
""",
    "kept/__init__.py": "from .turning import rotate\n",
    "kept/turning.py": "def rotate(x):\n    return x[-1:] + x[:-1]\n",
    "mine.py": """
import numpy as np
from kept import rotate
from spacetime import Predictor, ProblemLearner

class Shift(Predictor):
    def predict(self, sizes, inputs, device="cpu"):
        return np.array([[0, *rotate(row)[1:]] for row in inputs.tolist()])

class Mine(ProblemLearner):
    def fit_problems(self, problem_set):
        return Shift()

learner = Mine
""",
}


@pytest.fixture(autouse=True)
def files(cli):
    for name, text in FILES.items():
        (path := Path("own", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    yield
    for name in ("loose", "loose.ends", "kept", "kept.turning"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("task", ["own/t.py", "own/t.py:plain"])
def test_helper_modules_travel_with_the_job(task):
    request = Request(task, learners=["own/mine.py"], size=4, sizes=[9], count=20)
    ((job,), (local,)) = (request_to_jobs(request, is_remote=far)[1] for far in (True, False))
    shutil.rmtree("own")
    run, _ = run_apart(job, lambda: False)
    assert run.error is None
    assert [point.exact for point in run.points] == [1, 1]
    assert job.key == local.key


def test_a_global_that_cannot_be_pickled_stops_only_a_cluster():
    text = FILES["t.py"].replace("    return [loose", "    with lock: return [loose")
    Path("own/t.py").write_text(f"import threading\nlock = threading.Lock(){text}")
    request = Request("own/t.py", learners=["exact"], sizes=[4])
    assert run_apart(request_to_jobs(request)[1][0], lambda: False)[0].error is None
    with pytest.raises(SpacetimeError, match=r"t cannot be sent to them \(.*lock"):
        request_to_jobs(request, is_remote=True)

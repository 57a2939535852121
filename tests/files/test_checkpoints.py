"""A checkpoint is resumed only by the same run, and is kept until the model is written."""

import errno
import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import spacetime
from spacetime.studies.comparison.planning import Request, request_to_jobs
from spacetime.training.sources import code_digest

FILES = {
    "t.py": """
from spacetime import Array, Task, symbols
from solving import solve
n = symbols("n")
task = Task([Array("x", 2, n)], [Array("y", 2, n)], solve)
""",
    "solving.py": "solve = lambda x: x\n",
    "parts/echo.py": """
from spacetime import Predictor
class Echo(Predictor):
    def predict(self, sizes, inputs, device="cpu"):
        return inputs
""",
    "mine.py": """
import os
from parts.echo import Echo
from spacetime import ProblemLearner, SpacetimeError
class Mine(ProblemLearner):
    def __init__(self, data: str = "", start: str = ""):
        self.start = start
    def fit_problems(self, problem_set):
        notes = problem_set.checkpoint.notes
        notes["starts"] = notes.get("starts", 0) + 1
        print("start", notes["starts"])
        problem_set.checkpoint.save()
        if os.path.exists("stop"):
            raise SpacetimeError("stopped")
        return Echo()
learner = Mine
""",
    "lines": "1\n",
    "initial": "2\n",
}
LEARNER = "mine.py:data=lines"
TRAIN = "train", "t.py", "--learner", "mine.py", "--option", "data=lines", "--size", 2
TRAIN += "--option", "start=initial", "--out"


@pytest.fixture(autouse=True)
def files(cli):
    Path("parts").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text)
    yield
    for name in ("solving", "parts", "parts.echo"):
        sys.modules.pop(name, None)


@pytest.fixture
def checkpoint(cli):
    Path("stop").touch()
    assert "stopped" in cli(*TRAIN, "m").err
    Path("stop").unlink()
    return Path("m.checkpoint")


def outcome(result):
    """The exit status, whether the run was resumed, and whether it said that it was not."""
    return result.code, "start 2" in result.err, "warning: training starts afresh" in result.err


def test_the_same_command_resumes_and_then_deletes_it(cli, checkpoint):
    Path("unrelated.py").write_text("1")
    assert (outcome(cli(*TRAIN, "m")), checkpoint.exists()) == ((0, True, False), False)


@pytest.mark.parametrize("name", FILES)
def test_a_changed_source_starts_afresh(cli, checkpoint, name):
    Path(name).write_text(f"{FILES[name]}changed = 1\n")
    assert outcome(cli(*TRAIN, "m")) == (0, False, True)


def test_code_without_a_file_is_told_apart():
    def digest(rate):
        scope = {"__name__": "typed"}
        exec(FILES["mine.py"].replace("+ 1", f"+ {rate}").replace("from parts.echo", "#"), scope)
        return code_digest(spacetime.load_task("parity"), scope["learner"]())

    assert digest(1) == digest(1) != digest(2)


def test_a_damaged_or_older_checkpoint_is_ours_but_is_not_resumed(cli, checkpoint):
    checkpoint.write_bytes(checkpoint.read_bytes().replace(b'starts\\": 1', b'starts\\": 7'))
    assert outcome(cli(*TRAIN, "m")) == (0, False, True)
    save_file({"descent.0": np.zeros(1)}, checkpoint, {"key": "0" * 64, "notes": "{}"})
    assert outcome(cli(*TRAIN, "m")) == (0, False, True)


def test_a_foreign_file_is_not_taken_for_a_checkpoint(cli):
    (notes := Path("m.checkpoint")).write_text("mine")
    assert "is not a checkpoint" in cli(*TRAIN, "m").err
    assert cli("train", "parity", "--learner", "exact", "--out", "m").code == 0
    assert notes.read_text() == "mine"
    assert (cli(*TRAIN, "m", "--force").code, notes.exists()) == (0, False)


def test_a_name_with_no_room_for_the_suffix_is_refused_at_once(cli):
    result = cli(*TRAIN, "m" * 250)
    assert (result.code, "too long" in result.err, "start" in result.err) == (2, True, False)


def fill_disk_for(monkeypatch, suffix):
    replace = Path.replace

    def fail(draft, target):
        if target.name.endswith(suffix):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", fail)


def test_it_outlives_a_model_that_cannot_be_written(cli, monkeypatch):
    with monkeypatch.context() as patch:
        fill_disk_for(patch, ".model")
        assert cli(*TRAIN, "m.model").code == 2
    assert outcome(cli(*TRAIN, "m.model")) == (0, True, False)


def test_a_failure_to_save_it_does_not_stop_the_run(cli, monkeypatch):
    fill_disk_for(monkeypatch, ".checkpoint")
    result = cli(*TRAIN, "m")
    assert (result.code, "warning: cannot write m.checkpoint" in result.err) == (0, True)
    assert Path("m").is_file()


def test_compare_keeps_it_until_the_model_is_written(cli, monkeypatch):
    command = "compare", "t.py", "--learners", LEARNER, "--size", 2, "--sizes", 2, "--out", "d"
    with monkeypatch.context() as patch:
        fill_disk_for(patch, ".model")
        assert cli(*command).code == 2
    (first,) = Path("d/runs").glob("*.checkpoint")
    Path("lines").write_text("2\n")
    result = cli(*command, "--json")
    assert (json.loads(result.out)["kept"], "starts afresh" in result.err) == (0, True)
    assert list(Path("d/runs").glob("*.checkpoint")) == [first]


@pytest.mark.parametrize("name", ["t.py", "solving.py", "mine.py", "parts/echo.py", "lines"])
def test_compare_knows_a_run_by_its_sources(name):
    def key():
        return request_to_jobs(Request("t.py", learners=[LEARNER], size=2))[1][0].key

    before, again = key(), key()
    Path(name).write_text(f"{FILES[name]}changed = 1\n")
    assert before == again != key()

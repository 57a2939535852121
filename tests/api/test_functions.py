"""Each command as a function, and how its result is shown."""

import json
import threading
from importlib.metadata import version
from pathlib import Path

import pytest
from zoo import ROOT

import spacetime
from spacetime import SpacetimeError

NOTEBOOK = """
import numpy as np
from spacetime import *
n, i = symbols("n i")
x, y = Array("<b>x", 2, n), Array("y", 2, n)
y[i] = 1 - x[i]
encodings = [Layout(name, Box(n), x[i].at(i), y[i].at(i)) for name in ("<b>line", "other")]
task = Task([x], [y], lambda x: [1 - v for v in x], encodings=encodings)
task.name = "<b>not"

class Flip(Predictor):
    def predict(self, sizes, inputs, device="cpu"):
        return 1 - inputs

class Mine(ProblemLearner):
    def __init__(self, rate=1):
        self.rate = rate
    def fit_problems(self, problem_set):
        assert problem_set.encoding == "other"
        return Flip()
"""


@pytest.fixture(scope="module")
def notebook():
    exec(NOTEBOOK, scope := {"__name__": "__main__"})
    return scope


def assert_shown(result):
    html = result._repr_html_()
    assert ("<b>" in html, "spacetime card" in html) == (False, True)
    assert (len(repr(result)) < 100, repr(result)[0]) == (True, "<")


@pytest.mark.usefixtures("cli")
def test_results_are_shown_and_no_file_is_written_unasked(notebook):
    task = notebook["task"]
    model = spacetime.train(task, learner="exact")
    found, inspection = spacetime.discover(task), spacetime.inspect(model, size=3, count=8)
    assert (found.layouts[0].diameter, inspection.accuracy, inspection.files) == (0, [1, 1, 1], [])
    for result in (task, model, found, inspection, spacetime.evaluate(model, 3, count=2)):
        assert_shown(result)
    assert_shown(spacetime.verify(model))
    assert ("&lt;b&gt;x" in model._repr_html_(), list(Path().iterdir())) == (True, [])


@pytest.mark.usefixtures("cli")
def test_compare_takes_what_a_notebook_defines(notebook):
    learners = notebook["Mine"], notebook["Mine"](rate=3)
    how = {"encoding": "other", "options": {"rate": 2}, "size": 2, "sizes": [9], "count": 4}
    found = spacetime.compare(notebook["task"], learners, **how)
    assert [(s.learner, s.longest) for s in found.learners] == [
        ("mine:rate=2", 9),
        ("mine:rate=3", 9),
    ]
    assert (found.files, list(Path().iterdir())) == ([], [])
    assert_shown(found)


def test_compare_keeps_the_runs_of_a_loaded_task(cli):
    Path("solver.py").write_text("def solve(x):\n    return [1 - v for v in x]\n")
    source = NOTEBOOK.replace("lambda x: [1 - v for v in x]", "solve")
    Path("t.py").write_text(f"from solver import solve\n{source}")
    task, how = spacetime.load_task("t.py"), {"out": "d", "sizes": [3], "encoding": "other"}
    first, second = (spacetime.compare(task, "exact", **how) for _ in range(2))
    assert (first.kept, second.kept, first.runs[0].training.encoding) == (0, 1, "other")
    assert second.files == [f"d/comparison.{suffix}" for suffix in ("csv", "png", "pdf", "svg")]
    assert "no encoding named 'x'" in cli("compare", "t.py", "--out", "d", "--encoding", "x").err


def test_bad_arguments(notebook, trained):
    locked, model = notebook["Mine"](), trained("parity", "exact")
    locked.lock = threading.Lock()
    for cause, call in {
        "the learner mine cannot be sent": lambda: spacetime.compare("parity", [locked]),
        "seeds must be a whole number": lambda: spacetime.compare("parity", "exact", seeds=0),
        "count must be a whole number": lambda: spacetime.inspect(model, count="many"),
        "a learner is a Learner": lambda: spacetime.train("parity", learner=dict),
        "a task is a Task": lambda: spacetime.discover(model),
        "not with a Task": lambda: spacetime.analyze(model.task, settings={"base": 2}),
        "a model is a Model": lambda: spacetime.inspect(model.task),
        "sizes are whole numbers": lambda: spacetime.evaluate(model, "16,64"),
        "one problem, and 2": lambda: spacetime.export(model, ["1", "10"], out="unwritten"),
    }.items():
        with pytest.raises(SpacetimeError, match=cause):
            call()


def test_training_has_the_keys_of_train_and_the_file_has_no_time(cli):
    printed = json.loads(cli("train", "parity", "--learner", "exact", "--out", "a", "--json").out)
    training = spacetime.train("parity", learner="exact", out="b").training
    assert set(printed) - set(dict(training)) == {"model", "registers", "offsets", "neighbours"}
    assert (training.seconds > 0, training.encoding) == (True, printed["encoding"])
    assert Path("a").read_bytes() == Path("b").read_bytes()
    for path in ("a", *ROOT.glob("tests/fixtures/format-*.model")):
        model = spacetime.load_model(path)
        assert model.training.seconds is None
        assert model.training.encoding in {"line", "grid", "graph"}
        if hasattr(model, "substrate"):
            assert model.training.encoding == model.substrate.encoding_name


def test_the_version(cli):
    assert spacetime.__version__ == version("computational-spacetime")
    assert cli("--version").out == f"spacetime {spacetime.__version__}\n"


def test_naming_another_task_leaves_the_bundled_one_its_domain():
    model = spacetime.train("modular_arithmetic", learner="exact")
    spacetime.evaluate(
        model, [3], count=2, task=spacetime.load_task("modular_arithmetic").black_box()
    )
    assert spacetime.load_task("modular_arithmetic").signature.domain is not None

"""Each abstract class, subclassed with public names only."""

import numpy as np
import pytest
from zoo import i, n

import spacetime
from spacetime import Adjacency, Array, Encoding, Lattice, Learner, Rule, Spacetime, Task
from spacetime.encodings.sequence import sequence


class Ring(Lattice):
    def shape(self, sizes):
        return (sizes["n"],)

    def offset(self, source, target, sizes):
        return (target - source + sizes["n"] // 2) % sizes["n"] - sizes["n"] // 2


class Clockwise(Adjacency):
    def offsets(self, axes):
        return [(1,)]


class InOrder(Encoding):
    def cells(self, array, index, sizes):
        return [index]


class Memorised(Rule):
    def __init__(self, answers):
        self.answers = answers

    def decide(self, register, window):
        return np.array([self.answers[register.name].get(tuple(w), 0) for w in window.T.tolist()])


class Memoriser(Learner):
    def fit(self, transitions):
        answers = {}
        for register in transitions.registers:
            windows, values = transitions.windows(register)
            answers[register.name] = dict(zip(map(tuple, windows.T.tolist()), values, strict=True))
        return Memorised(answers)


@pytest.fixture
def task():
    x, y = Array("x", 2, n), Array("y", 2, n)
    y[i] = x[i] ^ x[(i + 1) % n]

    def solve(x):
        return [a ^ b for a, b in zip(x, x[1:] + x[:1], strict=True)]

    ring = InOrder("ring", Spacetime(Ring(), Clockwise()))
    return Task([x], [y], solve, encodings=[sequence([x], [y]), ring])


@pytest.mark.parametrize("kind", [Lattice, Adjacency, spacetime.ProblemLearner, Rule])
def test_it_is_abstract(kind):
    with pytest.raises(TypeError, match="abstract"):
        kind()


def test_a_python_encoding_is_observed_and_never_proved(task):
    report = spacetime.analyze(task, budget=300)
    ring = report.encodings[1]
    assert (report.verdict, report.evidence, ring.step.evidence) == (
        "mirage",
        "observed",
        "observed",
    )
    assert (ring.step.largest.diameter, ring.step.fits_adjacency) == (1, True)


def test_a_model_made_of_subclasses_runs_without_them(task, tmp_path):
    spacetime.save_model(spacetime.train(task, learner=Memoriser()), tmp_path / "m")
    model = spacetime.load_model(tmp_path / "m")
    assert (model.run("0011"), model.training.learner) == ("0101", "memoriser")
    with pytest.raises(spacetime.SpacetimeError, match="task="):
        model.run("0011", engine="ticks")
    assert spacetime.load_model(tmp_path / "m", task=task).run("0011", engine="ticks") == "0101"


def test_a_learners_missing_method_is_named():
    with pytest.raises(TypeError, match="fit_problems"):
        type("Idle", (spacetime.ProblemLearner,), {})()
    with pytest.raises(spacetime.SpacetimeError, match="idle needs a method fit,"):
        spacetime.train("parity", learner=type("Idle", (Learner,), {})())

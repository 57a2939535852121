"""The loop, with stages of the tests' own: order, refusals, wrong answers, and how it ends."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from zoo import i, n

import spacetime
from spacetime import Box, Layout, SpacetimeError
from spacetime.report.models import training_to_text
from spacetime.search import AutomatonWriter, Hypothesis, Stage


def copy(xs: list[int]) -> list[int]:
    return xs


@dataclass
class Scripted(Stage):
    """Proposes that a cell repeats its symbol, or the opposite."""

    name: str
    seconds: float
    is_right: bool
    log: list = field(default_factory=list)

    def cost(self, space):
        return self.seconds if space.copies is not None else "it needs one symbol in a cell"

    def fit(self, space, problems, rng):
        self.log.append((self.name, space.encoding.name))
        writer = AutomatonWriter(space)
        symbol = writer.symbols[writer.cell]
        return Hypothesis(writer.substrate(symbol if self.is_right else 1 - symbol))


def test_cheap_stages_go_first_and_the_first_rule_that_survives_ends_the_search():
    log = []
    stages = [Scripted("dear", 3, True, log), Scripted("never", 4, True, log)]
    stages.append(Scripted("cheap", 2, False, log))
    training = spacetime.train(copy, stages=stages).training
    assert log == [("cheap", "line"), ("dear", "line")]
    assert (training.method, training.ending, training.exact) == ("dear", "found", True)


def test_a_search_with_nothing_left_to_try_does_not_advise_a_longer_budget(cli):
    Path("f.py").write_text("def turn(xs: list[int]) -> list[int]:\n    return sorted(xs)\n")
    flags = "--stage", "two-sweeps", "--encoding", "line", "--size", 8
    assert (
        json.loads(cli("train", "f.py:turn", "--out", "m", *flags, "--json").out)["ending"]
        == "exhausted"
    )
    model = spacetime.train(copy, stages=[Scripted("wrong", 1, False)], layouts=["line"])
    text = " ".join(training_to_text(model, "m").split())
    assert "more time will not help" in text
    assert "--budget" not in text


def test_costly_stages_stop_when_the_attempts_run_out():
    stages = [Scripted(name, 20, False) for name in "abc"]
    model = spacetime.train(copy, stages=stages, layouts=["line"], options={"attempts": 2})
    assert [len(stage.log) for stage in stages] == [1, 1, 0]
    assert model.training.ending == "attempts"


def test_a_layout_of_ones_own_is_searched():
    task = spacetime.load_task(copy)
    xs, result = task.signature.arrays
    spaced = Layout("spaced", Box(2 * n), xs[i].at(2 * i), result[i].at(2 * i + 1))
    model = spacetime.train(task, layouts=[spaced], options={"distil": False})
    assert model.training.encoding == "spaced"
    assert model.predict([1, 0, 1] * 50) == [1, 0, 1] * 50


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"stages": ["guessing"]}, "The stages are merging-states"),
        ({"stages": [3]}, "3 is no Stage"),
        ({"stages": ["windows"], "learner": "lstm"}, "lstm makes none"),
        ({"layouts": [3]}, "no Layout or name"),
        ({"layouts": ["line", "line"]}, "two layouts are named line"),
        ({"layouts": ["line"], "encoding": "line"}, "not both"),
        ({"stages": ["gathering"], "layouts": ["line"]}, "gathering needs a picture"),
    ],
)
def test_a_bad_choice_is_named(how, message):
    with pytest.raises(SpacetimeError, match=message):
        spacetime.train(copy, **how)


def test_an_unfair_layout_is_refused():
    task = spacetime.load_task(copy)
    xs, result = task.signature.arrays
    heap = Layout("heap", Box(n), xs[i].at(0), result[i].at(i))
    with pytest.raises(SpacetimeError, match="heap is unfair"):
        spacetime.train(task, layouts=[heap])

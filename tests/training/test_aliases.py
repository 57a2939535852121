"""A learner may use either name of a method, and so may its callers."""

import numpy as np
import pytest

import spacetime
from spacetime import Learner, Predictor, ProblemLearner, SpacetimeError


class Zeros(Predictor):
    def predict(self, sizes, inputs, device="cpu"):
        return np.zeros((len(inputs), 1), int)


@pytest.mark.parametrize(
    ("fit", "load"), [("study", "rebuild"), ("fit_problems", "load_predictor")]
)
def test_either_name_trains_and_reloads(fit, load, tmp_path):
    learner = type("Mine", (ProblemLearner,), dict.fromkeys((fit, load), lambda *_: Zeros()))()
    model = spacetime.train(spacetime.load_task("parity"), learner=learner, size=2)
    spacetime.save_model(model, tmp_path / "m")
    assert spacetime.load_model(tmp_path / "m", learner=learner).predict("01") == [0]


def test_the_nearest_definition_wins_whatever_its_name():
    class New(ProblemLearner):
        def fit_problems(self, problem_set):
            return ["new"]

    class Old(New):
        def study(self, drill):
            return ["old", *super().study(drill)]

    class Mixin:
        def fit_problems(self, problem_set):
            return ["mixin", *super().fit_problems(problem_set)]

    class Both(Mixin, Old):
        pass

    assert Both().study(None) == Both().fit_problems(None) == ["mixin", "old", "new"]


def test_the_classes_are_the_same():
    assert (spacetime.Drill, spacetime.Lesson) == (spacetime.ProblemSet, spacetime.TransitionSet)


def test_a_missing_method_is_named():
    with pytest.raises(TypeError, match="fit_problems"):
        type("Idle", (ProblemLearner,), {})()
    with pytest.raises(SpacetimeError, match="idle needs a method fit,"):
        spacetime.train(spacetime.load_task("parity"), learner=type("Idle", (Learner,), {})())

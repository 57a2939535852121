"""A rule that is right on the small, short inputs of training alone is never called exact."""

import itertools

import pytest

import spacetime
from spacetime import SpacetimeError
from spacetime.search import AutomatonWriter, Hypothesis, Stage


class RunningSum(Stage):
    """Proposes the running sum, whatever it is shown."""

    name, takes_integers = "a running sum", True

    def cost(self, space):
        return 1.0 if space.encoding.name == "line" else "it needs a line"

    def fit(self, space, problems, rng):
        writer = AutomatonWriter(space)
        total = writer.register("total", int)
        total[writer.cell] = writer.beside(total, (-1,)) + writer.input(0)
        return Hypothesis(writer.read_from([total]))


def trained(step, values="all"):
    def sums(xs: list[int]) -> list[int]:
        return list(itertools.accumulate(xs, step, initial=0))[1:]

    task = spacetime.load_task(sums, values=values, answers="integers")
    return spacetime.train(task, stages=[RunningSum()], layouts=["line"], size=6)


@pytest.mark.parametrize(
    ("step", "values"),
    [
        (lambda total, x: total + min(x, 5000), "all"),
        (lambda total, x: max(total + x, -(10**9)), "all"),
        (lambda total, x: (total + x) % (10**9 + 7), "natural"),
        (lambda total, x: total + x * (x != -271828), "all"),
        (lambda total, x: 0 if total + x == 31416 else total + x, "natural"),
        (lambda total, x: total + x + (x == total and len(str(x)) > 3), "natural"),
        (lambda total, x: int(float(total + x)), "natural"),
        (lambda total, x: total + x + (len(str(total)) > 3), 2),
        pytest.param(lambda total, x: (total + x) % 15_000, 2, marks=pytest.mark.slow),
    ],
)
def test_a_rare_difference_is_found(step, values):
    assert not trained(step, values).training.exact


def test_a_right_rule_is_exact_and_is_not_asked_about_inf():
    model = trained(lambda total, x: total + x)
    assert model.training.exact
    assert model.training.challenge.largest == {"n": 2000}
    assert model.predict([10**15, -3]) == [10**15, 10**15 - 3]
    with pytest.raises(SpacetimeError, match="never tested on an input with inf"):
        model.run("1,inf")

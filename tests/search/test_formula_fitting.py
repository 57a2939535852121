"""The smallest formula that gives a column from others."""

import numpy as np
import pytest

from spacetime import symbols
from spacetime.search import INF
from spacetime.search.formulas.fitting import fit_formula, is_function


def draw(seed, top):
    rng = np.random.default_rng(seed)
    amounts, letters = rng.integers(-top, top, (3, 2000)), rng.integers(0, 3, (2, 2000))
    return dict(zip("abcxy", [*amounts, *letters], strict=True))


CASES = {
    "a term": (lambda a, b, c, x, y: a + b - c, 5),
    "a least": (lambda a, b, c, x, y: np.min([a + 1, b + 1, c + (x != y)], 0), 11),
    "a choice": (lambda a, b, c, x, y: np.where(x == y, c + 1, np.maximum(a, b)), 10),
    "a list": (lambda a, b, c, x, y: np.choose(x, [a, b, c]), 11),
    "a conjunction": (lambda a, b, c, x, y: 1 * ((a < b) & (b < c) & (x == 1)), 11),
    "the place of the greatest": (lambda a, b, c, x, y: np.argmax([a, b, c], 0), 10),
}


@pytest.mark.parametrize(("function", "size"), CASES.values(), ids=CASES)
def test_a_formula_is_small_and_holds_for_larger_values(function, size):
    found = fit_formula(draw(0, 5), function(**draw(0, 5)), letters="xy")
    assert found.size <= size
    assert (found.evaluate(draw(1, 5000)) == function(**draw(1, 5000))).all()


def test_noise_has_no_formula():
    assert fit_formula(draw(0, 5), draw(1, 5)["a"], letters="xy") is None


def test_infinity_absorbs_a_sum():
    a = np.array([0, 1, 5, 7, INF])
    assert fit_formula({"a": a}, np.array([1, 2, 6, 8, INF])).evaluate({"a": a})[-1] == INF


def test_a_formula_is_written_in_the_notation():
    columns = draw(0, 5)
    wanted = np.maximum(abs(columns["a"] - columns["b"]), columns["c"])
    written = fit_formula(columns, wanted).write({name: symbols(name) for name in columns})
    assert (written.evaluate(columns) == wanted).all()


def test_a_sum_is_a_function_of_both_its_terms_and_not_of_one():
    a, b = draw(0, 5)["a"], draw(0, 5)["b"]
    assert is_function([a, b], a + b)
    assert not is_function([a], a + b)

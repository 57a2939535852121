"""Integers are fair only while they are polynomial, and a packed input never gives a verdict."""

from math import inf

import pytest
from integer_tasks import TASKS, on_a_line
from zoo import i, in_place, n

import spacetime
from spacetime import Array, Box, SpacetimeError, Task, maximum, minimum, where
from spacetime.analysis.fairness import check_fairness
from spacetime.analysis.magnitudes import unproved_registers
from spacetime.analysis.price import price_of
from spacetime.report.analysis import report_to_text

POLYNOMIAL = {
    "sum": lambda y, x: y + x,
    "squares": lambda y, x: y + x**2 * i,
    "run": lambda y, x: (y + 1) * (x == 1),
    "span": lambda y, x: maximum(y + x, x, 0),
    "distance": lambda y, x: minimum(where(i == 0, inf, y + 1), where(x, 0, inf)),
    "remainder": lambda y, x: (10 * y + x) % (n * n),
    "mean": lambda y, x: (y + y + x) // 2,
}
PACKING = {
    "doubled": lambda y, x: 2 * y + x,
    "added to itself": lambda y, x: y + y + x,
    "negated": lambda y, x: x - y - y,
    "shifted": lambda y, x: y << 1 | x,
    "powers": lambda y, x: y + x * 2**i,
    "a shifted bit": lambda y, x: y ^ x << i,
    "product": lambda y, x: where(i == 0, 1, y) * (x + 1),
    "by the index": lambda y, x: y * i + x,
    "squared": lambda y, x: y * y + x,
    "a large modulus": lambda y, x: (2 * y + x) % 2**n,
    "behind a shift": lambda y, x: y + x * (2**i >> 8),
}


def fairness(task):
    return check_fairness(task, task.encodings[-1])


@pytest.mark.parametrize("name", POLYNOMIAL)
def test_polynomial_values_are_proved_fair(name):
    found = fairness(on_a_line(POLYNOMIAL[name], int))
    assert found.is_fair
    assert found.evidence == "proved"


@pytest.mark.parametrize("name", PACKING)
def test_a_register_that_packs_its_input_is_unfair(name):
    (fault,) = fairness(on_a_line(PACKING[name])).faults
    assert "the values of y grow exponentially" in fault


def test_doubling_through_two_registers_is_not_proved():
    x, twice, y = Array("x", 2, n), Array("twice", int, n), Array("y", int, n)
    twice[i] = y[i - 1] + x[i]
    y[i] = twice[i] + y[i - 1]
    assert unproved_registers(Task([x], [y], None).program) == ("y",)


def test_counting_for_exponentially_many_ticks_is_not_proved():
    x, y = Array("x", 2, n), Array("y", int, n)
    y[i] = y.previous[i] + x[i]
    assert unproved_registers(Task([x], [y], None, steps=2**n).program) == ("y",)


def rarely_packing():
    """It packs only after a prefix that no draw has, so no run sees it grow."""
    x, run, packed, y = (Array(*pair, n) for pair in (("x", 2), ("run", int), ("p", int), ("y", 2)))
    run[i] = where(run[i - 1] >= 40, 40, where(x[i] == i % 2 * 1, run[i - 1] + 1, 0))
    packed[i] = where(run[i] == 40, (2 * packed[i - 1] + x[i]) % 2 ** minimum(n, 60), 0)
    y[i] = (packed[i] % 2) ^ x[i]
    return Task([x], [y], None, encodings=in_place(Box(n), x, run, packed, y))


def test_packing_that_is_never_seen_is_not_called_fair():
    assert fairness(rarely_packing()).is_fair is None


def test_packing_that_is_never_seen_gives_no_verdict():
    report = spacetime.analyze(rarely_packing(), budget=3)
    assert report.verdict == "undetermined"
    assert "p were not shown to stay polynomial" in " ".join(
        report_to_text(report, verbose=True).split()
    )


def test_packing_gives_no_verdict():
    task = on_a_line(lambda y, x: (2 * y + x) % 2 ** minimum(n, 60))
    assert spacetime.analyze(task, budget=3).verdict == "undetermined"


def test_packing_gives_no_verdict_through_a_model():
    model = spacetime.train(task := rarely_packing(), learner="exact")
    assert spacetime.analyze(task.black_box(), model=model, budget=5).verdict == "undetermined"


def test_packing_that_overflows_is_called_unfair():
    with pytest.raises(SpacetimeError, match=r"grow exponentially.*every layout is unfair"):
        spacetime.analyze(on_a_line(PACKING["doubled"]))


def test_packing_is_not_trained():
    with pytest.raises(SpacetimeError, match="unfair"):
        spacetime.train(on_a_line(PACKING["doubled"]), learner="exact")


def test_the_price_counts_the_table_and_both_indices():
    task = TASKS["edit_distance"]()
    assert price_of(task, task.encoding("grid")).integers_per_cell == 3


def test_a_count_is_local_at_a_logarithmic_price():
    report = spacetime.analyze(TASKS["running_majority"](), budget=10)
    assert report.verdict == "local"
    assert "O(log n) bits/cell" in report_to_text(report, verbose=True)

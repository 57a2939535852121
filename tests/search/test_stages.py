"""Each stage, alone, on a small task of its kind. The functions themselves are the truth."""

import runpy
from functools import cache
from itertools import accumulate

import numpy as np
import pytest
from zoo import ROOT

import spacetime
from spacetime.learners.stages import STAGES

OWN = runpy.run_path(str(ROOT / "examples/functions/layouts.py"))
TWO_WAY = runpy.run_path(str(ROOT / "examples/functions/two_way.py"))
TWO_AXES = runpy.run_path(str(ROOT / "examples/functions/two_axes.py"))
NO_NET = {"distil": False}


def annotations(value):
    return getattr(value, "__annotations__", {})


def running_total(xs: list[int], values: int = 3) -> list[int]:
    return [total % 3 for total in accumulate(xs)]


def product(a: int, b: int, base: int = 3) -> int:
    return a * b


def binary_sum(a: int, b: int, base: int = 2) -> int:
    return a + b


def square_and_more(a: int, base: int = 3) -> int:
    return a * a + a + 1


def has_a_key(word: str, symbols: str = "abcd") -> bool:
    return "dcbadcba" in word


def is_balanced(word: str, symbols: str = "()") -> bool:
    depths = [0, *accumulate(1 if symbol == "(" else -1 for symbol in word)]
    return min(depths) == depths[-1] == 0


def three_steps_of_90(bits: list[int]) -> list[int]:
    for _ in range(3):
        bits = [left ^ right for left, right in zip([0, *bits], [*bits, 0][1:], strict=False)]
    return bits


def last_mark(xs: list[int], values: int = 4) -> list[int]:
    return list(accumulate(xs, lambda held, x: x or held))


def between_ones(bits: list[int]) -> list[int]:
    return [int(any(bits[:i]) and any(bits[i + 1 :])) for i in range(len(bits))]


def ends_a_row(picture: list[list[int]]) -> bool:
    return any(row[-1] and row[0] for row in picture)


def sums_so_far(bits: list[int]) -> list[int]:
    return list(accumulate(bits))


def count_of_ones(bits: list[int]) -> int:
    return sum(bits)


CASES = {
    "merging states": (running_total, {}),
    "merging states by lines": (product, {}),
    "asking questions": (has_a_key, {}),
    "a stack": (is_balanced, {"layouts": ["stack"]}),
    "windows": (OWN["life_with_a_dead_edge"], {}),
    "gathering": (OWN["solvable"], {}),
    "a polynomial": (square_and_more, {"size": 6}),
    "settling": (TWO_WAY["nearest_mark"], {}),
    "rewriting": (TWO_WAY["sort"], {}),
    "iteration": (three_steps_of_90, {}),
    "a decision tree": (last_mark, {}),
    "two sweeps": (between_ones, {}),
    "a fold": (sums_so_far, {"size": 8}),
    "a fold, from sub-problems": (count_of_ones, {"size": 8}),
    "a net": (binary_sum, {"size": 5, "layouts": ["line"]}),
    "soft machines": (running_total, {}),
    "a stencil": (TWO_AXES["sum_of_nine"], {}),
    "a recurrence": (TWO_AXES["richest_paths"], {}),
    "a recurrence, from sub-problems": (TWO_AXES["longest_common_substring"], {}),
    "a fixed point": (TWO_AXES["maze_distances"], {}),
    "a fixed point, from sub-problems": (TWO_AXES["way_through"], {}),
    "a recursion": (ROOT / "examples/lattices/subtree_parity.py", {"size": 8}),
    "annealing": (ends_a_row, {"size": 4, "layouts": ["picture"]}),
}
LONG = ("a recurrence", "a fixed point", "a fixed point, from sub-problems")
"""Their rules take long to challenge. test_two_axes.py always fits them, on the same functions."""


def test_every_stage_has_a_case():
    for_files = {"merging despite errors"}  # in test_machines.py
    assert set(CASES) | for_files == {stage.name for stage in STAGES}


@cache
def learned_by(stage):
    function, how = CASES[stage]
    return spacetime.train(function, stages=[stage], options=NO_NET, **how)


@pytest.mark.parametrize(
    "stage", [pytest.param(stage, marks=[pytest.mark.slow] * (stage in LONG)) for stage in CASES]
)
def test_the_stage_alone_learns_a_rule_that_holds_at_length(stage):
    model = learned_by(stage)
    (row,) = spacetime.evaluate(model, [40], count=20).rows
    assert model.training.method.startswith(stage)
    assert model.training.exact
    assert row.exact == row.adversarial.exact == 1


@pytest.mark.slow
def test_the_multiplication_of_the_readme(cli):
    task = f"{ROOT}/examples/functions/basics.py:multiply"
    assert "Exact so far" in cli("train", task, "--out", "times.model").out
    assert cli("run", "times.model", 7**300, 3**500).out == f"{7**300 * 3**500}\n"
    assert "divmod(a[i] * b[j] + carry" in cli("explain", "times.model").out
    assert cli("verify", "times.model", "--claim", "result == a * b").out.startswith("proved")
    assert "mirage" in cli("analyze", task, "--model", "times.model").out.splitlines()[0]


def test_a_gathered_verdict_is_right_on_large_mazes_of_both_kinds():
    model = learned_by("gathering")
    rng = np.random.default_rng(0)
    mazes = [(rng.random((30, 45)) < 0.3).astype(int).tolist() for _ in range(40)]
    expected = [[int(OWN["solvable"](maze))] for maze in mazes]
    assert 5 < sum(map(sum, expected)) < 35
    assert model.predict_batch(mazes) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [k for k, f in OWN.items() if callable(f) and "return" in getattr(f, "__annotations__", {})],
)
def test_a_function_that_needs_a_layout_of_its_own(name):
    model = spacetime.train(OWN[name])
    (row,) = spacetime.evaluate(model, [20 * max(model.training.sizes.values())], count=2).rows
    assert model.training.exact
    assert row.exact == row.adversarial.exact == 1

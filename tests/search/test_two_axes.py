"""The formula stages on two axes. The functions themselves are the truth, on far larger inputs."""

import math
import runpy

import numpy as np
import pytest
from zoo import ROOT

import spacetime
from spacetime.core.conversion import to_problem
from spacetime.layouts.proposals import with_layouts
from spacetime.learners.stages import chosen_stages
from spacetime.learners.stages.grids.cases import linear_formula
from spacetime.learners.stages.grids.subproblems import answer_tables, flows
from spacetime.search import CellularSpace

OWN = {
    **runpy.run_path(str(ROOT / "examples/functions/integers.py")),
    **runpy.run_path(str(ROOT / "examples/functions/two_axes.py")),
}
ASKING = "a recurrence, from sub-problems"


def space_of(function, layout, size=6):
    task = with_layouts(spacetime.load_task(function), layout)
    return CellularSpace(spacetime.ProblemSet(task, size), task.encoding(layout))


def fitted(space, stage):
    problem_set, rng = space.problem_set, np.random.default_rng(0)
    batch = problem_set.draw(space.signature.equal_sizes(problem_set.size), 300, rng)
    return chosen_stages([stage])[0].fit(space, [batch], rng)


def table_of(function, layout, *inputs):
    space = space_of(function, layout)
    problem = to_problem(space.signature, inputs)
    batch = space.problem_set.solve(problem.sizes, problem.flat[None])
    (flow,) = flows(space)
    return answer_tables(space, flow, batch).reshape(space.at(problem.sizes).shape).tolist()


def test_the_sub_problems_of_two_words_are_their_prefixes():
    a, b, function = "gat", "acgt", OWN["edit_distance"]
    expected = [[function(a[:i], b[:j]) for j in range(5)] for i in range(4)]
    assert table_of(function, "grid", a, b) == expected


def test_the_sub_problems_of_one_word_are_its_spans():
    word, function = "abcab", OWN["longest_palindrome_within"]
    expected = [[function(word[i:j]) for j in range(6)] for i in range(6)]
    assert table_of(function, "spans", word) == expected


def test_the_sub_problems_of_a_picture_lie_behind_its_answer():
    costs, function = [[1, 5, 2], [7, 3, 9]], OWN["cheapest_path"]
    expected = [[function([row[j:] for row in costs[: i + 1]]) for j in range(3)] for i in range(2)]
    assert table_of(function, "picture-flipped1", costs) == expected


def warping_of_some(a: list[int], b: list[int], values: str = "all") -> int:
    if not (a and b):
        raise ValueError("a list is empty")
    return OWN["time_warping"](a, b)


def weighted_edits(a: str, b: str, symbols: str = "abc") -> int:
    row = [3 * j for j in range(len(b) + 1)]
    for i, x in enumerate(a, 1):
        row, above = [2 * i], row
        for j, y in enumerate(b):
            row.append(min(above[j] + 4 * (x != y), above[j + 1] + 2, row[j] + 3))
    return row[-1]


@pytest.mark.parametrize(
    ("function", "layout", "stage"),
    [
        (OWN["longest_common_subsequence"], "grid", ASKING),
        (OWN["longest_common_substring"], "grid", ASKING),
        (OWN["time_warping"], "grid", ASKING),
        (warping_of_some, "grid", ASKING),
        (weighted_edits, "grid", ASKING),
        (OWN["longest_palindrome_within"], "spans", ASKING),
        (OWN["count_palindromes"], "spans", ASKING),
        (OWN["cheapest_path"], "picture", ASKING),
        (OWN["richest_paths"], "picture", "a recurrence"),
        (OWN["maze_distances"], "picture", "a fixed point"),
    ],
    ids=lambda value: getattr(value, "__name__", value),
)
def test_the_rule_is_right_on_larger_inputs_and_values(function, layout, stage):
    space = space_of(function, layout, size=10 if layout == "spans" else 6)
    found, rng = fitted(space, stage), np.random.default_rng(1)
    sizes = dict(zip(space.signature.sizes, (31, 23), strict=False))
    inputs = space.problem_set.uniform(sizes, 10, rng)
    if not space.signature.inputs[0].alphabet.is_finite:
        inputs = inputs * rng.integers(1, 2000, inputs.shape)
    elif layout == "picture":
        inputs |= rng.random(inputs.shape) < 0.5  # so that most of a maze can be reached
    answers = space.problem_set.task.answers(sizes, inputs)
    assert not found.is_wrong(spacetime.Batch(sizes, inputs, answers)).any()


def test_the_way_through_a_maze_may_turn_back():
    space = space_of(OWN["way_through"], "picture")
    maze = [[int(i % 2 == 0 or j == (8 if i % 4 == 1 else 0)) for j in range(9)] for i in range(9)]
    batch = spacetime.Batch({"n": 9, "m": 9}, np.reshape(maze, (1, -1)), np.array([[48]]))
    assert not fitted(space, "a fixed point, from sub-problems").is_wrong(batch).any()


def median_of_all(picture: list[list[int]], values: str = "all") -> int:
    ordered = sorted(x for row in picture for x in row)
    return ordered[len(ordered) // 2]


def test_a_function_with_no_recurrence_gets_a_reason():
    assert "no small formula" in fitted(space_of(median_of_all, "picture"), ASKING)


def capped_tolls(costs: list[list[int]], values: str = "natural") -> int:
    return OWN["cheapest_path"]([[min(cost, 500) for cost in row] for row in costs])


def test_a_rule_that_is_wrong_only_on_large_values_is_not_exact():
    model = spacetime.train(capped_tolls, stages=[ASKING], layouts=["picture"])
    assert not model.training.exact


def test_a_linear_formula_may_have_many_terms():
    columns = dict(zip("abcdefg", np.random.default_rng(0).integers(-9, 9, (7, 99)), strict=True))
    wanted = sum(k * column for k, column in enumerate(columns.values(), -3)) - 40
    assert (linear_formula(columns, wanted).compute(columns) == wanted).all()


def test_infinite_answers_have_no_linear_formula():
    assert linear_formula({"x": np.array([0.0, 1.0])}, np.array([0.0, math.inf])) is None


def test_edit_distance_is_explained_by_the_textbook_recurrence(cli):
    task = f"{ROOT}/examples/functions/integers.py:edit_distance"
    assert "Exact so far" in cli("train", task, "--out", "edit.model").out
    assert cli("run", "edit.model", "gattaca" * 30, "gatacca" * 30).out == "60\n"
    text = "".join(cli("explain", "edit.model").out.split()).replace(",)", ")")
    change = "table[i-1,j-1]+(a[i-1]!=b[j-1])"
    gap = "minimum(table[i-1,j],table[i,j-1])+1"
    assert f"table[i,j]=where(i==0,j,where(j==0,i,minimum({change},{gap})))" in text

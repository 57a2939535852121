"""The atlas's tasks: their recurrences against `solve`, and `solve` against Python or NLTK."""

import re
import warnings
from contextlib import suppress
from itertools import product

import nltk
import numpy as np
import pytest

import spacetime
from spacetime.core.notation.signatures import Problem
from spacetime.core.sampling import random_problem

NAMES = """even_pairs modular_arithmetic cycle_navigation stack_manipulation modular_brackets
solve_equation duplicate missing_duplicate odds_first square_root bucket_sort sort edit_distance
rule110 multiply_line levenshtein""".split()  # noqa: SIM905


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.slow] * (name == "square_root")) for name in NAMES],
)
def test_each_has_a_local_automaton_that_is_right(name):
    task = spacetime.load_task(name)
    model = spacetime.train(task, learner="exact")
    assert (model.training.agreement.count > 100, model.training.agreement.warnings) == (True, [])
    assert model.range_check is None
    (row,) = spacetime.evaluate(model, [9], count=5, engine="ticks").rows
    assert row.exact == row.adversarial.exact == 1


def samples(name):
    task, rng = spacetime.load_task(name), np.random.default_rng(0)
    for size in range(3, 60):
        problem = random_problem(task, task.signature.equal_sizes(size), rng)
        assert problem.sizes == task.signature.equal_sizes(size)
        texts = task.signature.texts(task.signature.inputs, problem.inputs, pad=True)
        yield *texts, int(task.answer(problem)[0].sum())


@pytest.mark.parametrize("name", ["modular_arithmetic", "modular_brackets"])
def test_formulas_mean_what_python_takes_them_to(name):
    assert all(eval(text) % 5 == value for text, value in samples(name))
    assert any("*-" in text for text, _ in samples(name)) == (name == "modular_brackets")


def test_roots_solve_their_equations():
    for text, root in samples("solve_equation"):
        assert eval(text.replace("=", "-"), {"x": root}) % 5 == 0


@pytest.mark.parametrize(
    ("name", "right", "outside"),
    [
        (
            "modular_brackets",
            {"3*-2": "4", "(4--1)": "0", "2*-(1+-+3)": "4"},
            [")(+", "12", "", "(1"],
        ),
        ("solve_equation", {"(x--1)=3": "2", "1=-(2-x)": "3"}, ["x+x=1", "1=1", "x=", "(x=1)"]),
        ("modular_arithmetic", {"-1+2*4": "2"}, ["3*-2", "1+", "22"]),
        ("missing_duplicate", {"ab_b": "a", "_bbba": "b"}, ["abab", "a_bb", "__ab", "_"]),
        ("stack_manipulation", {"abA-": "ba.."}, ["Aa", "a-b"]),
    ],
)
def test_input_outside_the_domain_is_an_error(name, right, outside, cli):
    cli("train", name, "--learner", "exact", "--out", "m")
    assert cli("run", "m", "--", *right).out.split() == list(right.values())
    task = spacetime.load_task(name)
    for text in outside:
        result = cli("run", "m", "--", text)
        assert (result.code, "outside the task's domain" in result.err) == (2, True), text
        with pytest.raises(spacetime.SpacetimeError, match="domain"):
            task.solve([task.signature.inputs[0].letter(symbol) for symbol in text])


@pytest.mark.parametrize("longest", [4, pytest.param(5, marks=pytest.mark.slow)])
def test_every_short_formula_is_refused_or_means_what_it_does_in_python(longest):
    task = spacetime.load_task("modular_brackets")
    model, letters = spacetime.train(task, learner="exact"), task.signature.inputs[0].letter
    for length in range(1, longest + 1):
        texts = ["".join(text) for text in product("23+-*()", repeat=length)]
        problems = [Problem({"n": length}, (np.array([*map(letters, text)]),)) for text in texts]
        for text, problem, (answer,) in zip(texts, problems, model.answers(problems), strict=True):
            value = python_value(text) if not re.search(r"\d\d|\*\*", text) else None
            assert (answer.item() if task.signature.admits(problem) else None) == value, text


def python_value(text):
    with warnings.catch_warnings(action="ignore"), suppress(SyntaxError, TypeError):
        return eval(text) % 5


@pytest.mark.parametrize("name", ["levenshtein", "edit_distance"])
def test_edit_distance(name):
    assert all(nltk.edit_distance(a, b) == total for a, b, total in samples(name))


def test_the_multiplier_on_a_line_is_linear_in_space_and_time():
    model = spacetime.train(spacetime.load_task("multiply_line"), learner="exact")
    sizes = {"n": 300, "m": 200}
    assert model.substrate.encoding.shape(sizes) == (999,)
    assert model.substrate.program.step_count(sizes) == 800
    assert model.run(7**350, 3**400) == str(7**350 * 3**400)

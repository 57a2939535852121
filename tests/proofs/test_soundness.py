"""Nothing false is `proved`, and what a claim rests on is said."""

import json
from dataclasses import replace
from pathlib import Path

import mutants
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from zoo import i, in_place, m, n

import spacetime
from spacetime import Array, Box, Layout, SpacetimeError, Task, load_task, maximum, verify, where
from spacetime.core import limits
from spacetime.proofs.equality.by_windows import ByWindows
from spacetime.proofs.provers import Proof

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@settings(max_examples=6)
@given(st.integers(10**6, 10**9))
def test_no_mutant_is_falsely_proved(seed):
    assert mutants.outcome(seed) != "FALSE PROOF"


@pytest.mark.parametrize("seed", [450, 597])
def test_recurrences_that_differ_from_solve_only_on_a_periodic_input_are_not_proved(seed):
    assert mutants.outcome(seed) in ("refused", "not proved")


def test_the_mutants_expose_a_prover_that_proves_anything(monkeypatch):
    monkeypatch.setattr(ByWindows, "prove", lambda *_: Proof())
    monkeypatch.setattr(spacetime, "verify", lambda *_: type("", (), {"status": "proved"}))
    assert any(mutants.outcome(seed) == "FALSE PROOF" for seed in range(30))


def test_a_closure_that_would_grow_for_minutes_gives_up(monkeypatch):
    """This mutant's messages hold nine counters."""
    monkeypatch.setattr(limits, "CLOSURE_VALUES", 1 << 18)
    assert mutants.outcome(171) == "not proved"


def exact(task):
    return spacetime.train(task, learner="exact")


def reloaded(model, tmp_path):
    spacetime.save_model(model, tmp_path / "m")
    return spacetime.load_model(tmp_path / "m")


def uncapped_counter():
    x, c, y = Array("x", 2, n), Array("c", 18, n), Array("y", 2, n)
    c[i], y[i] = c[i - 1] + x[i], c[i] >= 20

    def solve(x):
        return [sum(x[: k + 1]) >= 20 for k in range(len(x))]

    return Task([x], [y], solve, encodings=in_place(Box(n), x, c, y))


def test_a_model_that_always_answers_0_is_not_proved():
    x, y = Array("x", 2, n), Array("y", 2, n)
    y[i] = x[i] > 1
    model = exact(Task([x], [y], None, encodings=in_place(Box(n), x, y)))
    task = uncapped_counter()
    alone = verify(replace(model, task=None, recurrences=task.program, placement=task.encodings[0]))
    assert alone.status == "tested"
    assert "c may leave its range (0 to 17): it is 18" in alone.obstacles[0]
    assert verify(model, task).status == "refuted"


def rare_overflow():
    x, c, y = Array("x", "abc", n), Array("c", 48, n), Array("y", 2, n)
    c[i], y[i] = where(x[i] == c[i - 1] % 3, c[i - 1] + 1, x[i] == 0), c[i] >= 42

    def solve(x):
        counts = [0]
        for symbol in x:
            counts.append(counts[-1] + 1 if symbol == counts[-1] % 3 else int(symbol == 0))
        return [count >= 42 for count in counts[1:]]

    return Task([x], [y], solve, encodings=in_place(Box(n), x, c, y))


def test_an_overflow_on_rare_input_stops_every_engine_and_is_refuted(tmp_path):
    model = reloaded(exact(rare_overflow()), tmp_path)
    assert model.run("abc" * 15, inexact=True) == "0" * 41 + "1" * 4
    for engine in ("auto", "ticks", "sweep", "compiled"):
        with pytest.raises(SpacetimeError, match=r"c\[47\] = 48 is out of range"):
            model.run("abc" * 20, engine=engine, inexact=True)
    found = verify(model, rare_overflow())
    assert (found.status, found.answer[:8]) == ("refuted", "an error")


def test_a_readout_out_of_range_is_an_error():
    x, y = Array("x", 3, n), Array("y", 2, n)
    y[i] = where(i == 10**6, x[i], 0)
    model = exact(Task([x], [y], lambda x: [0] * len(x), encodings=in_place(Box(n), x, y)))
    assert "y may leave its range" in verify(model).obstacles[0]
    with pytest.raises(SpacetimeError, match="out of range"):
        model.predict([2] * (10**6 + 1))


def test_an_alphabet_without_0_is_proved_to_stay_in_range():
    x, y = Array("x", range(1, 7), n), Array("y", range(1, 7), n)
    y[i] = where(i == 0, x[i], where(x[i] > 3, y[i - 1], x[i]))

    def solve(x):
        return [next((v for v in x[k:0:-1] if v <= 3), x[0]) for k in range(len(x))]

    assert verify(exact(Task([x], [y], solve, encodings=in_place(Box(n), x, y)))).status == "proved"


def all_ones(solve=all):
    x, s, y = Array("x", 2, n), Array("s", 2, n), Array("y", 2, 1)
    s[i], y[0] = x[i] & (s[i - 1] | (i == 0)), s[n - 1]
    line = Layout("line", Box(n + 1), x[i].at(i), s[i].at(i), y[0].at(n))
    return Task([x], [y], solve, encodings=[line], show="verdict")


def test_the_empty_word_refutes_with_or_without_the_task(tmp_path):
    with pytest.warns(UserWarning, match="disagree with solve on the input x=''"):
        model = exact(all_ones())
    assert not model.training.exact
    for found in (verify(model), verify(reloaded(model, tmp_path))):
        assert (found.status, found.counterexample, found.expected) == ("refuted", "''", "accept")


def test_a_solve_with_no_answer_to_the_empty_word_makes_that_an_assumption():
    found = verify(exact(all_ones(min)))
    assert found.status == "proved"
    assert "no input has n=0, where the task defines no answer" in found.assumptions


def test_a_closure_does_not_pass_over_the_empty_word(tmp_path):
    """From answers the model learns the empty word rightly, and so differs from the recurrences."""
    model = spacetime.train(all_ones(), supervision="answers", size=5)
    assert model.run("") == "accept"
    assert verify(model).obstacles == ["the model and the recurrences may differ where n=0"]


def global_or(steps):
    x, y = Array("x", 2, n), Array("y", 2, n)
    y[i] = x[i] | y.previous[i - 1] | y.previous[i + 1] | y.previous[i]
    layouts = in_place(Box(n), x, y)
    return Task([x], [y], lambda x: [max(x)] * len(x), encodings=layouts, steps=steps)


def test_too_few_steps_are_found_past_their_constant():
    report = spacetime.analyze(global_or(600))
    assert (report.verdict, report.verdicts.step) == ("undetermined", "undetermined")
    assert report.encodings[0].one_shot.growth == "grows"
    found = verify(exact(global_or(600)))
    assert (found.status, len(found.counterexample) > 600) == ("refuted", True)


def test_steps_too_many_to_test_past_prove_nothing():
    report, found = spacetime.analyze(global_or(10**6)), verify(exact(global_or(10**6)))
    assert (report.verdict, found.status) == ("undetermined", "tested")
    assert "near 1,000,000" in found.obstacles[0]


def test_a_bound_that_grows_with_steps_is_only_observed():
    measure = spacetime.analyze(load_task("life", generations=2)).encodings[1].one_shot
    assert (measure.growth, measure.evidence) == ("bounded", "observed")
    assert measure.from_recurrences


@pytest.mark.parametrize(
    ("is_odd", "sizes"),
    [
        (lambda a, b: len(a) > len(b) + 16, {"n": 32, "m": 3}),
        (lambda a, b: len(a) == 777, {"n": 777, "m": 777}),
        (lambda a, b: len(b) == 0, {"n": 1, "m": 0}),
    ],
)
def test_no_verdict_leans_on_recurrences_that_differ_from_solve(is_odd, sizes):
    a, b, y = Array("a", 2, n), Array("b", 2, m), Array("y", 2, n)
    y[i] = a[i] ^ b[i]

    def solve(a, b):
        return [x ^ z ^ is_odd(a, b) for x, z in zip(a, b + [0] * len(a), strict=False)]

    line = Layout("line", Box(maximum(n, m)), a[i].at(i), b[i].at(i), y[i].at(i))
    report = spacetime.analyze(Task([a, b], [y], solve, encodings=[line]))
    assert (report.agreement.disagreement.sizes, report.assumptions) == (sizes, [])
    assert "proved" not in (report.evidence, report.encodings[0].one_shot.evidence)


def test_verify_refuses_with_nothing_to_compare_against(cli):
    Path("t.py").write_text(
        "from zoo import *\nx, y = Array('x', 2, n), Array('y', 2, n)\n"
        "task = Task([x], [y], lambda x: x, encodings=in_place(Box(n), x, y))"
    )
    cli("train", "t.py", "--out", "m", "--learner", "lstm", "--option", "steps=1")
    result = cli("verify", "m")
    assert (result.code, "nothing to compare" in result.err) == (2, True)
    assert json.loads(cli("verify", "m", "--task", "t.py", "--json").out)["status"] == "refuted"


@pytest.mark.parametrize(("size", "is_left"), [(3, False), (12, True)])
def test_training_is_scored_on_problems_that_it_never_saw(size, is_left):
    task, seen, scored = load_task("parity"), set(), set()

    class Memoriser(spacetime.ProblemLearner, spacetime.Predictor):
        def fit_problems(self, problem_set):
            seen.update(map(bytes, problem_set.draw({"n": size}, 3000, problem_set.rng(0)).inputs))
            return self

        def predict(self, sizes, inputs, device="cpu"):
            scored.update(map(bytes, inputs))
            return (inputs.sum(1, keepdims=True) + [[bytes(x) not in seen] for x in inputs]) % 2

    training = spacetime.train(task, learner=Memoriser(), size=size).training
    assert (training.accuracy, training.held_out > 0) == (1 - is_left, is_left)
    assert training.held_out <= len(scored - seen)


@pytest.mark.parametrize("supervision", ["steps", "answers"])
def test_a_solve_that_loops_is_reported_with_its_input(supervision, monkeypatch):
    def solve(x):
        while x == [1, 0, 1]:
            pass
        return all(x) if x else False

    monkeypatch.setattr(limits, "CALL_SECONDS", 0.5)
    with pytest.raises(SpacetimeError, match=r"solve\(\[1, 0, 1\]\) did not return"):
        spacetime.train(all_ones(solve), supervision=supervision)


def test_steps_without_recurrences_are_refused():
    x, y = Array("x", 2, n), Array("y", 2, n)
    with pytest.raises(SpacetimeError, match="no recurrences"):
        spacetime.train(Task([x], [y], lambda x: x, encodings=in_place(Box(n), x, y), steps=n))

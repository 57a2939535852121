"""Verdicts on plain functions: those that once were wrong, and those from a trained model."""

import json
import time
from functools import cache
from pathlib import Path

import pytest
from zoo import ROOT, i, n

import spacetime
from spacetime import Array, Box, Layout, SpacetimeError, Task, analyze, load_task, where
from spacetime.analysis import reports
from spacetime.core.system.budget import check_budgets
from spacetime.encodings.folded import folded
from spacetime.encodings.sequence import sequence
from spacetime.report.analysis import report_to_text
from spacetime.report.evidence.page import report_to_html
from spacetime.studies.explanation.evidence import analyze_bare
from spacetime.studies.explanation.learned import NotLearned

BASICS = ROOT / "examples/functions/basics.py"
AMPLE = 119
"""The largest budget at which no net is trained."""


def multiply(a: int, b: int) -> int:
    return a * b


def sort(xs: list[int], values: int = 10) -> list[int]:
    return sorted(xs)


def parity(bits: list[int]) -> int:
    return sum(bits) % 2


def has_date(pin: str) -> bool:
    return "20240229" in pin


def unary_to_binary(word: str, symbols: str = "1") -> str:
    return bin(len(word))[2:]


def drop_zeros(word: str) -> str:
    return word.replace("0", "")


def contains(text: str, pattern: str, symbols: str = "ab") -> bool:
    return pattern in text


def transpose(rows: list[list[int]]) -> list[list[int]]:
    return [list(column) for column in zip(*rows, strict=True)]


def censor(word: str) -> str:
    return "0" * len(word) if "20240229" in word else word


def reverse_if_long(word: str, symbols: str = "ab") -> str:
    return word[::-1] if len(word) > 300 else word


def reverse_the_start(word: str, symbols: str = "ab") -> str:
    return word[:200][::-1] + word[200:]


def add(a: int, b: int, base: int = 2) -> int:
    return a + b


def without_a_rule(function):
    """Return the report that follows a failed search for a rule."""
    return analyze_bare(load_task(function), NotLearned("No rule."), [], AMPLE)


def test_a_failed_search_is_undetermined_and_is_said_first():
    report = analyze(multiply, budget=2)
    first, second, *_, train, again, _ = report_to_text(report).splitlines()
    assert first.startswith("multiply: undetermined.")
    assert second.startswith("The search for a local rule failed")
    assert train == "Next: model = spacetime.train(task)"
    assert again == "Then: report = spacetime.analyze(task, model=model)"


def test_intrinsic_is_only_a_one_shot_finding():
    report = without_a_rule(sort)
    assert report.verdicts.one_shot == "intrinsic"
    assert report.verdict == "undetermined"


@pytest.mark.parametrize("budget", [0.1, 1, pytest.param(AMPLE, marks=pytest.mark.slow)])
def test_sorting_is_local_or_undetermined(budget):
    allowed = ["local"] if budget == AMPLE else ["local", "undetermined"]
    assert analyze(sort, budget=budget).verdict in allowed


def test_moving_a_short_answer_is_no_mirage():
    assert analyze(parity, budget=AMPLE).verdict == "local"


def test_the_last_symbol_is_local_wherever_the_baseline_reads_it():
    x, y = Array("x", 2, n), Array("y", 2, 1)
    at_end = Layout("end", Box(n), x[i].at(i), y[0].at(n - 1))
    task = Task([x], [y], lambda x: x[-1], encodings=[sequence([x], [y]), at_end])
    assert analyze(task, budget=AMPLE).verdict == "local"


@pytest.mark.parametrize("function", [has_date, unary_to_binary])
def test_no_dependence_is_no_bound(function):
    report = without_a_rule(function)
    assert report.verdict == "undetermined"
    assert report.verdicts.one_shot == "undetermined"
    assert report.encodings[0].next_symbol.growth != "bounded"


@pytest.mark.parametrize("function", [censor, reverse_if_long])
def test_a_bound_is_tested_at_the_constants_in_the_code(function):
    report = without_a_rule(function)
    assert report.verdict == "undetermined"
    assert "constants in the code suggest" in report.encodings[0].one_shot.note
    assert report.encodings[0].next_symbol.growth != "bounded"


def test_a_next_symbol_bound_must_hold_on_the_one_shot_witnesses():
    def special(a: int) -> int:
        return 0 if a == 1234 else a

    assert without_a_rule(special).encodings[0].next_symbol.growth != "bounded"


def test_growth_that_stops_at_a_constant_is_no_mirage():
    task = load_task(reverse_the_start)
    arrays = task.signature.inputs, task.signature.outputs
    task.encodings = sequence(*arrays), folded(*arrays)
    assert reports.analyze(task, budget=AMPLE).verdict != "mirage"


@pytest.mark.parametrize("function", [drop_zeros, f"{BASICS}:squeeze"])
def test_a_learned_rule_does_not_bound_an_answer_with_blanks(function):
    report = analyze(function, budget=AMPLE)
    assert report.verdicts.step == "local"
    assert {layout.one_shot.growth for layout in report.encodings} == {"grows"}


def test_the_page_closes_up_blanks_too():
    x, y = Array("x", 2, n), Array("y", "01.", n)
    y[i] = where(x[i] == 0, 2, x[i])
    line = Layout("line", Box(n), x[i].at(i), y[i].at(i))
    task = Task([x], [y], lambda x: [k for k in x if k], encodings=[line], show={"y": "blanks"})
    report = analyze(task, budget=AMPLE)
    assert report.encodings[0].one_shot.growth == "grows"
    assert '["y[1]", "x[5]", ' in report_to_html(report)


def test_a_function_of_two_words_gets_a_report():
    assert without_a_rule(contains).verdict == "undetermined"
    assert analyze(contains, budget=2).verdict != "local"


@pytest.mark.parametrize("command", [analyze, spacetime.discover])
@pytest.mark.parametrize("function", [transpose, sort])
def test_a_budget_is_kept_to_within_a_fifth(command, function, monkeypatch):
    """The clock advances only when `solve` is called."""
    task, now = load_task(function), [0.0]
    solve = task.solve

    def slow(*inputs):
        now[0] += 0.01
        check_budgets()  # as the alarm would, on a real clock
        return solve(*inputs)

    timed = Task(task.signature.inputs, task.signature.outputs, slow)
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    command(timed, budget=4)
    assert 2 < now[0] <= 4.8


@cache
def adder():
    return spacetime.train(add, options={"distil": False})


def test_a_model_gives_its_rule_as_the_algorithm():
    report = analyze(add, model=adder(), budget=AMPLE)
    assert report.verdict == "mirage"
    assert report.evidence == "observed"
    assert report.encodings[1].step.bound == 1
    assert report.failures == []


def test_the_command_takes_a_model(cli):
    Path("f.py").write_text("def add(a: int, b: int, base: int = 2) -> int:\n    return a + b\n")
    spacetime.save_model(adder(), "add.model")
    result = cli("analyze", "f.py:add", "--model", "add.model", "--budget", AMPLE, "--json")
    assert json.loads(result.out)["verdict"] == "mirage"


def test_a_model_of_another_function_is_refused():
    def add(a: int, b: int, base: int = 2) -> int:
        return a + b + (a == 1234)

    with pytest.raises(SpacetimeError, match="the model is not one of add: on "):
        analyze(add, model=adder(), budget=AMPLE)


def test_a_model_that_is_not_exact_is_refused(monkeypatch):
    monkeypatch.setattr(adder().training, "exact", False)
    with pytest.raises(SpacetimeError, match="not exact"):
        analyze(add, model=adder())


@pytest.mark.slow
def test_multiplication_with_its_learned_model_is_a_mirage():
    assert analyze(multiply, model=spacetime.train(multiply), budget=AMPLE).verdict == "mirage"

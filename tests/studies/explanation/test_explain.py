"""What `explain` prints is a task file that computes what the model does."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from zoo import ROOT

import spacetime
from spacetime import ExactRule, SpacetimeError, load_task
from spacetime.automata.rules import tabulated
from spacetime.core.notation.expressions import apply
from spacetime.core.notation.indexing import tidy, tidy_comparisons
from spacetime.core.sampling import mixed_problems
from spacetime.studies.explanation import formulas

BASICS = ROOT / "examples/functions/basics.py"


def learned(function, size=6, **settings):
    options = {"distil": False, "attempts": 1}
    return spacetime.train(function, settings=settings, size=size, options=options)


def explained(model, folder):
    found = spacetime.explain(model, out=folder / "found.py", force=True)
    task, rng = load_task(folder / "found.py"), np.random.default_rng(0)
    for size in (1, 2, 7, 12):
        problems = mixed_problems(task, task.signature.equal_sizes(size), 10, rng)
        for problem, answer in zip(problems, model.answers(problems), strict=True):
            assert all(map(np.array_equal, task.answer(problem), answer))
    return found


@pytest.fixture(scope="module")
def divider():
    return learned(f"{BASICS}:divide_by_7")


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("add", "carry[i], result[i] = divmod(a[i] + b[i] + carry[i - 1], 10)"),
        ("running_sum", "result[i] = (digits[i] + result[i - 1]) % 7"),
        ("squeeze", "result[i] = where(text[i] + 1 != state[i - 1], text[i], 3)"),
        ("luhn", "# The moves of state, which starts at 0:"),
    ],
)
def test_a_learned_rule(name, line, tmp_path):
    found = explained(learned(f"{BASICS}:{name}", {"add": 4, "luhn": 16}.get(name, 6)), tmp_path)
    assert (line in found.source.splitlines(), found.closed_form) == (True, name != "luhn")


@pytest.mark.parametrize("name", ["multiply", "life", "dyck1", "sort", "tomita3"])
def test_recurrences_come_back_as_they_were_written(name, tmp_path):
    assert "equal the model's" in explained(spacetime.train(name, learner="exact"), tmp_path).source


def test_the_file_analyses_trains_and_verifies(divider, cli):
    spacetime.save_model(divider, "m")
    printed = json.loads(cli("explain", "m", "--out", "found.py", "--json").out)
    assert (
        "divmod(10 * remainder[i + 1] + a[i], 7)"
        in printed["source"]
        == Path("found.py").read_text()
    )
    assert (
        json.loads(cli("analyze", "found.py", "--json").out)["encodings"][1]["step"]["bound"] == 1
    )
    assert cli("train", "found.py", "--out", "again", "--learner", "exact").code == 0
    for model in ("m", "again"):
        verdict = json.loads(cli("verify", model, "--task", "found.py", "--json").out)
        assert (verdict["status"], "no solve" in verdict["assumptions"][0]) == ("proved", True)
    Path("found.py").write_text("# mine\n")
    assert (cli("explain", "m", "--out", "found.py").code, Path("found.py").read_text()) == (
        2,
        "# mine\n",
    )


def test_one_changed_entry_is_never_hidden_by_a_formula(divider, tmp_path, monkeypatch):
    # The guess is made from the right rule, so that only the proof can tell.
    usages, program = formulas.live_windows(divider.rule), divider.substrate.program
    monkeypatch.setattr(formulas, "live_windows", lambda rule: usages)
    for number, register in enumerate(program.registers):
        table, registers = register.body.table.astype(np.int64).ravel(), list(program.registers)
        table[38] = (table[38] + 1) % 7
        registers[number] = tabulated(register, table)
        changed = replace(program, registers=tuple(registers))
        substrate = replace(divider.substrate, program=changed)
        mutant = replace(divider, substrate=substrate, rule=ExactRule(changed))
        assert not explained(mutant, tmp_path).closed_form


def test_names_from_a_file_are_never_run(tmp_path):
    name = '"); raise SystemExit #\n'
    words = ["".join(word) for word in np.random.default_rng(0).choice([*"\"\\'"], (300, 4))]
    rows = [json.dumps({name: word[:k], "class": word[:k][::-1]}) for word in words for k in (3, 4)]
    (tmp_path / "a\nraise SystemExit.jsonl").write_text("\n".join(rows))
    assert explained(learned(tmp_path / "a\nraise SystemExit.jsonl"), tmp_path).closed_form


def test_inspect_uses_the_same_names_and_needs_no_task(divider):
    divider = replace(divider, task=None)
    reads = {
        read.read
        for register in spacetime.inspect(divider, count=8).rule
        for read in register.reads
    }
    assert reads == {"a[i]", "remainder[i + 1]"}


def test_a_net_has_no_algorithm():
    with pytest.raises(SpacetimeError, match="no algorithm to print"):
        spacetime.explain(spacetime.train("parity", learner="lstm", options={"steps": 1}, size=2))


@given(
    st.lists(st.integers(-3, 3), min_size=5, max_size=5),
    st.sampled_from(["==", "!=", "<", "<=", ">", ">="]),
)
def test_tidying_keeps_every_value(factors, relation):
    (a, b, c, d, e), (n, i) = factors, spacetime.symbols("n i")
    left, right = a * i + b + spacetime.maximum(n, 2) * abs(e) - 1, c * n - d * i
    test, grid = apply(relation, left, right), np.indices((9, 9))
    values = dict(zip("ni", grid, strict=True))
    for tidied in (tidy(test), tidy_comparisons(test, ["i"])):
        assert np.all(tidied.evaluate(values) == test.evaluate(values))

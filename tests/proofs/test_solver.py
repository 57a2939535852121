"""Proofs about integer arrays: the translation, the search, the certificate and the command."""

import json
import math
import re
from itertools import product
from pathlib import Path

import cvc5
import pytest
from integer_mutants import is_wrong, outcome
from integer_pairs import NATURAL, PAIRS, REFERENCES, i, line, n, single

from spacetime import Array, lookup, minimum, where
from spacetime.core.empty_inputs import every_zeros
from spacetime.core.notation.expressions import Apply, Const, Lookup, Symbol
from spacetime.core.notation.integers import INF, UNDEFINED
from spacetime.core.notation.operations import OPERATIONS
from spacetime.proofs.equality.by_solver import IntegerEquality, prove_on_integers
from spacetime.proofs.solver import search
from spacetime.proofs.solver.guesses import Guesser
from spacetime.proofs.solver.queries import verdicts
from spacetime.proofs.solver.terms import PRELUDE, SmtTerm, Translation, numeral

SLOW = {"kadane_backwards", "two_sweeps", "prefix_backwards", "counts_on_both_sides", "by_width"}
VALUES = (-INF, -7, -2, -1, 0, 1, 2, 5, INF)


def cvc5_verdicts(text):
    solver = cvc5.Solver(manager := cvc5.TermManager())
    solver.setOption("incremental", "true")
    solver.setOption("strict-parsing", "true")
    parser = cvc5.InputParser(solver, names := cvc5.SymbolManager(manager))
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "proof.smt2")
    printed = []
    while not (command := parser.nextCommand()).isNull():
        printed += command.invoke(solver, names).split()
    return printed


def prove(ours, theirs, seconds=60):
    ours, theirs = (getattr(some, "program", some) for some in (ours, theirs))
    return prove_on_integers(IntegerEquality(ours, theirs, every_zeros(ours.signature)), seconds)


def translation_check(expr, terms, values):
    """Return an obligation that the term has the value that the engines compute."""
    translation = Translation(terms)
    term, value = translation(expr), int(expr.evaluate_checked(values))
    claim = f"(and {term.defined} (= {term.text} {numeral(value)}))"
    if value == UNDEFINED:
        claim = f"(not {term.defined})"
    elif abs(value) == INF:
        assert value // INF in term.infinities
    elif term.bounds:
        assert term.bounds[0] <= value <= term.bounds[1]
    claim = f"(and true {claim} {' '.join(translation.facts)})"
    claim = claim if "open." not in term.text else f"(or {claim} {is_open(expr, values)})"
    return f"(push 1)(assert (not {claim}))(check-sat)(pop 1)"


def is_open(expr, values):
    is_on_bits = expr.name in "&|^" and set(values.values()) <= {0, 1}
    return "false" if is_on_bits else "true"


def unknown(value):
    return SmtTerm(numeral(value), None, frozenset({1, -1} if abs(value) == INF else ()))


def bounded(value):
    return unknown(value) if abs(value) == INF else SmtTerm(numeral(value), (min(value, 0), 5))


def assert_all_valid(checks):
    text = f"{PRELUDE}(assert (= inf 1000000000000)){''.join(checks)}"
    assert verdicts(text) == ["unsat"] * len(checks)


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_is_translated_as_the_engines_compute_it(name):
    names = "abc"[: OPERATIONS[name].arity]
    expr, checks = Apply(name, *map(Symbol, names)), []
    for operands in product(VALUES[:: len(names) - 1 or 1], repeat=len(names)):
        values = dict(zip(names, operands, strict=True))
        for kind in (unknown, bounded, SmtTerm.constant):
            checks.append(translation_check(expr, {k: kind(v) for k, v in values.items()}, values))
    assert_all_valid(checks)


def test_only_the_arm_that_is_taken_must_be_defined():
    a, b = Symbol("a"), Symbol("b")
    cases = [{"a": x, "b": y} for x, y in product(VALUES, repeat=2)]
    exprs = [where(a < b, a - b, 0), where(a - b, 1, 2), minimum(a * b, 3) + abs(a)]
    assert_all_valid(
        [translation_check(e, {k: unknown(c[k]) for k in c}, c) for e in exprs for c in cases]
    )


def test_a_table_is_0_outside():
    table = lookup([[3, 3, -4, 0], [1, 0, 0, 9], [1, 0, 0, 9]], Const(0), Const(0)).table
    expr = Lookup(table, (-1, -2), Symbol("a"), Symbol("b"))
    cases = [{"a": x, "b": y} for x, y in product(VALUES, repeat=2)]
    assert_all_valid([translation_check(expr, {k: unknown(c[k]) for k in c}, c) for c in cases])


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in PAIRS]
)
def test_a_pair_is_proved_and_cvc5_agrees(name):
    proof = prove(*PAIRS[name])
    assert proof.obstacles == []
    text = proof.certificate.text
    assert cvc5_verdicts(text) == ["unsat"] * text.count("(check-sat)")


@pytest.mark.parametrize("name", ["lead", "depth_or_inf", "edges_apart"])
def test_the_premises_of_a_proof_are_not_contradictory(name):
    text = prove(*PAIRS[name]).certificate.text
    premises = re.sub(r".*\n(?=\(check-sat\))", "", text)  # drops each denial of a claim
    assert set(cvc5_verdicts(premises)) == {"sat"}


def test_spacer_finds_an_invariant_that_is_not_guessed(monkeypatch):
    monkeypatch.setattr(Guesser, "plain", lambda self: [])
    monkeypatch.setattr(Guesser, "rich", lambda self: [])
    monkeypatch.setattr(search, "_SPACER_SECONDS", (20, 20))
    assert prove(*PAIRS["robber_two_back"]).obstacles == []


def test_nothing_is_proved_unless_a_fresh_solver_agrees(monkeypatch):
    monkeypatch.setattr(search, "verdicts", lambda text: ["unknown"] * text.count("(check-sat)"))
    assert prove(*PAIRS["lead"], seconds=3).certificate is None


def total(step):
    xs, t = line("xs", "t")
    t[i] = step(t[i - 1], xs[i])
    return single([xs], t[n - 1])


def test_a_fault_at_one_large_value_is_found():
    proof = prove(total(lambda t, x: t + where(x == 123456, 0, x)), REFERENCES["total"])
    assert [problem.flat.tolist() for problem in proof.suspects] == [[123456]]


@pytest.mark.parametrize(
    "step",
    [
        lambda t, x: t + x + (i == 5000),
        lambda t, x: t + x + (n == 5000),
        lambda t, x: minimum(t + x, 2**61),
        lambda t, x: where(n == 0, 0, t + x) + where(i == 5000, math.inf, 0) * 0,
    ],
)
def test_a_fault_out_of_any_tests_reach_is_not_proved(step):
    assert prove(total(step), REFERENCES["total"], seconds=2).obstacles


def test_a_difference_on_the_empty_input_alone_is_found():
    xs, t = line("xs", "t")
    t[i] = t[i - 1] + xs[i]
    ours = single([xs], where(n == 0, 1, t[n - 1])).program
    assert prove(ours, REFERENCES["total"]).suspects[0].sizes == {"n": 0}
    assert prove_on_integers(IntegerEquality(ours, REFERENCES["total"].program)).obstacles == []


@pytest.mark.parametrize("values", [900, NATURAL])
def test_a_value_out_of_range_stops_a_proof_though_no_output_shows_it(values):
    (xs, t), spare = line("xs", "t"), Array("spare", values, n)
    spare[i] = where(xs[i] == 4321, -1, 0)
    t[i] = t[i - 1] + xs[i] + 0 * spare[i]
    assert prove(single([xs], t[n - 1]), REFERENCES["total"]).suspects[0].flat.tolist() == [4321]


def test_a_cycle_proves_nothing():
    xs, t = line("xs", "t")
    t[i] = where(i == 70, t[i] + 1, t[i - 1] + xs[i])
    assert "no order" in prove(single([xs], t[n - 1]), REFERENCES["total"]).obstacles[0]


def test_names_stay_apart_and_cannot_break_the_script():
    xs, t, u = line("xs", "t|)\n(assert false", "t|)\n(assert_false")
    t[i] = t[i - 1] + xs[i]
    u[i] = u[i - 1] + xs[i] + (xs[i] == 999)
    assert prove(single([xs], t[n - 1] + 0 * u[0]), REFERENCES["total"]).obstacles == []
    assert prove(single([xs], u[n - 1] + 0 * t[0]), REFERENCES["total"]).suspects


def test_the_solver_is_stopped_when_its_time_is_up():
    assert "decided nothing" in prove(*PAIRS["kadane_backwards"], seconds=0.01).obstacles[0]


def test_brute_force_tells_a_wrong_program_from_a_right_one():
    assert not is_wrong(*PAIRS["kadane"])
    assert is_wrong(
        total(lambda t, x: t + where(x == 777, 0, x)).program, PAIRS["total_backwards"][1]
    )


def test_no_wrong_mutant_is_proved():
    names = ["lead", "kadane", "total_backwards", "depth_or_inf", "edges_apart"]
    found = [outcome(seed, names, 1) for seed in range(25)]
    assert ("wrong", "proved") not in found
    assert ("wrong", "suspected") in found


TASK = """
from spacetime import Array, Box, Layout, Task, maximum, minimum, symbols, where

n, i = symbols("n i")
x, h, r, y = Array("x", int, n), Array("h", int, n), Array("r", int, n), Array("y", int, 1)
{}
y[0] = r[n - 1]
line = Layout("line", Box(n), x[i].at(i), h[i].at(i), r[i].at(i), y[0].at(n - 1))
task = Task([x], [y], None, encodings=[line])
"""
RULES = {
    "kadane": "h[i] = maximum(h[i - 1], 0) + x[i]; r[i] = maximum(r[i - 1], h[i])",
    "slack": "h[i] = maximum(h[i - 1] + x[i], 0); r[i] = r[i - 1] - minimum(r[i - 1] - h[i], 0)",
    "wrong": "h[i] = maximum(h[i - 1], 0) + x[i] - (3 * x[i] + 7 * h[i - 1] == 100003)"
    "; r[i] = maximum(r[i - 1], h[i])",
}


@pytest.fixture
def models(cli):
    for name, rule in RULES.items():
        Path(f"{name}.py").write_text(TASK.format(rule))
        assert cli("train", f"{name}.py", "--learner", "exact", "--out", f"{name}.model").code == 0


@pytest.mark.usefixtures("models")
@pytest.mark.parametrize("other", [("--task", "slack.py"), ("--same-as", "slack.model")])
def test_verify_proves_and_writes_a_certificate(cli, other):
    found = json.loads(cli("verify", "kadane.model", *other, "--certificate", "out", "--json").out)
    assert found["status"] == "proved"
    assert any("overflow" in assumption for assumption in found["assumptions"])
    assert found["certificate"] == str(Path("out/proof.smt2"))
    assert set(cvc5_verdicts(Path("out/proof.smt2").read_text())) == {"unsat"}


@pytest.mark.usefixtures("models")
@pytest.mark.parametrize("other", [("--task", "slack.py"), ("--same-as", "slack.model")])
def test_verify_refutes_with_an_input_that_run_confirms(cli, other):
    found = json.loads(cli("verify", "wrong.model", *other, "--json").out)
    assert found["status"] == "refuted"
    assert cli("run", "wrong.model", "--", found["counterexample"]).out.strip() == found["answer"]
    assert cli("run", "slack.model", "--", found["counterexample"]).out.strip() == found["expected"]


@pytest.mark.usefixtures("models")
def test_a_users_own_file_is_not_replaced_by_a_proof(cli):
    Path("proof.smt2").write_text("(check-sat)")
    assert cli("verify", "kadane.model", "--certificate", ".").code == 2
    assert Path("proof.smt2").read_text() == "(check-sat)"

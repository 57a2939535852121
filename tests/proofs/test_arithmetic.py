"""Claims about products with further terms, squares, and quotients that take two sweeps."""

import copy

import pytest
from claim_mutants import certificate, check, claiming, exact, is_accepted, on_a_line
from claim_oracle import is_false
from claim_rules import (
    half_of_sum,
    j,
    m,
    multiply_add,
    on_a_grid,
    renumbered,
    residue_upwards,
    square,
    square_plus_any,
    third_of_sum,
    times_successor,
)
from zoo import i, n

import spacetime
from spacetime import Array, where
from spacetime.proofs.checker.fields import NotCheckedError, Untrusted
from spacetime.proofs.checker.theorems import check_certificate

slow = pytest.mark.slow
TWO, SHARED = {"a": n, "b": m}, {"a": n, "b": n}
CORNER = (i == 0) & (j == 0)


def scaled(base):
    def terms(a, b):
        return 3 * a[i] * b[j] + where(CORNER, 7, 0)

    return on_a_grid(terms, TWO, base=base, spare=2 if base < 4 else 1, carries=3 * base + 7)


def plus_both(base):
    def terms(a, b):
        return a[i] * b[j] + where(j == 0, a[i], 0) + where(i == 0, b[j], 0)

    return on_a_grid(terms, TWO, base=base)


def square_plus_b(base):
    return on_a_grid(lambda a, b: a[i] * a[j] + where(j == 0, b[i], 0), SHARED, base=base)


def square_plus_a(base):
    return on_a_grid(lambda a: a[i] * a[j] + where(i == 0, a[j], 0), {"a": n}, base=base)


def square_plus_twice_a(base):
    def terms(a):
        return a[i] * a[j] + where(i == 0, a[j], 0) + where(j == 0, a[i], 0)

    return on_a_grid(terms, {"a": n}, base=base)


CLAIMS = [
    (square, "p == a * a", "p == a * a + a"),
    (multiply_add, "p == a * b + c", "p == a * c + b"),
    (times_successor, "p == a * (b + 1)", "p == (a + 1) * b"),
    (scaled, "p == 3 * a * b + 7", "p == 3 * a * b + 6"),
    (plus_both, "p + 1 == (a + 1) * (b + 1)", "p == (a + 1) * (b + 1)"),
    (square_plus_b, "p == a ** 2 + b", "p == a * b + b"),
    (square_plus_a, "p == a * (a + 1)", "p == a * a"),
    (square_plus_twice_a, "p == a * (a + 2)", "p == a * (a + 1)"),
    (third_of_sum, "q == (a + b) // 3", "q == (a + b + 1) // 3"),
    (half_of_sum, "q == (a + b) // 2", "q == (a + b + 1) // 2"),
]


@pytest.mark.parametrize("base", [3, pytest.param(2, marks=slow), pytest.param(10, marks=slow)])
@pytest.mark.parametrize(("rule", "true", "false"), CLAIMS)
def test_a_true_claim_is_proved_and_a_false_one_is_not(rule, true, false, base):
    program = renumbered(rule(base).program, base)
    proof = claiming(true)(program)
    assert proof.obstacles == []
    assert not is_false(proof.certificate.data)
    assert claiming(false)(program).obstacles


@pytest.mark.parametrize(("rule", "true", "false"), [CLAIMS[1], CLAIMS[-2]])
def test_verify_writes_a_certificate_for_the_models_file(rule, true, false, tmp_path):
    spacetime.save_model(model := exact(rule(2)), path := tmp_path / "m")
    assert spacetime.verify(path, claim=true, certificate=tmp_path).status == "proved"
    assert check(tmp_path, "--model", path).returncode == 0
    assert spacetime.verify(model, claim=false).status == "refuted"


@pytest.mark.parametrize("modulus", [2, 5, 8, 9, 12])
def test_a_remainder_may_be_read_at_the_highest_digit(modulus):
    program = residue_upwards(10, modulus).program
    assert claiming(f"r == a % {modulus}")(program).obstacles == []
    assert claiming(f"r == (a + 1) % {modulus}")(program).obstacles


def test_a_ceiling_needs_powers_that_share_their_remainder():
    """The rule adds up digits, which gives a % 3 in base 4, but not in base 5."""
    data = claiming("r == a % 3")(residue_upwards(4, 3).program).certificate.data
    forged = copy.deepcopy(data) | {"base": 5}
    forged["inputs"][0]["values"] = [0, 5, 1]
    forged["values"] = [[t, [*message[:-1], 5], value] for t, message, value in data["values"]]
    assert is_false(forged)
    with pytest.raises(NotCheckedError, match="ceiling needs a remainder"):
        check_certificate(Untrusted(forged))


def test_a_product_that_fits_its_output_may_leave_rows_unread():
    assert certificate("bounded")["method"] == "bounded"
    assert not is_false(certificate("bounded"))


@pytest.mark.parametrize("short", [{"spare": 0}, {"least_rows": m}])
def test_an_output_or_a_lattice_that_is_too_short_is_not_proved(short):
    program = square_plus_any(2, **short).program
    assert claiming("p == a * a + b")(program).obstacles


def test_a_rule_that_loses_its_top_carry_is_not_proved():
    task = on_a_grid(lambda a, b: 2 * a[i] * b[j], TWO, base=3, carries=6)
    assert claiming("p == 2 * a * b")(task.program).obstacles


def test_a_square_may_be_wrong_on_digits_that_cannot_differ():
    def terms(a):
        return where(CORNER & (a[i] != a[j]), 1, a[i] * a[j])

    assert claiming("p == a * a")(on_a_grid(terms, {"a": n}, base=3).program).obstacles == []


def test_a_square_may_not_be_wrong_beside_the_diagonal():
    def terms(a):
        return where((i == j + 1) & (a[i] != a[j]), 1, a[i] * a[j])

    assert claiming("p == a * a")(on_a_grid(terms, {"a": n}, base=3).program).obstacles


def test_the_shares_of_a_term_must_add_up_to_one():
    data = copy.deepcopy(certificate("square"))
    data["claim"], data["products"][0]["share"] = "p == 2 * a * a", "1/2"
    assert is_false(data)
    assert not is_accepted(data)


def test_sweeps_that_wait_for_each_other_prove_nothing():
    """No cell can start, so a closure from no messages would find no situation at all."""
    data = copy.deepcopy(certificate("two sweeps"))
    data["direction"] = [-step for step in data["direction"]]
    assert not is_accepted(data)


def test_a_rule_with_a_cycle_gets_no_certificate():
    a, q, up, down = (Array(name, 2, n) for name in ("a", "q", "up", "down"))
    up[i], down[i], q[i] = down[i - 1], up[i + 1], a[i] ^ up[i]
    assert claiming("q == a")(on_a_line([a], q, up, down).program).obstacles


def mean_of_three(a: int, b: int, base: int = 4) -> int:
    return (a + b) // 3


def residue(a: int, b: int, base: int = 3) -> int:
    return (2 * a + b) % 7


@slow
@pytest.mark.parametrize(
    ("function", "claim"), [(mean_of_three, "(a + b) // 3"), (residue, "(2 * a + b) % 7")]
)
def test_a_rule_learned_from_a_function_is_proved(function, claim):
    model = spacetime.train(function, options={"distil": False})
    assert spacetime.verify(model, claim=f"result == {claim}").status == "proved"

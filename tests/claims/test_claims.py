"""Claims, patterns and certificates. A certificate is checked by its own file, in a bare Python."""

import hashlib
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from claim_mutants import certificate_mutant, model_mutant, remainder, third, triple
from zoo import i, in_place, n

import spacetime
from spacetime import Array, Box, SpacetimeError, Task
from spacetime.claims.certificates import METHODS, checker_source

slow = pytest.mark.slow


def check(folder, *inputs):
    command = [sys.executable, "-I", "-S", f"{folder}/check.py", f"{folder}/certificate.json"]
    return subprocess.run([*command, *inputs], capture_output=True, text=True, check=False)


def learned(function, **how):
    return spacetime.train(function, options={"distil": False}, size=8, **how)


def test_the_multiplier_is_proved_to_multiply(cli):
    cli("train", "multiply", "--set", "base=2", "--learner", "exact", "--out", "m")
    made = json.loads(cli("verify", "m", "--certificate", "proof", "--json").out)
    assert (made["status"], made["claim"]) == ("proved", "p == a * b")
    result = check("proof")
    assert (result.returncode, "p == a * b" in result.stdout) == (0, True)
    assert hashlib.sha256(Path("m").read_bytes()).hexdigest() in result.stdout
    assert "[1, 1, 1, 1, 0]" in check("proof", "1,0,1", "1,1").stdout
    certificate = Path(made["certificate"])
    certificate.write_text(certificate.read_text().replace("p == a * b", "p == a * b + a"))
    assert check("proof").returncode == 1
    wrong = cli("verify", "m", "--claim", "p == a * b + b", "--json")
    assert (wrong.code, json.loads(wrong.out)["counterexample"].split()[1] != "0") == (1, True)


def split(a: int) -> tuple[int, int]:
    return divmod(a, 7)


def combined(a: int, b: int, base: int = 3) -> int:
    return 2 * a + b


def product(a: int, b: int, base: int = 2) -> int:
    return a * b


def thirteen(a: int) -> int:
    return 13 * a + 5


@pytest.mark.parametrize(
    ("function", "true", "false"),
    [
        (third, "a // 3 == result", "result == (a + 1) // 3"),
        (remainder, "result == a % 5", "result == a % 10"),
        (triple, "result - 1 == 3 * a", "result == 3 * a"),
        (product, "result == a * b", "result == a * b + a"),
        pytest.param(split, "a == 7 * result_1 + result_2", "a == 7 * result_1", marks=slow),
        pytest.param(combined, "result - b == 2 * a", "result == a + 2 * b", marks=slow),
        pytest.param(thirteen, "result == 13 * a + 5", "result == 13 * a + 4", marks=slow),
    ],
)
def test_claims_about_rules_learned_from_a_function(function, true, false, tmp_path):
    model = spacetime.train(function, options={"distil": False}, size=6)
    assert spacetime.verify(model, claim=true, certificate=tmp_path).status == "proved"
    assert check(tmp_path).returncode == 0
    assert spacetime.verify(model, claim=false).status == "refuted"


def test_a_difference_modulo_a_power(tmp_path):
    a, b, d, borrow = (Array(name, k, n) for name, k in (("a", 3), ("b", 3), ("d", 3), ("c", 2)))
    borrow[i], d[i] = a[i] < b[i] + borrow[i - 1], (a[i] - b[i] - borrow[i - 1]) % 3
    task = Task([a, b], [d], None, encodings=in_place(Box(n), a, b, d, borrow), show="number")
    model = spacetime.train(task, learner="exact")
    claims = (
        "d == (a - b) % 3 ** n",
        "d == (a - b) % 3 ** (n + 1)",
        "d == (a - b) % 3 ** (n - 1)",
        "d == a - b",
    )
    found = [
        spacetime.verify(model, claim=claim, certificate=tmp_path).status for claim in claims[:1]
    ]
    found += [spacetime.verify(model, claim=claim).status for claim in claims[1:]]
    assert (found, check(tmp_path).returncode) == (["proved", *["refuted"] * 3], 0)


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("__import__('os').system('x') == a", "cannot have"),
        ("total = a + b", "is an equation"),
        ("total <= a", "one =="),
        ("p == a + b", "has p"),
        ("a == a", "says nothing"),
        ("total == a // b", "divisor is a constant"),
        ("total == a // 0", "from 1"),
        ("total == 9 ** 9 ** 9", "cannot have"),
        ("total == " + "(" * 300 + "a" + ")" * 300, "at most 500"),
    ],
)
def test_a_claim_is_parsed_and_never_run(claim, message, trained):
    with pytest.raises(SpacetimeError, match=message):
        spacetime.verify(trained("add", "exact"), claim=claim)


def ends(word: str, symbols: str = "ab") -> bool:
    return word.endswith("ab")


def starts(word: str, symbols: str = "ab") -> bool:
    return word.startswith("abb")


@pytest.mark.parametrize(
    ("function", "pattern", "other", "length"),
    [
        (ends, "[ab]*ab", "[ab]*ab|a{30}", 30),
        pytest.param(starts, "abb.*", "ab(b.*)?", 2, marks=slow),
    ],
)
def test_a_pattern_is_proved_or_gets_a_shortest_word(function, pattern, other, length, tmp_path):
    model = learned(function)
    assert spacetime.verify(model, claim_regex=pattern, certificate=tmp_path).status == "proved"
    assert "empty input" in check(tmp_path).stdout
    word = spacetime.verify(model, claim_regex=other).counterexample
    assert (len(word), function(word)) == (length, not re.fullmatch(other, word))
    assert spacetime.verify(model, claim_regex=f"({pattern})?").status == "refuted"


def test_two_models_of_one_task(cli, trained):
    spacetime.save_model(trained("parity", "exact"), "steps")
    spacetime.save_model(learned("parity", supervision="answers"), "answers")
    for arguments in (["answers", "--same-as", "steps"], ["answers"], ["steps"]):
        assert cli("verify", *arguments, "--certificate", "proof").out.startswith("proved")
        assert check("proof").returncode == 0
    spacetime.save_model(trained("add", "exact"), "other")
    assert cli("verify", "steps", "--same-as", "other").code == 2
    first, second = (spacetime.train(f"tomita{k}", learner="exact") for k in (1, 2))
    assert spacetime.verify(first, same_as=second).status == "refuted"


@pytest.mark.parametrize("method", METHODS)
def test_each_checker_is_short_and_stands_alone(method):
    source = checker_source(method)
    assert (source.count("\n") <= 300, "spacetime." in source) == (True, False)


@pytest.mark.parametrize("seeds", [range(25), pytest.param(range(25, 225), marks=slow)])
@pytest.mark.parametrize("trial", [model_mutant, certificate_mutant])
def test_no_false_claim_is_proved(trial, seeds):
    outcomes = set(map(trial, seeds))
    assert ((True, True) in outcomes, any(not is_proved for is_proved, _ in outcomes)) == (
        False,
        True,
    )

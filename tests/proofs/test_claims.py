"""Claims, patterns and certificates. A certificate is checked by its own file, in a bare Python."""

import hashlib
import json
import re
from pathlib import Path

import pytest
from claim_mutants import check, subject

import spacetime
from spacetime import SpacetimeError

slow = pytest.mark.slow


def learned(function, **how):
    return spacetime.train(function, options={"distil": False}, size=8, **how)


@slow
def test_the_multiplier_is_proved_to_multiply(cli):
    cli("train", "multiply", "--set", "base=2", "--learner", "exact", "--out", "m")
    made = json.loads(cli("verify", "m", "--certificate", "proof", "--json").out)
    assert made["status"] == "proved"
    assert made["claim"] == "p == a * b"
    result = check("proof")
    assert result.returncode == 0
    assert "p == a * b" in result.stdout
    assert hashlib.sha256(Path("m").read_bytes()).hexdigest() in result.stdout
    assert "[1, 1, 1, 1, 0]" in check("proof", "1,0,1", "1,1").stdout
    certificate = Path(made["certificate"])
    certificate.write_text(certificate.read_text().replace("p == a * b", "p == a * b + a"))
    assert check("proof").returncode == 1
    wrong = cli("verify", "m", "--claim", "p == a * b + b", "--json")
    assert wrong.code == 1
    assert int(json.loads(wrong.out)["counterexample"].split()[1]) != 0


def third(a: int) -> int:
    return a // 3


def remainder(a: int) -> int:
    return a % 5


def triple(a: int) -> int:
    return 3 * a + 1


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
        pytest.param(product, "result == a * b", "result == a * b + a", marks=slow),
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
    claim = "d == (a - b) % 3 ** n"
    assert (
        spacetime.verify(subject("overflow"), claim=claim, certificate=tmp_path).status == "proved"
    )
    assert check(tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("remainder", "r == a % 4 ** (n - n)"),
        ("remainder", "r == a % 4 ** (0 * n + 1)"),
        ("remainder", "r == a % 4 ** 0"),
        ("remainder", "a % 2 == r"),
        ("overflow", "d == (a - b) % 3 ** (n + 1)"),
        ("overflow", "d == (a - b) % 3 ** (n - 1)"),
        ("overflow", "d == (a - b) % 3 ** (n * n)"),
        ("overflow", "d == a - b"),
        ("quotient", "q == (a - 1) // 3"),
    ],
)
def test_a_claim_is_false_of_its_counterexample_in_python(name, claim):
    model = subject(name)
    texts = spacetime.verify(model, claim=claim).counterexample.split()
    pairs = zip(model.signature.arrays, [*texts, model.run(*texts)], strict=True)
    numbers = {array.name: int(text, len(array.alphabet)) for array, text in pairs}
    assert not eval(claim, {"n": len(texts[0]), **numbers})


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
    theorem = check(tmp_path).stdout
    assert f"re.fullmatch({pattern!r}, word)" in theorem
    assert "empty input" in theorem
    word = spacetime.verify(model, claim_regex=other).counterexample
    assert len(word) == length
    assert function(word) != bool(re.fullmatch(other, word))
    assert spacetime.verify(model, claim_regex=f"({pattern})?").status == "refuted"


def test_two_models_of_one_task(cli, trained):
    spacetime.save_model(trained("parity", "exact"), "steps")
    spacetime.save_model(learned("parity", supervision="answers"), "answers")
    for arguments in (["answers", "--same-as", "steps"], ["answers"], ["steps"]):
        assert cli("verify", *arguments, "--certificate", "proof").out.startswith("proved")
        assert check("proof", "--model", arguments[0]).returncode == 0
    spacetime.save_model(trained("add", "exact"), "other")
    assert cli("verify", "steps", "--same-as", "other").code == 2
    first, second = (spacetime.train(f"tomita{k}", learner="exact") for k in (1, 2))
    assert spacetime.verify(first, same_as=second).status == "refuted"

"""Plain functions as tasks: the signature that is fitted, and the functions that are refused."""

import itertools
import json
import random
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacetime import SpacetimeError, load_task
from spacetime.core import limits
from spacetime.core.conversion import to_problem
from spacetime.core.numerals import digits_to_number, number_to_digits
from spacetime.problems.functions import require_quick


def add(a: int, b: int) -> int:
    return a + b


def multiply(a: int, b: int) -> int:
    return a * b


def thousands(a: int) -> int:
    return a % 1000


def ones(word: str) -> int:
    return word.count("1")


def sign(a: int, b: int) -> int:
    return (a > b) - (a < b)


def halve(a: int) -> tuple[int, bool]:
    return a // 2, a % 2 == 0


def squeeze(text: str, symbols: str = "abc") -> str:
    return "".join(letter for letter, _ in itertools.groupby(text))


def label(word):
    return "odd" if word.count("1") % 2 else "even"


def every_other(word):
    return word[::2]


def both(xs: list[int], ys: list[int]) -> list[int]:
    return [x & y for x, y in zip(xs, ys, strict=True)]


def transpose(grid: list[list[int]]):
    return np.array(grid).T


def drop(words: list[str], *, stop: str = "the", symbols: str = "the cat sat") -> list[str]:
    return [word for word in words if word != stop]


@pytest.mark.parametrize(
    ("function", "shapes", "inputs", "answer"),
    [
        (add, "[maximum(n, m) + 1]", (10**30 - 1, 1), str(10**30)),
        (multiply, "[n + m]", (99, 999), "98901"),
        (thousands, "[3]", (123456,), "456"),
        (ones, "[1]", ("1" * 1200,), "1200"),
        (sign, "[1]", (3, 40), "-1"),
        (halve, "[n] [1]", (15,), "7 reject"),
        (squeeze, "[n]", ("aabccca",), "abca"),
        (label, "[1]", ("0111",), "odd"),
        (every_other, "[(n + 1) // 2]", ("12345",), "135"),
        (both, "[n]", ([1, 1, 0], [0, 1, 1]), "010"),
        (transpose, "[m, n]", ("110/001",), "10/10/01"),
        (drop, "[n]", ("the cat sat the",), "cat sat"),
    ],
)
def test_the_signature_is_fitted_and_the_answers_are_the_functions(
    function, shapes, inputs, answer
):
    signature = (task := load_task(function)).signature
    assert " ".join(str(list(array.shape)) for array in signature.outputs) == shapes
    assert signature.answer_text(task.answer(to_problem(signature, inputs))) == answer


@given(st.integers(0, 10**600), st.integers(2, 36))
def test_digits_are_pythons(number, base):
    digits = number_to_digits(number, base)
    assert int("0" + "".join(np.base_repr(d, base) for d in digits[::-1]), base) == number
    assert (digits_to_number(digits, base), digits[-1:] == [0]) == (number, False)


def noisy(word):
    return word + random.choice("01")


def power(a: int, b: int) -> int:
    return a**b


def doublings(xs: list[int]):
    return [x << k for k, x in enumerate(xs)]


def real(x: float):
    return x


def endless(a: int) -> int:
    while a == 77:
        pass
    return a


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (noisy, r"noisy\('[\d.]*'\) is not deterministic"),
        (power, r"power\(\d+, \d+\) returned over"),
        (doublings, "grows exponentially"),
        (real, "x, in real, is annotated float"),
        (lambda word: None, r"\('0'\) returned None"),
        (lambda: 1, "has no input"),
        (endless, r"endless\(77\) did not return"),
    ],
)
def test_a_function_that_cannot_be_a_task_is_refused_at_its_line(function, message, monkeypatch):
    monkeypatch.setattr(limits, "CALL_SECONDS", 0.3)
    with pytest.raises(SpacetimeError, match=message) as caught:
        load_task(function)
    assert caught.value.place.startswith(__file__)


def test_a_slow_function_is_refused_with_its_input():
    pause = 0

    def slow(word):
        time.sleep(pause) if pause else None
        return word

    task, pause = load_task(slow), 0.01
    with pytest.raises(SpacetimeError, match=r"slow\('\d{16}'\) takes \d+ ms"):
        require_quick(task, 16)


def test_a_rare_symbol_is_an_error_and_can_be_listed():
    def rare(word):
        return "!" * len(word) if word == "31415926" else word

    task = load_task(rare)
    with pytest.raises(SpacetimeError, match=r"rare\('31415926'\).*output_symbols"):
        task.answer(to_problem(task.signature, ["31415926"]))
    task = load_task(rare, output_symbols="0123456789!")
    assert (
        task.signature.answer_text(task.answer(to_problem(task.signature, ["31415926"]))) == "!" * 8
    )


def test_settings_from_the_command_line(cli):
    Path("f.py").write_text("def shift(word, by: int = 1):\n    return word[by:] + word[:by]\n")
    flags = "--size", 4, "--count", 30, "--set", "symbols=()", "--set", "by=2"
    rows = [json.loads(line) for line in cli("sample", "f.py:shift", *flags).out.splitlines()]
    assert len({row["word"] for row in rows}) == 30
    assert all(row["result"] == row["word"][2:] + row["word"][:2] for row in rows)
    assert "Did you mean shift?" in cli("sample", "f.py:shfit", *flags).err
    assert "as in f.py:shift" in cli("sample", "f.py", *flags).err

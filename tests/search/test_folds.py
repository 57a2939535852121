"""Folds are learned from answers, and stay right on long lines and large values."""

import bisect
import itertools
import json
import math
import random

import numpy as np
import pytest

import spacetime
from spacetime.learners.stages.folds.lines import Block, StackedLines
from spacetime.learners.stages.folds.names import role
from spacetime.learners.stages.folds.registers import OWN, Accumulator, run
from spacetime.search.formulas.operations import formula

FOLDS = {"stages": ["fold", "fold-from-sub-problems"], "size": 9}


def more_ones(bits: list[int]) -> bool:
    return 2 * sum(bits) > len(bits)


def anbncn(word: str, symbols: str = "abc") -> bool:
    return word == "".join(letter * (len(word) // 3) for letter in "abc")


def last_least(xs: list[int], values: str = "all") -> int:
    return len(xs) - 1 - xs[::-1].index(min(xs))


def above_the_least(xs: list[int], values: str = "all") -> list[int]:
    least = min(xs, default=0)
    return [x - least for x in xs]


def nearest_one(bits: list[int]) -> list[int]:
    ones = [-math.inf, *(k for k, bit in enumerate(bits) if bit), math.inf]
    later = [bisect.bisect(ones, i) for i in range(len(bits))]
    return [min(i - ones[k - 1], ones[k] - i) for i, k in enumerate(later)]


def count_above_the_mean(xs: list[int], values: str = "all") -> int:
    total = sum(xs)
    return sum(x * len(xs) > total for x in xs)


def rises_to_come(xs: list[int], values: str = "all") -> int:
    return sum(itertools.accumulate(xs[::-1], max)) - sum(xs)


def dot(xs: list[int], ys: list[int], values: str = "all") -> int:
    return sum(x * y for x, y in zip(xs, ys, strict=True))


def quoted(word: str, symbols: str = "ab'") -> int:
    return sum(part.count("a") for part in word.split("'")[1::2])


def stairs(costs: list[int], values: str = "natural") -> int:
    a = b = 0
    for cost in costs:
        a, b = b, min(a, b) + cost
    return min(a, b)


def profit_after_fees(prices: list[int], values: str = "natural") -> int:
    cash, held = 0, -math.inf
    for price in prices:
        cash, held = max(cash, held + price - 2), max(held, cash - price)
    return cash


def median(xs: list[int], values: str = "all") -> int:
    return sorted(xs)[len(xs) // 2]


def numbers(low, high, lists=1):
    return lambda rng: [[rng.randint(low, high) for _ in range(300)] for _ in range(lists)]


def thirds(rng):
    counts = [100 + rng.choice([0, 0, 0, 1]) for _ in "abc"]
    return ["".join(a * n for a, n in zip(rng.choice(["abc", "abc", "bac"]), counts, strict=True))]


def flat(answer):
    return np.ravel(answer).tolist()


def slow(*case):
    return pytest.param(*case, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("function", "draw"),
    [
        (more_ones, numbers(0, 1)),
        slow(last_least, numbers(-9000, 9000)),
        (nearest_one, lambda rng: [[int(rng.random() < 0.004) for _ in range(300)]]),
        slow(rises_to_come, numbers(-9000, 9000)),
        slow(anbncn, thirds),
        slow(above_the_least, numbers(-9000, 9000)),
        slow(count_above_the_mean, numbers(-9000, 9000)),
        slow(dot, numbers(-9000, 9000, lists=2)),
        slow(quoted, lambda rng: ["".join(rng.choices("ab'", k=300))]),
        slow(stairs, numbers(0, 9000)),
        slow(profit_after_fees, numbers(0, 9000)),
    ],
    ids=lambda value: value.__name__,
)
def test_a_fold_is_right_far_beyond_its_training(function, draw):
    model, rng = spacetime.train(function, **FOLDS), random.Random(0)
    inputs = [draw(rng) for _ in range(12)]
    assert model.training.exact
    assert [flat(model.predict(*g)) for g in inputs] == [flat(function(*g)) for g in inputs]


@pytest.mark.parametrize(
    "function", [more_ones, lambda bits: list(itertools.accumulate(bits))], ids=["one", "each"]
)
def test_a_fold_is_learned_from_a_files_rows(function, tmp_path):
    rng, path = random.Random(0), tmp_path / "rows.jsonl"
    words = [rng.choices([0, 1], k=rng.randint(1, 20)) for _ in range(2000)]
    path.write_text("".join(json.dumps({"input": w, "output": function(w)}) + "\n" for w in words))
    model = spacetime.train(path, stages=["fold"])
    long = [rng.choices([0, 1], k=1000) for _ in range(8)]
    assert model.training.method == "a fold"
    assert [flat(model.predict(word)) for word in long] == [flat(function(word)) for word in long]


@pytest.mark.slow
def test_a_function_that_is_no_fold_is_refused():
    with pytest.raises(spacetime.SpacetimeError, match="no fold of up to three hidden registers"):
        spacetime.train(median, layouts=["line-answer-last"], **FOLDS)


def test_two_rare_words_are_not_memorised():
    def is_a_key(word: str, symbols: str = "abc") -> bool:
        return word in ("ab", "ca")

    with pytest.raises(spacetime.SpacetimeError, match="would only memorise"):
        spacetime.train(is_a_key, layouts=["line-answer-last"], **FOLDS)


@pytest.mark.parametrize("direction", [1, -1])
def test_a_sweep_of_packed_lines_agrees_with_a_loop(direction):
    rng = np.random.default_rng(0)
    words = [rng.integers(-9, 9, (3, length)) * 1.0 for length in (4, 1, 7)]
    sums = [word[:, ::direction].cumsum(1)[:, ::direction] for word in words]
    lines = StackedLines(
        [Block(word[..., None], own) for word, own in zip(words, sums, strict=True)]
    )
    total = Accumulator("total", formula("+", OWN, "x0"), direction)
    assert run([total], lines)["total"].tolist() == lines.answers.tolist()


@pytest.mark.parametrize(
    ("step", "name"),
    [
        (formula("+", "x0", OWN), "total"),
        (formula("+", OWN, 1), "position"),
        (formula("+", OWN, formula("<", 0, "x0")), "count"),
        (formula("min", OWN, "x0"), "least"),
        (formula("where", "x0", formula("+", OWN, 1), 0), "run"),
        (formula("where", "x0", formula("+", OWN, 1), formula("-", OWN, 1)), "balance"),
    ],
)
def test_a_register_is_named_by_what_it_does(step, name):
    assert role(Accumulator("r", step), {}) == name

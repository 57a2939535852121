"""The next-symbol radius, against values found by enumeration."""

import json
from itertools import accumulate, product
from operator import xor

import numpy as np
import pytest
from zoo import in_place, n

from spacetime import Array, Box, Task
from spacetime.analysis.next_symbol.radius import measure_next_symbol
from spacetime.core.system.budget import Budget


def scan(step, xs, state=0):
    found = []
    for x in xs:
        state, y = step(state, x)
        found.append(y)
    return found


def add(pairs):
    return scan(lambda carry, x: divmod(x // 2 + x % 2 + carry, 2), pairs)


def multiply(pairs):
    a, b = (sum((x >> bit & 1) << k for k, x in enumerate(pairs)) for bit in (0, 1))
    return [a * b >> k & 1 for k in range(len(pairs))]


def divide(base, by):
    return lambda x: scan(lambda r, d: divmod(base * r + d, by)[::-1], x)


CASES = {
    "copy": (2, list, 0),
    "differences": (2, lambda x: list(map(xor, x, [0, *x])), 1),
    "two ahead": (2, lambda x: [*x, 0, 0][2:], 2),
    "prefix parity": (2, lambda x: list(accumulate(x, xor)), 1),
    "parity at the end": (2, lambda x: [0] * (len(x) - 1) + [sum(x) % 2], "grows"),
    "suffix parity": (2, lambda x: list(accumulate(x[::-1], xor))[::-1], "grows"),
    "running maximum": (3, lambda x: list(accumulate(x, max)), 1),
    "add": (4, add, 1),
    "add from the top": (4, lambda x: add(x[::-1])[::-1], "grows"),
    "divide by 3": (2, divide(2, 3), 2),
    "divide by 3 in base 4": (4, divide(4, 3), 1),
    "multiply": (4, multiply, "grows"),
    "sort": (2, sorted, "grows"),
    "reverse": (2, lambda x: x[::-1], "grows"),
}


def measured(values, function):
    x, y = Array("x", values, n), Array("y", values, n)
    task = Task([x], [y], function, encodings=in_place(Box(n), x, y))
    return measure_next_symbol(task, task.encodings, Budget(60))[0]


def by_enumeration(values, function, size):
    pairs = [(x, tuple(function(list(x)))) for x in product(range(values), repeat=size)]

    def decides(r, j):
        low, seen = max(0, j - r), {}
        return all(seen.setdefault((x[low : j + r + 1], y[low:j]), y[j]) == y[j] for x, y in pairs)

    return next(r for r in range(size + 1) if all(decides(r, j) for j in range(size)))


@pytest.mark.parametrize("name", CASES)
def test_known_radii(name):
    values, function, truth = CASES[name]
    up = measured(values, function).orders["up"]
    assert (up.radius if up.growth == "bounded" else up.growth) == truth
    assert up.values["n=4"] == by_enumeration(values, function, 4)


def by_pairs_of_states(table):
    """Follow two runs while they read and write alike. None if they can part arbitrarily late."""
    states, pairs = {0}, set()
    for _ in range(2 ** len(table)):
        pairs |= set(product(states, repeat=2))
        states = {after for state in states for after, _ in table[state]}
    radius = 0
    for length in range(4 * len(table) ** 2):
        moves = [(table[p][bit], table[q][bit]) for p, q in pairs for bit in (0, 1)]
        radius = length + 1 if any(one[1] != other[1] for one, other in moves) else radius
        pairs = {(one[0], other[0]) for one, other in moves if one[1] == other[1]}
    return radius if radius <= len(table) ** 2 else None


@pytest.mark.parametrize("seeds", [range(6), pytest.param(range(6, 86), marks=pytest.mark.slow)])
def test_no_verdict_on_a_random_transducer_is_wrong(seeds):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        table = np.dstack([rng.integers(k, size=(4, 2)) for k in (4, 2)]).tolist()
        function = lambda x: scan(lambda state, bit: table[state][bit], x)  # noqa: B023, E731
        up, truth = measured(2, function).orders["up"], by_pairs_of_states(table)
        assert up.growth != ("bounded" if truth is None else "grows"), seed
        assert up.radius in (None, truth), seed


def test_the_best_order_is_reported_with_lines_to_paste(cli):
    found = measured(*CASES["add from the top"][:2])
    assert (found.growth, found.order, found.radius) == ("bounded", "down", 1)
    made = json.loads(cli("analyze", "reverse", "--json").out)["encodings"]
    assert [(e["next_symbol"]["growth"], e["next_symbol"]["evidence"]) for e in made] == [
        ("grows", "observed"),
        ("bounded", "proved"),
    ]
    assert "form = Format('reverse', encoding='folded')" in cli("analyze", "reverse", "-v").out

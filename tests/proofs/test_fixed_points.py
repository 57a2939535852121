"""The proofs by ticks and by fixed points, attacked with rules that are nearly right.

Whatever is proved must agree with a plain interpreter, which shares no code with the prover.
"""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from zoo import i, n

from spacetime import Array, Task, lookup, where
from spacetime.automata.substrates import Substrate
from spacetime.proofs.equality.by_fixed_points import ByFixedPoints
from spacetime.proofs.equality.by_ticks import ByTicks
from spacetime.proofs.equality.goal import Equality
from spacetime.proofs.provers import NoProofError, Proof

FLOOD = np.array([[[0, 0], [0, 0]], [[0, 1], [1, 1]], [[1, 1], [1, 1]]])
"""By symbol (wall, free, source) and by whether each neighbour is wet."""
WORDS = [w for length in range(1, 6) for w in product(range(3), repeat=length)]
WORDS += [(*[a] * 9, b, *[c] * k) for a, b, c, k in product(range(3), range(3), range(3), (0, 8))]


def program(y, steps=None, **changes):
    return replace(Task([X], [y], None, steps=steps).program, **changes)


X = Array("x", 3, n)


def flooding(table, steps):
    y = Array("y", 2, n)
    y[i] = lookup(table, X[i], y.previous[i - 1], y.previous[i + 1])

    def run(word):
        wet = [0] * (len(word) + 1)
        for _ in range(steps if isinstance(steps, int) else steps.evaluate({"n": len(word)})):
            wet = [table[x, wet[k - 1], wet[k + 1]] for k, x in enumerate(word)] + [0]
        return wet[:-1]

    return program(y, steps), run


def settling(table, default):
    """States: 0 outside, 1 open, 2 and 3 settled on 0 and 1."""
    state, y = Array("state", 4, n), Array("y", 2, n)
    last = state.previous
    following = lookup(table, X[i], last[i - 1], last[i + 1])
    state[i] = where(last[i] == 1, following, where(last[i] == 0, 1, last[i]))
    y[i] = where(state[i] < 2, default, state[i] - 2)

    def run(word):
        old, new = None, [1] * len(word) + [0]
        for _ in range(len(word) + 1):
            old = new
            new = [
                table[x, old[k - 1], old[k + 1]] if old[k] == 1 else max(old[k], 1)
                for k, x in enumerate(word)
            ] + [0]
        return [default if s < 2 else s - 2 for s in new[:-1]] if old == new else None

    return program(y, n + 2, must_settle=True), run


def two_sweeps(tables):
    up, down, y = Array("up", 2, n), Array("down", 2, n), Array("y", 2, n)
    up[i], down[i] = lookup(tables[0], X[i], up[i - 1]), lookup(tables[1], X[i], down[i + 1])
    y[i] = lookup(tables[2], X[i], up[i - 1]) | lookup(tables[3], X[i], down[i + 1])

    def swept(moves, outputs, word, state=0):
        for x in word:
            yield outputs[x, state]
            state = moves[x, state]

    def run(word):
        ways = swept(tables[0], tables[2], word), [*swept(tables[1], tables[3], word[::-1])][::-1]
        return [a | b for a, b in zip(*ways, strict=True)]

    return program(y), run


def compare_runs(theirs, ours):
    goal = Equality(theirs, None, Substrate(ours, "line", None, ((-1,), (0,), (1,))))
    try:
        return (ByTicks() if goal.both_count_ticks else ByFixedPoints()).prove(goal)
    except NoProofError as error:
        return Proof(obstacles=[str(error)])


def mutated(table, values, rng):
    table = table.copy()
    table.flat[rng.integers(table.size, size=rng.integers(3))] = rng.integers(values)
    return table


def any_rule(rng):
    x, left, right = np.indices((3, 4, 4))
    settles = np.where((x == 2) | (x == 1) & ((left == 3) | (right == 3)), 3, 1 + (x == 0))
    kind = rng.integers(3)
    if kind == 0:
        return flooding(mutated(FLOOD, 2, rng), [n, n, n, n + 1, n - 1, n // 2, 4][rng.integers(7)])
    if kind == 1:
        return settling(mutated(settles, 4, rng), int(rng.random() < 0.1))
    return two_sweeps(mutated(np.array([[[0, 0], [0, 1], [1, 1]]] * 4), 2, rng))


@pytest.mark.parametrize("seeds", [range(25), pytest.param(range(25, 325), marks=pytest.mark.slow)])
def test_nothing_false_is_proved(seeds):
    outcomes = []
    for seed in seeds:
        (theirs, truth), (ours, answer) = map(any_rule, np.random.default_rng(seed).spawn(2))
        proof = compare_runs(replace(theirs, must_settle=False), ours)
        is_equal = all(truth(w) in (answer(w), None) and answer(w) is not None for w in WORDS)
        assert is_equal or proof.obstacles, seed
        outcomes.append(is_equal if proof.obstacles else proof.covered[0][:24])
    assert {"both reach a fixed point", False} <= set(outcomes)


def test_a_flood_is_two_sweeps_only_if_it_has_the_ticks():
    sweeps = two_sweeps(np.array([[[0, 0], [0, 1], [1, 1]]] * 4))[0]
    proofs = [compare_runs(flooding(FLOOD, k)[0], sweeps) for k in (n, n - 1, 99)]
    assert [bool(proof.obstacles) for proof in proofs] == [False, True, True]


def test_runs_of_equal_ticks_are_compared_tick_by_tick():
    same, longer = (compare_runs(flooding(FLOOD, 4)[0], flooding(FLOOD, k)[0]) for k in (4, 5))
    assert same.obstacles == []
    assert "the same number of ticks" in same.covered[0]
    assert longer.obstacles

"""Find the reductions that, with a little context, determine the answers.

Two rows that agree in both and differ in the answer rule a reduction out, and most meet such a
pair within a few rows. So tens of thousands can be tried before any formula is fitted.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from spacetime.automata.engines.jit import kernel
from spacetime.core.types import Floats, Ints
from spacetime.search.formulas.enumeration import behaviours

LEAST, GREATEST, SUM = range(3)
_SLOTS, _MOST_FOUND = 1 << 14, 400
_REPEATS = 0.6
"""The largest share of distinct rows. Past it, the values only name their rows."""


def context_keys(
    columns: Mapping[str, Floats], contexts: Sequence[Sequence[str]], rows: int
) -> Any:
    """Return a hash of each row in each context: (contexts, rows)."""
    parts = ([np.zeros(rows), *(columns[name] for name in names)] for names in contexts)
    return np.array([behaviours(np.column_stack(some)) for some in parts]).reshape(-1, rows)


def determining(
    values: Floats, tests: Any, choices: Ints, begins: Ints, keys: Any, wanted: Floats
) -> Ints:
    """Return the choices that determine `wanted`, each with its first context that does.

    Row r has the items from `begins[r]` on. A choice is a value, a test that picks the items, and a
    reduction. The result has rows of the choice's number, the context's, and the distinct keys.
    """
    order = np.random.default_rng(0).permutation(len(wanted))[: _SLOTS // 2]
    return _search(values, tests, choices, begins, keys, wanted, order)  # type: ignore[no-any-return]


@kernel(inline="always")
def _reduce(values: Any, picks: Any, reduction: int, begin: int, end: int) -> float:
    total = 0.0 if reduction == SUM else np.inf if reduction == LEAST else -np.inf
    for item in range(begin, end):
        if picks[item]:
            value = values[item]
            if reduction == SUM or np.isnan(value):
                total += value
            elif (value < total) if reduction == LEAST else (value > total):
                total = value
    return total


@kernel()
def _search(
    values: Any, tests: Any, choices: Any, begins: Any, keys: Any, wanted: Any, order: Any
) -> Any:
    found, count = np.empty((_MOST_FOUND, 3), np.int64), 0
    reduced = np.empty(len(order))
    bits = reduced.view(np.uint64)
    stamps, held = np.zeros(_SLOTS, np.int64), np.empty(_SLOTS, np.uint64)
    answers, stamp = np.empty(_SLOTS), 0
    for number in range(len(choices)):
        value, test, reduction, ready = (
            choices[number, 0],
            choices[number, 1],
            choices[number, 2],
            0,
        )
        for context in range(len(keys)):
            stamp, distinct, is_determined = stamp + 1, 0, True
            for at in range(len(order)):
                row = order[at]
                if at == ready:
                    total = _reduce(
                        values[value], tests[test], reduction, begins[row], begins[row + 1]
                    )
                    reduced[at], ready = total + np.pi, ready + 1
                key = (bits[at] ^ bits[at] >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
                key += keys[context, row]
                slot = np.int64(key >> np.uint64(50))
                while stamps[slot] == stamp and held[slot] != key:
                    slot = (slot + 1) % _SLOTS
                if stamps[slot] != stamp:
                    stamps[slot], held[slot], answers[slot] = stamp, key, wanted[row]
                    distinct += 1
                if answers[slot] != wanted[row] or np.isnan(reduced[at]):
                    is_determined = False
                    break
            if is_determined and distinct <= _REPEATS * len(order):
                found[count, 0], found[count, 1], found[count, 2] = number, context, distinct
                count += 1
                break
        if count == _MOST_FOUND:
            break
    return found[:count]

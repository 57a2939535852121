"""Positions at every size at once. Comparing unknowns splits the argument into cases, and a case is dropped only
if eliminating its unknowns, after Fourier and Motzkin, leaves a contradiction."""

import math
import operator as op
from functools import cache
from typing import Any

from spacetime.claims.checker.rules import require

FACTS: list[Any] = []  # sums that are at least 0 in the present case
CHOICES: list[int] = []  # for each fact, 1 if no other outcome is left to try


class Sum:
    """Of unknowns, each times an integer. The constant is under the name ""."""

    def __init__(self, terms: Any) -> None:
        self.terms = {name: factor for name, factor in terms.items() if factor}

    def __add__(self, other: Any) -> Any:
        theirs = other.terms if isinstance(other, Sum) else {"": op.index(other)}
        return Sum({name: self.terms.get(name, 0) + theirs.get(name, 0) for name in self.terms | theirs})

    def __mul__(self, factor: Any) -> Any:
        return Sum({name: own * op.index(factor) for name, own in self.terms.items()})

    def __ge__(self, other: Any) -> Any:
        ways = [frozenset(fact.terms.items()) for fact in (other - self - 1, self - other)]
        if not all(can := [is_possible(frozenset([*FACTS, way])) for way in ways]):
            return can[1]
        CHOICES.extend([0] * (len(CHOICES) == len(FACTS)))
        FACTS.append(ways[CHOICES[len(FACTS)]])
        return FACTS[-1] == ways[1]

    __radd__, __rmul__, __sub__, __rsub__ = __add__, __mul__, lambda a, b: a + b * -1, lambda a, b: a * -1 + b
    __le__, __lt__, __gt__ = lambda a, b: b - a >= 0, lambda a, b: b - a >= 1, lambda a, b: a - b >= 1
    __eq__, __bool__ = lambda a, b: a >= b and a <= b, lambda a: a > 0 or a < 0  # type: ignore[operator]


@cache
def is_possible(facts: Any) -> bool:
    rows = [{name: own // (math.gcd(*(v for k, v in fact if k)) or 1) for name, own in fact} for fact in facts]
    # Of facts that differ only in their constant, the tightest says all.
    tightest = {frozenset((r | {"": 0}).items()): r for r in sorted(rows, key=lambda r: -r.get("", 0))}.values()
    if not (name := max((name for row in rows for name in row), default="")):
        return all(row.get("", 0) >= 0 for row in rows)
    above, below = ([Sum(row) for row in tightest if row.get(name, 0) * sign > 0] for sign in (1, -1))
    rest = [(b * a.terms[name] - a * b.terms[name]).terms for a in above for b in below]
    return is_possible(frozenset(frozenset(row.items()) for row in [*rest, *(r for r in tightest if name not in r)]))


def cases(question: Any, least: Any, axes: int) -> Any:
    """Every answer to `question(sizes, point)` but False, over all sizes from their least and all points."""
    require(least and all(name.isidentifier() for name in least), "the sizes are malformed")
    found, CHOICES[:] = set(), [1] * len(least)
    while CHOICES:
        FACTS[:] = [frozenset({name: 1, "": -op.index(size)}.items()) for name, size in least.items()]
        found.add(question({name: Sum({name: 1}) for name in least}, [Sum({f"#{k}": 1}) for k in range(axes)]))
        CHOICES[:] = [*CHOICES[: len(CHOICES) - CHOICES[::-1].index(0) - 1], 1] if 0 in CHOICES else []
    return [answer for answer in found if answer is not False]


def constant(position: Any) -> Any:
    """Its value in the present case, which has to be a small integer if it has any unknown."""
    terms = (Sum({}) + position).terms
    return [k for k in range(-4, 5) if position == k].pop() if terms.keys() - {""} else terms.get("", 0)

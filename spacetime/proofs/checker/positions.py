"""Reason about positions at every size at once.

Sizes and indices are unknowns. Comparing them splits the argument into cases, and a case is dropped
only if eliminating its unknowns, after Fourier and Motzkin, leaves a contradiction.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TypeAlias, TypeVar

from spacetime.proofs.checker.fields import NotCheckedError, require

MOST_CASES, MOST_FACTS, FARTHEST_OFFSET = 100_000, 10_000, 4

Terms: TypeAlias = Mapping[str, int]
"""The factor of each unknown in a sum. The constant is under the name ""."""
Fact: TypeAlias = frozenset[tuple[str, int]]
"""The terms of a sum that is at least 0."""
Outcome = TypeVar("Outcome", bound=Hashable)


class ContradictoryCaseError(Exception):
    """No integers satisfy a case's facts, though that was not seen when they were supposed."""


class Supposition:
    """One case of an argument: the facts supposed so far, in the order in which they were asked."""

    def __init__(self, facts: frozenset[Fact], script: tuple[bool, ...]) -> None:
        self.facts, self.script = facts, script
        self.choices: list[bool] = []
        self.untried: list[tuple[bool, ...]] = []
        """The scripts of the cases that branch off this one."""

    def is_natural(self, terms: Terms) -> bool:
        """Return whether a sum is at least 0. If it may be either, follow the script, or branch."""
        if terms.keys() <= {""}:
            return terms.get("", 0) >= 0
        if_so = self.facts | {frozenset(terms.items())}
        if_not = self.facts | {frozenset(combined(terms, -1, {"": 1}, -1).items())}
        may_be_so, may_not_be = is_possible(if_so), is_possible(if_not)
        if not (may_be_so or may_not_be):
            raise ContradictoryCaseError
        if may_be_so != may_not_be:
            return may_be_so
        if len(self.choices) < len(self.script):
            choice = self.script[len(self.choices)]
        else:
            choice = False
            self.untried.append((*self.choices, True))
        self.choices.append(choice)
        self.facts = if_so if choice else if_not
        return choice


class Sum:
    """A sum of unknowns, each times an integer. It compares as it does in its `case`."""

    def __init__(self, terms: Terms, case: Supposition) -> None:
        self.terms, self.case = terms, case

    def __add__(self, other: Position) -> Sum:
        return Sum(combined(self.terms, 1, terms_of(other), 1), self.case)

    def __radd__(self, other: int) -> Sum:
        return self + other

    def __sub__(self, other: Position) -> Sum:
        return Sum(combined(self.terms, 1, terms_of(other), -1), self.case)

    def __rsub__(self, other: int) -> Sum:
        return self * -1 + other

    def __mul__(self, other: Position) -> Sum:
        if isinstance(other, Sum):
            return self.opaque("*", self, other)
        return Sum(combined(self.terms, other, {}, 0), self.case)

    def __rmul__(self, other: int) -> Sum:
        return self * other

    def __ge__(self, other: Position) -> bool:
        return self.case.is_natural((self - other).terms)

    def __gt__(self, other: Position) -> bool:
        return self - 1 >= other

    def __le__(self, other: Position) -> bool:
        return not self > other

    def __lt__(self, other: Position) -> bool:
        return not self >= other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, int | Sum) and self >= other and self <= other

    def __bool__(self) -> bool:
        return self != 0

    def opaque(self, operation: str, *operands: Position) -> Sum:
        """Return a new unknown for a result that is not linear. Equal operands give the same one.

        Nothing else is supposed of it, so it can add cases that never occur, and can drop none.
        """
        name = repr((operation, [sorted(terms_of(operand).items()) for operand in operands]))
        return Sum({name: 1}, self.case)


Position: TypeAlias = int | Sum
Point: TypeAlias = tuple[Position, ...]
SizeValues: TypeAlias = Mapping[str, Position]


def terms_of(position: Position) -> Terms:
    return position.terms if isinstance(position, Sum) else {"": position}


def combined(first: Terms, times: int, second: Terms, other_times: int) -> Terms:
    """Return `times * first + other_times * second`, without terms that are 0."""
    total = {name: times * factor for name, factor in first.items()}
    for name, factor in second.items():
        total[name] = total.get(name, 0) + other_times * factor
    return {name: factor for name, factor in total.items() if factor}


@lru_cache(1 << 17)
def is_possible(facts: frozenset[Fact]) -> bool:
    """Return False only if no integers satisfy all the facts."""
    rows = _tightest(facts)
    unknown = max((name for row in rows for name in row), default="")
    if not unknown:
        return all(row[""] >= 0 for row in rows)
    lower = [row for row in rows if row.get(unknown, 0) > 0]
    upper = [row for row in rows if row.get(unknown, 0) < 0]
    require(len(lower) * len(upper) <= MOST_FACTS, "the positions are too intricate to follow")
    rest = [row for row in rows if unknown not in row]
    rest += [combined(low, -high[unknown], high, low[unknown]) for low in lower for high in upper]
    return is_possible(frozenset(frozenset(row.items()) for row in rest))


def _tightest(facts: frozenset[Fact]) -> list[Terms]:
    """Divide out common factors. Of facts that then differ only in their constant, keep one."""
    constants: dict[Fact, int] = {}
    for fact in facts:
        divisor = math.gcd(*(factor for name, factor in fact if name)) or 1
        slopes = frozenset((name, factor // divisor) for name, factor in fact if name)
        rounded = dict(fact).get("", 0) // divisor
        constants[slopes] = min(rounded, constants.get(slopes, rounded))
    return [{**dict(slopes), "": least} for slopes, least in constants.items()]


def cases(
    question: Callable[[SizeValues, Point], Outcome | None], least: Mapping[str, int], axes: int
) -> list[Outcome]:
    """Return every answer but None that `question(sizes, point)` can give.

    The sizes run from their least upwards, and the point is any with this many axes.
    """
    bounds = frozenset(frozenset({name: 1, "": -size}.items()) for name, size in least.items())
    scripts: list[tuple[bool, ...]] = [()]
    found: dict[Outcome, None] = {}
    for _ in range(MOST_CASES):
        if not scripts:
            return list(found)
        case = Supposition(bounds, scripts.pop())
        sizes = {name: Sum({name: 1}, case) for name in least}
        point = tuple(Sum({f"#{axis}": 1}, case) for axis in range(axes))
        with suppress(ContradictoryCaseError):
            if (answer := question(sizes, point)) is not None:
                found[answer] = None
        scripts += case.untried
    raise NotCheckedError(f"the positions fall into more than {MOST_CASES:,} cases")


def is_always(
    statement: Callable[[SizeValues, Point], bool], least: Mapping[str, int], axes: int
) -> bool:
    return all(cases(statement, least, axes))


def constant(position: Position, what: str) -> int:
    """Return a position's value in the present case. If it has unknowns, it must be small."""
    if (terms := terms_of(position)).keys() <= {""}:
        return terms.get("", 0)
    for candidate in range(-FARTHEST_OFFSET, FARTHEST_OFFSET + 1):
        if position == candidate:
            return candidate
    raise NotCheckedError(f"{what} changes with the position")

"""What each operation of the notation computes, on arrays and on intervals."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

Interval = tuple[int, int]


@dataclass(frozen=True)
class Operation:
    arity: int
    compute: Callable[..., Any]
    bound: Callable[..., Interval]
    precedence: int | None = None
    """As in Python. None prints as a function call."""


def _divide(a: Any, b: Any) -> Any:
    # Total, because both arms of a `where` are computed.
    return a // (b + (b == 0)) * (b != 0)


def _remainder(a: Any, b: Any) -> Any:
    return a % (b + (b == 0))


def _natural(a: Any) -> Any:
    return a * (a > 0)


def _choose(condition: Any, a: Any, b: Any) -> Any:
    return np.where(condition, a, b) if np.ndim(condition) else a if condition else b


def _at_corners(compute: Callable[..., int]) -> Callable[..., Interval]:
    def bound(*operands: Interval) -> Interval:
        corners = [int(compute(*corner)) for corner in product(*operands)]
        return min(corners), max(corners)

    return bound


def _magnitude(*operands: Interval) -> int:
    return max(abs(end) for operand in operands for end in operand)


def _bound_quotient(a: Interval, b: Interval) -> Interval:
    if b[0] > 0:
        return _at_corners(operator.floordiv)(a, b)
    return -_magnitude(a), _magnitude(a)


def _bound_power(a: Interval, b: Interval) -> Interval:
    top = max(_magnitude(a), 1) ** min(max(b[1], 0), 64)
    return (0 if a[0] >= 0 else -top), top


def _bound_bits(a: Interval, b: Interval) -> Interval:
    top = 1 << _magnitude(a, b).bit_length()
    return (0 if min(a[0], b[0]) >= 0 else -top), top - 1


def _bound_and(a: Interval, b: Interval) -> Interval:
    tops = [high for low, high in (a, b) if low >= 0]
    return (0, min(tops)) if tops else _bound_bits(a, b)


def _comparison(compare: Callable[[Any, Any], Any]) -> Operation:
    return Operation(2, lambda a, b: compare(a, b) * 1, lambda a, b: (0, 1), 0)


def _monotone(compute: Callable[..., Any], precedence: int | None = None) -> Operation:
    return Operation(2, compute, _at_corners(compute), precedence)


COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
ASSOCIATIVE = frozenset({"+", "*", "&", "|", "^", "minimum", "maximum"})
OPERATIONS: dict[str, Operation] = {
    **{name: _comparison(compare) for name, compare in COMPARISONS.items()},
    "|": Operation(2, operator.or_, _bound_bits, 1),
    "^": Operation(2, operator.xor, _bound_bits, 2),
    "&": Operation(2, operator.and_, _bound_and, 3),
    "<<": Operation(
        2,
        lambda a, b: a << _natural(b),
        _at_corners(lambda a, b: a << min(_natural(b), 64)),
        4,
    ),
    ">>": _monotone(lambda a, b: a >> _natural(b), 4),
    "+": _monotone(operator.add, 5),
    "-": _monotone(operator.sub, 5),
    "*": _monotone(operator.mul, 6),
    "//": Operation(2, _divide, _bound_quotient, 6),
    "%": Operation(2, _remainder, lambda a, b: (min(b[0] + 1, 0), max(b[1] - 1, 0)), 6),
    "**": Operation(2, lambda a, b: a ** _natural(b), _bound_power, 7),
    "abs": Operation(1, abs, lambda a: (0, _magnitude(a))),
    "minimum": _monotone(lambda a, b: _choose(a < b, a, b)),
    "maximum": _monotone(lambda a, b: _choose(a > b, a, b)),
    "where": Operation(3, _choose, lambda _, a, b: (min(a[0], b[0]), max(a[1], b[1]))),
}

"""The arithmetic of integer arrays: 64 bits, with infinities, and with overflow as an error.

A value is an integer of magnitude at most 2**62, or `INF`, or `-INF`. An operation that has no
such result gives `UNDEFINED`, and so does any operation on that. Only `where` drops it, from the
arm that is not taken. An engine raises an error when it comes to store one.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from spacetime.core import limits
from spacetime.core.notation.operations import COMPARISONS, OPERATIONS
from spacetime.core.types import Bools, Ints

INF = (1 << 63) - 1
"""The int64 that stands for infinity. `-INF` stands for minus infinity."""
UNDEFINED = -(1 << 63)
NO_VALUE = "overflows the limit of 2**62, or is undefined, as inf - inf is"
ORDERING = frozenset({*COMPARISONS, "minimum", "maximum", "abs", "where"})
"""The operations that cannot overflow, and that are right on `INF` as they stand."""


def is_finite(values: Any) -> Bools:
    return np.asarray((values >= -limits.MAGNITUDE) & (values <= limits.MAGNITUDE))


def checked(name: str, *operands: Any) -> Ints:
    """Apply an operation of the notation to arrays that may hold `INF` or `UNDEFINED`.

    >>> checked("+", [1, INF, 2**62], 1).tolist() == [2, INF, UNDEFINED]
    True
    """
    args = [np.asarray(operand, np.int64) for operand in operands]
    with np.errstate(all="ignore"):
        result = OPERATIONS[name].compute(*args)
        if name not in ORDERING:
            result = _with_infinities(name, args[0], args[1], _or_overflow(name, args, result))
    for arg in args[:1] if name == "where" else args:
        if (is_undefined := arg == UNDEFINED).any():
            result = np.where(is_undefined, UNDEFINED, result)
    return np.asarray(result)


def _or_overflow(name: str, args: Sequence[Ints], wrapped: Ints) -> Ints:
    fits = is_finite(wrapped)
    if name in ("*", "**", "<<"):  # these can wrap all the way round, so floats tell their size
        a, b = (arg.astype(float) for arg in args)
        size = a * b if name == "*" else a ** b.clip(0) if name == "**" else a * 2 ** b.clip(0, 64)
        fits = fits & (abs(size) < 1.5 * limits.MAGNITUDE)
    return np.where(fits, wrapped, UNDEFINED)


def _with_infinities(name: str, a: Ints, b: Ints, result: Ints) -> Ints:
    """Correct the result where an operand is infinite, which only +, - and * allow."""
    are_finite = is_finite(a) & is_finite(b)
    if are_finite.all():
        return result
    if name == "*":
        sign = np.sign(a) * np.sign(b)
    elif name in ("+", "-"):
        first, second = (np.sign(x) * ~is_finite(x) for x in (a, b))
        sign = np.sign(OPERATIONS[name].compute(first, second))
    else:
        sign = np.zeros_like(result)
    return np.where(are_finite, result, np.where(sign, sign * INF, UNDEFINED))


def to_number(value: int) -> int | float:
    """Return a stored value as Python has it, with `math.inf` for `INF`."""
    return math.copysign(math.inf, value) if abs(value) == INF else value


def to_lists(values: Ints) -> Any:
    """Return `values.tolist()`, with `math.inf` for `INF`."""
    if is_finite(values).all():
        return values.tolist()
    numbers = values.astype(object)
    numbers[values == INF], numbers[values == -INF] = math.inf, -math.inf
    return numbers.tolist()


def from_number(number: Any) -> int | None:
    """Return how a number is stored, or None unless it is an integer in range or infinite."""
    if type(number) is int:
        return number if abs(number) <= limits.MAGNITUDE else None
    if not isinstance(number, int | float | np.integer | np.floating | np.bool_):
        return None
    if number in (math.inf, -math.inf):
        return INF if number > 0 else -INF
    fits = -limits.MAGNITUDE <= number <= limits.MAGNITUDE
    return int(number) if fits and int(number) == number else None

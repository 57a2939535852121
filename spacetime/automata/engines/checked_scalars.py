"""The arithmetic of core/notation/integers.py on single values, for generated kernels to call."""

from numba import njit

from spacetime.core.limits import MAGNITUDE
from spacetime.core.notation.integers import INF, UNDEFINED


@njit
def side(value: int) -> int:
    """Return 1 for inf, -1 for -inf, and else 0."""
    return (value == INF) - (value == -INF)


@njit
def sign(value: int) -> int:
    return (value > 0) - (value < 0)


@njit
def checked(wrapped: int, a: int, b: int, estimate: float, infinity: int) -> int:
    """Correct the `wrapped` result of an operation on a and b.

    The `estimate` is the result in floats, where it may have wrapped all the way round. If an
    operand is infinite, `infinity` has the result's sign, or is 0 if there is no result.
    """
    if a == UNDEFINED or b == UNDEFINED:
        return UNDEFINED
    if side(a) or side(b):
        return sign(infinity) * INF if infinity else UNDEFINED
    fits = -MAGNITUDE <= wrapped <= MAGNITUDE and abs(estimate) < 1.5 * MAGNITUDE
    return wrapped if fits else UNDEFINED

"""Tell from its values whether an output counts, is a numeral, or has finitely many values.

A *count* has no bound, but grows only as a power of the size, so one cell can hold it. A *numeral*
grows exponentially, as a product does, and is written in digits. A row's *height* is the largest
magnitude in its answer.
"""

import math
from collections.abc import Sequence
from typing import Any, Literal

from spacetime.core import limits

Growth = Literal["bounded", "count", "numeral"]
_MOST_DEGREE, _SLACK = 4.5, 1.5


def height(value: Any) -> int | float | None:
    """Return the largest magnitude in a number or in lists of them, or None for any other value."""
    if isinstance(value, list):
        if all(type(item) is int for item in value):
            return max(map(abs, value), default=0)
        heights = list(map(height, value))
        return None if None in heights else max(filter(None, heights), default=0)
    is_number = isinstance(value, int) or (isinstance(value, float) and math.isinf(value))
    return abs(value) if is_number else None


def growth_of_trials(scales: Sequence[int], heights: Sequence[int | float], small: int) -> Growth:
    """Return how the heights grow, given trials that include each size's extreme inputs.

    Heights up to `small` count as bounded.
    """
    finite = [(n, h) for n, h in zip(scales, heights, strict=True) if n and h != math.inf]
    largest = max((n for n, _ in finite), default=1)
    half = max((n for n, _ in finite if 2 * n <= largest), default=largest)
    top, earlier = (max((h for n, h in finite if n <= most), default=0) for most in (largest, half))
    rise = math.log(top + 1) - math.log(earlier + 1)
    if top > limits.MAGNITUDE:
        return "numeral"
    if top > 1 << 10 and rise > _MOST_DEGREE * math.log(largest / half):
        return "numeral"
    return "count" if top > max(_SLACK * earlier, small) or math.inf in heights else "bounded"

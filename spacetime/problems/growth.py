"""Tell from its values whether an output counts, is a numeral, or has finitely many values.

A *count* has no bound, but grows only as a power of the size, so one cell can hold it. A *numeral*
grows exponentially, as a product does, and is written in digits. A row's *height* is the largest
magnitude in its answer.
"""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from spacetime.core import limits
from spacetime.core.types import Ints

Growth = Literal["bounded", "count", "numeral"]
_MOST_DEGREE, _SLACK = 4.5, 1.5
_MOST_DEGREE_IN_ROWS, _SHORTEST, _MANY_ROWS = 3.2, 6, 500
_SURE, _RISE = 4, 0.1
"""A mean must rise by this many standard errors, and by this share."""
_FEW, _MANY, _RARE, _NEW = 6, 20, 0.05, 0.85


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


def counts_in_rows(scales: Ints, heights: Ints) -> bool:
    """Return whether a file's heights are those of a count. Its rows are random, and not extreme.

    The long rows must be higher on average than the short ones, though not exponentially. And the
    heights must not pile up at the top, as they do under a bound.
    """
    largest, top = int(scales.max()), int(heights.max())
    half = int(scales[2 * scales <= largest].max(initial=max(scales.min(), 1)))
    short, long = heights[(scales <= half) & (2 * scales > half)], heights[scales > half]
    if largest < _SHORTEST or top <= 2 or min(len(short), len(long)) < 2:
        return False
    earlier = int(heights[scales <= half].max())
    if math.log((top + 1) / (earlier + 1)) > _MOST_DEGREE_IN_ROWS * math.log(largest / half):
        return False
    error = math.sqrt(short.var() / len(short) + long.var() / len(long))
    if long.mean() - short.mean() <= max(_SURE * error, _RISE * short.mean()):
        return False
    counts = np.unique(heights, return_counts=True)[1]
    if (long > earlier).sum() >= _MANY:
        is_new = scales[heights == top].min() > _NEW * largest
        return bool(is_new or counts[-1] <= max(_RARE * counts.max(), _FEW))
    # The length of a run grows so slowly on random rows that only its thin tail shows it.
    return bool(top <= largest and counts[-1] <= _FEW and len(heights) >= _MANY_ROWS)

"""Decide which of a file's fields hold integers with no bound, and read their cells as numbers."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from spacetime.core import limits
from spacetime.problems.columns import Kind
from spacetime.problems.growth import counts_in_rows, height

_INTEGER = re.compile(r"0|[-+]?[1-9][0-9]{0,18}")
_INFINITY = re.compile(r"([-+]?)(inf|infinity|\u221e)", re.IGNORECASE)
_FEW_VALUES, _MOSTLY = 32, 0.9


def to_numbers(cell: Any) -> Any:
    """Return the cell with each integer or infinity in it, such as `-3` or `Inf`, as a number."""
    if type(cell) is list:
        return cell if set(map(type, cell)) <= {int} else list(map(to_numbers, cell))
    if type(cell) is not str:
        return cell
    text = cell.strip().replace("\u2212", "-")
    if found := _INFINITY.fullmatch(text):
        return -math.inf if found[1] == "-" else math.inf
    return int(text) if _INTEGER.fullmatch(text) else cell


def integer_kind(cells: Sequence[Any]) -> Kind:
    """Return the kind of a column of integers: one in a row, a list or a grid."""
    first: Any = next((cell for cell in cells if cell not in ("", [], None)), [])
    if not isinstance(first, list):
        return "value"
    return "grid" if first and isinstance(first[0], list) else "list"


def has_large_values(cells: Sequence[Any]) -> bool:
    """Return whether the cells are lists with values that no finite alphabet could hold."""
    if integer_kind(cells) == "value":
        return False
    return max((height(cell) or 0 for cell in cells), default=0) >= limits.VALUES


def is_unbounded(
    cells: Sequence[Any], inputs: Sequence[Sequence[Any]], *, takes_integers: bool
) -> bool:
    """Return whether an output's cells are integers that seem to have no bound."""
    heights = [None if type(cell) is bool else height(to_numbers(cell)) for cell in cells]
    rows = [row for row, found in enumerate(heights) if found is not None]
    # A few bad cells are reported later. A leading zero makes the column one of words.
    is_padded = any(type(c) is str and len(c) > 1 and c[0] == "0" and c.isdecimal() for c in cells)
    if len(rows) < _MOSTLY * len(cells) or is_padded or _has_tokens(cells):
        return False
    tops = [heights[row] or 0 for row in rows]
    if math.inf in tops:
        return any(top != math.inf for top in tops)
    if max(tops) > limits.MAGNITUDE:
        return False
    if takes_integers:
        return integer_kind(cells) == "value" or max(tops) > _FEW_VALUES
    scales = np.max([[_length(field[row]) for row in rows] for field in inputs], 0)
    return counts_in_rows(scales, np.array(tops, np.int64))


def _has_tokens(cells: Sequence[Any]) -> bool:
    """Return whether lists hold digits as text, as `["1", "0"]` does, and so hold tokens."""
    items = (item for cell in cells[:100] if type(cell) is list for item in cell)
    return any(type(item) is str and type(to_numbers(item)) is int for item in items)


def _length(cell: Any) -> int:
    if type(cell) is list:
        return max(len(cell), len(cell[0]) if cell and type(cell[0]) is list else 0)
    if type(cell) is int:
        return len(str(cell)) if cell.bit_length() < 9999 else cell.bit_length() // 3
    return len(cell) if isinstance(cell, str) else 1

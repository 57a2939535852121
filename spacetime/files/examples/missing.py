"""Cells that hold no value, or a slip. None of them may be learned as an answer."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.system.notices import warn
from spacetime.core.types import Bools, Ints
from spacetime.problems.columns import MOST_LABELS, BadValueError, Column
from spacetime.problems.lengths import fit_length

MARKERS = frozenset(
    [
        "NA",
        "N/A",
        "n/a",
        "NaN",
        "nan",
        "NAN",
        "NULL",
        "null",
        "None",
        "<NA>",
        "\\N",
        "#N/A",
        "#NA",
        "#VALUE!",
        "#DIV/0!",
        "#REF!",
        "#NAME?",
        "#NUM!",
    ]
)
"""How R, pandas, databases and spreadsheets write a missing value."""
_TYPED = frozenset(
    {"?", "??", "-", "--", "\u2013", "\u2014", ".", "n.a.", "nat", "nil", "tbd", "missing"}
    | {"undefined", *map(str.lower, MARKERS)}
)
"""How people do, in any case. These are also symbols and labels, so they count only if rare."""
_RARE, _MANY_ROWS = 0.02, 1000
_IF_MEANT = "If that is meant, give --set show=symbols (a setting in Python)"
_FILL = f"Fill it in, or delete the row. {_IF_MEANT}"

Locate = Callable[[int], str]
"""From a row's number, counting from 0, to its place in the file."""


def missing_markers(cells: Sequence[Any], known: Sequence[str]) -> frozenset[str]:
    """Return the texts that stand for no value, in a column that starts with these cells.

    `NA` is a word where other words have both letters, or where a model's `known` symbols do.
    """
    texts = Counter(cell for cell in cells if isinstance(cell, str))
    typed = _TYPED | {text for text in texts if text.lower() in _TYPED}
    markers = MARKERS | {text for text in typed if texts[text] <= _RARE * len(cells)}
    others = set(texts) - markers
    symbols = set(known)
    if len(others) > MOST_LABELS:
        symbols |= set("".join(others))
    return frozenset(m for m in markers if m not in symbols and not set(m) <= symbols)


def refuse_markers(
    names: Sequence[str],
    fields: Sequence[Sequence[Any]],
    markers: Sequence[frozenset[str]],
    start: int,
) -> None:
    """Refuse a missing value in a chunk of rows, whose first has the number `start`."""
    for name, cells, its_markers in zip(names, fields, markers, strict=True):
        for row, cell in enumerate(cells, start):
            if type(cell) is str and cell in its_markers:
                raise BadValueError(
                    f"{name} is {cell!r}, which marks a missing value. {_FILL}", row
                )


def refuse_empty_answers(output: Column, inputs: Sequence[Column], locate: Locate) -> None:
    """Refuse an empty cell, unless the other rows show that its answer may be the empty word."""
    lengths = output.shapes[:, 0]
    if (is_empty := lengths == 0).any() and not is_empty.all():
        sizes = np.hstack([column.shapes for column in inputs]).astype(np.int64)
        for row in np.flatnonzero(is_empty & ~_may_be_empty(sizes, lengths)):
            raise SpacetimeError(f"{output.name} is empty. {_FILL}", locate(int(row)))


def _may_be_empty(sizes: Ints, lengths: Ints) -> Bools:
    """Return which rows could have an answer of no symbols, to judge by the filled rows."""
    is_filled = lengths > 0
    named = {f"n{k}": column for k, column in enumerate(sizes.T)}
    formula = fit_length({n: size[is_filled] for n, size in named.items()}, lengths[is_filled])
    if not formula.symbols:  # labels, or other answers that do not grow
        return np.zeros(len(lengths), np.bool_)
    longest = np.broadcast_to(formula.evaluate(named), lengths.shape)
    shortfall = int((longest - lengths)[is_filled].max())
    if shortfall > 1:  # answers may shrink to nothing, but then that happens more than once
        shortfall = 2 * shortfall if np.count_nonzero(~is_filled) > 1 else 1
    return np.asarray(longest <= shortfall)


def require_numerals(column: Column, locate: Locate) -> None:
    """Refuse the few cells that are not digits, such as n/a, where all the others are."""
    others = [code for code in column.counts if chr(code) not in "0123456789"]
    count, most = len(column.shapes), max(len(column.shapes) // 100, 1)
    if not others or count < 5 or sum(column.counts[code] for code in others) > 20 * most:
        return
    places = np.flatnonzero(np.isin(column.codes, others))
    if len(rows := np.unique(np.searchsorted(column.starts, places, "right") - 1)) <= most:
        text = "".join(map(chr, column.codes[slice(*column.starts[rows[0] : rows[0] + 2])]))
        raise SpacetimeError(
            f"{column.name} is {shorten(text)!r}, and in other rows it has only digits. "
            + _IF_MEANT,
            locate(int(rows[0])),
        )


def warn_of_strays(column: Column, locate: Locate) -> None:
    """Name a symbol that occurs just once among many, since it may be a slip."""
    if not column.is_text or len(column.shapes) < _MANY_ROWS:
        return
    if len(strays := [code for code, count in column.counts.items() if count == 1]) in (1, 2):
        row = np.searchsorted(column.starts, (column.codes == strays[0]).argmax(), "right") - 1
        symbol = column.spelling()[strays[0]]
        warn(f"{locate(int(row))}: no other row has {symbol!r} in {column.name}. Is it a slip?")

"""The values of one input or output over many examples, as arrays of symbols."""

import math
import re
import string
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, Literal

import numpy as np

from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.notation.integers import from_number, is_finite
from spacetime.core.numerals import number_to_digits
from spacetime.core.types import Ints

Kind = Literal["number", "signed", "word", "tokens", "label", "value", "list", "grid", "verdict"]
"""A label is a whole text that counts as one symbol, and a value is such an integer.

A signed number is held as the digits of its magnitude, and its sign is in `Column.is_negative`.
"""

VERDICTS = {"accept": True, "reject": False, "true": True, "false": False}
TRUTHS = VERDICTS | {"0": False, "1": True, "no": False, "yes": True}
MOST_LABELS = 16
_MOST_TOKENS = 256
_DIGIT_VALUES = np.array(
    [(string.digits + string.ascii_lowercase).find(chr(k)) for k in range(128)], np.int8
)
_FAULTS = TypeError, ValueError, KeyError, OverflowError
_SPACED = re.compile(r"(\S+( \S+)*)?")
_DESCRIPTIONS = {
    "number": "a whole number from 0",
    "signed": "an integer",
    "word": "text",
    "tokens": "a sequence of tokens",
    "label": "a label",
    "value": "an integer up to 2**62 in magnitude, or inf",
    "list": "a list of integers",
    "grid": "a list of equally long rows of integers",
    "verdict": "true or false",
}


class BadValueError(SpacetimeError):
    """A value that does not suit its column. Whoever supplied it knows its place."""

    def __init__(self, cause: str, row: int) -> None:
        super().__init__(cause)
        self.row = row


def guess_kind(values: Sequence[Any], problems: int | None = None) -> Kind:
    """Return what these values are. For an output, `problems` counts the distinct inputs."""
    first = next((value for value in values if value not in ("", [], None)), values[0])
    if isinstance(first, bool):
        return "verdict"
    if problems is not None and isinstance(first, int | float) and any(map(_is_infinite, values)):
        return "value"
    if isinstance(first, int):
        integers = [value for value in values if isinstance(value, int)]
        is_few = problems is not None and max(integers) - min(integers) < MOST_LABELS
        if problems is None or min(integers) >= 0:
            return "number"
        return "value" if is_few else "signed"
    if isinstance(first, list):
        item = first[0] if first else 0
        return "grid" if isinstance(item, list) else "tokens" if isinstance(item, str) else "list"
    texts = {value for value in values if isinstance(value, str)}
    lowered = {text.lower() for text in texts}
    is_mixed = len(lowered) > 2 and lowered <= set(TRUTHS)  # such as yes, true and 0
    if problems is not None and texts and (is_mixed or lowered <= set(VERDICTS)):
        return "verdict"
    is_few = problems is not None and len(texts) <= min(MOST_LABELS, problems // 3)
    if is_few and all(texts) and max(map(len, texts), default=0) > 1:
        return "label"
    if any(" " in text for text in texts) and all(map(_SPACED.fullmatch, texts)):
        tokens = [token for text in texts for token in text.split()]
        is_reused = len(set(tokens)) <= min(_MOST_TOKENS, len(tokens) // 4)
        if is_reused or max(map(len, tokens)) == 1:
            return "tokens"
    return "word"


def _is_infinite(value: object) -> bool:
    return isinstance(value, float) and math.isinf(value)


@dataclass(eq=False)
class Column:
    """Rows are added a chunk at a time, so that a large file is never held as Python objects."""

    name: str
    kind: Kind
    base: int = 10
    holds_integers: bool = False
    """Whether its values have no bound, so that they need an alphabet of integers."""
    tokens: dict[str, int] = field(default_factory=dict)
    """The code of each token or label. The code of a word's letter is its code point."""
    counts: Counter[int] = field(default_factory=Counter)
    """How often each code occurs."""
    is_negative: list[bool] = field(default_factory=list)
    """For a signed number, each row's sign."""
    _chunks: list[tuple[Ints, Ints]] = field(default_factory=list)

    def add(self, values: Sequence[Any]) -> None:
        try:
            codes, shapes = self._encode(values)
        except _FAULTS:
            row = next(row for row, value in enumerate(values) if not self._suits(value))
            shown = "missing" if values[row] is None else shorten(repr(values[row]))
            cause = f"{self.name} is {shown}, where it should be {_DESCRIPTIONS[self.kind]}"
            raise BadValueError(cause, sum(len(s) for _, s in self._chunks) + row) from None
        if is_byte := codes.min(initial=0) >= 0 and codes.max(initial=0) < 256:
            used = np.flatnonzero(counts := np.bincount(codes))
            counts = counts[used]
        else:
            used, counts = np.unique(codes, return_counts=True)
        self.counts.update(dict(zip(used.tolist(), counts.tolist(), strict=True)))
        self._chunks.append((codes.astype(np.uint8 if is_byte else np.int64), shapes))
        if self.kind == "signed":
            self.is_negative += [v[0] == "-" if isinstance(v, str) else v < 0 for v in values]

    def _suits(self, value: Any) -> bool:
        try:
            self._encode([value])
        except _FAULTS:
            return False
        return True

    def _encode(self, values: Sequence[Any]) -> tuple[Ints, Ints]:
        """Return the codes end to end, and each row's shape."""
        if self.kind == "word":
            if set(map(type, values)) != {str}:
                values = [
                    str(v) if isinstance(v, int) and type(v) is not bool else v for v in values
                ]
            return _code_points(values), _lengths(values)
        if self.kind == "number":
            return self._digits(values)
        if self.kind == "signed":
            return self._digits([v.removeprefix("-") if type(v) is str else abs(v) for v in values])
        if self.kind == "grid":
            widths = [{*map(len, _only(list, grid))} or {0} for grid in _only(list, values)]
            shapes = [(len(grid), width) for grid, (width,) in zip(values, widths, strict=True)]
            return _integers(chain.from_iterable(values)), np.array(shapes, np.int32)
        rows = list(map(self._row_reader(), values))
        return _integers(_only(list, rows)), _lengths(rows)

    def _row_reader(self) -> Callable[[Any], list[int]]:
        def code(token: object) -> int:
            if not isinstance(token, str | int) or token == "":
                raise TypeError
            return self.tokens.setdefault(str(token), len(self.tokens))

        readers: dict[str, Callable[[Any], list[int]]] = {
            "list": lambda value: value,
            "value": lambda value: [value],
            "verdict": lambda v: [TRUTHS[v.lower()] if isinstance(v, str) else (0, 1).index(v)],
            "label": lambda value: [code(value)],
            "tokens": lambda v: list(map(code, v.split() if isinstance(v, str) else v)),
        }
        return readers[self.kind]

    def _digits(self, values: Sequence[Any]) -> tuple[Ints, Ints]:
        """Text is in the column's base already, and keeps its leading zeros."""
        types = set(map(type, values))
        if types == {str} or (types == {int} and self.base == 10 and max(values) < 1 << 9999):
            texts = list(map(str, values))
        else:
            texts = [v if type(v) is str else self._numeral(v) for v in values]
        points = _code_points(["".join(texts[::-1]).lower()])[::-1]
        digits = _DIGIT_VALUES.take(points, mode="clip")
        if (
            not all(texts)
            or len(points) != sum(map(len, texts))
            or ((digits < 0) | (digits >= self.base)).any()
        ):
            raise ValueError
        return digits, _lengths(texts)

    def _numeral(self, number: object) -> str:
        if not isinstance(number, int) or number < 0:
            raise TypeError
        if self.base == 10 and number.bit_length() < 10_000:
            return str(int(number))
        digits = number_to_digits(number, self.base)[::-1] or [0]
        return "".join(np.base_repr(digit, self.base) for digit in digits)

    @cached_property
    def codes(self) -> Ints:
        """Every row's codes, end to end."""
        return np.concatenate([codes for codes, _ in self._chunks])

    @cached_property
    def shapes(self) -> Ints:
        """(rows, axes)"""
        return np.concatenate([shapes for _, shapes in self._chunks])

    @cached_property
    def starts(self) -> Ints:
        """Where each row starts in `codes`, and last where they end."""
        return np.append(0, self.shapes.prod(1, np.int64).cumsum())

    @property
    def used_codes(self) -> list[int]:
        return sorted(self.counts)

    @property
    def is_text(self) -> bool:
        return self.kind in ("word", "tokens", "label")

    def spelling(self) -> dict[int, str]:
        """Return the text of each code that is used."""
        if self.kind == "word":
            return {code: chr(code) for code in self.used_codes}
        if self.is_text:
            return {code: token for token, code in self.tokens.items()}
        return {code: str(code) for code in self.used_codes}


def _only(kind: type, values: Sequence[Any]) -> Sequence[Any]:
    if not set(map(type, values)) <= {kind}:
        raise TypeError
    return values


def _code_points(texts: Sequence[str]) -> Ints:
    return np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)


def _lengths(rows: Sequence[Any]) -> Ints:
    return np.fromiter(map(len, rows), np.int32, len(rows))[:, None]


def _integers(rows: Iterable[Iterable[Any]]) -> Ints:
    items = list(chain.from_iterable(rows))
    if not set(map(type, items)) <= {int, bool}:
        return np.array(list(map(from_number, items)), np.int64)  # None is a TypeError
    if not is_finite(found := np.array(items, np.int64)).all():
        raise OverflowError
    return found

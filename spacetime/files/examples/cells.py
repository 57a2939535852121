"""Undo the ways in which programs and people spell one value: `6890.0`, `Yes`, `[1 0 1]`."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from spacetime.files.examples.lists import holds_lists, text_to_list
from spacetime.files.examples.missing import MARKERS
from spacetime.files.tables import whole_number
from spacetime.problems.columns import MOST_LABELS, TRUTHS

Tidier = Callable[[Sequence[Any]], Sequence[Any]]
"""From a chunk of a column's cells to their values."""

_POINTED = re.compile(r"-?[0-9]+\.00?")
_DECIMAL_COMMA = re.compile(r"\A([0-9]+),00?\Z")
_EXACT_FLOATS = 2**53
_INITIALS = {"y": "yes", "n": "no", "t": "true", "f": "false"}
_ANSWER_PAIRS = {"yes", "no"}, {"true", "false"}


def column_tidier(
    cells: Sequence[Any], *, is_number: bool, has_points: bool, labels: "LabelSpeller | None"
) -> Tidier:
    """Return the tidier for a column that starts with these cells.

    `has_points` says that a decimal mark is a symbol, and `labels` is given for an output.
    """
    if holds_lists(cells):
        return lambda cells: list(map(text_to_list, cells))
    texts = {cell for cell in cells if isinstance(cell, str)} - {"", *MARKERS}
    if not texts:
        return _without_floats
    if not has_points and all(map(_DECIMAL_COMMA.fullmatch, texts)):
        return lambda cells: [_DECIMAL_COMMA.sub(r"\1", c) if type(c) is str else c for c in cells]
    pointed = [text for text in texts if "." in text]
    if is_number or (pointed and not has_points and all(map(_POINTED.fullmatch, pointed))):
        return lambda cells: [whole_number(c.strip()) if type(c) is str else c for c in cells]
    return labels if labels and labels.suits(cells) else lambda cells: cells


def _without_floats(cells: Sequence[Any]) -> Sequence[Any]:
    """Return JSON's values with 6890.0 as 6890. A larger float may have lost digits, and stays."""

    def whole(value: Any, depth: int) -> Any:
        if type(value) is float and value.is_integer() and abs(value) < _EXACT_FLOATS:
            return int(value)
        if type(value) is list and depth and not {float, list}.isdisjoint(map(type, value)):
            return [whole(item, depth - 1) for item in value]
        return value

    return whole(list(cells), 3)  # type: ignore[no-any-return]


class LabelSpeller:
    """Gives each label one spelling, so that `Yes`, and `Y` beside it, are `yes`."""

    def __init__(self, input_letters: set[str], known: Sequence[str]) -> None:
        """A model's `known` labels keep their spelling. Others get their commonest."""
        self._input_letters = input_letters
        self._spellings = {label.lower(): label for label in known}

    def suits(self, cells: Sequence[Any]) -> bool:
        """Return whether the cells are a few labels, whose case means nothing."""
        texts = {cell for cell in cells if isinstance(cell, str)} - {"", *MARKERS}
        if len(lowered := {text.lower() for text in texts}) > MOST_LABELS:
            return False
        is_copied = set("".join(texts)) <= self._input_letters
        if not is_copied and len(lowered) > 2 and lowered <= {*_INITIALS, *_INITIALS.values()}:
            return True
        if lowered <= {*TRUTHS} and max(map(len, texts)) > 1:
            return True
        is_long = lowered in ({"y", "n"}, {"t", "f"}) or min(map(len, texts)) > 2
        is_plain = all(t in (t.lower(), t.upper(), t.title(), t.capitalize()) for t in texts)
        return is_plain and not is_copied and (is_long or bool(lowered & {"yes", "no"}))

    def __call__(self, cells: Sequence[Any]) -> Sequence[Any]:
        counts = Counter(c for c in cells if isinstance(c, str) and c not in MARKERS)
        seen = {*self._spellings, *map(str.lower, counts)}
        in_full = {short: full for short, full in _INITIALS.items() if full in seen}
        is_two_way = {in_full.get(label, label) for label in seen} in _ANSWER_PAIRS
        spelt = {}
        for text, _ in sorted(counts.most_common(), key=lambda entry: len(entry[0]) == 1):
            label = in_full.get(text.lower(), text.lower()) if is_two_way else text.lower()
            spelt[text] = self._spellings.setdefault(label, text)
        return [spelt.get(cell, cell) if isinstance(cell, str) else cell for cell in cells]

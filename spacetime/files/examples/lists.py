"""A list in a cell, as JSON, Python, numpy, torch, R or a person writes it."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

_WRAPPED = re.compile(
    r"(?:(?:np\.)?array|tensor)\((\[.*\])(?:,\s*dtype=[\w.<']+)?\)|c(\(.*\))", re.S
)
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
_PART = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s,\[\](){}]+|\S""")
_INTEGER = re.compile(r"([+-]?(?:0|[1-9][0-9]{0,17}))(?:\.0*)?")
_UNBRACKETED = re.compile(r"-?\d+(, ?-?\d+)*")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})*")
_CLOSING = {"[": "]", "(": ")", "{": "}"}
_TRUTHS = {"true": True, "false": False, "np.true_": True, "np.false_": False}
_SAMPLE, _SHARE = 200, 0.9


def holds_lists(cells: Sequence[Any]) -> bool:
    """Return whether a column's cells are lists written out, and not words with brackets."""
    step = max(len(cells) // _SAMPLE, 1)
    texts = [cell for cell in cells[::step] if isinstance(cell, str) and cell.strip("[](){} ")]
    lists = [found for found in map(text_to_list, texts) if isinstance(found, list)]
    lengths = {len(found) for found in lists}
    if all(map(_UNBRACKETED.fullmatch, texts)):  # `12,34` may be two operands, or `1,234` one
        return len(lengths) > 2 and not all(map(_THOUSANDS.fullmatch, texts))
    has_several = any(len(found) > 1 or (found and isinstance(found[0], list)) for found in lists)
    is_most = len(lists) >= min(_SHARE * len(texts), len(texts) - 1) and 2 * len(lists) > len(texts)
    return has_several and is_most


def text_to_list(cell: Any) -> Any:
    """Return the list, or list of lists, that the cell spells. Any other cell is returned as is."""
    if not isinstance(cell, str):
        return cell
    if cell[:1] == "[" and "." not in cell and cell.count("[") == 1:
        with suppress(ValueError):
            return json.loads(cell)  # the commonest form, many times as fast
    text = _NUMPY_SCALAR.sub(r"\1", cell.strip())
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[1] or wrapped[2]
    parts = _PART.findall(f"[{text}]" if _UNBRACKETED.fullmatch(text) else text)[::-1]
    has_bare_word = any(part.isalpha() and part.lower() not in (*_TRUTHS, "inf") for part in parts)
    if has_bare_word and len(parts) > 3 and "," not in parts:  # `[MAX 1 2]` is an expression
        return cell
    with suppress(ValueError, IndexError, KeyError):
        found = _take_list(parts, may_nest=True)
        return cell if parts else found
    return cell


def _take_list(parts: list[str], *, may_nest: bool) -> list[Any]:
    """Remove a list from the end of the reversed parts, and return it."""
    closing, items = _CLOSING[parts.pop()], list[Any]()
    while parts[-1] != closing:
        if may_nest and parts[-1] in _CLOSING:
            items.append(_take_list(parts, may_nest=False))
        else:
            items.append(_item(parts.pop()))
        if parts[-1] == ",":
            parts.pop()
    parts.pop()
    if len({isinstance(item, list) for item in items}) > 1:
        raise ValueError
    return items


def _item(text: str) -> int | str:
    if number := _INTEGER.fullmatch(text):
        return int(number[1])
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return re.sub(r"""\\([\\'"])""", r"\1", text[1:-1])
    if text.lower() in _TRUTHS:
        return _TRUTHS[text.lower()]
    if text.isalpha() or text.lower() in ("-inf", "-infinity", "\u221e", "-\u221e"):
        return text
    raise ValueError

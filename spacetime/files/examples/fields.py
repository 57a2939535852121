"""From the records of a file, each a list of fields, to columns of inputs and outputs."""

import json
import re
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import numpy as np

from spacetime.black_boxes.columns import BadValueError, Column, Kind, guess_kind
from spacetime.black_boxes.rows import Rows
from spacetime.core import limits
from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.notation.signatures import Signature
from spacetime.core.system.notices import warn

Record = tuple[int, Sequence[Any]]
"""A line's number, and its fields."""

_CHUNK, _MANY_DIGITS, _MANY_ROWS = 20_000, 200, 1000
_BOOKKEEPING = re.compile(r"|unnamed: \d+|#|id|idx|index|row|len|length|split", re.IGNORECASE)
_NUMERAL, _LIST = re.compile("[0-9a-fA-F]+"), re.compile(r"\[\[?-?\d[-\d,\s\[\]]*\]")


@dataclass(frozen=True)
class FileSettings:
    """The settings of a file of examples."""

    output: str = ""
    """The names of the outputs, with commas between. By default, the last field."""
    inputs: str = ""
    show: Literal["", "symbols", "number", "verdict"] = ""
    base: int | None = None
    header: bool | None = None
    """Whether a table's first row names its columns, where that cannot be told."""


def choose_fields(
    path: str, names: Sequence[str], settings: FileSettings, signature: Signature | None
) -> tuple[list[str], list[str]]:
    """Return the names of the inputs and of the outputs."""
    if signature and all(array.name in names for array in signature.arrays):
        return [a.name for a in signature.inputs], [a.name for a in signature.outputs]
    outputs, inputs = (_listed(text, names) for text in (settings.output, settings.inputs))
    for name in (name for name in outputs + inputs if name not in names):
        if signature is None:  # a model's settings name the fields of its own file
            known = ", ".join(filter(None, names))
            raise SpacetimeError(f"no field is named {name!r}. The fields are {known}", path)
        outputs, inputs = [], []
    rest = [name for name in names if name not in outputs + inputs]
    data = [name for name in rest if not _BOOKKEEPING.fullmatch(name)]
    if len(data) < (not outputs) + (not inputs):
        data = [name for name in rest if name]
    if not outputs and data:
        count = len(signature.outputs) if signature else max(_numbered_results(data), 1)
        data, outputs = data[:-count], data[-count:]
    if not (inputs := inputs or data) or not outputs or set(inputs) & set(outputs):
        raise SpacetimeError("an example needs an input and, in another field, an output", path)
    return inputs, outputs


def _listed(text: str, names: Sequence[str]) -> list[str]:
    return [text] if text and text in names else re.findall(r"[^,\s](?:[^,]*[^,\s])?", text)


def _numbered_results(names: Sequence[str]) -> int:
    """Count the last fields that are named as `sample` names several outputs."""
    count = sum(bool(re.fullmatch(r"result_\d", name)) for name in names)
    return count if count and names[-1] == f"result_{count}" else 0


def records_to_rows(
    path: str,
    records: Iterable[Record],
    inputs: Sequence[str],
    outputs: Sequence[str],
    settings: FileSettings,
    signature: Signature | None,
    place: Callable[[int], str] | None = None,
) -> Rows:
    """Return the columns of records that have the inputs and then the outputs."""
    lines, columns, are_lists = array("q"), list[Column](), list[bool]()

    def locate(row: int) -> str:
        return place(lines[row]) if place else f"{path}:{lines[row]}"

    for numbers, fields in _chunks(records):
        lines.extend(numbers)
        limits.require(len(lines), limits.EXAMPLES, f"rows in {path}")
        are_lists = are_lists or list(map(_holds_lists, fields))
        fields = [
            list(map(_parsed, f)) if is_ else f for f, is_ in zip(fields, are_lists, strict=True)
        ]
        columns = columns or _columns(fields, inputs, outputs, settings, signature)
        try:
            for column, values in zip(columns, fields, strict=True):
                column.add(values)
        except BadValueError as error:
            raise SpacetimeError(error.cause, locate(error.row)) from None
    if not columns:
        raise SpacetimeError("the file holds no example", path)
    for column in columns:
        if column.kind == "word" and settings.show != "symbols" and signature is None:
            _require_numerals(column, locate)
        _warn_of_strays(column, locate)
    return Rows(columns[: len(inputs)], columns[len(inputs) :], locate)


def _chunks(records: Iterable[Record]) -> Iterator[tuple[Sequence[int], list[Sequence[Any]]]]:
    rest = iter(records)
    while chunk := list(islice(rest, _CHUNK)):
        numbers, rows = zip(*chunk, strict=True)
        yield numbers, list(zip(*rows, strict=True))


def _holds_lists(values: Sequence[Any]) -> bool:
    """Return whether the cells are lists written out, as pandas saves them."""
    some = [value for value in values[:100] if value != "[]"]
    is_list = [isinstance(value, str) and bool(_LIST.fullmatch(value)) for value in some]
    return 2 * sum(is_list) > len(some) and any("," in value for value in map(str, some))


def _parsed(text: Any) -> Any:
    try:
        return json.loads(text)
    except (TypeError, ValueError, RecursionError):
        return text


def _columns(
    fields: Sequence[Sequence[Any]],
    inputs: Sequence[str],
    outputs: Sequence[str],
    settings: FileSettings,
    signature: Signature | None,
) -> list[Column]:
    problems = len(set(map(repr, zip(*fields[: len(inputs)], strict=True))))
    kinds = [
        _kind(values, problems if k >= len(inputs) else None, settings.show)
        for k, values in enumerate(fields)
    ]
    names = [*inputs, *outputs]
    if signature and len(signature.arrays) == len(names):
        triples = zip(signature.arrays, fields, kinds, strict=True)
        kinds = [_model_kind(signature, *triple) for triple in triples]
    numbers = [values for values, kind in zip(fields, kinds, strict=True) if kind == "number"]
    base = settings.base or _base(numbers, signature)
    if not 2 <= base <= 36:
        raise SpacetimeError(f"base is a whole number from 2 to 36, not {base}")
    return [Column(name, kind, base) for name, kind in zip(names, kinds, strict=True)]


def _kind(values: Sequence[Any], problems: int | None, show: str) -> Kind:
    kind = guess_kind(values, problems)
    if show == "verdict" and problems is not None:
        return "verdict"
    if show == "number" and kind in ("word", "label"):
        numerals = sum(bool(_NUMERAL.fullmatch(str(value))) for value in values)
        return "number" if 2 * numerals > len(values) else kind
    return "word" if show == "symbols" and kind == "number" else kind


def _model_kind(signature: Signature, array: Any, values: Sequence[Any], kind: Kind) -> Kind:
    """Return how to read a column for a model, since few rows may look like another kind."""
    style, letters = signature.styles[array.name], array.alphabet.letters
    if style in ("number", "verdict") and kind not in ("list", "grid"):
        return "number" if style == "number" else "verdict"
    if isinstance(letters, tuple) and kind not in ("list", "grid"):
        return "label" if list(map(str, array.shape)) == ["1"] else "tokens"
    if kind == "number" and not letters and list(map(str, array.shape)) == ["1"]:
        return "value"
    if kind in ("word", "label", "verdict", "tokens") and isinstance(values[0], str):
        is_spaced = " " not in (letters or "") and any(" " in str(value) for value in values)
        return "tokens" if is_spaced else "word"
    return "word" if kind == "number" else kind


def _base(numbers: Sequence[Sequence[Any]], signature: Signature | None) -> int:
    """Return the least base that has every digit, if the file has enough digits to tell."""
    for its in signature.arrays if signature else ():
        if signature and signature.styles[its.name] == "number":
            return min(len(its.alphabet), 36)
    values = [value for some in numbers for value in some]
    if not all(isinstance(value, str) for value in values):
        return 10
    numerals = [value.lower() for value in values if _NUMERAL.fullmatch(value)]
    counts = np.bincount([int(digit, 16) for digit in "".join(numerals)[:100_000]], minlength=16)
    if counts[10:].sum() > counts.sum() // 20:  # a few letters are slips
        return 16
    return max(int(np.flatnonzero(counts[:10])[-1]) + 1, 2) if counts.sum() > _MANY_DIGITS else 10


def _require_numerals(column: Column, locate: Callable[[int], str]) -> None:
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
            "If that is meant, give --set show=symbols",
            locate(int(rows[0])),
        )


def _warn_of_strays(column: Column, locate: Callable[[int], str]) -> None:
    """Name a symbol that occurs just once among many, since it may be a slip."""
    if not column.is_text or len(column.shapes) < _MANY_ROWS:
        return
    if len(strays := [code for code, count in column.counts.items() if count == 1]) in (1, 2):
        row = np.searchsorted(column.starts, (column.codes == strays[0]).argmax(), "right") - 1
        symbol = column.spelling()[strays[0]]
        warn(f"{locate(int(row))}: no other row has {symbol!r} in {column.name}. Is it a slip?")

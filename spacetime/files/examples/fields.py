"""From the records of a file, each a list of fields, to columns of inputs and outputs."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.examples import ChosenFields
from spacetime.core.notation.signatures import Signature
from spacetime.files.examples import missing
from spacetime.files.examples.cells import LabelSpeller, Tidier, column_tidier
from spacetime.files.examples.choosing import choose_fields
from spacetime.files.examples.sources import CHUNK, FileSettings, Record, RecordSource
from spacetime.problems.columns import BadValueError, Column, Kind, guess_kind
from spacetime.problems.rows import Rows

_MANY_DIGITS = 200
_NUMERAL = re.compile("[0-9a-fA-F]+")
_NUMBER = re.compile(r"[0-9a-fA-F]+|[-+]?[0-9][-+0-9.,eE ]*")
"""Also the numbers that cannot be read, which are to be refused and not taken for words."""


def source_to_rows(
    source: RecordSource, settings: FileSettings, signature: Signature | None
) -> Rows:
    """Choose the fields, and return them as columns."""
    chosen = choose_fields(source, settings, signature)
    try:
        return _read(source, chosen, settings, signature)
    except SpacetimeError as error:
        # With more than two fields, the fault may lie in the choice.
        choice = f". {chosen.describe()}" if len(source.names) > 2 else ""
        raise SpacetimeError(error.cause + choice, error.place) from None


def _read(
    source: RecordSource, chosen: ChosenFields, settings: FileSettings, signature: Signature | None
) -> Rows:
    names, count, numbers = chosen.inputs + chosen.outputs, len(chosen.inputs), array("q")
    # A model says what its arrays are, if the file has as many.
    model = signature if signature and len(signature.arrays) == len(names) else None

    def locate(row: int) -> str:
        return source.place(numbers[row])

    columns = list[Column]()
    for some, fields in _chunks(source.read(names)):
        start = len(numbers)
        numbers.extend(some)
        limits.require(len(numbers), limits.EXAMPLES, f"rows in {source.path}")
        if not columns:
            tidiers = _tidiers(fields, count, settings, model)
            markers = _markers(fields, settings, model)
        try:
            missing.refuse_markers(names, fields, markers, start)
            fields = [tidy(cells) for tidy, cells in zip(tidiers, fields, strict=True)]
            columns = columns or _columns(
                fields, chosen.inputs, chosen.outputs, settings, signature
            )
            for column, values in zip(columns, fields, strict=True):
                column.add(values)
        except BadValueError as error:
            raise SpacetimeError(error.cause, locate(error.row)) from None
    if not columns:
        raise SpacetimeError("the file holds no example", source.path)
    for place, (column, values) in enumerate(zip(columns, fields, strict=True)):
        has_blanks = model and model.styles[model.arrays[place].name] == "blanks"
        is_text = isinstance(values[0], str) and settings.show != "symbols"
        if is_text and place >= count and not has_blanks:
            missing.refuse_empty_answers(column, columns[:count], locate)
        if column.kind == "word" and settings.show != "symbols" and signature is None:
            missing.require_numerals(column, locate)
        missing.warn_of_strays(column, locate)
    return Rows(columns[:count], columns[count:], locate, fields=chosen)


def _chunks(records: Iterable[Record]) -> Iterator[tuple[Sequence[int], list[Sequence[Any]]]]:
    rest = iter(records)
    while chunk := list(islice(rest, CHUNK)):
        numbers, rows = zip(*chunk, strict=True)
        yield numbers, list(zip(*rows, strict=True))


def _tidiers(
    fields: Sequence[Sequence[Any]], inputs: int, settings: FileSettings, model: Signature | None
) -> list[Tidier]:
    """Return a tidier for each field. The first `inputs` fields are the inputs."""
    letters = set("".join(str(cell) for cells in fields[:inputs] for cell in cells))
    found = []
    for place, cells in enumerate(fields):
        known: Sequence[str] = ()
        is_number, has_points = settings.show == "number", settings.show == "symbols"
        if model:
            known = model.arrays[place].alphabet.letters or ()
            is_number = model.styles[model.arrays[place].name] == "number"
            has_points = not {".", ","}.isdisjoint("".join(known))
        labels = LabelSpeller(letters, known) if place >= inputs else None
        found.append(
            column_tidier(cells, is_number=is_number, has_points=has_points, labels=labels)
        )
    return found


def _markers(
    fields: Sequence[Sequence[Any]], settings: FileSettings, model: Signature | None
) -> list[frozenset[str]]:
    """Return, for each field, the texts that stand for no value."""
    if settings.show == "symbols":
        return [frozenset()] * len(fields)
    alphabets = [a.alphabet.letters or "" for a in model.arrays] if model else [""] * len(fields)
    return list(map(missing.missing_markers, fields, alphabets))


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
        numerals = sum(bool(_NUMBER.fullmatch(str(value))) for value in values)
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

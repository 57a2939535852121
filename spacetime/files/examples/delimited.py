"""Examples in CSV and TSV, where nothing is known beforehand of the delimiter or the header."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from spacetime.black_boxes.rows import Rows
from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.notation.signatures import Signature
from spacetime.core.system.notices import warn
from spacetime.core.system.text import Line, numbered_lines
from spacetime.files.examples.fields import FileSettings, choose_fields, records_to_rows
from spacetime.files.tables import DELIMITERS, Header, Row, pick_columns, read_rows

_SAMPLE, _TITLES = 2000, 20
_NAME = re.compile(r"[^\W\d][\w\s:.()-]*|#")
_USUAL_NAMES = re.compile(
    r"(in|out)(put)?s?|text|word|string|seq(uence)?|source|src|target|tgt|label|result|answer"
    r"|question|id|index|length|split|unnamed: \d+|",
    re.IGNORECASE,
)


def table_to_rows(path: str, settings: FileSettings, signature: Signature | None) -> Rows:
    lines = numbered_lines(path)
    head = list(islice(lines, _SAMPLE))
    delimiter, sample = _split(path, head)
    header = _header(path, sample, delimiter, settings.header, signature)
    rest = chain((line for line in head if line[0] >= header.line), lines)
    rows = islice(read_rows(path, rest, delimiter), int(header.line > 0), None)
    inputs, outputs = choose_fields(path, header.cells[: header.width], settings, signature)
    picked = pick_columns(path, header, rows, inputs + outputs)
    return records_to_rows(path, picked, inputs, outputs, settings, signature)


def _split(path: str, head: Sequence[Line]) -> tuple[str, list[Row]]:
    """Return the delimiter that gives the most rows one width, and the rows."""
    usual, found = "\t" if Path(path).suffix.lower() == ".tsv" else ",", []
    for delimiter in dict.fromkeys(usual + DELIMITERS):
        rows: list[Row] = []
        with suppress(SpacetimeError):  # if it is the right delimiter, this is met again
            rows.extend(read_rows(path, head, delimiter))
        widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
        most = max(widths.values(), default=0)
        found.append((delimiter == usual and 2 * most > len(head), most, delimiter, rows))
    _, most, delimiter, rows = max(found, key=lambda entry: entry[:2])
    if not head:
        raise SpacetimeError("the file holds no example", path)
    if not most:
        list(read_rows(path, head, usual))
        cause = (
            f"{shorten(head[-1][1])!r} has one cell, and an example needs an input and an output"
        )
        raise SpacetimeError(cause, f"{path}:{head[-1][0]}")
    return delimiter, rows


def _width(cells: list[str]) -> int:
    return Header(0, cells, None).width


def _header(
    path: str, rows: list[Row], delimiter: str, stated: bool | None, signature: Signature | None
) -> Header:
    """Return the row that names the columns, under any title, or else names at line 0."""
    ((count, _),) = Counter(len(cells) for _, cells in rows if len(cells) > 1).most_common(1)
    width = max(_width(cells) for _, cells in rows if len(cells) == count)
    wide = (k for k, (_, cells) in enumerate(rows[:_TITLES]) if _width(cells) >= width)
    first = next(wide, 0)
    (line, cells), below = rows[first], [cells for _, cells in rows[first + 1 :]]
    named = [cell for cell in cells if cell]
    may_name = all(map(_NAME.fullmatch, named)) and len(set(named)) == len(named) >= width - 1
    if stated or (stated is None and may_name and _names_columns(cells[:width], below, signature)):
        return Header(line, cells, delimiter)
    is_short = len(named) == width and all(len(cell) == 1 for cell in named)
    if stated is None and may_name and (is_short or any(map(_USUAL_NAMES.fullmatch, named))):
        warn(f"{path}:{line} is read as an example. If it is a header, give --set header=true")
    if stated is None and not may_name and _names_columns(cells[:width], below, None, least=width):
        return Header(line, cells, delimiter)
    names = ["x"] if width == 2 else [f"x{k + 1}" for k in range(width - 1)]
    return Header(0, [*names, "y", *[""] * (count - width)], delimiter)


def _names_columns(
    cells: list[str], below: list[list[str]], signature: Signature | None, least: int = 0
) -> bool:
    """Return whether the cells are usual names, or have characters that their columns lack."""
    known = {array.name for array in signature.arrays} if signature else set()
    if all(_USUAL_NAMES.fullmatch(c) for c in cells) or (known and known <= set(cells)):
        return True
    used = [set("".join(row[k] for row in below if k < len(row))) for k in range(len(cells))]
    foreign = sum(
        any(letter.isalpha() and letter not in symbols for letter in cell) or not cell
        for cell, symbols in zip(cells, used, strict=True)
    )
    return foreign >= (least or len(cells) / 2)

"""The formats of two benchmarks: FLaRe's folders of words, and ARC's pairs of grids."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.system.text import NOT_UTF8, UNDECODED, numbered_lines, read_lines
from spacetime.problems.columns import BadValueError, Column, Kind
from spacetime.problems.rows import Rows

FLARE_WORDS, FLARE_LABELS = "main.tok", "labels.txt"
_COLOURS = range(10)


def flare_to_rows(folder: Path) -> Rows:
    """Return a word and its verdict for each line. A blank line is the empty word."""
    words_path, labels_path = str(folder / FLARE_WORDS), str(folder / FLARE_LABELS)
    words, labels = [text for _, text in read_lines(words_path)], list(numbered_lines(labels_path))
    while len(words) > len(labels) and not words[-1].strip():
        words.pop()
    if len(words) != len(labels) or not words:
        cause = f"{FLARE_WORDS} has {len(words):,} words, and {FLARE_LABELS} {len(labels):,} labels"
        raise SpacetimeError(cause, str(folder))
    for number, text in labels:
        if text.strip() not in ("0", "1"):
            raise SpacetimeError(
                f"a label is 0 or 1, not {shorten(text)!r}", f"{labels_path}:{number}"
            )
    for number in (number for number, text in enumerate(words, 1) if UNDECODED in text):
        raise SpacetimeError(NOT_UTF8, f"{words_path}:{number}")
    word, result = Column("word", "tokens"), Column("result", "verdict")
    for start in range(0, len(words), 20_000):
        word.add(words[start : start + 20_000])
    result.add([text.strip() for _, text in labels])
    return Rows([word], [result], lambda row: f"{words_path}:{row + 1}")


def is_arc(document: Any) -> bool:
    return isinstance(document, dict) and ("train" in document or "test" in document)


def arc_to_rows(documents: Mapping[str, Any], name: str) -> Rows:
    """Return the pairs of these files, pooled. Grids that all have one row are lists."""
    pairs = [pair for path, document in documents.items() for pair in _pairs(path, document)]
    if not pairs:
        raise SpacetimeError("there is no pair with an input and an output", name)
    places, is_test, *sides = zip(*pairs, strict=True)
    is_flat = all(isinstance(grid, list) and len(grid) == 1 for side in sides for grid in side)
    kind: Kind = "list" if is_flat else "grid"
    columns = [Column("input", kind), Column("output", kind)]
    for column, grids in zip(columns, sides, strict=True):
        try:
            column.add([grid[0] for grid in grids] if is_flat else grids)
        except BadValueError as error:
            raise SpacetimeError(error.cause, places[error.row]) from None
    is_coloured = all(set(column.used_codes) <= set(_COLOURS) for column in columns)
    alphabet = _COLOURS if is_coloured else None
    return Rows(columns[:1], columns[1:], places.__getitem__, np.array(is_test), alphabet)


def _pairs(path: str, document: Any) -> Iterator[tuple[str, bool, Any, Any]]:
    if not is_arc(document):
        raise SpacetimeError('this is not in ARC\'s format: it has no "train" pairs', path)
    for part in ("train", "test"):
        if not isinstance(pairs := document.get(part, []), list):
            raise SpacetimeError(f'"{part}" must be a list of pairs', path)
        for number, pair in enumerate(pairs, 1):
            place = f"{path}, {part} pair {number}"
            if isinstance(pair, dict) and "input" in pair and "output" in pair:
                yield place, part == "test", pair["input"], pair["output"]
            elif part == "train" or not isinstance(pair, dict):  # a test's answer may be withheld
                raise SpacetimeError('a pair needs an "input" and an "output"', place)

"""Tell a file or a folder of examples by its name, and read it as a task."""

from pathlib import Path
from typing import Any

from spacetime.black_boxes.rows import Rows, rows_to_task
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.signatures import Signature
from spacetime.core.system.text import NOT_UTF8, UNDECODED, read_text
from spacetime.core.tasks import Task
from spacetime.files.examples import benchmarks
from spacetime.files.examples.delimited import table_to_rows
from spacetime.files.examples.fields import FileSettings
from spacetime.files.examples.json_rows import json_lines_to_rows, parse_json, values_to_rows

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv")


def holds_examples(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES or path.is_dir()


def file_to_task(path: str, settings: FileSettings, signature: Signature | None = None) -> Task:
    """Return the task. With a model's `signature`, the rows are read as its problems."""
    try:
        return rows_to_task(_rows(path, settings, signature), signature)
    except SpacetimeError as error:
        error.place = error.place or (None if path in error.cause else path)
        raise


def _rows(path: str, settings: FileSettings, signature: Signature | None) -> Rows:
    folder, suffix = Path(path), Path(path).suffix.lower()
    if folder.is_dir():
        if any(
            (folder / name).exists() for name in (benchmarks.FLARE_WORDS, benchmarks.FLARE_LABELS)
        ):
            return benchmarks.flare_to_rows(folder)
        if files := sorted(str(f) for f in folder.glob("*.json") if not f.name.startswith(".")):
            return benchmarks.arc_to_rows({file: _document(file) for file in files}, path)
        cause = "this folder holds neither main.tok and labels.txt, nor .json files in ARC's format"
        raise SpacetimeError(cause, path)
    if suffix in (".csv", ".tsv"):
        return table_to_rows(path, settings, signature)
    if suffix != ".json":
        return json_lines_to_rows(path, settings, signature)
    if isinstance(document := _document(path), list):
        values = enumerate(document, 1)
        return values_to_rows(path, values, settings, signature, lambda k: f"{path}, example {k}")
    return benchmarks.arc_to_rows({path: document}, path)


def _document(path: str) -> Any:
    if UNDECODED in (text := read_text(path)):
        raise SpacetimeError(NOT_UTF8, f"{path}:{text[: text.index(UNDECODED)].count(chr(10)) + 1}")
    return parse_json(text, path)

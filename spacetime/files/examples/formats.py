"""Tell a file or a folder of examples by its name, and read it as a task."""

from pathlib import Path

from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.signatures import Signature
from spacetime.core.tasks import Task
from spacetime.files.examples import benchmarks, json_rows
from spacetime.files.examples.delimited import table_source
from spacetime.files.examples.fields import source_to_rows
from spacetime.files.examples.sources import FileSettings
from spacetime.problems.rows import Rows, rows_to_task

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
            return benchmarks.arc_to_rows(
                {file: json_rows.read_document(file) for file in files}, path
            )
        cause = "this folder holds neither main.tok and labels.txt, nor .json files in ARC's format"
        raise SpacetimeError(cause, path)
    if suffix in (".csv", ".tsv"):
        source = table_source(path, settings.header, signature)
    elif json_rows.is_json_lines(path):
        source = json_rows.lines_source(path)
    elif benchmarks.is_arc(document := json_rows.read_document(path)):
        return benchmarks.arc_to_rows({path: document}, path)
    elif isinstance(document, list) and all(isinstance(v, dict | list) for v in document[:1]):
        source = json_rows.array_source(path, document)
    elif suffix == ".json":
        cause = 'this is neither an array of examples, nor ARC\'s "train" and "test" pairs'
        raise SpacetimeError(cause, path)
    else:
        source = json_rows.lines_source(path)
    return source_to_rows(source, settings, signature)

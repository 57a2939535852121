"""Text files and standard input, as UTF-8. A byte that is not UTF-8 becomes `UNDECODED`."""

import io
import sys
from collections.abc import Iterator
from pathlib import Path

from spacetime.core.errors import SpacetimeError

UNDECODED = "\ufffd"
NOT_UTF8 = "this is not UTF-8 text. Save it as UTF-8"

Line = tuple[int, str]
"""A line's number, from 1, and its text without the line break."""


def read_lines(path: str) -> Iterator[Line]:
    """Every line, as it is read. The path `-` is standard input."""
    try:
        raw = io.BytesIO(sys.stdin.buffer.read()) if path == "-" else Path(path).open("rb")  # noqa: SIM115
        with io.TextIOWrapper(raw, "utf-8-sig", errors="replace") as file:
            for number, line in enumerate(file, 1):
                yield number, line.removesuffix("\n")
    except OSError as error:
        raise SpacetimeError(f"cannot read {path}: {error.strerror}") from None


def numbered_lines(path: str) -> Iterator[Line]:
    """The lines that are not blank, of a file that must be UTF-8 throughout."""
    for number, line in read_lines(path):
        if UNDECODED in line:
            raise SpacetimeError(NOT_UTF8, f"{path}:{number}")
        if line.strip():
            yield number, line


def read_text(path: str) -> str:
    return "".join(f"{text}\n" for _, text in read_lines(path))

"""Decide whether an output may replace the file that is already there."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from spacetime.core.errors import SpacetimeError
from spacetime.core.system.atomic import prepare_to_write

_SOURCE_SUFFIXES = (".py", ".cfg", ".pcfg")


@dataclass(frozen=True)
class FileKind:
    """A kind of file that spacetime writes, with the test that tells one from any other file."""

    name: str
    test: Callable[[Path], object]

    def matches(self, path: str | Path) -> bool:
        try:
            return is_file(path) and bool(self.test(Path(path)))
        except (OSError, ValueError, RecursionError):
            return False


def is_file(path: str | Path) -> bool:
    """Return whether this names a plain file. A name that the system refuses names none."""
    try:
        return Path(path).is_file()
    except (OSError, ValueError):
        return False


def first_bytes(path: Path, count: int = 1024) -> bytes:
    with path.open("rb") as file:
        return file.read(count)


def check_replaceable(path: str | Path, kind: FileKind, *, force: bool = False) -> None:
    """Refuse a file that has contents and is of another kind, unless `force` is given."""
    if not force and is_file(path) and Path(path).stat().st_size and not kind.matches(path):
        raise SpacetimeError(
            f"{path} exists, and is not {kind.name} that spacetime wrote, so it is left as it is. "
            "Choose another name, or replace it with --force (force=True in Python)"
        )


def protect_sources(path: str | Path, sources: Iterable[str | Path | None]) -> None:
    """Refuse to write source code, or a file that the job reads. `force` does not lift this."""
    names = [Path(path), Path(path).resolve()] if is_file(path) else [Path(path)]
    if any(name.suffix.lower() in _SOURCE_SUFFIXES for name in names):
        raise SpacetimeError(f"{path} would be written in place of source code")
    for source in sources:
        if source and is_file(source) and is_file(path) and Path(path).samefile(source):
            raise SpacetimeError(
                f"{path} would be written in place of source code or data that this command reads"
            )


def prepare_output(path: str | Path, kind: FileKind, *, force: bool = False) -> None:
    """Check, before the work starts, that a file of this kind may and can be written here."""
    check_replaceable(path, kind, force=force)
    prepare_to_write(path)

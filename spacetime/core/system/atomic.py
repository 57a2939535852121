"""Write a file whole, or not at all."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from spacetime.core.errors import SpacetimeError, shorten

_PROBE_BYTES = 4096


def write_atomically(path: str | Path, contents: bytes, *, overwrite: bool = True) -> None:
    with _draft(path, contents) as (draft, target):
        if overwrite:
            draft.replace(target)
        elif os.path.lexists(target):
            raise SpacetimeError(f"{path} exists already, and is left as it is")
        else:
            target.hardlink_to(draft)


def prepare_to_write(path: str | Path) -> None:
    """Make the folder and write a trial file in it, so as to fail before the work is done."""
    with _draft(path, bytes(_PROBE_BYTES)):
        pass


@contextmanager
def _draft(path: str | Path, contents: bytes) -> Iterator[tuple[Path, Path]]:
    """Yield a temporary file with these contents, and the file that `path` names, beside it."""
    try:
        target = _target(path)
        draft = target.with_name(f".{secrets.token_hex(8)}.partial")
        try:
            with draft.open("wb") as file:
                file.write(contents)
                file.flush()
                os.fsync(file.fileno())
            yield draft, target
        finally:
            with suppress(OSError):
                draft.unlink()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise SpacetimeError(f"cannot write {shorten(str(path), 200)}: {cause}") from None


def _target(path: str | Path) -> Path:
    """Return the plain file, new or old, that `path` names. Its folder is made."""
    if not str(path) or str(path).endswith(os.sep):
        raise SpacetimeError(f"cannot write {str(path)!r}: a file's name is needed")
    with suppress(FileNotFoundError):
        if not stat.S_ISREG(Path(path).stat().st_mode):
            raise SpacetimeError(f"cannot write {path}: it exists, and is not a plain file")
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileNotFoundError):
        target.stat()  # a name that is too long shows only once its folder exists
    return target

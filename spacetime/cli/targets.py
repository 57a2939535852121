"""Check the files that a command is asked to write, before it starts work."""

import json
from collections.abc import Iterable
from pathlib import Path

from spacetime.automata.golly.formats import rule_name
from spacetime.core.errors import SpacetimeError
from spacetime.core.system.overwriting import FileKind, check_replaceable, first_bytes, is_file

_SOURCE_SUFFIXES = (".py", ".cfg", ".pcfg")


def protect_sources(path: str, flag: str, sources: Iterable[str | Path | None]) -> None:
    """Refuse to write source code, or a file that the command reads. `--force` does not help."""
    names = [Path(path), Path(path).resolve()] if is_file(path) else [Path(path)]
    if any(name.suffix.lower() in _SOURCE_SUFFIXES for name in names):
        raise SpacetimeError(f"{flag} {path} would be written in place of source code")
    for source in sources:
        if source and is_file(source) and is_file(path) and Path(path).samefile(source):
            raise SpacetimeError(
                f"{flag} would write {path} in place of source code or data that this command reads"
            )


def _is_legend(path: Path) -> bool:
    legend = json.loads(path.read_bytes())
    return isinstance(legend, dict) and {"generations", "states", "outputs"} <= legend.keys()


_GOLLY = {
    "rule": FileKind("a rule", lambda path: first_bytes(path).startswith(b"@RULE spacetime-")),
    "rle": FileKind("a pattern", lambda path: b", rule = spacetime-" in first_bytes(path)),
    "json": FileKind("a legend", _is_legend),
}


def check_export(folder: str, task_name: str, *, force: bool) -> None:
    for suffix, kind in _GOLLY.items():
        check_replaceable(Path(folder) / f"{rule_name(task_name)}.{suffix}", kind, force=force)

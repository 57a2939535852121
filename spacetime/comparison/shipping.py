"""Pack a task or a learner for a worker's process, and unpack it there."""

import pickle
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spacetime.comparison.jobs import Source
from spacetime.core.errors import SpacetimeError
from spacetime.core.tasks import Task
from spacetime.files.keywords import Unparsed
from spacetime.files.plugins import function_in_file, is_bundled
from spacetime.supervision.learners import Learner
from spacetime.training.sources import loaded_modules


def pack(kind: str, given: Task | Learner | str, options: Mapping[str, Any]) -> Source:
    """Return a name with its options and files, or else an object that has its options already."""
    if not isinstance(given, str):
        beside = [str(given.file.parent)] if isinstance(given, Task) and given.file else []
        pickled = _pickled(given, f"the {kind} {given.name}")
        return Source(name=given.name, pickled=pickled, import_path=_import_path() + beside)
    typed = {key: str(value) for key, value in options.items() if isinstance(value, Unparsed)}
    source = Source(name=given, options=typed)
    if values := {key: value for key, value in options.items() if key not in typed}:
        source.pickled = _pickled(values, f"the options of {given}")
        source.import_path = _import_path()
    if not is_bundled(kind, given):
        given = (function_in_file(given) or [given])[0]
        path = Path(given).resolve()
        modules = loaded_modules(path.parent).values()
        files = {str(module.relative_to(path.parent)): module.read_bytes() for module in modules}
        source.files = dict(sorted((files | {Path(given).name: path.read_bytes()}).items()))
    return source


def unpack(source: Source, folder: Path) -> tuple[Any, dict[str, Any]]:
    """Return the object, or its name or file, and the options to give it. Files go in `folder`."""
    for name, contents in source.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)
    sys.path += [entry for entry in source.import_path if entry not in sys.path]
    try:
        made = pickle.loads(source.pickled) if source.pickled else {}
    except ImportError as error:
        raise SpacetimeError(
            f"a worker cannot import {error.name}, which {source.name} needs. "
            "Install it there, or name a file that lies beside it"
        ) from None
    if not isinstance(made, dict):
        return made, {}
    place = str(folder / Path(source.name).name) if source.files else source.name
    return place, {key: Unparsed(text) for key, text in source.options.items()} | made


def _pickled(thing: object, what: str) -> bytes:
    import cloudpickle  # type: ignore[import-untyped]  # it saves a notebook's functions too

    try:
        return bytes(cloudpickle.dumps(thing))
    except Exception as error:  # an object may refuse in any way
        raise SpacetimeError(
            f"compare trains in other processes, and {what} cannot be sent to them ({error}). "
            "Put it in a file, and give the file's name"
        ) from None


def _import_path() -> list[str]:
    return [str(Path(entry).absolute()) for entry in sys.path]

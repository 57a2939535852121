"""Pack a task or a learner for a worker's process, and unpack it there."""

import io
import pickle
import sys
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from spacetime.core.errors import SpacetimeError
from spacetime.core.tasks import Task
from spacetime.files.keywords import Unparsed
from spacetime.studies.comparison.jobs import Source
from spacetime.supervision.learners import Learner


def pack_name(name: str, options: Mapping[str, Any]) -> Source:
    """Return a bundled name or a path, with its options, for the worker to load."""
    typed = {key: str(value) for key, value in options.items() if isinstance(value, Unparsed)}
    source = Source(name=name, options=typed)
    if values := {key: value for key, value in options.items() if key not in typed}:
        source.pickled = _pickled(values, f"the options of {name}")
        source.import_path = _import_path()
    return source


def pack_object(made: Task | Learner, modules: Iterable[str] = ()) -> Source:
    """Return a pickle of a task or a learner. It holds the code that it needs from `modules`."""
    names = {name.partition(".")[0] for name in modules}
    packages = [sys.modules[name] for name in names - cloudpickle.list_registry_pickle_by_value()]
    for package in packages:
        cloudpickle.register_pickle_by_value(package)
    try:
        kind = "task" if isinstance(made, Task) else "learner"
        pickled = _pickled(made, f"the {kind} {made.name}")
    finally:  # the registry is the whole process's
        for package in packages:
            cloudpickle.unregister_pickle_by_value(package)
    beside = [str(made.file.parent)] if isinstance(made, Task) and made.file else []
    return Source(name=made.name, pickled=pickled, import_path=_import_path() + beside)


def unpack(source: Source) -> tuple[Any, dict[str, Any]]:
    """Return the task or the learner, or else its name, and the options to give it."""
    sys.path += [entry for entry in source.import_path if entry not in sys.path]
    try:
        made = pickle.loads(source.pickled) if source.pickled else {}
    except ImportError as error:
        raise SpacetimeError(
            f"a worker cannot import {error.name}, which {source.name} needs. "
            "Install it there, or put it beside the file that imports it"
        ) from None
    if not isinstance(made, dict):
        return made, {}
    return source.name, {key: Unparsed(text) for key, text in source.options.items()} | made


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Callable[..., Any]:
    return lru_cache(**parameters)(function)  # type: ignore[no-any-return]


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """cloudpickle's, except that a function under `functools.cache` is saved by value too."""

    dispatch_table: Mapping[type, object] = ChainMap(
        {type(cache(len)): lambda f: (_cached, (f.__wrapped__, f.cache_parameters()))},
        cloudpickle.Pickler.dispatch_table,
    )


def _pickled(thing: object, what: str) -> bytes:
    try:
        _Pickler(file := io.BytesIO()).dump(thing)
    except Exception as error:  # an object may refuse in any way
        raise SpacetimeError(
            f"compare trains in other processes, and {what} cannot be sent to them ({error}). "
            "Make that object inside the function that uses it"
        ) from None
    return file.getvalue()


def _import_path() -> list[str]:
    return [str(Path(entry).absolute()) for entry in sys.path]

"""The one place that finds tasks and learners: by a bundled name, or in a user's file."""

import ast
import copy
import importlib
import inspect
import pkgutil
import re
import runpy
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

from spacetime.core.descriptions import first_paragraph
from spacetime.core.errors import SpacetimeError, blame, shorten
from spacetime.core.notation.signatures import Signature
from spacetime.core.system.folders import PLUGINS
from spacetime.core.system.overwriting import is_file
from spacetime.core.system.text import read_text, unpacked_name
from spacetime.core.tasks import Task
from spacetime.files.examples.formats import SUFFIXES, examples_to_task, holds_examples
from spacetime.files.examples.held import HeldExamples, hold
from spacetime.files.examples.sources import FileSettings
from spacetime.files.keywords import checked_keywords, taken_settings
from spacetime.grammar.reading import GrammarError
from spacetime.graphs.functions import function_to_graph_task, takes_a_graph, usual_graph_settings
from spacetime.graphs.matrices import matrix_task
from spacetime.problems.calling import FunctionSolve
from spacetime.problems.functions import function_to_task
from spacetime.problems.parameters import function_name, settings_taker
from spacetime.supervision.learners import Learner

TaskSource = Task | str | Path | Callable[..., Any] | Iterable[Any]
"""A task, its name or file, a function, or examples: an iterable of dicts, or a DataFrame."""

_MODULES = {"aux": "auxiliary"}
"""By bundled name, a module that cannot bear it: Windows allows no file called aux."""


@cache
def bundled(kind: str) -> dict[str, str]:
    """The names of the bundled `task`s or `learner`s, each with the first line of its docstring."""
    found, names = {}, {module: name for name, module in _MODULES.items()}
    for module in pkgutil.iter_modules([str(PLUGINS / f"{kind}s")]):
        # Read and not imported, since most learners import torch.
        path = PLUGINS / f"{kind}s" / module.name
        path = path / "__init__.py" if module.ispkg else path.with_suffix(".py")
        source, name = path.read_text("utf-8"), names.get(module.name, module.name)
        if re.search(rf"^(def {kind}\(|{kind} =)", source, re.MULTILINE):
            found[name.replace("_", "-") if kind == "learner" else name] = _summary(source)
    return found


def _summary(source: str | bytes) -> str:
    return first_paragraph(ast.get_docstring(ast.parse(source)))


def is_bundled(kind: str, name: str) -> bool:
    return any(_plain(known) == _plain(name) for known in bundled(kind))


def _plain(name: str) -> str:
    return name.replace("-", "_")


def load_task(source: TaskSource, /, **settings: Any) -> Task:
    """Return the task in a file, or the bundled one. Keywords go to its `task` function.

    The source may also be a plain function, its name as `file.py:name`, or examples: a file, a
    folder, a DataFrame or any iterable of dicts. The keywords are then settings, such as `base`,
    `symbols` and `output`.

    >>> load_task("multiply", base=2).settings
    {'base': 2}
    >>> def add(a: int, b: int) -> int:
    ...     return a + b
    >>> load_task(add).signature.outputs[0].shape
    (maximum(n, m) + 1,)
    >>> load_task({"word": f"{k:b}", "odd": k % 2 == 1} for k in range(50)).examples.fields.outputs
    ['odd']
    """
    return configured_task(source, settings)


def configured_task(
    source: TaskSource,
    settings: Mapping[str, Any],
    signature: Signature | None = None,
) -> Task:
    """Return the task.

    For a model, give its `signature`. A function or examples are then read as its problems, and
    settings that the task does not take are dropped.
    """
    given: TaskSource | HeldExamples = source
    if isinstance(source, Iterable) and not (isinstance(source, str | bytes) or callable(source)):
        given = hold(source)
    made = _configured(given, settings, signature)
    is_fitted = made.examples or isinstance(made.total_solve, FunctionSolve)
    if is_fitted and not (isinstance(source, Task) or made.signature.is_finite):
        made.in_symbols = partial(_configured, given, {**settings, "answers": "symbols"}, None)
    return made


def _configured(
    source: TaskSource | HeldExamples,
    settings: Mapping[str, Any],
    signature: Signature | None,
) -> Task:
    leniently = signature is not None
    if isinstance(source, Task):
        if settings and not leniently:
            raise SpacetimeError("settings go with a task's name or file, and not with a Task")
        return source
    if callable(source):
        return _function_task(source, settings, signature)
    if isinstance(source, HeldExamples):
        return _examples_task(source, settings, signature)
    if not isinstance(source, str | PathLike):
        kind = type(source).__name__
        raise SpacetimeError(
            f"a task is a Task, a function, examples, a file or a bundled name, and not {kind}"
        )
    if named := function_in_file(str(source)):
        made = _function_task(named_function(*named), settings, signature)
        made.name, made.file = named[1], Path(named[0]).absolute()
        return made
    reader = _readers().get(unpacked_name(source).suffix.lower())
    if reader and not Path(source).is_dir():
        return _read_task(str(source), *reader, settings, signature)
    if not is_bundled("task", str(source)) and holds_examples(Path(source)):
        return _examples_task(str(source), settings, signature)
    definition, filename, name = _definition("task", str(source))
    settings = taken_settings(definition, settings) if leniently else settings
    defined: object = None
    if isinstance(definition, Task):
        defined, keywords = definition, checked_keywords(lambda: None, settings, "set", filename)
    elif callable(definition):
        keywords = checked_keywords(definition, settings, "set", filename)
        with _blaming(filename, "the task function"):
            defined = definition(**keywords)
    if not isinstance(defined, Task):
        raise SpacetimeError("`task` must be a Task, or a function that returns one", filename)
    made = copy.copy(defined)  # a bundled module hands every caller the same one
    made.name, made.settings = name or Path(source).stem, keywords
    made.summary = _summary(Path(filename).read_bytes())
    made.recipe = (name, keywords) if name else made.recipe
    made.file = None if is_bundled("task", str(source)) else Path(source).absolute()
    return made


def function_in_file(source: str) -> tuple[str, str] | None:
    """Return the file and the name, if the source is written `file.py:name`."""
    file, _, name = source.rpartition(":")
    return (file, name) if file.lower().endswith(".py") else None


def named_function(file: str, name: str) -> Callable[..., Any]:
    if not is_file(file):
        raise SpacetimeError("there is no such file", shorten(file, 200))
    contents = _run_file(file, "task")
    if not callable(function := contents.get(name)):
        known = _function_names(contents)
        close = get_close_matches(name, known, 1)
        advice = f"Did you mean {close[0]}?" if close else f"It has {', '.join(known) or 'none'}"
        raise SpacetimeError(f"the file defines no function named {name!r}. {advice}", file)
    return function  # type: ignore[no-any-return]


def functions_in_file(source: str | Path) -> list[Callable[..., Any]]:
    """Return the public functions of a Python file that defines no `task`, or else none."""
    if not (str(source).lower().endswith(".py") and is_file(source)):
        return []
    contents = _run_file(str(source), "task")
    return [] if "task" in contents else [contents[name] for name in _function_names(contents)]


def _function_names(contents: Mapping[str, Any]) -> list[str]:
    functions = {name: value for name, value in contents.items() if inspect.isfunction(value)}
    return [n for n, f in functions.items() if f.__module__ == contents["__name__"] and n[0] != "_"]


def _function_task(
    function: Callable[..., Any], settings: Mapping[str, Any], signature: Signature | None
) -> Task:
    is_on_graphs, name = takes_a_graph(function), function_name(function)
    taker = settings_taker(function, *[usual_graph_settings] * is_on_graphs)
    keywords = checked_keywords(
        taker, taken_settings(taker, settings) if signature else settings, "set", name
    )
    if is_on_graphs:
        made = matrix_task(function_to_graph_task(function, keywords))
    else:
        made = function_to_task(function, keywords, signature)
    made.name, made.settings = name, keywords
    if callable(sample := keywords.get("sample")):  # a model's record can hold only its name
        made.settings = keywords | {"sample": function_name(sample)}
    made.summary = first_paragraph(inspect.getdoc(function))
    return made


def _examples_task(
    given: str | HeldExamples, settings: Mapping[str, Any], signature: Signature | None
) -> Task:
    if signature:  # whether there is a header is a fact about the other file
        settings = {
            k: v for k, v in taken_settings(FileSettings, settings).items() if k != "header"
        }
    place = given if isinstance(given, str) else given.name
    keywords = checked_keywords(FileSettings, settings, "set", place)
    made = examples_to_task(given, FileSettings(**keywords), signature)
    made.name, made.settings = "examples", keywords
    if isinstance(given, str):
        made.file = Path(given).absolute()
        made.name = unpacked_name(made.file.resolve()).stem
    return made


def _readers() -> dict[str, tuple[str, str]]:
    return dict(importlib.import_module("spacetime.tasks").READERS)


def _read_task(
    path: str, name: str, key: str, settings: Mapping[str, Any], signature: Signature | None
) -> Task:
    """Return a bundled task, given the text of a file as one of its keywords."""
    text = read_text(path)
    try:
        made = configured_task(name, {**settings, key: text}, signature)
    except GrammarError as error:
        raise SpacetimeError(error.fault, f"{path}:{error.line}:{error.column}") from None
    except SpacetimeError as error:
        raise SpacetimeError(error.cause, path) from None
    made.name, made.file, made.summary = unpacked_name(path).stem, Path(path).absolute(), ""
    made.settings = {other: value for other, value in made.settings.items() if other != key}
    return made


def learner_class(source: type[Learner] | str | Path) -> type[Learner]:
    if isinstance(source, type) and issubclass(source, Learner):
        return source
    if not isinstance(source, str | PathLike):
        kind = source.__name__ if isinstance(source, type) else type(source).__name__
        raise SpacetimeError(f"a learner is a Learner, a file or a bundled name, and not {kind}")
    definition, filename, _ = _definition("learner", str(source))
    if not (isinstance(definition, type) and issubclass(definition, Learner)):
        raise SpacetimeError("`learner` must be a subclass of Learner", filename)
    return definition


def configured_learner(
    source: Learner | type[Learner] | str | Path, options: Mapping[str, Any]
) -> Learner:
    if isinstance(source, Learner):
        if options:
            raise SpacetimeError("options go with a learner's name; give a Learner its own")
        return source
    definition = learner_class(source)
    place = source.__name__ if isinstance(source, type) else str(source)
    keywords = checked_keywords(definition, options, "option", place)
    with _blaming(place, "the learner"):
        return definition(**keywords)


def _definition(kind: str, source: str) -> tuple[Any, str, str | None]:
    """Return what the file defines, the file's name, and its bundled name if it has one."""
    path = Path(source)
    if is_bundled(kind, source):
        module = importlib.import_module(
            f"spacetime.{kind}s.{_plain(_MODULES.get(source, source))}"
        )
        return getattr(module, kind), str(module.__file__), _plain(source)
    if not path.is_file():
        names = ", ".join(bundled(kind))
        raise SpacetimeError(f"{source} is neither a file nor a bundled {kind} ({names})")
    if path.suffix.lower() != ".py":
        suffixes = ", ".join([".py", *((*_readers(), *SUFFIXES) if kind == "task" else ())])
        raise SpacetimeError(
            f"unknown type of file. The name of a {kind} file ends in {suffixes}", source
        )
    if kind not in (contents := _run_file(source, kind)):
        cause = f"the file defines no `{kind}`. End it with: {kind} = ..."
        if kind == "task" and (functions := _function_names(contents)):
            cause += f", or name one of its functions, as in {source}:{functions[0]}"
        raise SpacetimeError(cause, source)
    twin = PLUGINS / f"{kind}s" / path.name
    is_twin = twin.is_file() and twin.read_bytes() == path.read_bytes()
    return contents[kind], source, path.stem if is_twin else None


def _run_file(path: str, kind: str) -> dict[str, Any]:
    folder = str(Path(path).resolve().parent)
    sys.path.append(folder)  # for the file's own helpers; last, so that it shadows nothing
    try:
        with _blaming(path, "the file"):
            return runpy.run_path(path, run_name=f"spacetime_{kind}_file")
    finally:
        sys.path.remove(folder)


@contextmanager
def _blaming(filename: str, what: str) -> Iterator[None]:
    try:
        yield
    except SyntaxError as error:
        place = f"{error.filename or filename}:{error.lineno or 1}"
        raise SpacetimeError(f"syntax error: {error.msg}", place) from None
    except (Exception, SystemExit) as error:
        raise blame(error, what, filename) from error

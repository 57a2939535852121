"""Digests of the code and the data files that a task and a learner are made from."""

import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path
from types import CodeType

from spacetime.core.space.layouts import Layout
from spacetime.core.system.calls import limiting_calls
from spacetime.core.system.folders import PACKAGE, PLUGINS
from spacetime.core.system.overwriting import is_file
from spacetime.core.tasks import Task
from spacetime.supervision.learners import Learner
from spacetime.supervision.problem_sets import ProblemSet

_PLUGINS = [(PLUGINS / name).resolve() for name in ("tasks", "encodings", "learners")]
_LIBRARIES = [
    PACKAGE.resolve(),
    *(Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib")),
]


def fingerprint(task: Task, size: int, *facts: object) -> str:
    """Return a digest of `facts`, and of the task's layouts, recurrences and some answers."""
    problem_set = ProblemSet(task, size)
    with limiting_calls():
        batches = [problem_set.batch(step, 16) for step in range(8)]
    parts = [
        task.name,
        task.settings,
        [e if isinstance(e, Layout) else e.name for e in task.encodings],
        size,
        facts,
    ]
    parts += [(b.inputs.tolist(), b.outputs.tolist()) for b in batches]
    parts += [
        (r.name, list(map(str, r.ports)), r.body)
        for r in (task.program.recurrences if task.program else ())
    ]
    return hashlib.sha256(repr([parts, version("computational-spacetime")]).encode()).hexdigest()


def code_digest(task: Task, learner: Learner, files: Iterable[str] = ()) -> str:
    """Return a digest of the code that defines a task and a learner, wherever its files lie.

    `files` are the files that they were loaded from. A package's `__init__.py` stands for all of
    its modules. The other modules that the code imports are in `module_digests`.
    """
    found = _defining_files(task, learner, files)
    packages = [path.parent for path in found if path.name == "__init__.py"]
    found |= {module for package in packages for module in package.rglob("*.py")}
    # Code typed into a notebook has no file.
    typed = [_instructions(code) for code in _functions(task, learner) if _is_fileless(code)]
    return hashlib.sha256(repr([sorted(map(file_digest, found)), typed]).encode()).hexdigest()


def input_digests(task: Task, learner: Learner, files: Iterable[str] = ()) -> dict[str, str]:
    """Return digests of the examples, of the files that options name, and of helper modules."""
    rows = hashlib.sha256()
    paths = {f"the task's {name}": path for name, path in named_files(task.settings).items()}
    for number, batch in enumerate(task.examples.training if task.examples else ()):
        rows.update(repr((number, batch.sizes)).encode() + batch.inputs.tobytes())
        rows.update(batch.outputs.tobytes())
    paths |= {f"the learner's {name}": path for name, path in named_files(vars(learner)).items()}
    found = {name: file_digest(path) for name, path in paths.items()}
    found |= module_digests(task, learner, files)
    return found | ({"the examples": rows.hexdigest()} if task.examples else {})


def source_files(names: Iterable[object], options: Mapping[str, object]) -> list[str]:
    """Return the files among these names, and the file that the option `data` names."""
    return [
        str(n) for n in (*names, options.get("data")) if isinstance(n, str | Path) and is_file(n)
    ]


def named_files(options: Mapping[str, object]) -> dict[str, Path]:
    """Return the options whose values are the names of files."""
    return {k: Path(v) for k, v in options.items() if isinstance(v, str | Path) and is_file(v)}


def helper_modules(task: Task, learner: Learner, files: Iterable[str] = ()) -> dict[str, Path]:
    """Return, by name, the modules that have been imported from beside the user's own files."""
    folders = set[Path]()
    for path in _defining_files(task, learner, files):
        if not any(map(path.is_relative_to, _PLUGINS)):
            outside = (folder for folder in path.parents if not is_file(folder / "__init__.py"))
            folders |= {path.parent, next(outside, path.parent)}
    found = {}
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(file, str) and name.partition(".")[0] != "spacetime":
            stem = name.replace(".", "/")
            if any(file in (f"{at}/{stem}.py", f"{at}/{stem}/__init__.py") for at in folders):
                found[name] = Path(file)
    return found


def module_digests(task: Task, learner: Learner, files: Iterable[str] = ()) -> dict[str, str]:
    """Return a digest of each of the `helper_modules`, in the order of their names."""
    modules = sorted(helper_modules(task, learner, files).items())
    return {f"the module {name}": file_digest(path) for name, path in modules}


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""  # whatever needs the file will say so


def _defining_files(task: Task, learner: Learner, files: Iterable[str]) -> set[Path]:
    lines = [*(array.line for array in task.arrays), *(each.line for each in task.encodings)]
    modules = [sys.modules.get(kind.__module__) for kind in _classes(task, learner)]
    names = [*files, *(code.co_filename for code in _functions(task, learner))]
    names += [line.rpartition(":")[0] for line in lines if line]
    names += [getattr(module, "__file__", None) or "" for module in modules]
    return _editable(map(Path, set(names)))


def _classes(task: Task, learner: Learner) -> list[type]:
    return [kind for thing in (learner, *task.encodings) for kind in type(thing).__mro__]


def _functions(task: Task, learner: Learner) -> Iterator[CodeType]:
    own = [
        task.total_solve,
        getattr(domain := task.signature.domain, "test", domain),
        task.sample,
        task.hard,
        task.has_member,
        task.chain,
    ]
    methods = [method for kind in _classes(task, learner) for method in vars(kind).values()]
    for function in (*own, *task.intermediates.values(), *methods):
        inner = function.func if isinstance(function, partial) else function
        is_wrapper = "__wrapped__" in getattr(inner, "__dict__", ())
        if (
            callable(inner)
            and (inspect.isroutine(inner) or is_wrapper)
            and (code := getattr(inspect.unwrap(inner), "__code__", None))
        ):
            yield code


def _is_fileless(code: CodeType) -> bool:
    return not is_file(code.co_filename)


def _instructions(value: object) -> object:
    """Return compiled code as data that is the same in every process."""
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, list(map(_instructions, value.co_consts))
    return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)


def _editable(paths: Iterable[Path]) -> set[Path]:
    """Return the files among these that are a user's or a plug-in's, and no library's."""

    def is_in(path: Path, folders: list[Path]) -> bool:
        return any(map(path.is_relative_to, folders))

    files = {path.resolve() for path in paths if is_file(path)}
    return {path for path in files if is_in(path, _PLUGINS) or not is_in(path, _LIBRARIES)}

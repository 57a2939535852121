"""The public names, with the syntax that defines each and its members.

A class has its constructor or its fields, its abstract methods, and the members that its docstring
names in backticks. In `spacetime.nn`, it also has every public member that has a docstring.
"""

import ast
import dataclasses
import importlib.util
import inspect
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from types import ModuleType
from typing import NamedTuple

from pydantic import BaseModel

MODULES = (
    "spacetime",
    "spacetime.results",
    "spacetime.nn",
    "spacetime.search",
    "spacetime.nn.intervals",
)


class Entry(NamedTuple):
    """A public name or a member, with the syntax that defines it and the module that holds that."""

    name: str
    node: ast.stmt | None
    module: ModuleType
    doc: str
    members: tuple["Entry", ...] = ()


def public_modules() -> list[ModuleType]:
    found = [name for name in MODULES if importlib.util.find_spec(name)]
    return [m for m in map(importlib.import_module, found) if hasattr(m, "__all__")]


@cache
def syntax(module: ModuleType) -> ast.Module:
    return ast.parse(inspect.getsource(module))


def definitions(body: list[ast.stmt], module: ModuleType) -> dict[str, Entry]:
    """Return what these statements define. A string under an assignment is its docstring."""
    found = {}
    for node, after in pairwise([*body, None]):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            found[node.name] = Entry(node.name, node, module, ast.get_docstring(node) or "")
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            name = ast.unparse(target).removeprefix("self.")
            text = getattr(after.value, "value", "") if isinstance(after, ast.Expr) else ""
            doc = inspect.cleandoc(text) if isinstance(text, str) else ""
            found[name] = Entry(name, node, module, doc)
    return found


def source_of(thing: object) -> Entry:
    module = inspect.getmodule(thing)
    return definitions(syntax(module).body, module)[thing.__name__]


def members(kind: type) -> tuple[Entry, ...]:
    known: dict[str, Entry] = {}
    for base in (b for b in kind.__mro__[::-1] if b.__module__.startswith("spacetime")):
        _, node, module, _, _ = source_of(base)
        own = definitions(node.body, module)
        attributes = definitions(own["__init__"].node.body, module) if "__init__" in own else {}
        typed = {n: e for n, e in attributes.items() if isinstance(e.node, ast.AnnAssign)}
        known |= typed | {n: e for n, e in own.items() if e.doc or n not in known or n[0] == "_"}
    shown = {"__init__", *re.findall(r"`(\w+)[`(]", kind.__doc__ or "")}
    shown |= {name for name in getattr(kind, "__abstractmethods__", ()) if name[0] != "_"}
    if kind.__module__.startswith("spacetime.nn"):
        own = (e for e in known.values() if e.module.__name__.startswith("spacetime.nn"))
        shown |= {entry.name for entry in own if entry.doc and entry.name[0] != "_"}
    if issubclass(kind, BaseModel):
        shown |= set(kind.model_fields)
    elif dataclasses.is_dataclass(kind) and not inspect.isabstract(kind):
        shown |= {field.name for field in dataclasses.fields(kind) if field.init}
    shown |= set(getattr(kind, "_fields", ()))
    return tuple(entry for name, entry in known.items() if name in shown)


def importable(module: ModuleType) -> set[str]:
    """Return `__all__`, each name that is imported as itself, and each documented type alias."""
    body = syntax(module).body
    imported = (alias for node in body if isinstance(node, ast.ImportFrom) for alias in node.names)
    return {
        *module.__all__,
        *(alias.name for alias in imported if alias.asname == alias.name),
        *(
            name
            for name, entry in definitions(body, module).items()
            if entry.doc and isinstance(entry.node, ast.Assign | ast.AnnAssign) and name[0] != "_"
        ),
    }


def entries(module: ModuleType, names: set[str]) -> Iterator[Entry]:
    """Yield these names of the module: functions, then classes, then the rest."""
    assigned, found = definitions(syntax(module).body, module), []
    for name in sorted(names):
        thing = getattr(module, name)
        if name in assigned and not isinstance(assigned[name].node, ast.FunctionDef | ast.ClassDef):
            found.append((2, assigned[name]._replace(node=None)))
        elif inspect.isfunction(inspect.unwrap(thing)):
            found.append((0, source_of(inspect.unwrap(thing))._replace(name=name)))
        elif inspect.isclass(thing) and thing.__module__.startswith("spacetime"):
            entry = source_of(thing)
            # A dataclass makes up a docstring for itself.
            doc = entry.doc or ("" if dataclasses.is_dataclass(thing) else thing.__doc__ or "")
            found.append((1, entry._replace(name=name, doc=doc, members=members(thing))))
        elif inspect.ismodule(thing):
            found.append((2, Entry(name, None, module, thing.__doc__ or "")))
        else:
            found.append((2, Entry(name, None, module, f"`{thing}`".replace("typing.", ""))))
    return (entry for _, entry in sorted(found, key=lambda pair: pair[0]))

"""From annotations as they are written, perhaps as text, to the types that they stand for."""

import ast
import inspect
import linecache
import types
import typing
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import numpy.typing as npt

# Code that was typed at a prompt has no source in which to find its imports.
_USUAL_NAMES = {name: getattr(typing, name) for name in typing.__all__}
_USUAL_NAMES |= {"np": np, "npt": npt, "NDArray": npt.NDArray}


class AnnotationScope:
    """The names that a function's annotations may use."""

    def __init__(self, function: Callable[..., Any]) -> None:
        inner = inspect.unwrap(getattr(function, "func", function))  # a partial has `func`
        self._function = inner if inspect.isroutine(inner) else type(inner).__call__
        self._globals: dict[str, Any] = getattr(self._function, "__globals__", {})

    def evaluate(self, annotation: Any) -> Any:
        """Return the type, or the annotation's text if it cannot be evaluated."""
        with suppress(Exception):
            return _evaluated(annotation, self._globals)
        with suppress(Exception):
            return _evaluated(annotation, self._checker_names)
        return getattr(annotation, "__forward_arg__", annotation)

    @cached_property
    def _checker_names(self) -> dict[str, Any]:
        """The names that a type checker sees, which include those under `if TYPE_CHECKING:`."""
        names = _USUAL_NAMES | self._globals
        path = self._function.__code__.co_filename
        linecache.checkcache(path)
        for node in ast.parse("".join(linecache.getlines(path))).body:
            if isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING"):
                for statement in node.body:
                    with suppress(Exception):  # it may import what is not installed
                        exec(compile(ast.Module([statement], []), path, "exec"), names)
        return names


def _evaluated(annotation: Any, names: dict[str, Any]) -> Any:
    holder = types.SimpleNamespace(__annotations__={"it": annotation})
    # With local names of its own, typing does not reuse what the same text meant in another file.
    return typing.get_type_hints(holder, names, {}, include_extras=True)["it"]


def bare_type(annotation: Any) -> Any:
    """Return the type under `Annotated`, `NewType` or an alias. Of a union, return the first."""
    origin, items = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Annotated, typing.Union, types.UnionType):
        return bare_type(next(item for item in items if item is not types.NoneType))
    if isinstance(annotation, typing.NewType):
        return bare_type(annotation.__supertype__)
    if hasattr(annotation, "__value__"):  # made by a `type` statement
        value = annotation.__value__
        return bare_type(value[items] if items else value)
    return annotation

"""The types that a function may ask for, and how a plain value becomes each of them."""

import inspect
import sys
import typing
from collections import abc, deque
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from spacetime.problems.annotations import bare_type
from spacetime.problems.columns import Kind

_CONTAINERS: dict[Any, Callable[[Any], Any]] = {
    list: list,
    tuple: tuple,
    deque: deque,
    abc.Sequence: list,
    abc.MutableSequence: list,
    abc.Collection: list,
    abc.Iterable: list,
    abc.Iterator: iter,
}
_SEQUENCE_OF: dict[Kind, Kind] = {
    "number": "list",
    "verdict": "list",
    "word": "tokens",
    "list": "grid",
}


class InputType(NamedTuple):
    """What an annotation asks for."""

    kind: Kind
    convert: Callable[[Any], Any]
    """From a plain number, text or list to a new value of the type."""
    is_boolean: bool = False
    """Whether it is a truth value, or holds them."""
    may_be_grid: bool = False
    """Whether it is an array whose number of axes is not stated."""


def input_type(annotation: Any) -> InputType | None:
    """Return how to pass a parameter with this annotation, or None if it cannot be an input."""
    annotation = bare_type(annotation)
    origin, items = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if origin is bool:
        return InputType("verdict", bool, is_boolean=True)
    if origin is int:
        return InputType("number", int)
    if origin in (str, Any, inspect.Parameter.empty):
        return InputType("word", str)
    if origin is np.ndarray:
        return _array_type(*items)
    if (torch := sys.modules.get("torch")) and origin is torch.Tensor:
        return InputType("list", partial(torch.tensor, dtype=torch.int64), may_be_grid=True)
    if not isinstance(origin, type) or origin not in _CONTAINERS:
        return None
    if origin is tuple and items and items[-1] is not ...:  # its length cannot grow
        return None
    item = input_type(items[0] if items and items[0] is not Any else int)
    if item is None or item.kind not in _SEQUENCE_OF:
        return None
    convert = partial(_collect, _CONTAINERS[origin], item.convert)
    return InputType(_SEQUENCE_OF[item.kind], convert, item.is_boolean)


def _collect(container: Callable[[Any], Any], convert: Callable[[Any], Any], items: Any) -> Any:
    return container(map(convert, items))


def _array_type(shape: Any = Any, dtype: Any = Any) -> InputType | None:
    """Return the type of `np.ndarray[shape, dtype]`. It is a list, unless `shape` has two axes."""
    axes = typing.get_args(bare_type(shape))
    count = 0 if ... in axes else len(axes)
    scalar = next(iter(typing.get_args(dtype)), None)
    scalar = typing.get_origin(scalar) or scalar
    if scalar is np.floating:
        scalar = np.float64
    elif scalar not in np.sctypeDict.values():  # unstated, or a family such as np.integer
        scalar = np.int64
    if count > 2 or np.dtype(scalar).kind not in "biuf":
        return None
    kind: Kind = "grid" if count == 2 else "list"
    return InputType(
        kind, partial(np.array, dtype=scalar), scalar is np.bool_, may_be_grid=not count
    )

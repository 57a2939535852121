"""What a function's annotations say of its inputs, and which settings it takes."""

import inspect
import re
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from spacetime.black_boxes.columns import Kind
from spacetime.black_boxes.signatures import Values
from spacetime.core.errors import SpacetimeError, defining_line

_SEQUENCES = (list, tuple, Sequence, Iterable)
_MOST_BASE = 36


@dataclass(frozen=True)
class Input:
    """A parameter that has no default."""

    name: str
    kind: Kind
    annotation: Any
    is_keyword: bool

    def container(self, items: list[Any]) -> Any:
        """Return the list as the type that the function asks for."""
        origin = typing.get_origin(self.annotation) or self.annotation
        return (
            np.array(items) if origin is np.ndarray else tuple(items) if origin is tuple else items
        )


def _usual(
    base: int = 10, symbols: str = "0123456789", values: int = 2, output_symbols: str = ""
) -> None:
    """The settings that every function has."""


def function_name(function: Callable[..., Any]) -> str:
    name = getattr(getattr(function, "func", function), "__name__", "")
    return name if name.isidentifier() else "function"


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    with suppress(NameError, AttributeError, SyntaxError, TypeError, ValueError):
        return inspect.signature(function, eval_str=True)
    try:
        return inspect.signature(function)
    except (TypeError, ValueError):
        raise SpacetimeError(
            f"the parameters of {function_name(function)} cannot be read. "
            "Call it from a function of your own"
        ) from None


def _defaults(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    return {n: p for n, p in _signature(function).parameters.items() if p.default is not p.empty}


def settings_taker(function: Callable[..., Any]) -> Callable[..., None]:
    """Return a function whose keywords are the usual settings, and parameters with defaults."""

    def taker() -> None: ...

    named = dict(inspect.signature(_usual).parameters) | _defaults(function)
    keywords = [p.replace(kind=p.KEYWORD_ONLY) for p in named.values()]
    vars(taker).update(__signature__=inspect.Signature(keywords), __wrapped__=function)
    return taker


def split_settings(
    function: Callable[..., Any], given: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return every usual setting, and the keywords to call the function with."""
    own, usual = _defaults(function), {}
    for name, parameter in _defaults(_usual).items():
        is_shared = name in own and type(own[name].default) is type(parameter.default)
        usual[name] = given.get(name, (own[name] if is_shared else parameter).default)
    for name, most in (("base", _MOST_BASE), ("values", 1 << 16)):
        if not isinstance(usual[name], int) or not 2 <= usual[name] <= most:
            cause = f"{name} is a whole number from 2 to {most:,}, not {usual[name]!r}"
            raise SpacetimeError(cause, defining_line(function))
    return usual, {name: value for name, value in given.items() if name in own}


def function_inputs(function: Callable[..., Any]) -> list[Input]:
    found, name = [], function_name(function)
    for p in _signature(function).parameters.values():
        if p.default is p.empty and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL):
            if (kind := _kind(p.annotation)) is None:
                raise SpacetimeError(
                    f"{p.name}, in {name}, is annotated {inspect.formatannotation(p.annotation)}. "
                    "An input is int, str, bool, list[int], list[str] or list[list[int]]",
                    defining_line(function),
                )
            found.append(Input(p.name, kind, p.annotation, p.kind is p.KEYWORD_ONLY))
    if not found:
        cause = f"{name} has no input. A parameter with a default is a setting"
        raise SpacetimeError(cause, defining_line(function))
    return found


def _kind(annotation: Any) -> Kind | None:
    plain: dict[Any, Kind] = {int: "number", bool: "verdict", str: "word", Any: "word"}
    origin, items = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if origin is np.ndarray:
        return "list"
    if origin not in _SEQUENCES:
        return "word" if annotation is inspect.Parameter.empty else plain.get(annotation)
    if origin is tuple and items and items[-1] is not ...:
        return None
    of_items: dict[Kind | None, Kind] = {"number": "list", "verdict": "list", "list": "grid"}
    of_items["word"] = "tokens"
    return of_items.get(_kind(items[0])) if items else "list"


def result_types(function: Callable[..., Any]) -> list[Any] | None:
    """Return the annotation of each output, if the function states them."""
    annotation = _signature(function).return_annotation
    if annotation in (inspect.Signature.empty, Any, tuple) or isinstance(annotation, str):
        return None
    items = typing.get_args(annotation)
    is_several = typing.get_origin(annotation) is tuple and items and items[-1] is not ...
    return list(items) if is_several else [annotation]


def input_values(given: Input, usual: Mapping[str, Any]) -> Values:
    if given.kind in ("word", "tokens"):
        return symbol_list(usual["symbols"], are_words=given.kind == "tokens")
    return range({"number": usual["base"], "verdict": 2}.get(given.kind, usual["values"]))


def symbol_list(symbols: str | Sequence[str], *, are_words: bool) -> list[str]:
    """Return the symbols of a setting. Words have commas or spaces between them."""
    if not isinstance(symbols, str | list | tuple) or not symbols:
        raise SpacetimeError(f"symbols are given as text, such as abc, and not as {symbols!r}")
    if are_words and isinstance(symbols, str) and re.search(r"[\s,]", symbols):
        return re.findall(r"[^\s,]+", symbols)
    return list(symbols)

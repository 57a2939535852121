"""What a function's annotations say of its inputs, and which settings it takes."""

import inspect
import re
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError, defining_line
from spacetime.core.notation.alphabets import Alphabet
from spacetime.problems.annotations import AnnotationScope, bare_type
from spacetime.problems.columns import Kind
from spacetime.problems.input_types import input_type
from spacetime.problems.signatures import Values

_MOST_BASE = 36
_RANGE = re.compile(r"([-+]?\d{1,20}) *\.\. *([-+]?\d{1,20})")
_INTEGERS = {"natural": Alphabet.integers(0), "all": Alphabet.integers()}


@dataclass(frozen=True)
class Input:
    """A parameter that has no default. `InputType` describes the fields after its name."""

    name: str
    kind: Kind
    convert: Callable[[Any], Any]
    is_boolean: bool
    may_be_grid: bool
    is_keyword: bool


def _usual(
    base: int = 10,
    symbols: str = "0123456789",
    values: int | str = 2,
    output_symbols: str = "",
    answers: Literal["", "integers", "symbols"] = "",
    sample: str = "",
) -> None:
    """The settings that every function has."""


def function_name(function: Callable[..., Any]) -> str:
    name = getattr(getattr(function, "func", function), "__name__", "")
    return name if name.isidentifier() else "function"


def evaluated_signature(function: Callable[..., Any]) -> inspect.Signature:
    """Return the signature, with every annotation that can be evaluated as a type."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        raise SpacetimeError(
            f"the parameters of {function_name(function)} cannot be read. "
            "Call it from a function of your own"
        ) from None
    scope = AnnotationScope(function)
    return signature.replace(
        parameters=[
            p.replace(annotation=scope.evaluate(p.annotation))
            for p in signature.parameters.values()
        ],
        return_annotation=scope.evaluate(signature.return_annotation),
    )


def _defaults(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    return {
        n: p
        for n, p in evaluated_signature(function).parameters.items()
        if p.default is not p.empty
    }


def settings_taker(
    function: Callable[..., Any], usual: Callable[..., None] = _usual
) -> Callable[..., None]:
    """Return a function whose keywords are the `usual` settings, and parameters with defaults."""

    def taker() -> None: ...

    named = dict(inspect.signature(usual).parameters) | _defaults(function)
    if usual is _usual and _is_shared("values", named["values"].default):
        named["values"] = named["values"].replace(annotation=int | str)
    # A setting whose annotation is still text takes the type of its default.
    keywords = [
        p.replace(
            kind=p.KEYWORD_ONLY, annotation=p.empty if type(p.annotation) is str else p.annotation
        )
        for p in named.values()
    ]
    vars(taker).update(__signature__=inspect.Signature(keywords), __wrapped__=function)
    return taker


def split_settings(
    function: Callable[..., Any], given: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return every usual setting, and the keywords to call the function with."""
    own, usual = _defaults(function), {}
    for name, parameter in _defaults(_usual).items():
        is_shared = name in own and _is_shared(name, own[name].default)
        usual[name] = given.get(name, (own[name] if is_shared else parameter).default)
        if name in own and name in ("answers", "sample"):  # the function means something else
            usual[name] = parameter.default
    try:
        if not isinstance(base := usual["base"], int) or not 2 <= base <= _MOST_BASE:
            raise SpacetimeError(f"base is a whole number from 2 to {_MOST_BASE}, not {base!r}")
        if usual["answers"] not in ("", "integers", "symbols"):
            raise SpacetimeError(f"answers is integers or symbols, not {usual['answers']!r}")
        usual["values"] = setting_to_values(usual["values"])
    except SpacetimeError as error:
        raise SpacetimeError(error.cause, defining_line(function)) from None
    return usual, {name: value for name, value in given.items() if name in own}


def _is_shared(name: str, default: object) -> bool:
    """Return whether a function's default for its own parameter can serve as the usual setting."""
    return type(default) in {"base": (int,), "values": (int, str)}.get(name, (str,))


def setting_to_values(setting: object) -> Values:
    """Return what the lists hold, given the setting `values`."""
    text = str(setting).strip()
    if text in _INTEGERS:
        return _INTEGERS[text]
    if found := _RANGE.fullmatch(text):
        values = range(int(found[1]), int(found[2]) + 1)
    else:
        values = range(int(text) if re.fullmatch("[0-9]{1,20}", text) else 0)
    if not values[1:] or max(values.stop, 1) - min(values.start, 0) > limits.VALUES:
        raise SpacetimeError(
            f"values is a count from 2 to {limits.VALUES:,}, a range such as -3..3 within as many "
            f"of 0, natural or all, and not {setting!r}"
        )
    return values


def function_inputs(function: Callable[..., Any]) -> list[Input]:
    found, name = [], function_name(function)
    for p in evaluated_signature(function).parameters.values():
        if p.default is p.empty and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL):
            if (wanted := input_type(p.annotation)) is None:
                advice = "An input is int, str, bool, or a list, tuple or array of them, or a graph"
                if isinstance(p.annotation, str):
                    advice = "That type cannot be found. Import or define it at the top of the file"
                raise SpacetimeError(
                    f"{p.name}, in {name}, is annotated "
                    f"{inspect.formatannotation(p.annotation)}. {advice}",
                    defining_line(function),
                )
            found.append(Input(p.name, *wanted, p.kind is p.KEYWORD_ONLY))
    if not found:
        cause = f"{name} has no input. A parameter with a default is a setting"
        raise SpacetimeError(cause, defining_line(function))
    return found


def result_types(function: Callable[..., Any]) -> tuple[list[Any], bool]:
    """Return each output's annotation, if stated, and whether a tuple is a list of the outputs."""
    annotation = bare_type(evaluated_signature(function).return_annotation)
    origin, items = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if isinstance(origin, type) and issubclass(origin, tuple) and hasattr(origin, "_fields"):
        scope, hints = AnnotationScope(function), inspect.get_annotations(origin)
        return [bare_type(scope.evaluate(hints.get(name, Any))) for name in origin._fields], True
    if origin is tuple and ... not in items:
        return list(map(bare_type, items)), True
    is_unstated = annotation in (inspect.Signature.empty, Any) or isinstance(annotation, str)
    return ([], True) if is_unstated else ([annotation], False)


def input_values(given: Input, usual: Mapping[str, Any]) -> Values:
    if given.kind in ("word", "tokens"):
        return symbol_list(usual["symbols"], are_words=given.kind == "tokens")
    if given.is_boolean:
        return range(2)
    return range(usual["base"]) if given.kind == "number" else usual["values"]


def symbol_list(symbols: str | Sequence[str], *, are_words: bool) -> list[str]:
    """Return the symbols of a setting. Words have commas or spaces between them."""
    if not isinstance(symbols, str | list | tuple) or not symbols:
        raise SpacetimeError(f"symbols are given as text, such as abc, and not as {symbols!r}")
    if are_words and isinstance(symbols, str) and re.search(r"[\s,]", symbols):
        return re.findall(r"[^\s,]+", symbols)
    return list(symbols)

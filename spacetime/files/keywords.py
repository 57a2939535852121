"""Settings and options as keywords: their names checked, and their text parsed."""

import ast
import inspect
from collections.abc import Callable, Mapping
from typing import Any, Literal

from pydantic import PydanticUserError, TypeAdapter, ValidationError

from spacetime.core.errors import SpacetimeError, defining_line


class Unparsed(str):
    """A setting or an option as it was typed. It gets the type that its parameter declares."""


def taken_settings(definition: object, settings: Mapping[str, Any]) -> dict[str, Any]:
    taken = inspect.signature(definition).parameters if callable(definition) else {}
    is_open = any(parameter.kind is parameter.VAR_KEYWORD for parameter in taken.values())
    return {key: value for key, value in settings.items() if is_open or key in taken}


def checked_keywords(
    function: Callable[..., Any],
    given: Mapping[str, Any],
    flag: Literal["set", "option"],
    place: str,
) -> dict[str, Any]:
    """Return the keywords, with their names checked and any `Unparsed` text parsed.

    `flag` is the command line's flag that gives them.
    """
    noun = "setting" if flag == "set" else "option"
    parameters = inspect.signature(function).parameters
    named = {n: p for n, p in parameters.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    place = (defining_line(function) or place) if parameters else place
    is_open = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    for name in given:
        if name not in named and not is_open:
            known = ", ".join(named) or "none"
            raise SpacetimeError(f"unknown {noun} {name!r}; it takes {known}", place)
    for name, parameter in named.items():
        if parameter.default is parameter.empty and name not in given:
            advice = f"give --{flag} {name}=... ({noun}s= in Python)"
            raise SpacetimeError(f"{name} has no default: {advice}", place)
    keywords = dict(given)
    for name, text in given.items():
        try:
            if isinstance(text, Unparsed):
                keywords[name] = _typed(str(text), named.get(name))
        except ValidationError as error:
            cause = f"--{flag} {name}={text}: {error.errors()[0]['msg'].lower()}"
            raise SpacetimeError(cause, place) from None
    return keywords


def _typed(text: str, parameter: inspect.Parameter | None) -> Any:
    kind: Any = Any
    if parameter and parameter.annotation is not parameter.empty:
        kind = parameter.annotation
    elif parameter and parameter.default not in (parameter.empty, None):
        kind = type(parameter.default)
    if kind in (str, "str"):
        return text
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError):
        value = text
    if kind == str | list[str] and not isinstance(value, str | list | tuple):
        return text  # the alphabet 10 is two symbols, and not a number
    try:
        return TypeAdapter(kind).validate_python(value)
    except PydanticUserError:  # a type that pydantic does not know
        return value

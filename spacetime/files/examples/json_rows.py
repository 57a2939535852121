"""Examples in JSON: an object or an array on each line, or one array of them."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from operator import itemgetter
from typing import Any

from spacetime.black_boxes.rows import Rows
from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.notation.signatures import Signature
from spacetime.core.numerals import digits_to_number
from spacetime.core.system.text import numbered_lines
from spacetime.files.examples.fields import FileSettings, Record, choose_fields, records_to_rows


def parse_json(text: str, path: str, line: int = 1) -> Any:
    """Return the value of text that starts on this line of the file."""
    try:
        if len(text) < 4000:
            return json.loads(text)
        return json.loads(text, parse_int=_long_integer)
    except json.JSONDecodeError as error:
        cause = f"this is not JSON: {error.msg.lower()}, at column {error.colno}"
        raise SpacetimeError(cause, f"{path}:{line + error.lineno - 1}") from None
    except RecursionError:
        raise SpacetimeError("this JSON is nested too deeply", f"{path}:{line}") from None


def _long_integer(text: str) -> int:
    """Python's `int` refuses more than 4,300 digits."""
    if len(text) < 4000:
        return int(text)
    number = digits_to_number([*map(int, text.lstrip("-")[::-1])], 10)
    return -number if text[0] == "-" else number


def json_lines_to_rows(path: str, settings: FileSettings, signature: Signature | None) -> Rows:
    return values_to_rows(path, _values(path), settings, signature, lambda line: f"{path}:{line}")


def _values(path: str) -> Iterator[tuple[int, Any]]:
    scan = json.JSONDecoder().raw_decode  # twice as fast as `loads`, which explains any failure
    for number, text in numbered_lines(path):
        try:
            value, end = scan(text)
        except (ValueError, RecursionError):
            end = -1
        yield number, value if end == len(text) else parse_json(text, path, number)


def values_to_rows(
    path: str,
    values: Iterable[tuple[int, Any]],
    settings: FileSettings,
    signature: Signature | None,
    place: Callable[[int], str],
) -> Rows:
    """Return the rows of numbered JSON values. The first one names the fields."""
    rest = iter(values)
    if (first := next(rest, None)) is None:
        raise SpacetimeError("the file holds no example", path)
    model = first[1]
    if not isinstance(model, dict | list):
        cause = f'an example is an object such as {{"x": "01", "y": "10"}}, not {_shown(model)}'
        raise SpacetimeError(cause, place(first[0]))
    if isinstance(model, dict):
        keys: dict[str, Any] = {name: name for name in model}
    else:
        names = ["x"] if len(model) == 2 else [f"x{k}" for k in range(1, len(model))]
        keys = {name: k for k, name in enumerate([*names, "y"][: len(model)])}
    inputs, outputs = choose_fields(place(first[0]), list(keys), settings, signature)
    pick = itemgetter(*(keys[name] for name in inputs + outputs))

    def records() -> Iterator[Record]:
        for number, value in chain([first], rest):
            if type(value) is not type(model) or (type(value) is list and len(value) != len(model)):
                raise SpacetimeError(
                    f"{_shown(value)} is not like the first example", place(number)
                )
            try:
                yield number, pick(value)
            except KeyError as error:
                raise SpacetimeError(f"this example has no {error}", place(number)) from None

    return records_to_rows(path, records(), inputs, outputs, settings, signature, place)


def _shown(value: Any) -> str:
    return shorten(json.dumps(value))

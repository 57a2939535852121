"""Run a rule on one input, straight from its definition."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import TypeAlias

from spacetime.proofs.checker.fields import NotCheckedError, quoted, require
from spacetime.proofs.checker.formulas import formula_to_text, integer_value
from spacetime.proofs.checker.rules import ArrayElement, PlainArray, PlainRule

MOST_STEPS = 10_000_000

Held: TypeAlias = dict[ArrayElement, int]


class BadInputError(Exception):
    """Why the rule cannot be run on what the user typed."""


def extent_of(array: PlainArray, sizes: Mapping[str, int]) -> tuple[int, ...]:
    return tuple(max(integer_value(length, sizes), 0) for length in array.shape)


def elements_of(array: PlainArray, sizes: Mapping[str, int]) -> list[ArrayElement]:
    extent = extent_of(array, sizes)
    require(math.prod(extent) <= MOST_STEPS, f"{quoted(array.name)} is too large to run")
    indices = product(*map(range, extent)) if all(extent) else []
    return [ArrayElement(array.name, index) for index in indices]


def run_rule(rule: PlainRule, sizes: Mapping[str, int], inputs: Held) -> dict[str, list[int]]:
    """Return each output's values in row order."""
    elements = [own for array in rule.defined.values() for own in elements_of(array, sizes)]
    ticks = integer_value(rule.ticks, sizes)
    require(max(len(elements), 1) * ticks <= MOST_STEPS, f"the run has over {MOST_STEPS:,} steps")
    last: Held = {}
    for _ in range(ticks):
        now = dict(inputs)
        for element in elements:
            _compute_element(rule, sizes, element, now, last)
        last = now
    return {o.name: [last.get(own, 0) for own in elements_of(o, sizes)] for o in rule.outputs}


def _compute_element(
    rule: PlainRule, sizes: Mapping[str, int], goal: ArrayElement, now: Held, last: Held
) -> None:
    """Compute an element, after those that it reads in the same tick."""
    waiting = {} if goal in now else {goal: None}
    while waiting:
        element = next(reversed(waiting))
        array, window = rule.defined[element.array], []
        for port in array.ports:
            source = rule.source(port, sizes, element.point)
            if isinstance(source, int):
                window.append(source)
            elif port.previous:
                window.append(last.get(source, 0))
            elif source in now:
                window.append(now[source])
            elif source in waiting:
                raise NotCheckedError(f"an element of {quoted(source.array)} depends on itself")
            else:
                waiting[source] = None
                break
        else:
            now[element] = array.compute(window)
            del waiting[element]


def read_inputs(rule: PlainRule, texts: Sequence[str]) -> tuple[dict[str, int], Held]:
    """Return the sizes and the values of inputs such as 3,2,1, or 1,0/0,1 for two rows."""
    if len(texts) != len(rule.inputs):
        names = ", ".join(quoted(array.name) for array in rule.inputs)
        raise BadInputError(f"give one input for each of {names}, and not {len(texts)} in all")
    typed = [
        _typed_values(array, text, len(array.shape))
        for array, text in zip(rule.inputs, texts, strict=True)
    ]
    sizes = _fitting_sizes(rule, [extent for extent, _ in typed])
    held: Held = {}
    for array, (_, values) in zip(rule.inputs, typed, strict=True):
        held.update(zip(elements_of(array, sizes), values, strict=True))
    return sizes, held


def _typed_values(array: PlainArray, text: str, axes: int) -> tuple[tuple[int, ...], list[int]]:
    """Return the extent of the last few axes, and the values in row order."""
    if axes > 1:
        rows = [_typed_values(array, row, axes - 1) for row in text.split("/" * (axes - 1))]
        if len({extent for extent, _ in rows}) > 1:
            raise BadInputError(f"the rows of {quoted(array.name)} differ in length")
        return (len(rows), *rows[0][0]), [own for _, row in rows for own in row]
    tokens = [token.strip() for token in text.split(",")] if text else []
    for token in tokens:
        if not re.fullmatch(r"-?[0-9]{1,19}", token) or int(token) not in array.values:
            raise BadInputError(
                f"{quoted(token)} is not a digit of {quoted(array.name)}, whose values are "
                f"{values_to_words(array.values)}. Put commas between digits, and a number's "
                "lowest first: 3,2,1 is 123"
            )
    return () if axes == 0 and len(tokens) == 1 else (len(tokens),), list(map(int, tokens))


def _fitting_sizes(rule: PlainRule, extents: Sequence[tuple[int, ...]]) -> dict[str, int]:
    known = {
        length: count
        for array, extent in zip(rule.inputs, extents, strict=True)
        for length, count in zip(array.shape, extent, strict=False)
        if isinstance(length, str)
    }
    unknown = [name for name in rule.least if name not in known]
    guesses = range(4 * max(count for extent in extents for count in (0, *extent)) + 4)
    if len(guesses) ** len(unknown) <= MOST_STEPS:
        for guess in product(guesses, repeat=len(unknown)):
            sizes = known | dict(zip(unknown, guess, strict=True))
            if [extent_of(array, sizes) for array in rule.inputs] == list(extents):
                return sizes
    shapes = ", ".join(map(array_to_words, rule.inputs))
    raise BadInputError(f"no sizes fit these inputs, which must be {shapes}")


def values_to_words(values: range) -> str:
    return f"{values[0]} to {values[-1]}" + f" in steps of {values.step}" * (values.step > 1)


def array_to_words(array: PlainArray) -> str:
    name = array.name if array.name.isidentifier() else quoted(array.name)
    shape = ", ".join(map(formula_to_text, array.shape))
    return f"{name}[{shape}] over {values_to_words(array.values)}"

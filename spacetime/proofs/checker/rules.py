"""A rule defines arrays from its inputs.

Each element is a `body` of the values at its `ports`, which are 0 outside an array or where a guard
fails. A port with no array is a marker: 1 where its guard holds.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

from spacetime.proofs.checker.fields import NotCheckedError, Untrusted, quoted, require
from spacetime.proofs.checker.formulas import (
    Term,
    at,
    axis_names,
    integer_value,
    read_formula,
    read_formulas,
)
from spacetime.proofs.checker.positions import Point, SizeValues

RULE_FIELDS = ("sizes", "inputs", "registers", "outputs", "ticks")
MOST_VALUES, MOST_AXES, MOST_WINDOWS = 1 << 20, 16, 1 << 26


@dataclass(frozen=True)
class PlainArray:
    name: str
    values: range
    shape: tuple[Term, ...]


@dataclass(frozen=True)
class PlainPort:
    array: str | None
    index: tuple[Term, ...] = ()
    guard: Term = 1
    previous: bool = False
    """Whether it reads the tick before. Before the first tick, everything is 0."""


@dataclass(frozen=True)
class DefinedArray(PlainArray):
    ports: tuple[PlainPort, ...]
    body: Term
    """Of the names w0, w1 and so on, which are the values at the ports: a *window*."""

    @cached_property
    def slots(self) -> list[str]:
        return slot_names(len(self.ports))

    def evaluate(self, window: Sequence[int]) -> int:
        return integer_value(self.body, dict(zip(self.slots, window, strict=True)))

    def compute(self, window: Sequence[int]) -> int:
        result = self.evaluate(window)
        if result not in self.values:
            raise NotCheckedError(f"a value of {quoted(self.name)} may leave its range")
        return result


class ArrayElement(NamedTuple):
    array: str
    point: Point


@dataclass(frozen=True)
class PlainRule:
    least: Mapping[str, int]
    """Each size, with the least value that the theorem covers."""
    inputs: tuple[PlainArray, ...]
    registers: tuple[DefinedArray, ...]
    outputs: tuple[DefinedArray, ...]
    ticks: Term

    @cached_property
    def defined(self) -> dict[str, DefinedArray]:
        return {array.name: array for array in (*self.registers, *self.outputs)}

    @cached_property
    def arrays(self) -> dict[str, PlainArray]:
        return {**{array.name: array for array in self.inputs}, **self.defined}

    def has(self, name: str, sizes: SizeValues, index: Point) -> bool:
        lengths = at(self.arrays[name].shape, sizes)
        return all(0 <= k < length for k, length in zip(index, lengths, strict=True))

    def source(self, port: PlainPort, sizes: SizeValues, point: Point) -> int | ArrayElement:
        """Return a port's value if its position decides that, or else the element that it reads."""
        if not at([port.guard], sizes, point)[0]:
            return 0
        if port.array is None:
            return 1
        index = at(port.index, sizes, point)
        return ArrayElement(port.array, index) if self.has(port.array, sizes, index) else 0

    def windows(self, array: DefinedArray) -> Iterator[tuple[int, ...]]:
        """Yield every window that the array's ports could give."""
        choices = [
            {0, 1} if port.array is None else {0, *self.arrays[port.array].values}
            for port in array.ports
        ]
        fault = f"{quoted(array.name)} has more than {MOST_WINDOWS:,} windows"
        require(math.prod(map(len, choices)) <= MOST_WINDOWS, fault)
        return product(*choices)


def slot_names(count: int) -> list[str]:
    return [f"w{number}" for number in range(count)]


def read_rule(given: Untrusted) -> PlainRule:
    least = {}
    for name in given["sizes"].names():
        is_name = name.isidentifier() and len(name) <= 64
        given["sizes"].require(is_name, f"has {quoted(name)}, which is not a name")
        least[name] = given["sizes"][name].integer(0, 1)
    inputs, registers, outputs = (given[key].items() for key in ("inputs", "registers", "outputs"))
    given["inputs"].require(inputs, "is empty")
    given["outputs"].require(outputs, "is empty")
    for item in inputs:
        item.allow_only("name", "values", "shape")
    declared = [_read_array(item, least) for item in (*inputs, *registers, *outputs)]
    given.require_distinct([array.name for array in declared], "the name of an array")
    arrays = {array.name: array for array in declared}
    return PlainRule(
        least,
        tuple(declared[: len(inputs)]),
        tuple(_read_definition(item, least, arrays) for item in registers),
        tuple(_read_definition(item, least, arrays) for item in outputs),
        read_formula(given["ticks"], least),
    )


def read_values(given: Untrusted) -> range:
    start, stop, step = given.integers(3)
    given.require(step > 0, "must be a range that rises")
    given.require(start < stop, "is an empty range")
    given.require(stop - start <= MOST_VALUES, f"spans more than {MOST_VALUES:,} values")
    return range(start, stop, step)


def _read_array(given: Untrusted, least: Mapping[str, int]) -> PlainArray:
    shape = read_formulas(given["shape"], least)
    given["shape"].require(len(shape) <= MOST_AXES, f"has more than {MOST_AXES} axes")
    return PlainArray(given["name"].text(), read_values(given["values"]), shape)


def _read_definition(
    given: Untrusted, least: Mapping[str, int], arrays: Mapping[str, PlainArray]
) -> DefinedArray:
    given.allow_only("name", "values", "shape", "ports", "body")
    own = arrays[given["name"].text()]
    names = [*least, *axis_names(len(own.shape))]
    ports = tuple(read_port(item, names, arrays) for item in given["ports"].items())
    body = read_formula(given["body"], slot_names(len(ports)))
    return DefinedArray(own.name, own.values, own.shape, ports, body)


def read_port(
    given: Untrusted, names: Sequence[str], arrays: Mapping[str, PlainArray]
) -> PlainPort:
    """Return a port that reads one of these arrays, with formulas of these names."""
    given.allow_only("array", "index", "guard", "previous")
    array, axes, previous = None, 0, given["previous"].flag()
    if given["array"].content is not None:
        array = given["array"].choice(arrays, "an array that can be read there")
        axes = len(arrays[array].shape)
    given.require(array is not None or not previous, "is a marker, which has no previous tick")
    index = read_formulas(given["index"], names, axes, "axis of its array")
    return PlainPort(array, index, read_formula(given["guard"], names), previous)

"""A line that ticks is a sweep, with time as a second axis.

A register that only moves digits is `carried`. By induction on time it equals a given read of the
inputs, which then takes its place.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product

from spacetime.proofs.checker.fields import Untrusted, quoted, require
from spacetime.proofs.checker.formulas import Applied, Term, axis_names
from spacetime.proofs.checker.positions import Point, SizeValues, cases
from spacetime.proofs.checker.rules import (
    MOST_WINDOWS,
    ArrayElement,
    DefinedArray,
    PlainArray,
    PlainPort,
    PlainRule,
    read_port,
)
from spacetime.proofs.checker.sweeps import Integers, PlainSweep, read_sweep

UNROLLING_FIELDS = ("carried",)


@dataclass(frozen=True)
class UnrolledRule(PlainRule):
    """Its `registers` are those that are not carried."""

    carriers: tuple[DefinedArray, ...]
    carried: Mapping[str, PlainPort]

    @cached_property
    def arrays(self) -> dict[str, PlainArray]:
        every = (*self.inputs, *self.carriers, *self.registers, *self.outputs)
        return {array.name: array for array in every}

    def source(self, port: PlainPort, sizes: SizeValues, point: Point) -> int | ArrayElement:
        found = super().source(port, sizes, point)
        if isinstance(found, int) or found.array not in self.carried:
            return found
        return super().source(self.carried[found.array], sizes, found.point)


def read_unrolled_sweep(given: Untrusted, rule: PlainRule) -> PlainSweep:
    """Return the rule as a sweep, having shown that each carrier holds what it is said to."""
    names = [*rule.least, *axis_names(2)]
    inputs = {array.name: array for array in rule.inputs}
    registers = {register.name: register for register in rule.registers}
    are_lines = all(len(register.shape) == 1 for register in rule.registers)
    given["registers"].require(are_lines, "must each have one axis")
    carried = {}
    for name in given["carried"].names():
        item = given["carried"][name]
        item.require(name in registers, "is not a register")
        carried[name] = read_port(item, names, inputs)
        item.require(not carried[name].previous, "reads a previous tick")
        reads_now = any(
            p.array not in (None, *inputs) and not p.previous for p in registers[name].ports
        )
        item.require(not reads_now, "reads a register within the tick, so it is no carrier")
    timed = [
        replace(own, shape=(*own.shape, rule.ticks), ports=_timed_ports(rule, own, "#1"))
        for own in rule.registers
    ]
    last = Applied("-", (rule.ticks, 1))
    unrolled = UnrolledRule(
        rule.least,
        rule.inputs,
        tuple(register for register in timed if register.name not in carried),
        tuple(replace(own, ports=_timed_ports(rule, own, last)) for own in rule.outputs),
        1,
        tuple(register for register in timed if register.name in carried),
        carried,
    )
    sweep = read_sweep(given, unrolled)
    for carrier in unrolled.carriers:
        _require_carried(unrolled, carrier)
    return sweep


def _timed_ports(rule: PlainRule, array: DefinedArray, now: Term) -> tuple[PlainPort, ...]:
    registers, ports = {register.name for register in rule.registers}, []
    for port in array.ports:
        if port.array in registers:
            time = Applied("-", (now, int(port.previous)))
            ports.append(PlainPort(port.array, (*port.index, time), port.guard))
        else:
            require(not port.previous, f"{quoted(array.name)} reads the past of no register")
            ports.append(port)
    return tuple(ports)


def _require_carried(rule: UnrolledRule, carrier: DefinedArray) -> None:
    """The step of the induction: if earlier ticks hold what is said, so does this one."""
    fault = f"{quoted(carrier.name)} does not carry the digits that it is said to"
    for sources, alphabets in cases(partial(_copying, rule, carrier), rule.least, 2):
        require(math.prod(map(len, alphabets)) <= MOST_WINDOWS, "a carrier has too many windows")
        for values in product(*alphabets):
            *window, wanted = (values[number] for number in sources)
            require(carrier.compute(window) == wanted, fault)


def _copying(
    rule: UnrolledRule, carrier: DefinedArray, sizes: SizeValues, cell: Point
) -> tuple[Integers, tuple[Sequence[int], ...]] | None:
    """Number what a carrier's ports read, and then what it is said to hold, equal digits alike.

    Return those numbers, and the values that each number can stand for.
    """
    if not rule.has(carrier.name, sizes, cell):
        return None
    reads = [rule.source(p, sizes, cell) for p in (*carrier.ports, rule.carried[carrier.name])]
    alphabets: list[Sequence[int]] = []
    for read in reads:
        if isinstance(read, int):
            alphabets.append((read,))
        else:
            require(read.array not in rule.defined, "a carrier reads a computed value")
            alphabets.append(rule.arrays[read.array].values)
    return tuple(map(reads.index, reads)), tuple(alphabets)

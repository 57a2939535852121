"""Two programs whose arrays all have one shape, and whose reads are all at fixed offsets.

Such a program is a plain cellular automaton, whatever its layout. isl lists the kinds of cell:
which reads fall inside their arrays, and which markers hold.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import add
from typing import NamedTuple

import numpy as np

from spacetime.automata.rules import ExactRule, Rule
from spacetime.automata.windows import values_on
from spacetime.core import limits
from spacetime.core.notation.arrays import Array, Read
from spacetime.core.notation.expressions import Apply, Expr, Symbol
from spacetime.core.notation.indexing import linear_form, tidy
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Port, Recurrence
from spacetime.core.types import Bools, Cell, Ints
from spacetime.proofs.edges import edge_cases
from spacetime.proofs.pairing import NoPairingError

Name = tuple[str, str] | tuple[str, str, Cell]
"""A run, or "" for the inputs; an array; and, for another cell's value, its offset."""
Columns = dict[Name, Ints]
UNKNOWN = np.iinfo(np.int32).min


class Wire(NamedTuple):
    """A port: its place in a kind of cell, and what it reads, which for a marker is nothing."""

    flag: int
    array: str | None = None
    offset: Cell = ()
    previous: bool = False
    wraps: bool = False
    is_guarded: bool = False


@dataclass(frozen=True)
class CellwiseRun:
    """A program under a name, so that one program can be there twice."""

    name: str
    program: Program
    wires: dict[str, list[Wire]]
    rule: ExactRule | None = None
    """For a model. Otherwise a value out of range has been shown never to occur."""
    net: Rule | None = None

    @property
    def fields(self) -> list[Name]:
        return [(self.name, name) for name in self.wires]

    @property
    def latched(self) -> list[Name]:
        """The fields that are read at the next tick."""
        read = {wire.array for wires in self.wires.values() for wire in wires if wire.previous}
        return [(self.name, name) for name in self.wires if name in read]

    def source(self, wire: Wire) -> Name:
        assert wire.array is not None
        return self.name if wire.array in self.wires else "", wire.array

    def computed(self, kind: Sequence[bool], rows: Columns) -> tuple[Columns, Bools]:
        """Return a cell's new fields, and whether they are in range. `UNKNOWN` spreads."""
        count = len(next(iter(rows.values())))
        found, is_valid = Columns(), np.ones(count, bool)
        for recurrence in self.program.recurrences:
            window = np.zeros((len(recurrence.ports), count), np.int64)
            for row, wire in zip(window, self.wires[recurrence.name], strict=True):
                if wire.array is None or not kind[wire.flag]:
                    row[:] = kind[wire.flag]
                elif any(wire.offset):
                    row[:] = rows[*self.source(wire)[:2], wire.offset]
                else:
                    is_new = not wire.previous and wire.array in self.wires
                    row[:] = (found if is_new else rows)[self.source(wire)]
            is_known = (window != UNKNOWN).all(0)
            values = self._values(recurrence, window * is_known)
            is_valid &= recurrence.array.alphabet.holds(values) | ~is_known
            found[self.name, recurrence.name] = np.where(is_known, values, UNKNOWN)
        return found, is_valid | (self.rule is not None)

    def _values(self, recurrence: Recurrence, window: Ints) -> Ints:
        if self.rule is None or recurrence.name not in self.rule.registers:
            return values_on(recurrence, window)
        values = self.rule.decide_alone(recurrence, window)
        if self.net is not None:
            is_same = self.net.decide_alone(recurrence, window) == values
            if not (is_same & self.net.is_certain(recurrence, window)).all():
                raise NoPairingError(f"the net may differ from its table for {recurrence.name}")
        return values


class CellwisePair:
    def __init__(self, reference: Program, learned: Program, net: Rule | None, sizes: Expr) -> None:
        self.shape, self.inputs = reference.signature.outputs[0].shape, reference.signature.inputs
        self.cell = tuple(Symbol(f"#{axis}") for axis in range(len(self.shape)))
        if any(len(array.shape) != len(self.shape) for array in self.inputs):
            raise NoPairingError("the inputs and the outputs have different axes")
        self._ports = {str(a[self.cell]): Port(a[self.cell]) for a in self.inputs}
        self.reference = CellwiseRun("reference", reference, self._wires(reference))
        self.learned = CellwiseRun(
            "learned", learned, self._wires(learned), ExactRule(learned), net
        )
        # Where an input is shorter than the lattice, a state may depend on its having ended.
        runs, short = (
            (self.reference, self.learned),
            [a for a in self.inputs if not self._has_the_shape(a)],
        )
        offsets = {
            w.offset for run in runs for wires in run.wires.values() for w in wires if w.array
        }
        self._presence: dict[Cell, dict[Name, int]] = {
            offset: {
                ("has", a.name): self._flag(Port(a[tuple(map(add, self.cell, offset))]))
                for a in short
            }
            for offset in {(0,) * len(self.cell), *offsets}
        }
        if short and any(w.wraps for run in runs for wires in run.wires.values() for w in wires):
            raise NoPairingError(f"{short[0].name} does not have the shape of the output")
        first = reference.recurrences[0]
        every = replace(first, indices=tuple(map(str, self.cell)), ports=(*self._ports.values(),))
        kinds = edge_cases(replace(reference, registers=(every,), readouts=()), sizes)
        if first.name not in kinds:
            raise NoPairingError("the kinds of cell could not be listed")
        self.kinds, self.work = kinds[first.name], 0

    def _has_the_shape(self, array: Array) -> bool:
        return str(list(map(tidy, array.shape))) == str(list(map(tidy, self.shape)))

    def _wires(self, program: Program) -> dict[str, list[Wire]]:
        found: dict[str, list[Wire]] = {}
        for recurrence in program.recurrences:
            if not self._has_the_shape(recurrence.array):
                raise NoPairingError(f"{recurrence.name} does not have the shape of the output")
            names = dict(zip(recurrence.indices, self.cell, strict=True))
            ports = [
                Port(p.source.substitute(names), p.guard.substitute(names))
                for p in recurrence.ports
            ]
            wires = list(map(self._wire, ports))
            given = {array.name for array in self.inputs}
            for wire in (wire for wire in wires if wire.array is not None):
                is_ready = wire.previous or (wire.array in found and not any(wire.offset))
                is_swept = any(wire.offset) and not program.uses_previous
                if wire.previous if wire.array in given else not (is_ready or is_swept):
                    raise NoPairingError(f"a step of {recurrence.name} takes more than one tick")
            found[recurrence.name] = wires
        return found

    def _flag(self, port: Port) -> int:
        self._ports.setdefault(str(port), port)
        return list(self._ports).index(str(port))

    def _wire(self, port: Port) -> Wire:
        flag = self._flag(port)
        if port.read is None:
            return Wire(flag)
        offset, wraps = zip(*(self._step(port.read, k) for k in range(len(self.cell))), strict=True)
        if (any(offset) or any(wraps)) and not self._has_the_shape(port.read.array):
            raise NoPairingError(f"{port.read.array.name} does not have the shape of the output")
        return Wire(
            flag,
            port.read.array.name,
            offset,
            port.read.previous,
            any(wraps),
            not port.is_unguarded,
        )

    def _step(self, read: Read, axis: int) -> tuple[int, bool]:
        index, length = read.args[axis], str(tidy(self.shape[axis]))
        wraps = (
            isinstance(index, Apply) and index.name == "%" and str(tidy(index.args[1])) == length
        )
        form = linear_form((index.args[0] if wraps else index) - self.cell[axis], {})
        if form is None or form[1]:
            raise NoPairingError(f"{read.array.name} is not read at a fixed offset")
        return form[0], wraps

    def any_inputs(self) -> Columns:
        parts: list[Columns] = [{("", a.name): a.alphabet.readable} for a in self.inputs]
        parts += [{name: np.arange(2)} for name in self._presence[(0,) * len(self.cell)]]
        return crossed(*parts)

    def _of_kind(self, kind: Sequence[bool], offset: Cell, pool: Columns) -> Columns:
        """Return the states that the cell at this offset from one of this kind can have."""
        for name, flag in self._presence[offset].items():
            pool = selected(pool, pool[name] == kind[flag])
        return pool

    def situations(
        self, pool: Columns, runs: Sequence[CellwiseRun], own: Sequence[Name]
    ) -> Iterator[tuple[Sequence[bool], Columns]]:
        """Yield each kind with every way to take its cell and its neighbours from the pool.

        Of the cell itself, a row has the inputs, `own` and what the runs read at the last tick. A
        neighbour brings what the runs read of it, and what the pool says it read of this cell.
        """
        for kind in self.kinds:
            wanted: dict[Cell, list[Name]] = {}
            here = [*self.any_inputs(), *own]
            for run, wire in ((r, w) for r in runs for wires in r.wires.values() for w in wires):
                if wire.array is not None and kind[wire.flag] and any(wire.offset):
                    wanted.setdefault(wire.offset, []).append(run.source(wire))
                elif wire.previous and kind[wire.flag]:
                    here.append(run.source(wire))
            centre = distinct_rows(self._of_kind(kind, (0,) * len(self.cell), pool), here)
            for flag, array in enumerate(self.inputs):
                values = centre["", array.name]
                centre = selected(
                    centre, array.alphabet.holds(values) if kind[flag] else values == 0
                )
            parts = [centre]
            for offset, names in wanted.items():
                back = tuple(-step for step in offset)
                theirs = distinct_rows(
                    self._of_kind(kind, offset, pool),
                    [*names, *(n for n in pool if n[2:] == (back,))],
                )
                parts.append(
                    {
                        (f"{n[0]} seen" if n[2:] else n[0], n[1], offset): c
                        for n, c in theirs.items()
                    }
                )
            rows = crossed(*parts)
            self.work += (count := len(next(iter(rows.values()))))
            if self.work > limits.CLOSURE_VALUES:
                raise NoPairingError("there are too many pairs of states to list")
            if count:
                yield kind, rows


def crossed(*parts: Columns) -> Columns:
    """Return every combination of a row from each part."""
    counts = [len(next(iter(part.values()))) for part in parts]
    if np.prod(counts, dtype=float) > limits.WINDOWS:
        raise NoPairingError("there are too many pairs of states to list")
    chosen = np.indices(counts, np.int32).reshape(len(counts), int(np.prod(counts)))
    pairs = zip(parts, chosen, strict=True)
    return {name: column[rows] for part, rows in pairs for name, column in part.items()}


def selected(columns: Columns, rows: Bools | Ints) -> Columns:
    return {name: column[rows] for name, column in columns.items()}


def row_numbers(*columns: Ints) -> Ints:
    """Return a number for each row, the same just where the rows are."""
    numbers = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        values, codes = np.unique(column, return_inverse=True)
        if int(numbers.max(initial=0)) * len(values) > 1 << 60:
            numbers = np.unique(numbers, return_inverse=True)[1]
        numbers = numbers * len(values) + codes
    return numbers


def distinct_rows(columns: Columns, names: Sequence[Name]) -> Columns:
    some = {name: columns[name] for name in names}
    return selected(some, np.unique(row_numbers(*some.values()), return_index=True)[1])


def united(parts: Sequence[Columns]) -> Columns:
    """Return the distinct rows of all the parts, in order."""
    if not parts:
        raise NoPairingError("the lattice has no cell")
    every = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return distinct_rows(every, list(every))


def count_rows(columns: Columns) -> int:
    return len(next(iter(columns.values())))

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
from spacetime.core.notation.expressions import Apply, Symbol
from spacetime.core.notation.indexing import linear_form, tidy
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Port, Recurrence
from spacetime.core.types import Bools, Cell, Ints
from spacetime.proofs.equality.goal import Equality
from spacetime.proofs.kinds import edge_cases
from spacetime.proofs.nets import net_gives
from spacetime.proofs.pools import (
    Pool,
    count_rows,
    crossed,
    distinct_rows,
    filled,
    require_few,
    selected,
)
from spacetime.proofs.provers import NoProofError
from spacetime.proofs.ranges import overflows

Name = tuple[str, str] | tuple[str, str, Cell]
"""A column of a pool: a run ("" for the inputs), an array, and another cell's offset, if any."""
UNKNOWN = np.iinfo(np.int32).min


class Feed(NamedTuple):
    """A port. `flag` is its number in an `EdgeCase`, and a marker has no `array`."""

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
    wires: dict[str, list[Feed]]
    rule: ExactRule | None = None
    """None for recurrences, whose values out of range are dropped, since they never occur."""
    net: Rule | None = None

    @property
    def fields(self) -> list[Name]:
        return [(self.name, name) for name in self.wires]

    @property
    def latched(self) -> list[Name]:
        """The fields that are read at the next tick."""
        read = {wire.array for wires in self.wires.values() for wire in wires if wire.previous}
        return [(self.name, name) for name in self.wires if name in read]

    def source(self, wire: Feed) -> Name:
        assert wire.array is not None
        return self.name if wire.array in self.wires else "", wire.array

    def computed(self, kind: Sequence[bool], rows: Pool) -> tuple[Pool, Bools]:
        """Return a cell's new fields, and whether they are in range. `UNKNOWN` spreads."""
        count = count_rows(rows)
        found, is_valid = Pool(), np.ones(count, bool)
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
        if not net_gives(self.net, recurrence, window, values):
            raise NoProofError(f"the net may differ from its table for {recurrence.name}")
        return values


class CellwisePair:
    """The two programs of a goal. Making one also proves that the recurrences stay in range."""

    def __init__(self, goal: Equality) -> None:
        reference, learned, net, sizes = goal.recurrences, goal.learned, goal.net, goal.sizes
        if doubts := overflows(goal.reference, sizes):
            raise NoProofError("; ".join(doubts.values()))
        self.shape, self.inputs = reference.signature.outputs[0].shape, reference.signature.inputs
        self.cell = tuple(Symbol(f"#{axis}") for axis in range(len(self.shape)))
        if any(len(array.shape) != len(self.shape) for array in self.inputs):
            raise NoProofError("the inputs and the outputs have different axes")
        self._ports = {str(a[self.cell]): Port(a[self.cell]) for a in self.inputs}
        self.reference = CellwiseRun("reference", reference, self._wires(reference))
        self.learned = CellwiseRun(
            "learned", learned, self._wires(learned), ExactRule(learned), net
        )
        # Where an input is shorter than the lattice, a state may depend on its having ended.
        runs = self.reference, self.learned
        short = [array for array in self.inputs if not self._has_the_shape(array)]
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
            raise NoProofError(f"{short[0].name} does not have the shape of the output")
        first = reference.recurrences[0]
        every = replace(first, indices=tuple(map(str, self.cell)), ports=(*self._ports.values(),))
        kinds = edge_cases(replace(reference, registers=(every,), readouts=()), sizes)
        if first.name not in kinds:
            raise NoProofError("the kinds of cell could not be listed")
        self.kinds, self.work = kinds[first.name], 0

    def _has_the_shape(self, array: Array) -> bool:
        return str(list(map(tidy, array.shape))) == str(list(map(tidy, self.shape)))

    def _wires(self, program: Program) -> dict[str, list[Feed]]:
        found: dict[str, list[Feed]] = {}
        for recurrence in program.recurrences:
            if not self._has_the_shape(recurrence.array):
                raise NoProofError(f"{recurrence.name} does not have the shape of the output")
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
                    raise NoProofError(f"a step of {recurrence.name} takes more than one tick")
            found[recurrence.name] = wires
        return found

    def _flag(self, port: Port) -> int:
        self._ports.setdefault(str(port), port)
        return list(self._ports).index(str(port))

    def _wire(self, port: Port) -> Feed:
        flag = self._flag(port)
        if port.read is None:
            return Feed(flag)
        offset, wraps = zip(*(self._step(port.read, k) for k in range(len(self.cell))), strict=True)
        if (any(offset) or any(wraps)) and not self._has_the_shape(port.read.array):
            raise NoProofError(f"{port.read.array.name} does not have the shape of the output")
        return Feed(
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
            raise NoProofError(f"{read.array.name} is not read at a fixed offset")
        return form[0], wraps

    def any_inputs(self) -> Pool:
        parts: list[Pool] = [{("", a.name): a.alphabet.readable} for a in self.inputs]
        parts += [{name: np.arange(2)} for name in self._presence[(0,) * len(self.cell)]]
        return crossed(*parts)

    def _of_kind(self, kind: Sequence[bool], offset: Cell, pool: Pool) -> Pool:
        """Return the states that the cell at this offset from one of this kind can have."""
        for name, flag in self._presence[offset].items():
            pool = selected(pool, pool[name] == kind[flag])
        return pool

    def situations(
        self, pool: Pool, runs: Sequence[CellwiseRun], own: Sequence[Name]
    ) -> Iterator[tuple[Sequence[bool], Pool]]:
        """Yield each kind with every way to take its cell and its neighbours from the pool.

        A row has the cell's inputs, its fields `own`, and those that the runs read from the last
        tick. For each neighbour it has the fields that the runs read and, under "... seen", what
        the pool says that the neighbour read from this cell.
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
            self.work += (count := count_rows(rows))
            require_few(self.work, limits.CLOSURE_VALUES)
            if count:
                yield kind, rows

    def stepped(
        self, pool: Pool, runs: Sequence[CellwiseRun], own: Sequence[Name]
    ) -> Iterator[tuple[Sequence[bool], Pool, Pool]]:
        """Yield each kind, its `situations` that keep every value in range, and their results."""
        for kind, rows in self.situations(pool, runs, own):
            new, is_valid = {name: rows[name] for name in self.any_inputs()}, list[Bools]()
            for run in runs:
                fields, is_in_range = run.computed(kind, rows)
                new, is_valid = new | fields, [*is_valid, is_in_range]
            kept = np.all(is_valid, 0)
            yield kind, selected(rows, kept), selected(new, kept)

    def start(self, *runs: CellwiseRun) -> Pool:
        """Return the states before the first tick."""
        return crossed(self.any_inputs(), filled([name for r in runs for name in r.fields], 0))

    def require_equal_outputs(self, pool: Pool) -> None:
        for name in (array.name for array in self.reference.program.signature.outputs):
            if (pool[self.reference.name, name] != pool[self.learned.name, name]).any():
                raise NoProofError(f"some pair of states that might occur disagrees on {name}")

"""Describe a sweep for the checker, and list what can happen in its cells.

Nothing here has to be right for a proof to be: it only guesses, from small sizes, and the checker
judges the guess.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np

from spacetime.automata.sweep_order import sweep_direction
from spacetime.core import limits
from spacetime.core.notation.arrays import Read
from spacetime.core.notation.expressions import Apply, Const, Expr
from spacetime.core.notation.indexing import form_to_expr, linear_form, tidy
from spacetime.core.notation.recurrences import Port, Recurrence
from spacetime.core.types import Cell, Ints, Sizes
from spacetime.proofs.claims.exporting import NoCertificateError, axis, expr_to_data

Message = tuple[int, ...]


class CellCase(NamedTuple):
    """What a cell's position decides."""

    live: tuple[bool, ...]
    """For each digit, and then each port of each register."""
    senders: tuple[tuple[bool, ...] | None, ...]
    receivers: tuple[bool, ...]
    emitted: tuple[tuple[int, tuple[bool, ...]], ...]
    """Each emission, with which of its ports are live."""
    marks: Any


class Situations(NamedTuple):
    """Columns with a row for each situation of one case of cell."""

    case: CellCase
    digits: Ints
    received: list[Ints]
    sent: list[Ints]
    """By channel, (columns, situations): the shared digits, the registers, and how many values
    each of the sender's digits can have."""
    outputs: dict[int, Ints]


def is_live(port: Port, place: Mapping[str, int], sizes: Sizes) -> bool:
    if port.read is None:
        return bool(port.source.evaluate(place))
    pairs = zip(port.read.args, port.read.array.extent(sizes), strict=True)
    return bool(port.guard.evaluate(place)) and all(0 <= k.evaluate(place) < n for k, n in pairs)


def placed(sizes: Sizes, point: Sequence[int]) -> dict[str, int]:
    return {**sizes, **{str(axis(k)): x for k, x in enumerate(point)}}


def at_end(expr: Expr, along: int) -> tuple[int, Expr] | None:
    """Return the slope of an index along an axis, and what is left without it, if it is linear."""
    rest = tidy(expr.substitute({str(axis(along)): Const(0)}))
    probe = dict.fromkeys(expr.symbols, 50)
    steps = {
        int(expr.evaluate(probe | {str(axis(along)): k}) - rest.evaluate(probe)) / k
        for k in (1, 7, 90)
    }
    return (int(steps.pop()), rest) if len(steps) == 1 else None


class SweepPlan:
    def __init__(self, registers: Sequence[Recurrence], outputs: Sequence[Recurrence]) -> None:
        shapes = {str(list(map(tidy, register.array.shape))) for register in registers}
        if len(shapes) != 1:
            raise NoCertificateError("its registers do not all have one shape")
        self.registers, self.outputs, self.lattice = registers, outputs, registers[0].array
        self.axes, names = len(self.lattice.shape), {register.name for register in registers}
        digits, self.channels = dict[str, Read](), defaultdict[Cell, list[str]](list)
        for read in (read for register in registers for read in register.reads):
            if read.previous:
                raise NoCertificateError("it runs for many ticks, and only a sweep can be followed")
            if read.array.name not in names:
                digits.setdefault(_text(read), read)
            elif any(offset := _offset(read)) and read.array.name not in self.channels[offset]:
                self.channels[offset].append(read.array.name)
        self.digits = list(digits.values())
        self.shared = [
            [k for k, read in enumerate(self.digits) if not _moves(read, offset)]
            for offset in self.channels
        ]
        if (direction := sweep_direction(list(self.channels))) is None:
            raise NoCertificateError(
                "information flows both ways, and only one sweep can be followed"
            )
        self.direction = list(direction) or [0] * self.axes
        self.regions: list[Expr] = []
        """Conditions on a cell's position, by which its messages are kept apart."""
        self.emissions = [(output, index) for output in outputs for index in _inverses(output)]

    def data(self) -> dict[str, Any]:
        def listed(parts: Sequence[Expr]) -> list[Any]:
            return [expr_to_data(tidy(part)) for part in parts]

        channels = zip(self.channels.items(), self.shared, strict=True)
        return {
            "direction": self.direction,
            "digits": [[read.array.name, listed(read.args)] for read in self.digits],
            "channels": [{"offset": o, "shared": s, "registers": r} for (o, r), s in channels],
            "emissions": [[output.name, listed(index)] for output, index in self.emissions],
        }

    def emitted(self, sizes: Sizes) -> Iterator[tuple[Cell, int, Cell, tuple[bool, ...]]]:
        """Yield each output element's cell, emission, index and live ports."""
        for output in self.outputs:
            for index in np.ndindex(output.array.extent(sizes)):
                live = tuple(
                    is_live(port, place := placed(sizes, index), sizes) for port in output.ports
                )
                reads = [
                    p.read
                    for p, flag in zip(output.ports, live, strict=True)
                    if flag and p.read is not None
                ]
                for cell in (
                    tuple(int(k.evaluate(place)) for k in read.args) for read in reads[:1]
                ):
                    numbers = (
                        number
                        for number, (own, exprs) in enumerate(self.emissions)
                        if own is output
                        and tuple(k.evaluate(placed(sizes, cell)) for k in exprs) == index
                    )
                    if (number := next(numbers, None)) is None:
                        raise NoCertificateError(
                            f"{output.name} is not read off the cells in order"
                        )
                    yield cell, number, index, live

    def cases(self, every: Sequence[Sizes], marks: Callable[[Sizes, Cell], Any]) -> list[CellCase]:
        ports = [*map(Port, self.digits), *(port for r in self.registers for port in r.ports)]
        ports += map(Port, self.regions)
        found: dict[CellCase, None] = {}
        for sizes in every:
            cells = list(np.ndindex(self.lattice.extent(sizes)))
            live = {
                c: tuple(is_live(port, placed(sizes, c), sizes) for port in ports) for c in cells
            }
            emitted = list(self.emitted(sizes))
            for cell in cells:
                near = [
                    [tuple(np.add(cell, s * np.array(o)).tolist()) for o in self.channels]
                    for s in (1, -1)
                ]
                own = tuple((number, flags) for at, number, _, flags in emitted if at == cell)
                senders, receivers = (
                    tuple(map(live.get, near[0])),
                    tuple(c in live for c in near[1]),
                )
                found[CellCase(live[cell], senders, receivers, own, marks(sizes, cell))] = None
        return list(found)

    def situations(self, cases: Sequence[CellCase]) -> list[Situations]:
        """Return all that can happen in each case, once no new message can be sent."""
        sent, count = defaultdict[Any, set[Message]](set), -1
        while True:
            found, done = [], set()
            for case in cases:
                heard = [
                    None if live is None else frozenset(sent[k, live])
                    for k, live in enumerate(case.senders)
                ]
                if (key := (case._replace(senders=()), *heard)) not in done:
                    done.add(key)
                    found.append(made := self._decided(case, heard))
                    for k, columns in enumerate(made.sent):
                        if case.receivers[k]:
                            sent[k, case.live] |= set(zip(*columns.tolist(), strict=True))
            if count == (count := sum(map(len, sent.values()))):
                return found

    def _decided(self, case: CellCase, heard: Sequence[frozenset[Message] | None]) -> Situations:
        choices = [
            r.array.alphabet.values if flag else [0]
            for r, flag in zip(self.digits, case.live, strict=False)
        ]
        digits = np.array(list(product(*choices)), np.int64).T
        received: list[Ints] = []
        for shared, names, messages in zip(self.shared, self.channels.values(), heard, strict=True):
            width = len(shared) + len(names) + len(choices)
            rows = np.array(
                [[0] * width] if messages is None else sorted(messages), np.int64
            ).reshape(-1, width)
            limits.require(len(rows) * digits.shape[1], 16 * limits.WINDOWS, "situations in a cell")
            fits = (digits[shared].T[:, None] == rows[:, : len(shared)]).all(-1) | (
                messages is None
            )
            old, new = np.nonzero(fits)
            digits, received = (
                digits[:, old],
                [*(columns[:, old] for columns in received), rows[new].T],
            )
        known = {_text(read): column for read, column in zip(self.digits, digits, strict=True)}
        for (offset, names), whole in zip(self.channels.items(), received, strict=True):
            columns = whole[: len(whole) - len(choices)]
            known |= {
                f"{n}{offset}": column
                for n, column in zip(names, columns[-len(names) :], strict=True)
            }
        flags, here, blank = (
            iter(case.live[len(self.digits) :]),
            (0,) * self.axes,
            np.zeros(digits.shape[1], np.int64),
        )

        def computed(
            recurrence: Recurrence, live: Iterator[bool], key: Callable[[Read], str]
        ) -> Ints:
            ports = zip(recurrence.ports, live, strict=False)
            window = [
                known[key(p.read)] if flag and p.read is not None else blank + flag
                for p, flag in ports
            ]
            return np.asarray(blank + recurrence.compute(window)).clip(
                *recurrence.array.alphabet.span
            )

        for register in self.registers:
            known[f"{register.name}{here}"] = computed(
                register,
                flags,
                lambda r: _text(r) if _text(r) in known else f"{r.array.name}{_offset(r)}",
            )
        counts = [blank + len(values) for values in choices]
        sent = [
            np.vstack([digits[shared], *(known[f"{name}{here}"] for name in names), *counts])
            for shared, names in zip(self.shared, self.channels.values(), strict=True)
        ]
        outputs = {
            k: computed(self.emissions[k][0], iter(live), lambda read: f"{read.array.name}{here}")
            for k, live in case.emitted
        }
        return Situations(case, digits, received, sent, outputs)


def _text(read: Read) -> str:
    return str(read.rebuild(list(map(tidy, read.args))))


def _moves(read: Read, offset: Cell) -> bool:
    return any(step and str(axis(k)) in read.symbols for k, step in enumerate(offset))


def _offset(read: Read) -> Cell:
    forms = [linear_form(part - axis(k), {}) for k, part in enumerate(read.args)]
    if any(form is None or form[1] for form in forms):
        raise NoCertificateError(f"{read.array.name} is not read at a fixed offset")
    return tuple(form[0] for form in forms if form)


def _inverses(output: Recurrence) -> list[tuple[Expr, ...]]:
    """Return formulas from a cell to the elements of the output that may be read from it."""
    if not any(length.symbols for length in output.array.shape):
        return [tuple(map(Const, index)) for index in np.ndindex(output.array.extent({}))]
    found: dict[str, tuple[Expr, ...]] = {}
    every = (product(*(_arms(k, output.indices) for k in read.args)) for read in output.reads)
    for parts in chain.from_iterable(every):
        index = []
        for own in range(len(output.indices)):
            lines = [(k, line) for k, part in enumerate(parts) if (line := at_end(part, own))]
            ways = [(axis(k) - rest) * slope for k, (slope, rest) in lines if abs(slope) == 1]
            index += list(map(tidy, ways[:1]))
        if len(index) == len(output.indices):
            found.setdefault(str(index), tuple(index))
    return list(found.values())


def _arms(expr: Expr, indices: Sequence[str]) -> list[Expr]:
    """Return each formula that an index takes, where it chooses among several by position."""
    if set(indices).isdisjoint(expr.symbols):
        return [expr]
    if isinstance(expr, Apply) and expr.name in ("where", "minimum", "maximum"):
        return [arm for arg in expr.args[expr.name == "where" :] for arm in _arms(arg, indices)]
    return [expr.rebuild(args) for args in product(*(_arms(arg, indices) for arg in expr.args))]


def linear(slopes: Sequence[int]) -> Expr:
    return form_to_expr(0, {str(axis(k)): slope for k, slope in enumerate(slopes) if slope})

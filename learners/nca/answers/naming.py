"""Stage 5, name: the table as recurrences, with states numbered so that a small net can fit them.

A state is named by the output that it gives when all else is 0, so a carry of 7 is called 7.
An entry that no problem used is -1, which is out of range, and so is never a label.
"""

from dataclasses import dataclass, replace

import numpy as np

from spacetime import Array, Expr, Layout, Recurrence, Substrate, symbols, where
from spacetime.automata.windows import table_origin, table_shape
from spacetime.core.notation.expressions import Const, Lookup, as_expr
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Port, definition_to_recurrence, slot
from spacetime.core.notation.signatures import Answer
from spacetime.core.types import Bools, Ints
from spacetime.learners.nca.answers.tables import Table

_UNKNOWN = -1


@dataclass(frozen=True)
class _Rows:
    """The entries used. A window is each input slot's digit, then each message heard."""

    windows: Ints
    results: Ints

    def clashes(self) -> bool:
        """Whether one window has two results."""
        for column in self.results.T:
            pairs = np.column_stack([self.windows, column])[column != _UNKNOWN]
            if len(np.unique(pairs, axis=0)) > len(np.unique(pairs[:, :-1], axis=0)):
                return True
        return False


def table_to_substrate(table: Table, known: Bools, empty: Answer | None) -> Substrate:
    """`known` marks the values that were used. `empty` is the answer when the only size is 0,
    where there may be no cell to read it from.
    """
    sweep, frame = table.sweep, table.sweep.frame
    known = known.reshape(table.rows.shape).copy()
    if table.fixed_row >= 0:
        known[table.fixed_row, : len(sweep.offsets)] = True
    windows = np.indices((*frame.radices, *table.counts)).reshape(-1, len(known)).T
    used = known.any(1)
    rows = _Rows(windows[used], np.where(known, table.rows, _UNKNOWN)[used])
    for offset in range(len(sweep.offsets)):
        rows = _named(table, rows, offset)
    marked = []
    for number, held in enumerate(frame.inputs):
        values, unmarked = held.array.alphabet.values, rows.windows.copy()
        if held.may_be_empty and 0 in values:
            unmarked[unmarked[:, number] == len(values), number] = values.index(0)
        if held.may_be_empty and (0 not in values or replace(rows, windows=unmarked).clashes()):
            marked.append(number)
        else:
            rows = replace(rows, windows=unmarked)
    return _Writer(table, rows, marked).substrate(empty)


def _named(table: Table, rows: _Rows, offset: int) -> _Rows:
    """With this offset's messages renamed, if some output tells them all apart."""
    frame, count = table.sweep.frame, len(table.counts)
    column = len(frame.inputs) + offset
    digits = rows.windows[:, : len(frame.inputs)] * table.sweep.shared[offset]
    plain = table.values.reshape(*frame.radices, *table.values.shape[1:])
    for output in range(count, table.values.shape[-1]):

        def name(messages: Ints, output: int = output) -> Ints:
            heard = [messages * (k == offset) for k in range(count)]
            return np.where(messages > 0, plain[*digits.T, *heard, output], messages)

        windows, results = rows.windows.copy(), rows.results.copy()
        windows[:, column], results[:, offset] = name(windows[:, column]), name(results[:, offset])
        if not (renamed := _Rows(windows, results)).clashes():
            return renamed
    return rows


class _Writer:
    def __init__(self, table: Table, rows: _Rows, marked: list[int]) -> None:
        self.sweep, self.frame, self.rows = table.sweep, table.sweep.frame, rows
        self.lengths = self.frame.layout.lattice.lengths  # type: ignore[attr-defined]
        self.ports: list[Port] = []
        self.window: list[Ints] = []
        self.messages: dict[int, Array] = {}
        for number, (held, digits) in enumerate(
            zip(self.frame.inputs, rows.windows.T, strict=False)
        ):
            is_there = digits < len(held.array.alphabet)
            self._read(
                Port(held.array[held.element.index], held.element.guard),
                held.array.alphabet.decoded(digits) * is_there,
            )
            if number in marked:
                self._read(Port(held.element.guard), 1 * is_there)
        for number, offset in enumerate(self.sweep.offsets):
            heard = rows.windows[:, len(self.frame.inputs) + number]
            if count := max(heard.max(initial=0), rows.results[:, number].max(initial=0)):
                self.messages[number] = Array(
                    f"state {len(self.messages) + 1}", int(count) + 1, *self.lengths
                )
                self._read(
                    Port(
                        self.messages[number][
                            tuple(c + o for c, o in zip(self.frame.cell, offset, strict=True))
                        ]
                    ),
                    heard,
                )

    def _read(self, port: Port, values: Ints) -> None:
        if str(port) not in map(str, self.ports):
            self.ports.append(port)
            self.window.append(values)

    def _table(self, column: int) -> Ints:
        blank = self._recurrence(self.frame.outputs[0].array, Const(0))
        table, results = np.full(table_shape(blank), _UNKNOWN), self.rows.results[:, column]
        index = np.array(self.window) - np.array(table_origin(blank))[:, None]
        table[*index[:, results != _UNKNOWN]] = results[results != _UNKNOWN]
        return table

    def _recurrence(self, array: Array, body: Expr) -> Recurrence:
        return Recurrence(array, tuple(map(str, self.frame.cell)), tuple(self.ports), body)

    def substrate(self, empty: Answer | None) -> Substrate:
        frame, tables = self.frame, {a: self._table(k) for k, a in self.messages.items()}
        holders = []
        for number, held in enumerate(frame.outputs):
            table, alphabet = self._table(len(self.sweep.offsets) + number), held.array.alphabet
            # An output that is also a message needs no register of its own.
            twins = [
                a
                for a, t in tables.items()
                if a.alphabet.values == alphabet.values == range(len(alphabet))
                and ((t == table) | (t < 0) | (table < 0)).all()
            ]
            holders.append(
                twins[0]
                if twins
                else Array(
                    f"answer {number + 1}", alphabet.letters or alphabet.values, *self.lengths
                )
            )
            tables[holders[-1]] = np.maximum(table, tables.get(holders[-1], table))
        registers = []
        for array in sorted(tables, key=lambda array: _roughness(tables[array])):
            origin, body = (
                table_origin(self._recurrence(array, Const(0))),
                map(slot, range(len(self.ports))),
            )
            registers.append(
                self._recurrence(
                    array, Lookup(array.alphabet.decoded(tables[array]), origin, *body)
                )
            )
        readouts = [
            self._readout(array, holders, empty[k] if empty else None)
            for k, array in enumerate(frame.signature.outputs)
        ]
        placed = (array[tuple(frame.cell)].at(*frame.cell) for array in tables)
        layout = Layout(
            frame.layout.name, frame.layout.spacetime, *frame.layout.placements, *placed
        )
        offsets = sorted({(0,) * len(frame.cell), *(self.sweep.offsets[k] for k in self.messages)})
        return Substrate(
            Program(frame.signature, tuple(registers), tuple(readouts)),
            layout.name,
            layout,
            tuple(offsets),
        )

    def _readout(self, output: Array, holders: list[Array], empty: Ints | None) -> Recurrence:
        value: Expr | None = None
        for held, holder in zip(self.frame.outputs, holders, strict=True):
            if held.array is output and held.cell:
                read = holder[held.cell.index]
                value = read if value is None else where(held.cell.guard, read, value)
        value = as_expr(0 if value is None else value)
        if empty is not None and empty.size == 1:
            value = where(symbols(self.frame.signature.sizes[0]) == 0, empty.item(), value)
        draft = Array(output.name, output.alphabet.values, *output.shape)
        draft[tuple(map(symbols, self.frame.indices(output)))] = value
        return replace(definition_to_recurrence(draft), array=output, line=None)


def _roughness(table: Ints) -> float:
    """What a quadratic leaves unexplained. A smooth register goes first, and helps the rest."""
    points = np.column_stack([np.argwhere(table >= 0), np.ones((table >= 0).sum())])
    terms = (points[:, :, None] * points[:, None]).reshape(len(points), points.shape[1] ** 2)
    values = table[table >= 0]
    return float(np.square(values - terms @ np.linalg.lstsq(terms, values)[0]).sum()) / max(
        len(values), 1
    )

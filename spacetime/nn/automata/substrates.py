"""Write the entries of a learned table as recurrences, which every engine and proof can take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from spacetime.automata.slots import cell_space
from spacetime.automata.substrates import Substrate
from spacetime.automata.windows import table_origin, table_shape
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Const, Lookup
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Port, Recurrence, slot
from spacetime.core.notation.signatures import Answer
from spacetime.core.space.layouts import Layout
from spacetime.core.tasks import Task
from spacetime.core.types import Cell, Ints
from spacetime.nn.automata.affine_cells import AffineCellMap
from spacetime.nn.automata.readouts import empty_answer, read_from

_UNKNOWN = -1
"""It is out of every range, so a window that has it is never a label."""


@dataclass(frozen=True)
class TableEntries:
    """The known part of a rule under which a cell sends a message along each of a few offsets.

    Message 0 is what comes from outside the lattice.
    """

    windows: Ints
    """(entries, input slots + offsets): the digits of the cell's symbol, then each message read."""
    results: Ints
    """(entries, offsets + output slots): each message sent, then each output's code; or -1."""

    def is_consistent(self) -> bool:
        """Return whether no window has two results."""
        for column in self.results.T:
            pairs = np.column_stack([self.windows, column])[column != _UNKNOWN]
            if len(np.unique(pairs, axis=0)) > len(np.unique(pairs[:, :-1], axis=0)):
                return False
        return True


def entries_to_substrate(
    task: Task, cell_map: AffineCellMap, offsets: Sequence[tuple[int, ...]], entries: TableEntries
) -> Substrate:
    """Return an automaton whose registers have these entries for their labelled windows.

    The task is asked only about the empty input, which may have no cell to be read from.
    """
    marked = []
    for number, held in enumerate(cell_map._formulas[: len(cell_map.inputs)]):
        if not held.may_be_empty:
            continue
        # An empty slot reads as 0. It needs a marker only if the rule tells it from a 0.
        values, unmarked = held.array.alphabet.values, replace(entries, windows=entries.windows + 0)
        if 0 in values:
            unmarked.windows[entries.windows[:, number] == len(values), number] = values.index(0)
        if 0 in values and unmarked.is_consistent():
            entries = unmarked
        else:
            marked.append(number)
    return _SubstrateWriter(cell_map, offsets, entries, marked).substrate(empty_answer(task))


class _SubstrateWriter:
    def __init__(
        self,
        cell_map: AffineCellMap,
        offsets: Sequence[Cell],
        entries: TableEntries,
        marked: list[int],
    ) -> None:
        affine, count = cell_map._affine, len(cell_map.inputs)
        self.signature, self.layout, self.lengths = (
            affine.signature,
            affine.layout,
            affine.box.lengths,
        )
        self.cell, self.outputs = cell_space(affine)[1], cell_map._formulas[count:]
        self.cell_map, self.offsets, self.results = cell_map, offsets, entries.results
        self.ports: list[Port] = []
        self.window: list[Ints] = []
        self.messages: dict[int, Array] = {}
        for number, held in enumerate(cell_map._formulas[:count]):
            digits, alphabet = entries.windows[:, number], held.array.alphabet
            port = Port(held.array[held.element.index], held.element.guard)
            self._add_port(port, alphabet.decoded(digits) * (digits < len(alphabet)))
            if number in marked:
                self._add_port(Port(held.element.guard), 1 * (digits < len(alphabet)))
        for number, offset in enumerate(offsets):
            received = entries.windows[:, count + number]
            if top := max(received.max(initial=0), self.results[:, number].max(initial=0)):
                array = Array(f"state {len(self.messages) + 1}", int(top) + 1, *self.lengths)
                there = tuple(c + o for c, o in zip(self.cell, offset, strict=True))
                self.messages[number] = array
                self._add_port(Port(array[there]), received)

    def _add_port(self, port: Port, values: Ints) -> None:
        if str(port) not in map(str, self.ports):
            self.ports.append(port)
            self.window.append(values)

    def _register(self, array: Array, table: Ints | None = None) -> Recurrence:
        blank = Recurrence(array, tuple(map(str, self.cell)), tuple(self.ports), Const(0))
        if table is None:
            return blank
        window = map(slot, range(len(self.ports)))
        return replace(
            blank, body=Lookup(array.alphabet.decoded(table), table_origin(blank), *window)
        )

    def _table(self, column: int) -> Ints:
        blank = self._register(self.outputs[0].array)
        table, results = np.full(table_shape(blank), _UNKNOWN), self.results[:, column]
        index = np.array(self.window) - np.array(table_origin(blank))[:, None]
        table[*index[:, results != _UNKNOWN]] = results[results != _UNKNOWN]
        return table

    def substrate(self, empty: Answer | None) -> Substrate:
        tables, holders = {a: self._table(k) for k, a in self.messages.items()}, []
        for number, held in enumerate(self.outputs):
            table, alphabet = self._table(len(self.offsets) + number), held.array.alphabet
            # An output that is also a message needs no register of its own.
            twins = (
                array
                for array, other in tables.items()
                if array.alphabet.values == alphabet.values == range(len(alphabet))
                and ((other == table) | (other < 0) | (table < 0)).all()
            )
            own = Array(f"answer {number + 1}", alphabet.letters or alphabet.values, *self.lengths)
            holders.append(holder := next(twins, own))
            tables[holder] = np.maximum(table, tables.get(holder, table))
        order = sorted(tables, key=lambda array: _quadratic_residual(tables[array]))
        registers = tuple(self._register(array, tables[array]) for array in order)
        readouts = read_from(self.cell_map, holders, empty)
        placed = (array[tuple(self.cell)].at(*self.cell) for array in tables)
        layout = Layout(self.layout.name, self.layout.spacetime, *self.layout.placements, *placed)
        offsets = sorted({(0,) * len(self.cell), *(self.offsets[k] for k in self.messages)})
        program = Program(self.signature, registers, readouts)
        return Substrate(program, layout.name, layout, tuple(offsets))


def _quadratic_residual(table: Ints) -> float:
    """Return the mean squared error of a quadratic fit. Smooth registers go first, as hints."""
    points = np.column_stack([np.argwhere(table >= 0), np.ones((table >= 0).sum())])
    terms = (points[:, :, None] * points[:, None]).reshape(len(points), points.shape[1] ** 2)
    values = table[table >= 0]
    errors = values - terms @ np.linalg.lstsq(terms, values)[0]
    return float(np.square(errors).sum()) / max(len(values), 1)

"""The cells of an encoding that exists only as Python, as expressions that a rule can read by."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Any, final

import numpy as np

from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.arrays import Array, positions
from spacetime.core.notation.expressions import Expr, Symbol
from spacetime.core.notation.programs import Program
from spacetime.core.notation.signatures import Signature
from spacetime.core.notation.wires import Question, Wire
from spacetime.core.space.copies import Copies
from spacetime.core.space.encodings import Encoding
from spacetime.core.types import Cell, Ints, Sizes, describe_sizes

PROBES = (1, 2, 3, 4, 5, 8)
_KEPT_SIZES, _COMPARED = 64, (4, 7, 12)


@final
class Wires:
    """Positions that an encoding's own Python works out, for use as indices in recurrences.

    `explain` writes these for a rule that was learned on such an encoding. A position is one
    coordinate, along `axis`, and is -1 where there is nothing. A cell has a few *slots* for an
    array, each of which holds one element.

    >>> task = load_task("reverse")
    >>> wires = Wires(task.signature.inputs, task.signature.outputs, task.encoding("folded"))
    >>> int(wires.element("x", 1, 0, 0).evaluate({"n": 6}))
    5
    """

    def __init__(
        self, inputs: Sequence[Array], outputs: Sequence[Array], encoding: Encoding | None
    ) -> None:
        self._signature, self.encoding = Signature(inputs, outputs, "symbols"), encoding
        self.size_names = self._signature.sizes
        self.digest: str | None = None
        """In a loaded model, the `wiring_digest` that it had when it was saved."""
        self._kept: dict[object, dict[object, Any]] = {}

    def length(self, axis: int) -> Expr:
        """Return the length of an axis of the lattice."""
        return self.wire(("length", axis), ())

    def beside(self, offset: Cell, axis: int, *cell: Expr | int) -> Expr:
        """Return the cell at an offset from this one."""
        return self.wire(("beside", tuple(map(int, offset)), axis), cell)

    def neighbour(self, number: int, axis: int, *cell: Expr | int) -> Expr:
        """Return one of the cells that the adjacency's `neighbours` gives for this one."""
        return self.wire(("neighbour", number, axis), cell)

    def element(self, array: str, slot: int, axis: int, *cell: Expr | int) -> Expr:
        """Return the index of the element that this cell holds in a slot."""
        return self.wire(("element", array, slot, axis), cell)

    def cell(self, array: str, slot: int, axis: int, *index: Expr | int) -> Expr:
        """Return the cell from which this element of an output is read, if it is in that slot."""
        return self.wire(("cell", array, slot, axis), index)

    def placing(self, *registers: Array) -> Encoding:
        """Return the encoding, with each cell's own element of these arrays in it too."""
        return _WithRegisters(self._encoding, {array.name for array in registers})

    def bind(self, encoding: Encoding | None) -> None:
        self.encoding, self._kept = encoding, {}
        vars(self).pop("slot_counts", None)

    def wire(self, question: Question, index: Sequence[Expr | int]) -> Wire:
        return Wire(self, question, *map(Symbol, self.size_names), *positions(index, "an index"))

    @property
    def _encoding(self) -> Encoding:
        if self.encoding is None:
            raise SpacetimeError(
                "this model's layout exists only as Python, and a model file holds no code. "
                "Name the task file with --task (task= in Python)"
            )
        return self.encoding

    @cached_property
    def slot_counts(self) -> dict[str, int]:
        """For each array, the most elements that one cell holds, as seen at a few sizes."""
        every = list(map(self._signature.equal_sizes, PROBES))
        return {
            array.name: max(int(self._copies(array, s).per_cell.max(initial=1)) for s in every)
            for array in self._signature.arrays
        }

    def _at(self, sizes: Sizes) -> dict[object, Any]:
        if (key := tuple(sizes.values())) not in self._kept and len(self._kept) == _KEPT_SIZES:
            del self._kept[next(iter(self._kept))]
        return self._kept.setdefault(key, {})

    def _copies(self, array: Array, sizes: Sizes) -> Copies:
        if array.name not in (kept := self._at(sizes)):
            is_output = array in self._signature.outputs
            kept[array.name] = self._encoding.copies(array, sizes, first_only=is_output)
        return kept[array.name]  # type: ignore[no-any-return]

    def table(self, question: Question, sizes: Sizes) -> Ints:
        if question not in (kept := self._at(sizes)):
            kept[question] = self._answer(sizes, *question)
        return np.asarray(kept[question])

    def _answer(self, sizes: Sizes, kind: Any, *details: Any) -> Ints:
        graph, (*what, axis) = self._encoding.spacetime.at(sizes), details
        if kind == "length":
            return np.array(graph.shape[axis])
        if kind in ("beside", "neighbour"):
            there = graph.at_offset(what[0]) if kind == "beside" else graph.mapped[:, what[0]]
            return np.append(graph.cells[:, axis], -1)[there].reshape(graph.shape)
        array = next(array for array in self._signature.arrays if array.name == what[0])
        elements, cells = self._in_slot(array, what[1], sizes)
        found = np.full(graph.shape if kind == "element" else array.extent(sizes), -1)
        if kind == "cell":
            found.flat[elements] = cells[:, axis]
        elif len(elements):  # an array with no axes has the one index 0
            found[*cells.T] = np.unravel_index(elements, array.extent(sizes) or 1)[axis]
        return found

    def _in_slot(self, array: Array, slot: int, sizes: Sizes) -> tuple[Ints, Ints]:
        """Return the elements that lie in this slot, and their cells."""
        copies, name, where = self._copies(array, sizes), self._encoding.name, describe_sizes(sizes)
        if len(missing := copies.missing):
            raise SpacetimeError(f"{name} leaves out {array.element(missing[0], sizes)} at {where}")
        if copies.per_cell.max(initial=0) > self.slot_counts[array.name]:
            raise SpacetimeError(f"{name} crowds ever more of {array.name} into a cell, at {where}")
        return copies.elements[copies.slots == slot], copies.cells[copies.slots == slot]


def wires_of(program: Program) -> Wires | None:
    """Return what the program's positions come from, if they are not all formulas."""
    found = next((wire.positions for wire in _each_wire(program)), None)
    return found if isinstance(found, Wires) else None


def wiring_digest(program: Program) -> str | None:
    """Return a digest of those positions at a few sizes, which shows if the Python has changed."""
    if (wires := wires_of(program)) is None:
        return None
    questions = sorted({wire.question for wire in _each_wire(program)}, key=repr)
    every = product(map(program.signature.equal_sizes, _COMPARED), questions)
    tables = [wires.table(question, sizes).tolist() for sizes, question in every]
    return hashlib.sha256(repr(tables).encode()).hexdigest()


def _each_wire(program: Program) -> Iterator[Wire]:
    lengths = (length for array in program.arrays for length in array.shape)
    ports = (port for r in program.recurrences for port in r.ports)
    parts = (*lengths, *(part for port in ports for part in (port.source, port.guard)))
    return (node for part in parts for node in part.walk() if isinstance(node, Wire))


class _WithRegisters(Encoding):
    def __init__(self, given: Encoding, names: set[str]) -> None:
        # A register has an element in every hole of the lattice too, which nothing reads.
        super().__init__(given.name, given.spacetime)
        self.line, self._given, self._names = given.line, given, names

    def cells(self, array: Array, index: Cell, sizes: Sizes) -> Iterable[Sequence[int]]:
        return [index] if array.name in self._names else self._given.cells(array, index, sizes)

    def copies(self, array: Array, sizes: Sizes, *, first_only: bool = False) -> Copies:
        if array.name not in self._names:
            return self._given.copies(array, sizes, first_only=first_only)
        cells = self.spacetime.at(sizes).cells
        return Copies(np.arange(len(cells)), cells, len(cells), self.spacetime, sizes)

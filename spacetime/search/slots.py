"""A cell has a few slots, and a slot holds one symbol. Formulas say which, at every size."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spacetime.analysis.affine.relations import AffineLayout
from spacetime.automata.slots import PartialIndex, cell_space, relation_to_formula, slots
from spacetime.core.notation.arrays import Array, Placement, Read
from spacetime.core.notation.expressions import Const, Expr, Symbol
from spacetime.core.notation.indexing import row_number
from spacetime.core.notation.signatures import Signature
from spacetime.core.space.layouts import Layout
from spacetime.core.space.wires import PROBES, Wires
from spacetime.core.types import Ints, Sizes


@dataclass(frozen=True)
class Slot:
    """A place for one element of an array, which every cell has and some leave empty."""

    array: Array
    element: PartialIndex
    """From a cell, the element that it holds in this slot."""
    cell: PartialIndex | None
    """For an output: from an element, the cell that holds it in this slot."""

    @property
    def read(self) -> Read:
        """The element in this slot, in the cells where `guard` holds."""
        return self.array[self.element.index]

    @property
    def guard(self) -> Expr:
        return self.element.guard

    @property
    def may_be_empty(self) -> bool:
        return bool(self.guard.symbols)

    def elements(self, sizes: Sizes, coordinates: Ints) -> Ints:
        """Return the number of the element in each of these cells (axes, cells), or -1."""
        position = {
            **sizes,
            **dict(zip(coordinate_names(len(coordinates)), coordinates, strict=True)),
        }
        index, extent = [k.evaluate(position) for k in self.element.index], self.array.extent(sizes)
        is_held = np.full(coordinates.shape[1], True) & (self.guard.evaluate(position) != 0)
        for part, length in zip(index, extent, strict=True):
            is_held &= (part >= 0) & (part < length)
        return np.where(is_held, row_number(index, extent), -1)


def coordinate_names(axes: int) -> list[str]:
    return [f"i_{axis}" for axis in range(axes)]


def array_slots(affine: AffineLayout, array: Array) -> Iterator[Slot]:
    """Yield the array's slots. Those of one cell hold its elements in ascending order.

    An input that is broadcast in two ways has a slot for each way instead, so that in cell (i, j)
    one slot is always `a[i]` and the other `a[j]`.
    """
    layout, sizes = affine.layout, affine.signature.sizes
    placements, parts = layout.placements_of(array), [affine]
    if array in affine.signature.inputs and sum(_is_broadcast(p, affine) for p in placements) > 1:
        singles = (Layout(layout.name, layout.spacetime, placement) for placement in placements)
        parts = [AffineLayout(affine.signature, single) for single in singles]
    cells, cell = cell_space(affine)
    for relation in (relation for part in parts for relation in slots(part, array)):
        element = relation_to_formula(relation, cells.points, sizes, [*map(str, cell)])
        inverse = None
        if array in affine.signature.outputs:
            elements, names = affine.elements(array).points, coordinate_names(len(array.shape))
            inverse = relation_to_formula(relation.reverse(), elements, sizes, names)
        yield Slot(array, element, inverse)


def wired_slots(wires: Wires, signature: Signature, array: Array) -> Iterator[Slot]:
    """Yield the array's slots on an encoding whose cells no formula gives."""
    assert wires.encoding is not None
    spacetime, axes = wires.encoding.spacetime, len(wires.encoding.shape(signature.equal_sizes(1)))
    cell, index = (list(map(Symbol, coordinate_names(n))) for n in (axes, len(array.shape)))
    for slot in range(wires.slot_counts[array.name]):
        held = [wires.element(array.name, slot, k, *cell) for k in range(len(index) or 1)]
        is_full = all(
            (wires.table(("element", array.name, slot, 0), sizes) >= 0).sum()
            == spacetime.at(sizes).is_inside.sum()
            for sizes in map(signature.equal_sizes, PROBES)
        )
        element = PartialIndex(Const(1) if is_full else held[0] >= 0, tuple(held[: len(index)]))
        home = tuple(wires.cell(array.name, slot, axis, *index) for axis in range(axes))
        is_output = array in signature.outputs
        yield Slot(array, element, PartialIndex(home[0] >= 0, home) if is_output else None)


def _is_broadcast(placement: Placement, affine: AffineLayout) -> bool:
    in_cell = {name for part in placement.cell for name in part.symbols}
    return bool(in_cell.difference(placement.read.symbols, affine.signature.sizes))

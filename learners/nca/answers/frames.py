"""All that is known beforehand: which inputs a cell holds, and which outputs are read from it."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from spacetime import Array, Encoding, Expr
from spacetime.analysis.affine.relations import AffineLayout
from spacetime.automata.slots import Formula, cell_space, relation_to_formula, slots
from spacetime.core.notation.indexing import row_number
from spacetime.core.notation.signatures import Signature
from spacetime.core.types import Ints, Sizes


@dataclass(frozen=True)
class Slot:
    array: Array
    element: Formula
    """From a cell, the element that it holds here."""
    cell: Formula | None
    """For an output, from an element, the cell that holds it here."""

    @property
    def may_be_empty(self) -> bool:
        return bool(self.element.guard.symbols)


@dataclass(frozen=True)
class Laid:
    """A frame at given sizes. Each table is (cells, slots) of symbols' numbers, or -1."""

    shape: tuple[int, ...]
    inputs: Ints
    outputs: Ints


class Frame:
    """A cell's symbol is a digit for each input slot: a code, or one past them if it is empty."""

    def __init__(self, signature: Signature, encoding: Encoding) -> None:
        affine = AffineLayout(signature, encoding)
        self.signature, self.layout, self._affine = signature, affine.layout, affine
        self._cells, self.cell = cell_space(affine)
        self.inputs = [slot for array in signature.inputs for slot in self._slots(array)]
        self.outputs = [slot for array in signature.outputs for slot in self._slots(array)]
        self.radices = tuple(len(s.array.alphabet) + s.may_be_empty for s in self.inputs)
        self.symbols = math.prod(self.radices)
        self.blank = self.symbols - 1 if all(s.may_be_empty for s in self.inputs) else None
        self._laid = cache(self._lay)

    @staticmethod
    def indices(array: Array) -> list[str]:
        return [f"i_{axis}" for axis in range(len(array.shape))]

    def _slots(self, array: Array) -> list[Slot]:
        sizes, cell, found = self.signature.sizes, list(map(str, self.cell)), []
        for relation in slots(self._affine, array):
            inverse = None
            if array in self.signature.outputs:
                elements = self._affine.elements(array).points
                inverse = relation_to_formula(
                    relation.reverse(), elements, sizes, self.indices(array)
                )
            found.append(
                Slot(array, relation_to_formula(relation, self._cells.points, sizes, cell), inverse)
            )
        return found

    def lay(self, sizes: Sizes) -> Laid:
        return self._laid(tuple(sizes.items()))

    def _lay(self, items: tuple[tuple[str, int], ...]) -> Laid:
        sizes = dict(items)
        shape = self.layout.shape(sizes)
        grid = np.indices(shape).reshape(len(shape), -1)
        position = sizes | dict(zip(map(str, self.cell), grid, strict=True))

        def value(expr: Expr) -> Ints:
            return np.broadcast_to(expr.evaluate(position), grid.shape[1:])

        def numbers(some: list[Slot], arrays: tuple[Array, ...]) -> Ints:
            table = np.full((grid.shape[1], len(some)), -1)
            for column, slot in zip(table.T, some, strict=True):
                start = sum(array.count(sizes) for array in arrays[: arrays.index(slot.array)])
                number = row_number(list(map(value, slot.element.index)), slot.array.extent(sizes))
                column[:] = np.where(value(slot.element.guard), start + number, -1)
            return table

        signature = self.signature
        return Laid(
            shape, numbers(self.inputs, signature.inputs), numbers(self.outputs, signature.outputs)
        )

"""A cell map whose slots have formulas, so that they hold at every size."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spacetime.analysis.affine.relations import AffineLayout, NotAffineError
from spacetime.automata.slots import Formula, cell_space, relation_to_formula, slots
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.signatures import Signature
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.layouts import Layout
from spacetime.core.types import Ints, Sizes
from spacetime.nn.cell_maps import CellMap


@dataclass(frozen=True)
class SlotFormulas:
    array: Array
    element: Formula
    """From a cell, the element that it holds in this slot."""
    cell: Formula | None
    """For an output: from an element, the cell that holds it in this slot."""

    @property
    def may_be_empty(self) -> bool:
        return bool(self.element.guard.symbols)


def element_indices(array: Array) -> list[str]:
    return [f"i_{axis}" for axis in range(len(array.shape))]


class AffineCellMap(CellMap):
    """The `CellMap` of an affine `Layout`, which numbers all that a cell can hold as one symbol.

    A cell's symbol has a digit for each input slot: the code there, or one past the codes if the
    slot is empty. `radices` count each digit's values, and `symbol_count` is their product. `blank`
    is the symbol of a cell with no input, if there can be one. Any other encoding is an error.
    """

    def __init__(self, signature: Signature, encoding: Encoding) -> None:
        try:
            affine = AffineLayout(signature, encoding)
            self._formulas = [f for array in signature.arrays for f in _formulas(affine, array)]
        except NotAffineError:
            is_layout = isinstance(encoding, Layout)
            fault = "has placements that are not affine" if is_layout else "is no Layout"
            raise SpacetimeError(f"{encoding.name} {fault}") from None
        super().__init__(signature, encoding)
        self._affine, held = affine, self._formulas[: len(self.inputs)]
        self.radices = tuple(len(slot.array.alphabet) + slot.may_be_empty for slot in held)
        self.symbol_count = math.prod(self.radices)
        self.blank = self.symbol_count - 1 if all(slot.may_be_empty for slot in held) else None

    def _slot_count(self, array: Array) -> int:
        return sum(slot.array is array for slot in self._formulas)

    def symbols(self, sizes: Sizes, inputs: Ints) -> Ints:
        """Return each cell's symbol: (problems, cells)."""
        digits = np.moveaxis(self.input_codes(sizes, inputs), -1, 0)
        return np.asarray(np.ravel_multi_index(tuple(digits), self.radices, mode="wrap"))


def _formulas(affine: AffineLayout, array: Array) -> Iterator[SlotFormulas]:
    sizes, (cells, cell) = affine.signature.sizes, cell_space(affine)
    for relation in slots(affine, array):
        element, inverse = (
            relation_to_formula(relation, cells.points, sizes, [*map(str, cell)]),
            None,
        )
        if array in affine.signature.outputs:
            elements = affine.elements(array).points
            inverse = relation_to_formula(
                relation.reverse(), elements, sizes, element_indices(array)
            )
        yield SlotFormulas(array, element, inverse)

"""What each cell of a layout holds: its input symbols, and the outputs that are read from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import torch
from torch import Tensor, nn

from spacetime.analysis.geometry import Geometry
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.signatures import Signature
from spacetime.core.space.encodings import Encoding
from spacetime.core.types import Ints, Sizes, describe_sizes

_PROBES = (1, 2, 3, 4, 5, 8)


@dataclass(frozen=True)
class Cells:
    """A `CellMap` at given sizes. Cells are in row order. Symbols are numbered as in a batch."""

    shape: tuple[int, ...]
    inputs: Ints
    """(cells, input slots): the number of the input symbol there, or -1."""
    outputs: Ints
    """(cells, output slots): the number of the output symbol that is read there, or -1."""

    @cached_property
    def readout(self) -> tuple[Ints, Ints]:
        """The cell and the slot of each output symbol."""
        cells, slots = np.nonzero(self.outputs >= 0)
        order = self.outputs[cells, slots].argsort()
        return cells[order], slots[order]


class CellMap:
    """An encoding as a learner sees it: each cell has a few slots, and a slot holds one symbol.

    An array has as many slots as the most elements that it puts in one cell. `inputs` and `outputs`
    give the array of each slot.

    >>> import spacetime
    >>> task = spacetime.load_task("reverse")
    >>> cells = CellMap(task.signature, task.encoding("folded")).at({"n": 4})
    >>> cells.inputs.tolist()
    [[0, 3], [1, 2]]
    """

    def __init__(self, signature: Signature, encoding: Encoding) -> None:
        self.signature, self.encoding, self._at = signature, encoding, cache(self._lay_out)
        self.axes = len(encoding.shape(signature.equal_sizes(1)))
        self.inputs, self.outputs = (
            [array for array in side for _ in range(self._slot_count(array))]
            for side in (signature.inputs, signature.outputs)
        )

    def _slot_count(self, array: Array) -> int:
        probes = map(self.signature.equal_sizes, _PROBES)
        geometries = (Geometry(self.signature, self.encoding, sizes) for sizes in probes)
        return int(max(geometry.copies(array).per_cell.max(initial=0) for geometry in geometries))

    def at(self, sizes: Sizes) -> Cells:
        """Return what the cells hold at these sizes."""
        return self._at(tuple(sizes.items()))

    def _lay_out(self, items: tuple[tuple[str, int], ...]) -> Cells:
        signature, name, sizes = self.signature, self.encoding.name, dict(items)
        geometry = Geometry(signature, self.encoding, sizes)
        if missing := geometry.first_missing(signature.arrays):
            raise SpacetimeError(f"{name} leaves out {missing} at {describe_sizes(sizes)}")

        def numbers(arrays: Sequence[Array], slots: list[Array]) -> Ints:
            table, start = np.full((math.prod(geometry.shape), len(slots)), -1), 0
            for array in arrays:
                copies, columns = (
                    geometry.copies(array),
                    np.flatnonzero([a is array for a in slots]),
                )
                if copies.slots.max(initial=-1) >= len(columns):
                    raise SpacetimeError(f"{name} crowds {array.name} into a cell")
                table[copies.number(copies.cells), columns[copies.slots]] = start + copies.elements
                start += array.count(sizes)
            return table

        inputs = numbers(signature.inputs, self.inputs)
        return Cells(geometry.shape, inputs, numbers(signature.outputs, self.outputs))

    def input_codes(self, sizes: Sizes, inputs: Ints) -> Ints:
        """Return each slot's rank in its alphabet, or -1: (problems, cells, input slots)."""
        return _codes(self.inputs, self.at(sizes).inputs, inputs)

    def output_codes(self, sizes: Sizes, outputs: Ints) -> Ints:
        """Return the rank to be read from each slot, or -1: (problems, cells, output slots)."""
        return _codes(self.outputs, self.at(sizes).outputs, outputs)

    def tokens(self, sizes: Sizes, inputs: Ints) -> Tensor:
        """Return `input_codes` plus 1, so that 0 is an empty slot: (problems, *lattice, slots)."""
        shape = (len(inputs), *self.at(sizes).shape, len(self.inputs))
        return torch.tensor(self.input_codes(sizes, inputs).reshape(shape) + 1)


def _codes(slots: list[Array], numbers: Ints, rows: Ints) -> Ints:
    values = np.pad(rows, ((0, 0), (0, 1)))[:, numbers]
    for slot, array in enumerate(slots):
        values[..., slot] = array.alphabet.codes(values[..., slot])
    return np.where(numbers < 0, -1, values)


class CellEmbedding(nn.Module):
    """A layer from `CellMap.tokens` to (problems, *lattice, width): a sum over the slots."""

    def __init__(self, cell_map: CellMap, width: int) -> None:
        super().__init__()
        self.tables = nn.ModuleList(
            nn.Embedding(len(array.alphabet) + 1, width) for array in cell_map.inputs
        )

    def forward(self, tokens: Tensor) -> Tensor:
        """Return a vector for each cell."""
        vectors = torch.stack([table(tokens[..., k]) for k, table in enumerate(self.tables)])
        return vectors.sum(0) / math.sqrt(len(self.tables))

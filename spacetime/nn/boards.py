"""A layout as a net sees it: a few tokens in each cell, and the cells that are read."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn

from spacetime.analysis.geometry import Geometry
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.signatures import Signature, symbol_name
from spacetime.core.space.encodings import Encoding
from spacetime.core.types import Ints, Sizes, describe_sizes

_PROBES = (1, 2, 3, 4, 5, 8)


@dataclass(frozen=True)
class Spread:
    shape: tuple[int, ...]
    inputs: Ints
    """(cells, input slots): the number of the symbol there, or -1."""
    cell: Ints
    slot: Ints
    """Where each output symbol is read."""


class Board:
    """An array has as many slots as the most elements that it puts in a cell."""

    def __init__(self, signature: Signature, encoding: Encoding) -> None:
        self.signature, self.encoding, self._spread = signature, encoding, cache(self._lay)
        probes = [Geometry(signature, encoding, signature.equal_sizes(size)) for size in _PROBES]
        self.axes = len(probes[0].shape)
        self.inputs, self.outputs = (
            [
                (array, slot)
                for array in side
                for slot in range(max(g.copies(array).per_cell.max(initial=0) for g in probes))
            ]
            for side in (signature.inputs, signature.outputs)
        )
        self.codes = max(len(array.alphabet) for array in signature.outputs)

    def spread(self, sizes: Sizes) -> Spread:
        return self._spread(tuple(sizes.items()))

    def _lay(self, items: tuple[tuple[str, int], ...]) -> Spread:
        signature, sizes = self.signature, dict(items)
        geometry = Geometry(signature, self.encoding, sizes)
        if name := geometry.first_missing(signature.arrays):
            raise SpacetimeError(
                f"{self.encoding.name} leaves out {name} at {describe_sizes(sizes)}"
            )
        inputs, start, cells, slots = (
            np.full((np.prod(geometry.shape), len(self.inputs)), -1),
            0,
            [],
            [],
        )
        for array in signature.arrays:
            copies, side = (
                geometry.copies(array),
                self.inputs if array in signature.inputs else self.outputs,
            )
            if (array, copies.slots.max(initial=0)) not in side:
                raise SpacetimeError(f"{self.encoding.name} crowds {array.name} into a cell")
            column = side.index((array, 0)) + copies.slots
            if side is self.inputs:
                inputs[copies.number(copies.cells), column] = start + copies.elements
                start += array.count(sizes)
            else:
                cells.append(copies.number(copies.cells))
                slots.append(column)
        return Spread(geometry.shape, inputs, np.concatenate(cells), np.concatenate(slots))

    def tokens(self, sizes: Sizes, inputs: Ints) -> Tensor:
        """(problems, *lattice, input slots): 0 for an empty slot, and else 1 more than the code."""
        spread, padded = self.spread(sizes), np.pad(inputs, ((0, 0), (0, 1)))
        columns = [
            (1 + array.alphabet.codes(padded[:, numbers])) * (numbers >= 0)
            for (array, _), numbers in zip(self.inputs, spread.inputs.T, strict=True)
        ]
        return torch.tensor(np.stack(columns, -1).reshape(len(inputs), *spread.shape, len(columns)))

    def labels(self, sizes: Sizes) -> list[str]:
        return [
            " ".join(symbol_name(self.signature.inputs, k, sizes) for k in row if k >= 0) or "-"
            for row in self.spread(sizes).inputs.tolist()
        ]


class Embedding(nn.Module):
    """The sum of a vector for each slot's token."""

    def __init__(self, board: Board, width: int) -> None:
        super().__init__()
        self.tables = nn.ModuleList(
            nn.Embedding(len(a.alphabet) + 1, width) for a, _ in board.inputs
        )

    def forward(self, tokens: Tensor) -> Tensor:
        vectors = torch.stack([table(tokens[..., k]) for k, table in enumerate(self.tables)])
        return vectors.sum(0) / float(np.sqrt(len(self.tables)))

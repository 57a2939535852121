"""How far each output lies from each input, and from each output that is written before it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from spacetime.analysis.geometry import Geometry
from spacetime.core.types import Bools, Ints

Order = Literal["up", "down"]
ORDERS: tuple[Order, ...] = ("up", "down")
FAR = np.iinfo(np.int16).max


def output_cells(geometry: Geometry) -> Ints:
    """Return the cell of each output symbol: (outputs, axes)."""
    return np.vstack([geometry.copies(array).cells for array in geometry.signature.outputs])


def writing_order(geometry: Geometry, order: Order) -> Ints:
    """Return the output symbols from the first cell up, in row order, or from the last down."""
    return np.lexsort(output_cells(geometry).T[::-1])[:: 1 if order == "up" else -1]


@dataclass(frozen=True)
class Distances:
    to_inputs: Ints
    """(outputs, inputs), to the nearest copy."""
    to_outputs: Ints
    """(outputs, outputs), and `FAR` to one that is not written earlier."""

    @classmethod
    def of(cls, geometry: Geometry, order: Order) -> "Distances":
        cells, parts = output_cells(geometry), []
        for array in geometry.signature.inputs:
            copies = geometry.copies(array)
            part = np.full((array.count(geometry.sizes), len(cells)), FAR)
            np.minimum.at(part, copies.elements, geometry.distance(copies.cells[:, None], cells))
            parts.append(part.T)
        turn = np.argsort(writing_order(geometry, order))
        between = np.where(turn < turn[:, None], geometry.distance(cells[:, None], cells), FAR)
        return cls(np.hstack(parts).astype(np.int16), between.astype(np.int16))

    def needed(self, inputs: Bools, outputs: Bools) -> Ints:
        """Return, for each output in which a pair differs, the distance to its nearest clue.

        The arguments say where the pairs differ. The result is (pairs, outputs), and else 0.
        """
        found = np.zeros(outputs.shape, np.int16)
        pair, output = np.nonzero(outputs)
        found[pair, output] = np.minimum(
            np.where(inputs[pair], self.to_inputs[output], FAR).min(1, initial=FAR),
            np.where(outputs[pair], self.to_outputs[output], FAR).min(1, initial=FAR),
        )
        return found

"""The diameter, on one encoding, of the inputs that each output depends on."""

from dataclasses import dataclass

import numpy as np

from spacetime.analysis.geometry import Geometry
from spacetime.core.space.lattices import Box
from spacetime.core.types import Bools, Ints


@dataclass(frozen=True, order=True)
class Widest:
    diameter: int = 0
    output: int = 0


class Diameters:
    """For each output symbol: its readout cell, and the nearest cell holding each input symbol."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry, signature, sizes = geometry, geometry.signature, geometry.sizes
        axes = len(geometry.shape)
        readouts, is_read = [], []
        for array in signature.outputs:
            copies = geometry.copies(array)
            readouts.append(np.zeros((array.count(sizes), axes), np.int64))
            readouts[-1][copies.elements] = copies.cells
            is_read.append(copies.per_element > 0)
        self.readouts = np.concatenate(readouts)
        nearest, is_placed = [], []
        for array in signature.inputs:
            copies, count = geometry.copies(array), array.count(sizes)
            asking = self.readouts if copies.per_element.max(initial=0) > 1 else self.readouts[:1]
            copy = copies.nearest(np.tile(np.arange(count), len(asking)), asking.repeat(count, 0))
            cells = np.vstack([copies.cells, np.zeros(axes, np.int64)])[copy]
            cells = cells.reshape(len(asking), count, axes)
            nearest.append(np.broadcast_to(cells, (len(self.readouts), count, axes)))
            is_placed.append(copies.per_element > 0)
        self.cells = np.concatenate(nearest, 1)
        self.counts = np.outer(np.concatenate(is_read), np.concatenate(is_placed))

    def widest(self, depends: Bools, outputs: Ints | None = None) -> Widest:
        """The greatest diameter among these outputs, given `depends` (outputs, inputs)."""
        rows = np.flatnonzero(depends.any(1)) if outputs is None else outputs
        if not len(rows):
            return Widest()
        if not self.geometry.encoding.spacetime.is_open_box:
            return self._pairwise(depends, rows)
        kept, diameters = depends[rows] & self.counts[rows], np.zeros(len(rows), np.int64)
        for axis in range(self.cells.shape[-1]):
            along = np.where(kept, self.cells[rows, :, axis] - self.readouts[rows, axis, None], 0)
            diameters = np.maximum(diameters, along.max(1, initial=0) - along.min(1, initial=0))
        return Widest(int(diameters.max()), int(rows[diameters.argmax()]))

    def _pairwise(self, depends: Bools, rows: Ints) -> Widest:
        lattice, best, greatest = self.geometry.encoding.lattice, Widest(), None
        if isinstance(lattice, Box) and not self.geometry.encoding.spacetime.is_mapped:
            axes = zip(self.geometry.shape, lattice.wrap, strict=True)
            greatest = max(length // 2 if wraps else length - 1 for length, wraps in axes)
        for row in rows.tolist():
            cells = np.vstack(
                [self.readouts[row], self.cells[row, depends[row] & self.counts[row]]]
            )
            best = max(best, Widest(int(self.geometry.distance(cells[:, None], cells).max()), row))
            if best.diameter == greatest:
                break
        return best

    def distances(self, depends: Bools, rows: Ints | slice) -> Ints:
        """From these outputs' readouts to each input that they depend on; -1 for the rest."""
        distance = self.geometry.distance(self.readouts[rows, None], self.cells[rows])
        return np.where(depends[rows] & self.counts[rows], distance, -1)

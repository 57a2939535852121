"""An encoding says which cells hold each element of an array. It sees sizes, never values."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError, blame, calling_line, defining_line
from spacetime.core.notation.arrays import Array
from spacetime.core.space.adjacency import Spacetime
from spacetime.core.space.copies import Copies
from spacetime.core.space.lattices import Lattice
from spacetime.core.types import Cell, Ints, Sizes


class Encoding(ABC):
    """Where each element of each array lies on a lattice.

    `Layout` is the symbolic kind. To give positions in plain Python, subclass this and write
    `cells`. `shape` is that of the lattice.
    """

    def __init__(self, name: str, space: Spacetime | Lattice) -> None:
        if not isinstance(name, str):
            raise SpacetimeError(f"an encoding starts with its name, not `{name}`")
        self.name, self.line = name, calling_line()
        self.spacetime = space if isinstance(space, Spacetime) else Spacetime(space)

    @abstractmethod
    def cells(self, array: Array, index: Cell, sizes: Sizes) -> Iterable[Sequence[int]]:
        """Return the cells, if any, that hold `array[index]`. An output is read at the first."""

    @property
    def lattice(self) -> Lattice:
        return self.spacetime.lattice

    def shape(self, sizes: Sizes) -> tuple[int, ...]:
        """Return the length of each axis of the lattice."""
        try:
            shape = tuple(map(int, self.lattice.shape(sizes)))
        except Exception as error:
            raise blame(error, f"the lattice of {self.name}") from error
        if not 1 <= len(shape) <= limits.AXES:
            raise SpacetimeError(f"{self.name} must have 1 to {limits.AXES} axes", self.line)
        return shape

    def copies(self, array: Array, sizes: Sizes, *, first_only: bool = False) -> Copies:
        """Every placed copy of the array's elements, clipped to the lattice."""
        limits.require(math.prod(self.shape(sizes)), limits.MAGNITUDE, f"cells in {self.name}")
        limits.require(array.count(sizes), limits.ELEMENTS, f"elements of {array.name}")
        elements, cells = self._place(array, sizes)
        inside = np.flatnonzero(self.lattice.contains(cells, sizes))
        if first_only:
            inside = inside[np.unique(elements[inside], return_index=True)[1]]
        return Copies(elements[inside], cells[inside], array.count(sizes), self.spacetime, sizes)

    def _place(self, array: Array, sizes: Sizes) -> tuple[Ints, Ints]:
        """Element numbers (copies,) and their cells (copies, axes), earlier placements first."""
        axes = len(self.shape(sizes))
        try:
            rows = [
                (element, *np.atleast_1d(cell))
                for element, index in enumerate(np.ndindex(array.extent(sizes)))
                for cell in self.cells(array, index, sizes)
            ]
        except Exception as error:
            raise blame(error, f"the encoding {self.name}") from error
        if any(len(row) != 1 + axes for row in rows):
            raise SpacetimeError(
                f"{self.name} must give a list of cells, each with {axes} coordinates",
                defining_line(self.cells),
            )
        table = np.array(rows, np.int64).reshape(-1, 1 + axes)
        return table[:, 0], table[:, 1:]

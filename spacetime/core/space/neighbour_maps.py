"""Neighbourhood maps as formulas, which a model file can hold and `explain` can print."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, final

import numpy as np

from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.arrays import Index, positions
from spacetime.core.notation.expressions import Expr, Symbol
from spacetime.core.notation.indexing import is_affine, tidy
from spacetime.core.space.adjacency import Adjacency, Spacetime
from spacetime.core.space.lattices import Box
from spacetime.core.types import Ints, Sizes

_CHECKED = (1, 2, 3, 5, 8, 13)


@final
class NeighbourMap(Adjacency):
    """A cell, and then a formula for each of its neighbours. On several axes, each is a tuple.

    >>> import numpy as np
    >>> i = symbols("i")
    >>> NeighbourMap(i, (i - 1) // 2, 2 * i + 1).neighbours(np.array([3]), {}).tolist()
    [[1], [7]]
    """

    def __init__(self, cell: Index, *neighbours: Index) -> None:
        self.cell, *self.formulas = (
            positions(given if isinstance(given, tuple) else (given,), "a neighbour")
            for given in (cell, *neighbours)
        )
        if not all(isinstance(part, Symbol) for part in self.cell):
            raise SpacetimeError("a NeighbourMap starts with a plain index for each axis")
        if not self.formulas or any(len(some) != len(self.cell) for some in self.formulas):
            raise SpacetimeError(f"give some neighbours, each with {len(self.cell)} coordinates")

    def neighbours(self, cells: Ints, sizes: Sizes) -> Ints:
        coordinates = np.moveaxis(cells, -1, 0)
        values = {**sizes, **dict(zip(map(str, self.cell), coordinates, strict=True))}
        found = [[p.evaluate(values) + 0 * coordinates[0] for p in some] for some in self.formulas]
        return np.moveaxis(np.array(found), (0, 1), (-2, -1))

    def at(self, number: int, cell: Sequence[Expr]) -> tuple[Expr, ...]:
        """Return the formula for one neighbour of this cell."""
        meanings = dict(zip(map(str, self.cell), cell, strict=True))
        return tuple(tidy(part.substitute(meanings)) for part in self.formulas[number])


def as_formulas(spacetime: Spacetime, size_names: Sequence[str]) -> NeighbourMap | None:
    """Return the map of a box as affine formulas, if it is plain arithmetic on the coordinates.

    The map is called on symbols, on which any branch raises. The result is then checked on numbers.
    """
    box, adjacency = spacetime.lattice, spacetime.adjacency
    if not (spacetime.is_mapped and isinstance(box, Box)):
        return None
    with suppress(Exception):
        found = adjacency if isinstance(adjacency, NeighbourMap) else None
        found = found or _traced(adjacency, len(box.lengths), size_names)
        traced = Spacetime(box, found)
        every = ({name: n + k for k, name in enumerate(size_names)} for n in _CHECKED)
        is_same = all(np.array_equal(traced.at(s).mapped, spacetime.at(s).mapped) for s in every)
        if is_same and all(is_affine(part) for some in found.formulas for part in some):
            return found
    return None


def _traced(adjacency: Adjacency, axes: int, size_names: Sequence[str]) -> NeighbourMap:
    cell = tuple(Symbol(f"i_{axis}") for axis in range(axes))
    cells: Any = np.array([cell], object)
    sizes: Any = {name: Symbol(name) for name in size_names}
    (found,) = adjacency.neighbours(cells, sizes)
    return NeighbourMap(cell, *map(tuple, found))

"""Boards of hexagons, in the two usual systems of coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spacetime import Adjacency, Array, Box, Cell, Ints, Layout, Sizes, SpacetimeError
from spacetime.encodings.parts import indices


@dataclass(frozen=True)
class Hexagonal(Adjacency):
    """Each row lies half a cell to the right of the one above, as on the board of the game Hex."""

    def offsets(self, axes: int) -> list[Cell]:
        if axes != 2:
            raise SpacetimeError(f"hexagons need a lattice of 2 axes, not {axes}")
        return [(-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)]


@dataclass(frozen=True)
class StaggeredHexagonal(Adjacency):
    """The odd rows lie half a cell to the right of the even ones, as bricks do in a wall."""

    def neighbours(self, cells: Ints, sizes: Sizes) -> Ints:
        row, column = cells[..., 0], cells[..., 1]
        near = [(row, column - 1), (row, column + 1)]
        near += [(row + down, column + row % 2 - back) for down in (-1, 1) for back in (1, 0)]
        return np.stack([np.stack(cell, -1) for cell in near], -2)


def hexagons(
    inputs: Sequence[Array],
    outputs: Sequence[Array],
    working: Sequence[Array] = (),
    name: str = "hexagons",
    *,
    staggered: bool = False,
) -> Layout:
    """Element (i, j) of every picture lies in cell (i, j). A lone answer is read at (0, 0)."""
    if len(inputs[0].shape) != 2:
        raise SpacetimeError(f"{name} needs a picture, and {inputs[0].name} is not one")
    cell = indices(2)
    placements = (
        array[tuple(cell)].at(*cell) if array.shape[1:] else array[0].at(0, 0)
        for array in (*inputs, *working, *outputs)
    )
    adjacency = StaggeredHexagonal() if staggered else Hexagonal()
    return Layout(name, Box(*inputs[0].shape), *placements, adjacency=adjacency)

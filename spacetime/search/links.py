"""Links: the neighbours of a map, named so that a stage can treat them as it does offsets.

A link is an offset that is too long to be a real one. Only a space and a writer look inside it.
"""

from spacetime.core.types import Cell

_FIRST = 1 << 40


def link(number: int, axes: int) -> Cell:
    """Return the name of each cell's neighbour of this number."""
    return (_FIRST + number,) + (0,) * (axes - 1)


def link_number(offset: Cell) -> int | None:
    """Return the number of the neighbour that this names, or None if it is a real offset."""
    return int(offset[0]) - _FIRST if offset[0] >= _FIRST else None

"""Where one array lies on a lattice at given sizes, and which copy a cell reads."""

from functools import cached_property

import numpy as np

from spacetime.core.space.adjacency import Spacetime
from spacetime.core.types import Ints, Sizes

_CHUNK = 1 << 18


class Copies:
    """The copies of an array's `count` elements, in order of element and then of cell."""

    def __init__(
        self, elements: Ints, cells: Ints, count: int, spacetime: Spacetime, sizes: Sizes
    ) -> None:
        self._spacetime, self._sizes = spacetime, sizes
        self._shape = tuple(max(length, 1) for length in spacetime.lattice.shape(sizes))
        self._used, rank = np.unique(self.number(cells), return_inverse=True)
        self._keys, kept = np.unique(elements * len(self._used) + rank, return_index=True)
        self.elements: Ints = elements[kept]
        self.cells: Ints = cells[kept]
        self.per_element: Ints = np.bincount(self.elements, minlength=count)
        self.per_cell: Ints = np.bincount(rank[kept])
        self._first = np.cumsum(self.per_element) - self.per_element

    def __len__(self) -> int:
        return len(self.elements)

    def number(self, cells: Ints) -> Ints:
        """Each cell's number in row order."""
        return np.asarray(np.ravel_multi_index(tuple(cells.T), self._shape))

    @cached_property
    def slots(self) -> Ints:
        """Each copy's rank among those in its cell."""
        order = np.argsort(numbers := self.number(self.cells), kind="stable")
        slots = np.empty(len(self), np.int64)
        slots[order] = np.arange(len(self)) - np.searchsorted(numbers[order], numbers[order])
        return slots

    @property
    def missing(self) -> Ints:
        return np.flatnonzero(self.per_element == 0)

    @cached_property
    def _corners(self) -> tuple[Ints, Ints] | None:
        """Each element's first and last cell, if its copies fill the rectangle between them."""
        if not self._spacetime.is_open_box or len(self.missing):
            return None
        low, high = (end.reduceat(self.cells, self._first) for end in (np.minimum, np.maximum))
        return (low, high) if ((high - low + 1).prod(1) == self.per_element).all() else None

    def nearest(self, elements: Ints, cells: Ints) -> Ints:
        """Each element's copy nearest to its cell, the lowest on a tie; -1 if it has none."""
        found = np.where(self.per_element[elements] > 0, self._first[elements], -1)
        choices = np.flatnonzero(self.per_element[elements] > 1)
        if not len(choices):
            return found
        if self._corners is not None:
            low, high = (corner[elements[choices]] for corner in self._corners)
            wanted, (gap, rank) = cells[choices].T, np.zeros((2, len(choices)), np.int64)
            for cell, first, last in zip(wanted, low.T, high.T, strict=True):
                gap = np.maximum(gap, np.maximum(first - cell, cell - last))
            for cell, first, last in zip(wanted, low.T, high.T, strict=True):
                rank = rank * (last - first + 1) + np.maximum(cell - gap - first, 0)
            found[choices] += rank
            return found
        # A broadcast has very many copies, and nearly always one in the reading cell itself.
        rank = np.searchsorted(self._used, self.number(cells[choices]))
        guess = np.searchsorted(self._keys, elements[choices] * len(self._used) + rank)
        guess = guess.clip(max=len(self) - 1)
        here = (self.elements[guess] == elements[choices]) & (
            self.cells[guess] == cells[choices]
        ).all(-1)
        found[choices[here]] = guess[here]
        choices, most = choices[~here], int(self.per_element.max())
        for chunk in np.array_split(choices, len(choices) * most // _CHUNK + 1):
            last = self.per_element[elements[chunk], None] - 1
            copies = found[chunk, None] + np.minimum(np.arange(most), last)
            others = self.cells.take(copies, axis=0)
            distances = self._spacetime.distance(cells[chunk, None], others, self._sizes)
            found[chunk] += distances.argmin(1)
        return found

"""A spacetime at given sizes, as a graph: each cell's neighbours, and the hops between cells."""

import math
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError, blaming, defining_line
from spacetime.core.space.lattices import Box, Lattice
from spacetime.core.types import Bools, Cell, Ints, Sizes, describe_sizes

if TYPE_CHECKING:
    from spacetime.core.space.adjacency import Adjacency

_FEW_CELLS, _PAIRS_AT_ONCE = 512, 1 << 22


class CellGraph:
    """The cells of the lattice's bounding box are numbered in row order. -1 is no cell."""

    def __init__(self, lattice: Lattice, adjacency: "Adjacency", sizes: Sizes) -> None:
        self.lattice, self.adjacency, self.sizes = lattice, adjacency, sizes
        self.shape = tuple(map(int, lattice.shape(sizes)))
        self.count = math.prod(self.shape)
        limits.require(self.count, limits.ELEMENTS, f"cells at {describe_sizes(sizes)}")

    @cached_property
    def cells(self) -> Ints:
        """The coordinates of each: (cells, axes)."""
        return np.indices(self.shape).reshape(len(self.shape), -1).T

    @cached_property
    def is_inside(self) -> Bools:
        """Whether each cell of the bounding box belongs to the lattice."""
        with blaming("contains", self.lattice.contains):
            return np.broadcast_to(self.lattice.contains(self.cells, self.sizes), self.count)

    def numbers(self, cells: Ints) -> Ints:
        """Return the number of each of these cells (..., axes), or -1 if it is outside."""
        is_boxed = ((cells >= 0) & (cells < self.shape)).all(-1)
        found = np.where(is_boxed, cells @ np.cumprod((*self.shape[1:], 1)[::-1])[::-1], -1)
        return np.where(np.append(self.is_inside, False)[found], found, -1)

    def at_offset(self, offset: Cell) -> Ints:
        """Return the cell at this offset from each cell, across any seam that the lattice has."""
        there = self.cells + offset
        if isinstance(self.lattice, Box):
            there = np.where(self.lattice.wrap, there % np.maximum(self.shape, 1), there)
        found = np.where(self.is_inside, self.numbers(there), -1)
        if isinstance(self.lattice, Box) or type(self.lattice).offset is Lattice.offset:
            return found
        # Only the lattice's own `offset` knows its seams, so it is asked about the rim.
        reach = max(map(abs, offset))
        is_rim = ((self.cells < reach) | (self.cells + reach >= self.shape)).any(1)
        rim, open_ends = (np.flatnonzero(self.is_inside & some) for some in (is_rim, found < 0))
        for some in np.array_split(open_ends, len(open_ends) * len(rim) // _PAIRS_AT_ONCE + 1):
            moves = self.lattice.offset(self.cells[some, None], self.cells[rim], self.sizes)
            reader, target = np.nonzero((moves == offset).all(-1))
            found[some[reader]] = rim[target]
        return found

    @cached_property
    def mapped(self) -> Ints:
        """The cells that the adjacency's `neighbours` gives: (cells, neighbours)."""
        method, (count, axes) = self.adjacency.neighbours, self.cells.shape
        with blaming("neighbours", method):
            found = np.asarray(method(self.cells.copy(), self.sizes))
        if found.ndim != 3 or found.shape[::2] != (count, axes) or found.dtype.kind not in "iu":
            raise SpacetimeError(
                f"given cells of shape {(count, axes)}, neighbours must return integers of shape "
                f"({count}, neighbours, {axes}), and it returned {found.dtype} of shape "
                f"{found.shape}. Stack the neighbours with np.stack([...], -2)",
                defining_line(method),
            )
        return np.where(self.is_inside[:, None], self.numbers(found.astype(np.int64)), -1)

    @cached_property
    def _joined(self) -> Any:
        """A sparse matrix of the pairs of cells of which one may read the other."""
        from scipy import sparse

        reader, place = np.nonzero(self.mapped >= 0)
        pairs = reader, self.mapped[reader, place]
        reads = sparse.csr_array((np.ones(len(reader), bool), pairs), (self.count, self.count))
        return reads + reads.T

    @property
    def degree(self) -> int:
        """The most other cells that one cell reads or is read by."""
        return int((np.diff(self._joined.indptr) - self._joined.diagonal()).max(initial=0))

    @property
    def width(self) -> int:
        """The hops between two cells that are about as far apart as any."""
        far, hops = np.flatnonzero(self.is_inside)[:1], 0
        for _ in range(2 * len(far)):
            found = self._hops_from(far)[0] % self.count  # a cell with no path counts as 0
            far, hops = found.argmax(keepdims=True), int(found.max())
        return hops

    def reads(self, readers: Ints, targets: Ints) -> Bools:
        """Return whether each target is its reader, or one of the reader's neighbours."""
        return np.asarray((readers == targets) | (self.mapped[readers].T == targets.T).any(0).T)

    def hops(self, sources: Ints, targets: Ints) -> Ints:
        """Return the fewest hops between cells, either way. With no path, it is their count."""
        if self.count <= _FEW_CELLS:
            return np.asarray(self._all_hops[sources, targets])
        shape = np.broadcast_shapes(np.shape(sources), np.shape(targets))
        a, b = (np.broadcast_to(ends, shape).ravel() for ends in (sources, targets))
        found = np.where(a == b, 0, -1)
        # A local step spans two hops at most, so most pairs need no search.
        for hops, near in enumerate((self._joined, self._two_hops), 1):
            if len(rest := np.flatnonzero(found < 0)):
                found[rest[near[a[rest], b[rest]]]] = hops
        rest = np.flatnonzero(found < 0)
        a, b = sorted((a[rest], b[rest]), key=lambda ends: len(np.unique(ends)))
        starts, row = np.unique(a, return_inverse=True)
        found[rest] = self._hops_from(starts)[row, b]
        return found.reshape(shape)

    @cached_property
    def _two_hops(self) -> Any:
        return self._joined @ self._joined

    @cached_property
    def _all_hops(self) -> Ints:
        return self._hops_from(np.arange(self.count))

    def _hops_from(self, starts: Ints) -> Ints:
        from scipy.sparse.csgraph import dijkstra

        limits.require(len(starts) * self.count, limits.ELEMENTS, "pairs of cells to measure")
        if not len(starts):
            return np.zeros((0, self.count), np.int64)
        found = dijkstra(self._joined, unweighted=True, indices=starts)
        return np.asarray(found.clip(max=self.count), np.int64)

    def within(self, cells: Ints, radius: int) -> Ints:
        """Return the cells at most this many hops from each: (cells, most), filled up with -1."""
        hops = self.hops(cells[:, None], np.arange(self.count))
        order = np.argsort(hops, 1, kind="stable")[:, : (hops <= radius).sum(1).max(initial=0)]
        return np.where(np.take_along_axis(hops, order, 1) <= radius, order, -1)

    def seams(self) -> tuple[bool, ...]:
        """Return, for each axis, whether a step along it can lead from one edge to another."""
        axes, found = len(self.shape), [False] * len(self.shape)
        for axis, step in product(range(axes), (-1, 1)):
            offset = tuple(step * (k == axis) for k in range(axes))
            there, plain = self.at_offset(offset), self.numbers(self.cells + offset)
            found[axis] |= bool(((there >= 0) & (there != plain)).any())
        return tuple(found)

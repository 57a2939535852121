"""Which cells can interact in one tick, and the spacetime that this makes of a lattice."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, product
from typing import Self, final

import numpy as np

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.space.cell_graphs import CellGraph
from spacetime.core.space.lattices import Box, Lattice
from spacetime.core.types import Cell, Ints, Sizes

_KEPT_GRAPHS = 8


class Adjacency:
    """The cells that a cell may read in one tick. A subclass writes `offsets` or `neighbours`.

    With `neighbours`, which is the mirage paper's neighbourhood map, the distance between two cells
    is the number of hops, and a layout is fair only if the number of neighbours is bounded.
    """

    def __new__(cls, *_: object, **__: object) -> Self:
        if (cls.offsets, cls.neighbours) == (Adjacency.offsets, Adjacency.neighbours):
            raise TypeError(f"{cls.__name__} is abstract until it has offsets or neighbours")
        return super().__new__(cls)

    def offsets(self, axes: int) -> Sequence[Cell] | None:
        """Return where a cell may read, besides itself. None means everywhere."""
        raise SpacetimeError(
            f"this needs neighbours at constant offsets, and {type(self).__name__} is a map from "
            "each cell to its own. Choose another encoding"
        )

    def neighbours(self, cells: Ints, sizes: Sizes) -> Ints:
        """Map cells (..., axes) to (..., neighbours, axes). One outside the lattice is none."""
        if (offsets := self.offsets(axes := cells.shape[-1])) is None:
            raise SpacetimeError(f"under {type(self).__name__}, every cell is a neighbour")
        return np.asarray(cells[..., None, :] + np.array(offsets, int).reshape(-1, axes))


@final
@dataclass(frozen=True)
class Moore(Adjacency):
    """The square, or cube, of cells within `radius`.

    >>> Moore().offsets(1)
    [(-1,), (0,), (1,)]
    """

    radius: int = 1

    def __post_init__(self) -> None:
        _check_radius(self.radius, 1)

    def offsets(self, axes: int) -> list[Cell]:
        _check_radius(self.radius, axes)
        return list(product(range(-self.radius, self.radius + 1), repeat=axes))


@final
@dataclass(frozen=True)
class VonNeumann(Adjacency):
    """The cells within `radius` moves along the axes.

    >>> len(VonNeumann().offsets(2))
    5
    """

    radius: int = 1

    def __post_init__(self) -> None:
        _check_radius(self.radius, 1)

    def offsets(self, axes: int) -> list[Cell]:
        square = Moore(self.radius).offsets(axes)
        return [offset for offset in square if sum(map(abs, offset)) <= self.radius]


def _check_radius(radius: object, axes: int) -> None:
    if not isinstance(radius, int | np.integer) or radius < 0:
        raise SpacetimeError(f"a radius is a whole number from 0, not {radius!r}")
    limits.require(
        (2 * int(radius) + 1) ** axes, limits.OFFSETS, f"offsets within {radius:,} cells"
    )


@final
class Offsets(Adjacency):
    """Any list of offsets. On one axis they may be plain integers.

    >>> Offsets([-2, -1]).offsets(1)
    [(-2,), (-1,)]
    """

    def __init__(self, offsets: Iterable[Sequence[int] | int]) -> None:
        given = list(islice(offsets, limits.OFFSETS + 1))
        limits.require(len(given), limits.OFFSETS, "offsets in an adjacency")
        self._offsets = [tuple(map(int, np.atleast_1d(offset))) for offset in given]

    def offsets(self, axes: int) -> list[Cell]:
        for offset in self._offsets:
            if len(offset) != axes:
                raise SpacetimeError(f"the offset {offset} does not suit a lattice of {axes} axes")
        return self._offsets

    def __repr__(self) -> str:
        return f"Offsets({self._offsets})"


@final
@dataclass(frozen=True)
class Global(Adjacency):
    """Every cell sees every other, as under attention."""

    def offsets(self, axes: int) -> None:
        return None


@final
@dataclass(frozen=True)
class Spacetime:
    """A lattice with an adjacency.

    >>> Spacetime(Box(symbols("n"))).adjacency
    Moore(radius=1)
    """

    lattice: Lattice
    adjacency: Adjacency = field(default_factory=Moore)

    def __post_init__(self) -> None:
        if not isinstance(self.lattice, Lattice):
            raise SpacetimeError(f"expected a lattice such as Box(n), not `{self.lattice}`")
        if not isinstance(self.adjacency, Adjacency):
            if not isinstance(self.adjacency, list | tuple | set):
                raise SpacetimeError(
                    "an adjacency is Moore(), VonNeumann(), Global() or a list of offsets, "
                    f"not {self.adjacency!r}"
                )
            object.__setattr__(self, "adjacency", Offsets(self.adjacency))
        if not self.is_mapped and (kind := type(self.adjacency)).offsets is Adjacency.offsets:
            raise SpacetimeError(f"{kind.__name__} must write `offsets` or `neighbours`")

    @property
    def is_mapped(self) -> bool:
        """Whether the adjacency is a map from each cell to its neighbours."""
        return type(self.adjacency).neighbours is not Adjacency.neighbours

    @property
    def is_plain(self) -> bool:
        """Whether it is a box in which every cell has its neighbours at the same offsets."""
        return isinstance(self.lattice, Box) and not self.is_mapped

    @property
    def is_open_box(self) -> bool:
        """Whether it is plain and no axis wraps, so that distances follow from coordinates."""
        return isinstance(self.lattice, Box) and not (any(self.lattice.wrap) or self.is_mapped)

    @cached_property
    def _graphs(self) -> dict[object, CellGraph]:
        return {}

    def at(self, sizes: Sizes) -> CellGraph:
        """Return the cells at these sizes, with their neighbours."""
        if (key := tuple(sizes.items())) not in self._graphs:
            if len(self._graphs) == _KEPT_GRAPHS:
                del self._graphs[next(iter(self._graphs))]
            self._graphs[key] = CellGraph(self.lattice, self.adjacency, dict(sizes))
        return self._graphs[key]

    def distance(self, source: Ints, target: Ints, sizes: Sizes) -> Ints:
        """Return the distance between cells: the lattice's own, or the hops under a map."""
        if not self.is_mapped:
            return self.lattice.distance(source, target, sizes)
        graph = self.at(sizes)
        return graph.hops(graph.numbers(source), graph.numbers(target))

    def out_of_reach(self, offsets: Iterable[Cell], sizes: Sizes) -> set[Cell]:
        """Those offsets that the adjacency lacks. On a wrapped axis, either way round will do."""
        axes = len(self.lattice.shape(sizes))
        allowed = self.adjacency.offsets(axes)
        if allowed is None:
            return set()
        reach = np.array([(0,) * axes, *allowed])
        return {o for o in offsets if self.lattice.offset(reach, np.array(o), sizes).any(-1).all()}

"""Which cells can interact in one tick, and the spacetime that this makes of a lattice."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from typing import final

import numpy as np

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.space.lattices import Lattice
from spacetime.core.types import Cell, Sizes


class Adjacency(ABC):
    """The cells that a cell may read in one tick. A subclass writes `offsets`."""

    @abstractmethod
    def offsets(self, axes: int) -> Sequence[Cell] | None:
        """Return where a cell may read, besides itself. None means everywhere."""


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

    def out_of_reach(self, offsets: Iterable[Cell], sizes: Sizes) -> set[Cell]:
        """Those offsets that the adjacency lacks. On a wrapped axis, either way round will do."""
        axes = len(self.lattice.shape(sizes))
        allowed = self.adjacency.offsets(axes)
        if allowed is None:
            return set()
        reach = np.array([(0,) * axes, *allowed])
        return {o for o in offsets if self.lattice.offset(reach, np.array(o), sizes).any(-1).all()}

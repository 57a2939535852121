"""The cells that an induction runs over, and the elements of both programs that meet in each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from spacetime.core.notation.expressions import Const, Expr
from spacetime.proofs.solver.orders import IndexOrder
from spacetime.proofs.solver.terms import all_of
from spacetime.proofs.solver.theories import (
    Point,
    SmtArray,
    SmtElement,
    Theory,
    coordinates,
    normal,
)

_MOST_LISTED = 12


def long_axes(array: SmtArray) -> tuple[int, ...]:
    """Return the axes that need an induction. The elements along the others can be listed."""
    lengths = enumerate(array.array.shape)
    return tuple(k for k, length in lengths if length.symbols or length.evaluate({}) > _MOST_LISTED)


def _times(matrix: Sequence[Sequence[int]], point: Sequence[Expr]) -> list[Expr]:
    return [sum((k * part for k, part in zip(row, point, strict=True)), Const(0)) for row in matrix]


@dataclass(frozen=True, eq=False)
class Alignment:
    """Where an array lies: its index on the long axes is `matrix @ cell + offset`.

    The matrix has a determinant of 1 or -1, so each index has a cell.
    """

    matrix: tuple[tuple[int, ...], ...]
    offset: Point

    def elements(self, array: SmtArray, cell: Point) -> list[SmtElement]:
        index = (a + b for a, b in zip(_times(self.matrix, cell), self.offset, strict=True))
        long = dict(zip(long_axes(array), index, strict=True))
        choices = (
            [long[axis]] if axis in long else list(map(Const, range(length.evaluate({}))))
            for axis, length in enumerate(array.array.shape)
        )
        return list(map(array.at, product(*choices)))

    def cell(self, element: SmtElement) -> Point:
        pairs = zip(long_axes(element.owner), self.offset, strict=True)
        inverse = np.linalg.inv(self.matrix).round().astype(int).tolist()
        return tuple(map(normal, _times(inverse, [element.index[k] - shift for k, shift in pairs])))


@dataclass(frozen=True, eq=False)
class InductionFrame:
    """A box of cells from `low` to `high` inclusive, which are visited in `order`."""

    low: Point
    high: Point
    order: IndexOrder
    alignments: Mapping[SmtArray, Alignment]
    state: Sequence[SmtElement]
    """The elements that an invariant may relate, at the cell `here`."""
    regions: Sequence[Expr]
    """Conditions on position, under each of which inequalities are guessed."""
    borders: Sequence[Expr]
    """Further conditions on position, under which only equations are guessed."""

    @property
    def axes(self) -> int:
        return len(self.low)

    @property
    def here(self) -> Point:
        return coordinates(self.axes)

    def contains(self, theory: Theory, cell: Point) -> str:
        ends = zip(self.low, cell, self.high, strict=True)
        return all_of(theory.applied("<=", three) for three in ends)

    def before(self, cell: Point) -> Point:
        """Return the cell that is one step back on the fastest axis."""
        fastest, sign = self.order.axes[-1]
        return tuple(normal(part - sign * (axis == fastest)) for axis, part in enumerate(cell))

    def state_at(self, cell: Point) -> list[SmtElement]:
        meanings = dict(zip(map(str, self.here), cell, strict=True))
        return [e.owner.at(part.substitute(meanings) for part in e.index) for e in self.state]

    def cells(self, elements: Sequence[SmtElement]) -> list[Point]:
        """Return the cells in which these elements lie, once each."""
        found = (self.alignments[e.owner].cell(e) for e in elements if e.owner in self.alignments)
        return list({str(cell): cell for cell in found}.values())

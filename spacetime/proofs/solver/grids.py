"""Frames on two axes. The cells are those of the model's table.

The reference's table may be shifted by an empty row and column, mirrored, transposed, or indexed
by width in place of end. It is laid wherever its elements best follow the model's, on samples.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from operator import and_

import numpy as np

from spacetime.core.notation.expressions import Const, Expr
from spacetime.core.notation.integers import is_finite
from spacetime.core.types import Ints
from spacetime.proofs.solver.frames import Alignment, InductionFrame, long_axes
from spacetime.proofs.solver.orders import RecursiveGroup
from spacetime.proofs.solver.samples import SampledRuns
from spacetime.proofs.solver.theories import (
    OURS,
    Point,
    SmtArray,
    SmtElement,
    Theory,
    coordinates,
    normal,
)

_IN_PLACE = Alignment(((1, 0), (0, 1)), (Const(0), Const(0)))
_ROWS = sorted(set(product((1, 0, -1), repeat=2)) - {(0, 0)}, key=lambda row: (row.count(-1), row))
_SHIFTS = (0, 1, -1, 2, -2)
_SHARPNESS = 32
"""A power of the correlation, so that little but an exact relation counts."""


def grid_frames(
    theory: Theory, groups: Sequence[RecursiveGroup], samples: Sequence[SampledRuns]
) -> Iterator[InductionFrame]:
    """Yield a frame for each order in which the model fills a table."""
    tables = [array for array in theory.computed if array.axes == len(long_axes(array)) == 2]
    own = [g for g in groups if g.members[0] in tables and g.members[0].side == OURS]
    if not (filled := [group for group in own if group.order]):
        return
    ours, here = [array for array in tables if array.side == OURS], coordinates(2)
    unequal = (runs for runs in reversed(samples) if len(set(runs.sizes.values())) > 1)
    runs = next(unequal, samples[-1])
    alignments = {a: _IN_PLACE if a in ours else _best_alignment(a, ours, runs) for a in tables}
    centre = [e for array, alignment in alignments.items() for e in alignment.elements(array, here)]
    state = list(dict.fromkeys([*centre, *(read for element in centre for read in element.reads)]))
    shape = filled[-1].members[0].array.shape
    regions, borders = _conditions(shape, centre)
    for order in dict.fromkeys(group.order for group in filled if group.order):
        yield InductionFrame((Const(-1),) * 2, shape, order, alignments, state, regions, borders)


def _standardised(values: Ints) -> np.ndarray:
    """Return (elements, problems), with each element's values centred and of length 1 or 0."""
    rows = (values * is_finite(values)).reshape(len(values), np.prod(values.shape[1:])).T
    centred = rows - rows.sum(1, float, keepdims=True) / max(len(values), 1)
    return np.asarray(centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9))


def _best_alignment(table: SmtArray, ours: Sequence[SmtArray], runs: SampledRuns) -> Alignment:
    theirs, extent = _standardised(runs.values[table]), table.array.extent(runs.sizes)
    cells = np.hstack([np.indices(a.array.extent(runs.sizes)).reshape(2, -1) for a in ours])
    likeness = (np.vstack([_standardised(runs.values[a]) for a in ours]) @ theirs.T) ** _SHARPNESS

    def choices(axis: int) -> Iterator[tuple[tuple[int, ...], Expr, Ints]]:
        for row, shift in product(_ROWS, _SHIFTS):
            for start in (Const(0), table.array.shape[axis])[: 1 + (-1 in row)]:
                offset = normal(start + shift)
                yield row, offset, np.array(row) @ cells + offset.evaluate(runs.sizes)

    best, most = _IN_PLACE, 0.0
    for (upper, down, rows), (lower, across, columns) in product(choices(0), choices(1)):
        if abs(upper[0] * lower[1] - upper[1] * lower[0]) == 1:
            inside = (rows >= 0) & (rows < extent[0]) & (columns >= 0) & (columns < extent[1])
            score = likeness[inside, (rows * extent[1] + columns)[inside]].sum()
            if score > most + 1e-6:
                best, most = Alignment((upper, lower), (down, across)), score
    return best


def _conditions(shape: Point, centre: Sequence[SmtElement]) -> tuple[list[Expr], list[Expr]]:
    """Return a frame's regions (the table, less some edges or a triangle) and its borders."""
    spans, edges = [], []
    for part, length in zip(coordinates(2), shape, strict=True):
        ends = ((0, 0), (1, 0), (0, 1))
        spans.append([(part >= first) & (part < normal(length - cut)) for first, cut in ends])
        edges.append([part == end for end in (-1, 0, normal(length - 1), length)])
    regions = [down & across for down, across in product(*spans)]
    diagonals = dict[str, Expr]()
    for element in centre:
        assert element.owner.recurrence is not None
        tests = [element.localised(p.source) for p in element.owner.recurrence.ports if p.is_marker]
        pairs = zip(element.index, element.owner.array.shape, strict=True)
        tests.append(reduce(and_, ((part >= 0) & (part < length) for part, length in pairs)))
        diagonals |= {str(t): t for t in tests if set(map(str, coordinates(2))) <= set(t.symbols)}
    regions += [regions[0] & side for test in diagonals.values() for side in (test, test == 0)]
    borders = [*product(edges[0], spans[1][:1]), *product(spans[0][:1], edges[1]), *product(*edges)]
    return regions, [down & across for down, across in borders]

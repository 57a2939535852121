"""The sub-problem that ends at each cell of a layout, and tables of the answers to those.

A smaller problem *ends* at a cell if its own layout, moved so that its answer lies in that cell,
puts every symbol on a copy of one symbol of the whole problem. The largest that does is the cell's
sub-problem. So a grid of two words has pairs of prefixes, a chart has spans, and a picture has the
rectangles in one corner.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from spacetime import Batch, Cell, Expr, Floats, Ints, Sizes
from spacetime.learners.stages.grids.cells import cell_answers
from spacetime.search import CellularSpace, Sweep, as_expr, tidy
from spacetime.search.formulas.operations import to_floats

_PROBES = (3, 4)


@dataclass(frozen=True)
class Flow:
    """How sub-problems grow across a lattice of two axes.

    `extents` are the sizes of a cell's sub-problem. Each is a row of coefficients: of the cell's
    two coordinates, of the lattice's two lengths, and of 1. It is below 0 where there is none.
    """

    extents: Ints

    @property
    def offsets(self) -> list[Cell]:
        """The three neighbours whose sub-problems are smaller, with the diagonal one last."""
        rows, columns = (-np.sign(self.extents[:, :2].sum(0))).tolist()
        return [(rows, 0), (0, columns), (rows, columns)]

    def at(self, shape: Sequence[int]) -> Ints:
        """Return the sizes of each cell's sub-problem: (sizes, cells)."""
        return self.extents @ _positions(shape)

    def written(self, cell: Sequence[Expr], lengths: Sequence[Expr]) -> list[Expr]:
        """Return the sizes of a cell's sub-problem in the notation."""
        parts = [*cell, *lengths, as_expr(1)]
        return [
            tidy(as_expr(sum(part * k for part, k in zip(parts, row, strict=True))))
            for row in self.extents.tolist()
        ]


def why_not_asked(space: CellularSpace) -> str | None:
    """Return the reason why this space has no sub-problems to ask about, or None."""
    if not space.has_one_answer or len(space.signature.sizes) > 2:
        return "sub-problems need one answer, and at most two sizes"
    if space.problem_set.examples:
        return "a file cannot be asked about sub-problems, so give a function instead"
    return None


def flows(space: CellularSpace) -> Iterator[Flow]:
    """Yield the ways in which the answers may be built up, from a corner of the lattice."""
    if space.has_one_answer:
        yield from filter(None, [_flow_of_subproblems(space)])
        return
    for is_up, is_left in product((False, True), repeat=2):
        rows = [-1, 0, 1, 0, 0] if is_up else [1, 0, 0, 0, 1]
        columns = [0, -1, 0, 1, 0] if is_left else [0, 1, 0, 0, 1]
        flow = Flow(np.array([rows, columns]))
        if Sweep(space, flow.offsets).needless_connections is not None:
            yield flow


def answer_tables(space: CellularSpace, flow: Flow, batch: Batch) -> Floats:
    """Return each cell's answer (problems, cells), or NaN where the function gives none.

    If the layout has one answer, the function is asked about every sub-problem. A cell whose
    sub-problem is empty, and is never answered, holds 0.
    """
    if not space.has_one_answer:
        return cell_answers(space, batch)
    contents = space.at(batch.sizes)
    tables = np.zeros((len(batch.inputs), len(contents.inputs)))
    kinds, kind = np.unique(flow.at(contents.shape).clip(0).T, axis=0, return_inverse=True)
    for number, extents in enumerate(kinds.tolist()):
        sizes = dict(zip(space.signature.sizes, extents, strict=True))
        cells = np.flatnonzero(kind == number)
        chosen = [_symbols_ending_at(space, batch.sizes, sizes, cell) for cell in cells.tolist()]
        if any(some is None for some in chosen):
            tables[:, cells] = np.nan
            continue
        inputs = batch.inputs[:, np.array(chosen, np.int64)]
        outputs, is_answered = space.problem_set.answered(
            sizes, inputs.reshape(len(inputs) * len(cells), inputs.shape[-1])
        )
        if is_answered.any() or all(extents):
            answers = np.where(is_answered, to_floats(outputs[:, 0]), np.nan)
            tables[:, cells] = answers.reshape(len(inputs), len(cells))
    return tables


def _positions(shape: Sequence[int]) -> Ints:
    cells = np.indices(tuple(shape)).reshape(2, -1)
    return np.vstack([cells, np.outer([*shape, 1], np.ones(cells.shape[1], np.int64))])


def _flow_of_subproblems(space: CellularSpace) -> Flow | None:
    """Return the flow, if the sub-problems' sizes are affine and change along both axes."""
    names, positions, extents = space.signature.sizes, [], []
    for scales in product(_PROBES, repeat=len(names)):
        whole = dict(zip(names, scales, strict=True))
        smaller = sorted(product(*(range(n, 0, -1) for n in scales)), key=sum, reverse=True)
        for cell, position in enumerate(_positions(space.at(whole).shape).T):
            for some in smaller:
                part = dict(zip(names, some, strict=True))
                if _symbols_ending_at(space, whole, part, cell) is not None:
                    positions.append(position)
                    extents.append(some)
                    break
    if not positions:
        return None
    # Simpler columns come first, and one that they add up to is left out: a chart is square.
    matrix, kept = np.array(positions), list[int]()
    for column in (0, 1, 4, 2, 3):
        if np.linalg.matrix_rank(matrix[:, [*kept, column]]) > len(kept):
            kept.append(column)
    found = np.zeros((len(names), 5), np.int64)
    found[:, kept] = np.linalg.lstsq(matrix[:, kept], np.array(extents))[0].T.round()
    is_right = (matrix @ found.T == extents).all() and found[:, :2].sum(0).all()
    return Flow(found) if is_right else None


def _symbols_ending_at(space: CellularSpace, whole: Sizes, part: Sizes, cell: int) -> Ints | None:
    """Return the symbols of the whole that make up a part which ends at this cell, if one does."""
    if not (count := space.signature.symbol_count(part)):
        return np.zeros(0, np.int64)
    large, small = space.at(whole), space.at(part)
    end = np.unravel_index(small.outputs[:, 0].argmax(), small.shape)
    first = np.subtract(np.unravel_index(cell, large.shape), end)
    if (first < 0).any() or (first + small.shape > large.shape).any():
        return None
    box = tuple(map(slice, first, first + small.shape))
    under = large.inputs.reshape(*large.shape, -1)[box].reshape(small.inputs.shape)
    own, under = small.inputs[small.inputs >= 0], under[small.inputs >= 0]
    found = np.zeros(count, np.int64)
    found[own] = under
    return found if (under >= 0).all() and (found[own] == under).all() else None

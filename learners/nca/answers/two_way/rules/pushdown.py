"""A stack along the second axis, which brackets push and pop."""

from collections.abc import Callable, Sequence

import numpy as np

from spacetime import Batch, Substrate, lookup, where
from spacetime.learners.nca.answers.starts.frames import MOST_SYMBOLS, learn_frames
from spacetime.learners.nca.answers.two_way.spaces import Space


def has_a_stack(space: Space) -> bool:
    """Whether row i has input i in every cell, and the last row's first cell has the one output."""
    cell_map, signature = space.cell_map, space.problem_set.signature
    if space.axes != 2 or len(signature.arrays) != 2 or len(signature.sizes) != 1:
        return False
    cells = cell_map.at(signature.equal_sizes(4))
    return (
        (cells.shape, cells.inputs.ravel().tolist()) == ((4, 4), np.arange(4).repeat(4).tolist())
        and np.flatnonzero(cells.outputs >= 0).tolist() == [12]
        and space.symbol_count <= MOST_SYMBOLS
        and not any(space.wrap)
        and all(space.allows((-1, step)) for step in (-1, 0, 1))
    )


def fit_pushdown(
    bred: Callable[[], Sequence[Batch]], space: Space, batches: Sequence[Batch]
) -> Substrate | None:
    if (frames := learn_frames(space.problem_set, [*batches, *bred()])) is None:
        return None
    writer, symbols, closing = space.writer(), range(space.symbol_count), frames.closing
    stack, symbol = writer.register("stack", len(frames.moves)), writer.symbols[writer.cell]
    above, own, under = (writer.beside(stack, (-1, step)) for step in (-1, 0, 1))
    pushes = lookup([s in frames.opening for s in symbols], symbol)
    pops = lookup([closing.index(s) + 1 if s in closing else 0 for s in symbols], symbol)
    popped = lookup(frames.returns, pops - 1, under, own)
    top = where(pops, popped, lookup(frames.moves, own, symbol))
    rest = where(pushes, above, where(pops, under, own))
    stack[writer.cell] = where(writer.cell[1] == 0, top, rest)
    return writer.substrate(lookup(frames.answers, stack[writer.cell]))

"""An order of cells in which each comes after all that it reads."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from spacetime.core.types import Cell, Ints


def sweep_directions(
    axes: int, steepest: int, earlier: Sequence[Cell], not_later: Sequence[Cell] = ()
) -> Ints:
    """Return every row of weights on the axes that orders these offsets, the smallest first.

    A cell's time is the weighted sum of its indices. No weight is larger than `steepest`.
    """
    weights = np.array(list(product(range(-steepest, steepest + 1), repeat=axes)), np.int64)
    for offsets, latest in ((earlier, -1), (not_later, 0)):
        if offsets:
            weights = weights[(weights @ np.transpose(offsets) <= latest).all(1)]
    return weights[np.argsort(np.abs(weights).sum(1), kind="stable")]


def sweep_direction(offsets: Sequence[Cell]) -> Cell | None:
    """Weights on the axes under which every offset points to an earlier cell, if there are any."""
    if not offsets:
        return ()
    found = sweep_directions(len(offsets[0]), 2 * int(np.abs(offsets).max()) + 1, offsets)
    return tuple(found[0].tolist()) if len(found) else None

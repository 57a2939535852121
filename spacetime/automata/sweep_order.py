"""An order of cells in which each comes after all that it reads."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from spacetime.core.types import Cell


def sweep_direction(offsets: Sequence[Cell]) -> Cell | None:
    """Weights on the axes under which every offset points to an earlier cell, if there are any."""
    if not offsets:
        return ()
    steepest = 2 * int(np.abs(offsets).max()) + 1
    weights = np.array(list(product(range(-steepest, steepest + 1), repeat=len(offsets[0]))))
    valid = weights[(weights @ np.transpose(offsets) < 0).all(1)]
    return tuple(valid[np.abs(valid).sum(1).argmin()].tolist()) if len(valid) else None

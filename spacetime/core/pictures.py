"""Inputs on which a signal has far to go: spirals, snakes, mazes, and sparse and dense ones."""

from itertools import cycle

import numpy as np

from spacetime.core.notation.signatures import Signature
from spacetime.core.types import Bools, Cell, Ints, Sizes

_MOVES = ((0, 1), (1, 0), (0, -1), (-1, 0))


def spiral(rows: int, columns: int) -> tuple[Bools, Cell]:
    """Return a passage that winds inwards from the first corner, and where it ends."""
    passage, y, x = np.zeros((rows, columns), bool), 0, 0
    lengths = [columns - 1, *(n - 1 - k for k in range(0, rows, 2) for n in (rows, columns))]
    passage[0, 0] = True
    for turn, (length, (down, across)) in enumerate(zip(lengths, cycle(_MOVES))):
        if (
            length < (2 if turn > 1 else 0)
            or (turn == 2 and rows < 3)
            or (turn > 2 and columns < 3)
        ):
            break
        ys, xs = sorted((y, y := y + down * length)), sorted((x, x := x + across * length))
        passage[ys[0] : ys[1] + 1, xs[0] : xs[1] + 1] = True
    return passage, (y, x)


def snake(rows: int, columns: int) -> tuple[Bools, Cell]:
    """Return a passage along every other row from the first corner, and where it ends."""
    y, x = np.indices((rows, columns))
    passage = (y % 2 == 0) | (x == np.where(y % 4 == 1, columns - 1, 0))
    return passage, (rows - 1, columns - 1 if (rows - 1) % 4 < 2 else 0)


def tree_maze(rows: int, columns: int, rng: np.random.Generator) -> Bools:
    """Return the passages of a maze with no loop, dug depth first between the even cells."""
    width = columns + 4
    is_new = np.zeros((rows + 4, width), bool)
    is_new[2:-2:2, 2:-2:2] = True
    start = int(rng.choice(np.flatnonzero(is_new)))
    fresh, dug, stack = is_new.ravel().tolist(), [start], [start]
    fresh[start], draws = False, rng.random(int(is_new.sum())).tolist()
    while stack:
        here = stack[-1]
        if ways := [way for way in (1, -1, width, -width) if fresh[here + 2 * way]]:
            way = ways[int(draws.pop() * len(ways))]
            fresh[here + 2 * way] = False
            dug += [here + way, here + 2 * way]
            stack.append(here + 2 * way)
        else:
            stack.pop()
    passage = np.zeros(is_new.shape, bool)
    passage.flat[dug] = True
    return passage[2:-2, 2:-2]


def picture(extent: Cell, values: int, turn: int, rng: np.random.Generator) -> Ints:
    """Return codes for an array of two axes. Successive turns go through every kind of picture."""
    (rows, columns), kind = extent, turn % 5
    wall, way, mark = np.resize(rng.permutation(values) if turn >= 5 else np.arange(values), 3)
    if kind >= 3:
        return _scattered(1, rows * columns, values, rng, is_sparse=kind == 3).reshape(extent)
    if kind == 2:
        passage = tree_maze(rows, columns, rng)
        end = tuple(np.argwhere(passage)[-1])
    else:
        passage, end = (spiral, snake)[kind](rows, columns)
    codes = np.where(passage, way, wall)
    if values > 2:
        codes[end], codes[0, 0] = mark, rng.choice([mark, way])
    return codes


def _scattered(
    count: int, length: int, values: int, rng: np.random.Generator, *, is_sparse: bool
) -> Ints:
    """Return rows of one or two common symbols, each at its own density, with a few marks."""
    common = rng.integers(values, size=(2, count, 1))
    density = 0 if is_sparse else rng.random((count, 1))
    rows = np.where(rng.random((count, length)) < density, common[0], common[1])
    is_mark = rng.random(rows.shape) * length < rng.integers(4, size=(count, 1))
    return np.asarray(np.where(is_mark, rng.integers(values, size=rows.shape), rows))


def varied_rows(signature: Signature, sizes: Sizes, count: int, rng: np.random.Generator) -> Ints:
    """Return inputs (problems, symbols) of every density, some with runs or with a few marks."""
    parts = []
    for array in signature.inputs:
        length, values = array.count(sizes), len(array.alphabet.drawn)
        shares = rng.dirichlet(np.ones(values), count).cumsum(1)
        skewed = (rng.random((count, length, 1)) > shares[:, None, :-1]).sum(-1)
        uniform = rng.integers(values, size=(count, length))
        starts = np.where(rng.random((count, length)) < 0.7, 0, np.arange(length))
        runs = np.take_along_axis(uniform, np.maximum.accumulate(starts, 1), 1)
        scattered = (_scattered(count, length, values, rng, is_sparse=s) for s in (True, False))
        codes = np.choose(rng.integers(5, size=(count, 1)), [uniform, skewed, runs, *scattered])
        for row in range(count // 16 if len(array.shape) == 2 and length else 0):
            codes[row] = picture(array.extent(sizes), values, 5 * row + row % 3, rng).ravel()
        parts.append(array.alphabet.small.decoded(codes))
    return np.hstack(parts)

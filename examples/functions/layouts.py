"""Functions of finitely many states that need a layout or a window of their own."""

import numpy as np
from scipy import ndimage

Picture = list[list[int]]


def square(a: int) -> int:
    return a * a


def multiply_add(a: int, b: int, c: int) -> int:
    return a * b + c


def ninth_before(xs: list[int], values: int = 100) -> list[int]:
    return ([0] * 9 + xs)[: len(xs)]


def sum_of_last_3(xs: list[int], values: int = 30) -> list[int]:
    return [sum(xs[max(0, i - 2) : i + 1]) for i in range(len(xs))]


def _neighbours(grid):
    return ndimage.convolve(np.array(grid), [[1, 1, 1], [1, 0, 1], [1, 1, 1]], mode="constant")


def minesweeper(grid: Picture) -> Picture:
    return np.where(grid, 9, _neighbours(grid)).tolist()


def life_with_a_dead_edge(grid: Picture) -> Picture:
    count = _neighbours(grid)
    alive = (count == 3) | (np.array(grid) == 1) & (count == 2)
    alive[[0, -1], :] = alive[:, [0, -1]] = False
    return alive.astype(int).tolist()


def topple(grid: Picture, values: int = 5) -> Picture:
    full = (np.array(grid) >= 4).astype(int)
    spill = ndimage.convolve(full, [[0, 1, 0], [1, -4, 1], [0, 1, 0]], mode="constant")
    return (grid + spill).tolist()


def solvable(walls: Picture) -> bool:
    rooms = ndimage.label(np.array(walls) == 0)[0]
    return bool(rooms[0, 0] and rooms[0, 0] == rooms[-1, -1])


def boolean_product(a: Picture, b: Picture) -> Picture:
    columns = list(zip(*b, strict=True))
    return [[int(any(x and y for x, y in zip(r, c, strict=False))) for c in columns] for r in a]

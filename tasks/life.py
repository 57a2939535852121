"""Conway's Life on a torus, for a fixed number of generations."""

from typing import Any

import numpy as np

from spacetime import Array, Box, Layout, Task, symbols, where


def task(generations: int = 8) -> Task:
    n, m, i, j = symbols("n m i j")
    soup, cell = Array("soup", ".o", n, m), Array("cell", ".o", n, m)
    begun = Array("begun", 2, n, m)
    around = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x]

    count = sum(cell.previous[(i + y) % n, (j + x) % m] for y, x in around)
    lives = (count == 3) | (count == 2) & cell.previous[i, j]
    cell[i, j] = where(begun.previous[i, j], lives, soup[i, j])
    begun[i, j] = 1

    def solve(soup: list[list[int]]) -> Any:
        if not (board := np.array(soup)).size:
            return soup
        rows, columns = (np.arange(-1, side + 1) % side for side in board.shape)
        for _ in range(generations):
            wrapped = board[rows][:, columns]
            across = wrapped[:, :-2] + wrapped[:, 1:-1] + wrapped[:, 2:]
            count = across[:-2] + across[1:-1] + across[2:] - board
            board = ((count == 3) | (count == 2) & (board == 1)) * 1
        return board

    placements = [array[i, j].at(i, j) for array in (soup, cell, begun)]
    torus = Layout("torus", Box(n, m, wrap=True), *placements)
    sheet = Layout("sheet", Box(n, m), *placements)
    return Task([soup], [cell], solve, encodings=[sheet, torus], steps=generations + 1)

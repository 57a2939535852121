"""A shortest path from each goal to its nearest start, in any maze, with loops or without."""

from collections import deque

import numpy as np

from spacetime import Array, Box, Expr, Layout, Task, VonNeumann, symbols, where
from spacetime.core.pictures import snake, spiral

WALL, FREE, START, GOAL = range(4)
WAYS = {1: (-1, 0), 2: (0, -1), 3: (0, 1), 4: (1, 0)}
"""Up, left, right and down. Of two equally short ways, the earlier is taken."""

n, m, i, j = symbols("n m i j")
maze, path = Array("maze", "#.SG", n, m), Array("path", 2, n, m)
reached, way, walked = Array("reached", 2, n, m), Array("way", 5, n, m), Array("walked", 5, n, m)

# A wave leaves the starts, and each cell keeps the way by which it first came.
first: Expr | int = 0
for number, (down, right) in reversed(WAYS.items()):
    first = where(reached.previous[i + down, j + right], number, first)
is_passage = (maze[i, j] == ".") | (maze[i, j] == "G")
way[i, j] = where(way.previous[i, j] > 0, way.previous[i, j], where(is_passage, first, 0))
reached[i, j] = (maze[i, j] == "S") | (way[i, j] > 0)

# Each goal walks back along those ways.
is_entered = sum(walked.previous[i - down, j - right] == k for k, (down, right) in WAYS.items()) > 0
path[i, j] = reached[i, j] & ((maze[i, j] == "G") | is_entered)
walked[i, j] = path[i, j] * way[i, j]


def solve(maze: list[list[int]]) -> list[list[int]]:
    cells = {(y, x): v for y, row in enumerate(maze) for x, v in enumerate(row) if v != WALL}
    distance = {cell: 0 for cell, value in cells.items() if value == START}

    def around(cell: tuple[int, int]) -> list[tuple[int, int]]:
        return [(cell[0] + down, cell[1] + right) for down, right in WAYS.values()]

    pending = deque(distance)
    while pending:
        for there in around(here := pending.popleft()):
            if there in cells and there not in distance:
                distance[there] = distance[here] + 1
                pending.append(there)
    on_path = [[0] * len(row) for row in maze]
    for here in (cell for cell in distance if cells[cell] == GOAL):
        while not on_path[here[0]][here[1]]:
            on_path[here[0]][here[1]] = 1
            here = next((k for k in around(here) if distance.get(k) == distance[here] - 1), here)
    return on_path


def sample(rng: np.random.Generator, n: int, m: int) -> list[list[int]]:
    cells = (rng.random((n, m)) < 0.72).astype(int)
    for place, mark in zip(rng.permutation(n * m), (START, GOAL), strict=False):
        cells.flat[place] = mark
    return cells.tolist()  # type: ignore[no-any-return]


def hard(n: int, m: int) -> list[list[list[int]]]:
    """The longest paths, and the most ties."""
    found = []
    for passage, end in (spiral(n, m), snake(n, m), (np.ones((n, m)), (n - 1, m - 1))):
        cells = passage.astype(int)
        cells[0, 0], cells[end] = START, GOAL
        found.append(cells.tolist())
    return found


arrays = maze, way, reached, path, walked
raster = Layout("raster", Box(n * m), *(array[i, j].at(i * m + j) for array in arrays))
grid = Layout("grid", Box(n, m), *(a[i, j].at(i, j) for a in arrays), adjacency=VonNeumann())
task = Task(
    [maze],
    [path],
    solve,
    encodings=[raster, grid],
    steps=2 * n * m,
    sample=sample,
    hard=hard,
    legend={
        "#": "wall",
        ".": "passage",
        "S": "start",
        "G": "goal",
        "way": "the way to a start: 1 up, 2 left, 3 right, 4 down",
        "reached": "1 where the wave has come",
        "walked": "that way, on the path",
    },
)

"""The shortest path between the two marks of a maze without loops: dead ends fill in."""

from collections import deque

import numpy as np

from spacetime import Array, Box, Domain, Expr, Layout, Task, VonNeumann, minimum, symbols, where
from spacetime.core.pictures import snake, spiral, tree_maze

WALL, FREE, MARK = range(3)
n, m, i, j = symbols("n m i j")
maze, path = Array("maze", "#.o", n, m), Array("path", 2, n, m)
filled = Array("filled", 2, n, m)
shut = filled.previous
ways = [(i > 0) & ~shut[i - 1, j], (i < n - 1) & ~shut[i + 1, j]]
ways += [(j > 0) & ~shut[i, j - 1], (j < m - 1) & ~shut[i, j + 1]]
filled[i, j] = (maze[i, j] == "#") | (maze[i, j] == ".") & (sum(ways) < 2)
path[i, j] = ~filled[i, j]


def searched(cells: list[int], width: int) -> dict[int, int]:
    """Return the cell from which a breadth-first search from the first mark reaches each other."""
    parents = {start: start for start in [cells.index(MARK)]} if MARK in cells else {}
    pending = deque(parents)
    while pending:
        here = pending.popleft()
        for there in (here - width, here - 1, here + 1, here + width):
            if cells[there] != WALL and there not in parents:
                parents[there] = here
                pending.append(there)
    return parents


def walled(maze: list[list[int]]) -> tuple[list[int], int]:
    width = len(maze[0]) + 1 if maze else 1
    return [*[WALL] * width, *(c for row in maze for c in (*row, WALL)), *[WALL] * width], width


def solve(maze: list[list[int]]) -> list[list[int]]:
    cells, width = walled(maze)
    parents, on_path = searched(cells, width), [0] * len(cells)
    for here in (cell for cell in parents if cells[cell] == MARK):
        while not on_path[here]:
            on_path[here], here = 1, parents[here]
    return [on_path[row * width : (row + 1) * width - 1] for row in range(1, len(maze) + 1)]


def domain(maze: list[list[int]]) -> bool:
    """One or two marks, in passages that are all joined and have no loop."""
    cells, width = walled(maze)
    if not 1 <= cells.count(MARK) <= 2:
        return False
    is_open = np.array(cells) != WALL
    joins = (is_open[1:] & is_open[:-1]).sum() + (is_open[width:] & is_open[:-width]).sum()
    return bool(joins + 1 == is_open.sum() == len(searched(cells, width)))


def written_domain() -> Domain:
    """A flood from the first mark must reach every passage, and dead ends fill in all but it."""
    marks, faults = Array("marks", 4, n, m), Array("faults", 2, n, m)
    flooded, peeled = Array("flooded", 2, n, m), Array("peeled", 2, n, m)

    def before(array: Array) -> Expr:
        return where(j == 0, array[i - 1, m - 1], array[i, j - 1])

    marks[i, j] = minimum(before(marks) + (maze[i, j] == "o"), 3)
    is_wall, is_first = maze[i, j] == "#", (maze[i, j] == "o") & (marks[i, j] == 1)
    around = (i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)
    flooded[i, j] = ~is_wall & (is_first | (sum(flooded.previous[k] for k in around) > 0))
    ways = sum((maze[k] != "#") & ~peeled.previous[k] for k in around)
    peeled[i, j] = ~is_first & (ways < 2)
    faults[i, j] = before(faults) | ~is_wall & ~(flooded[i, j] & (peeled[i, j] | is_first))
    valid, count = Array("valid", 2, 1), marks[n - 1, m - 1]
    valid[0] = (count >= 1) & (count <= 2) & ~faults[n - 1, m - 1]
    return Domain(valid, steps=n * m + 1, test=domain)


def sample(rng: np.random.Generator, n: int, m: int) -> list[list[int]]:
    cells = tree_maze(n, m, rng).astype(int)
    cells.flat[rng.permutation(np.flatnonzero(cells))[:2]] = MARK
    return cells.tolist()  # type: ignore[no-any-return]


def hard(n: int, m: int) -> list[list[list[int]]]:
    """The longest paths, and the longest dead ends."""
    found = []
    for passage, end in (spiral(n, m), snake(n, m)):
        for goal in (end, (0, min(1, m - 1))):
            cells = passage.astype(int)
            cells[0, 0] = cells[goal] = MARK
            found.append(cells.tolist())
    return found


arrays = maze, filled, path
raster = Layout("raster", Box(n * m), *(array[i, j].at(i * m + j) for array in arrays))
grid = Layout("grid", Box(n, m), *(a[i, j].at(i, j) for a in arrays), adjacency=VonNeumann())
task = Task(
    [maze],
    [path],
    solve,
    encodings=[raster, grid],
    steps=n * m,
    sample=sample,
    hard=hard,
    domain=written_domain(),
    legend={"#": "wall", ".": "passage", "o": "mark", "filled": "a wall, or a dead end"},
)

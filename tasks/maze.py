"""Which cells of a maze can be reached from its first corner: a flood, one cell a tick."""

from spacetime import Array, Box, Layout, Task, symbols

n, m, i, j = symbols("n m i j")
free, reach = Array("free", "#.", n, m), Array("reach", 2, n, m)
r = reach.previous
reach[i, j] = free[i, j] & ((i + j == 0) | r[i - 1, j] | r[i + 1, j] | r[i, j - 1] | r[i, j + 1])


def solve(free: list[list[int]]) -> list[list[int]]:
    reached, pending = [[0] * len(row) for row in free], [(0, 0)]
    while pending:
        y, x = pending.pop()
        if 0 <= y < len(free) and 0 <= x < len(free[y]) and free[y][x] and not reached[y][x]:
            reached[y][x] = 1
            pending += [(y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)]
    return reached


def snake(n: int, m: int) -> list[list[bool]]:
    return [[y % 2 == 0 or x == (m - 1 if y % 4 == 1 else 0) for x in range(m)] for y in range(n)]


raster = Layout("raster", Box(n * m), free[i, j].at(i * m + j), reach[i, j].at(i * m + j))
grid = Layout("grid", Box(n, m), free[i, j].at(i, j), reach[i, j].at(i, j))
task = Task(
    [free],
    [reach],
    solve,
    encodings=[raster, grid],
    steps=n * m,
    sample=lambda rng, n, m: (rng.random((n, m)) < 0.65,),
    hard=lambda n, m: [(snake(n, m),)],
    legend={"#": "wall", ".": "passage"},
)

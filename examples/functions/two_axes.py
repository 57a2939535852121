"""Dynamic programs, stencils and fixed points, on which the search on two axes was developed."""

import math
from itertools import product


def longest_common_subsequence(a: str, b: str, symbols: str = "abc") -> int:
    row = [0] * (len(b) + 1)
    for x in a:
        row, above = [0], row
        for j, y in enumerate(b):
            row.append(above[j] + 1 if x == y else max(above[j + 1], row[j]))
    return row[-1]


def longest_common_substring(a: str, b: str, symbols: str = "abc") -> int:
    row, best = [0] * (len(b) + 1), 0
    for x in a:
        row = [0] + [row[j] + 1 if x == y else 0 for j, y in enumerate(b)]
        best = max(best, *row)
    return best


def time_warping(a: list[int], b: list[int], values: str = "all") -> int:
    row = [0] + [math.inf] * len(b)
    for x in a:
        row, above = [math.inf], row
        for j, y in enumerate(b):
            row.append(abs(x - y) + min(above[j], above[j + 1], row[j]))
    return row[-1]


def count_palindromes(word: str, symbols: str = "abc") -> int:
    """The number of spans that read the same backwards."""
    total = 0
    for centre in range(2 * len(word) - 1):
        i, j = centre // 2, (centre + 1) // 2
        while i >= 0 and j < len(word) and word[i] == word[j]:
            i, j, total = i - 1, j + 1, total + 1
    return total


def richest_paths(coins: list[list[int]], values: str = "all") -> list[list[int]]:
    """In each cell, the most that a path from the top right collects, going left and down."""
    n, m, best = len(coins), len(coins[0]), {}
    for i, j in product(range(n), reversed(range(m))):
        before = (best[cell] for cell in ((i - 1, j), (i, j + 1)) if cell in best)
        best[i, j] = coins[i][j] + max(before, default=0)
    return [[best[i, j] for j in range(m)] for i in range(n)]


def maze_distances(free: list[list[int]]) -> list[list[int]]:
    """In each cell, the number of steps from the first corner."""
    found = [[math.inf] * len(row) for row in free]
    queue = [(0, 0, 0)]
    for i, j, steps in queue:
        if 0 <= i < len(free) and 0 <= j < len(free[0]) and free[i][j] and steps < found[i][j]:
            found[i][j] = steps
            near = (i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)
            queue += [(*cell, steps + 1) for cell in near]
    return found


def way_through(free: list[list[int]]) -> int:
    """The number of steps from the first corner to the last, or -1."""
    steps = maze_distances(free)[-1][-1]
    return -1 if steps == math.inf else steps


def greatest_of_nine(picture: list[list[int]], values: str = "all") -> list[list[int]]:
    return _over_windows(picture, max)


def sum_of_nine(picture: list[list[int]], values: str = "0..9") -> list[list[int]]:
    return _over_windows(picture, sum)


def _over_windows(picture, summary):
    def window(i, j):
        return [x for row in picture[max(i - 1, 0) : i + 2] for x in row[max(j - 1, 0) : j + 2]]

    return [[summary(window(i, j)) for j in range(len(picture[0]))] for i in range(len(picture))]

"""Textbook dynamic programs on two axes, written before the search and never tuned on."""

import heapq
import math
from functools import cache
from itertools import product


def shortest_supersequence(a: str, b: str, symbols: str = "abc") -> int:
    """The length of the shortest word that has both as subsequences."""
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        row, above = [i], row
        for j, y in enumerate(b):
            row.append(1 + (above[j] if x == y else min(above[j + 1], row[j])))
    return row[-1]


def global_alignment(a: str, b: str, symbols: str = "acgt") -> int:
    """Needleman and Wunsch's score: 1 for a match, -1 for a mismatch and -2 for a gap."""
    row = [-2 * j for j in range(len(b) + 1)]
    for i, x in enumerate(a, 1):
        row, above = [-2 * i], row
        for j, y in enumerate(b):
            row.append(max(above[j] + (1 if x == y else -1), above[j + 1] - 2, row[j] - 2))
    return row[-1]


def local_alignment(a: str, b: str, symbols: str = "acgt") -> int:
    """Smith and Waterman's score: 1 for a match, and -1 for a mismatch or a gap."""
    row, best = [0] * (len(b) + 1), 0
    for x in a:
        row, above = [0], row
        for j, y in enumerate(b):
            row.append(max(0, above[j] + (1 if x == y else -1), above[j + 1] - 1, row[j] - 1))
        best = max(best, *row)
    return best


def frechet_distance(a: list[int], b: list[int], values: str = "all") -> int:
    """The shortest leash with which two walkers can each go along their list."""
    leash = {(-1, -1): 0}
    for i, j in product(range(len(a)), range(len(b))):
        before = min(leash.get(c, math.inf) for c in ((i - 1, j), (i, j - 1), (i - 1, j - 1)))
        leash[i, j] = max(before, abs(a[i] - b[j]))
    return leash[len(a) - 1, len(b) - 1]


def insertions_to_palindrome(word: str, symbols: str = "abc") -> int:
    """The fewest letters to insert so that the word reads the same backwards."""

    @cache
    def fewest(i: int, j: int) -> int:
        if j - i < 2:
            return 0
        if word[i] == word[j - 1]:
            return fewest(i + 1, j - 1)
        return 1 + min(fewest(i + 1, j), fewest(i, j - 1))

    for width in range(len(word)):  # short spans first, so that the recursion stays shallow
        for i in range(len(word) - width):
            fewest(i, i + width)
    return fewest(0, len(word))


def largest_square(picture: list[list[int]]) -> int:
    """The side of the largest square of ones."""
    side = {}
    for i, row in enumerate(picture):
        for j, is_set in enumerate(row):
            near = ((i - 1, j), (i, j - 1), (i - 1, j - 1))
            side[i, j] = 1 + min(side.get(cell, 0) for cell in near) if is_set else 0
    return max(side.values(), default=0)


def summed_areas(picture: list[list[int]], values: str = "all") -> list[list[int]]:
    """In each cell, the sum of the rectangle from the first cell to that one."""
    found, above = [], [0] * len(picture[0])
    for row in picture:
        total, sums = 0, []
        for x, before in zip(row, above, strict=True):
            total += x
            sums.append(before + total)
        found.append(above := sums)
    return found


def least_health(rooms: list[list[int]], values: str = "all") -> int:
    """The least health with which to go right and down to the last room, and never fall below 1."""
    n, m = len(rooms), len(rooms[0])
    need = {(n, m - 1): 1}
    for i, j in product(reversed(range(n)), reversed(range(m))):
        after = min(need.get((i + 1, j), math.inf), need.get((i, j + 1), math.inf))
        need[i, j] = max(1, after - rooms[i][j])
    return need[0, 0]


def city_block_distances(picture: list[list[int]]) -> list[list[int]]:
    """In each cell, the number of steps along the axes to the nearest one."""
    n, m = len(picture), len(picture[0])
    queue = [(i, j) for i, j in product(range(n), range(m)) if picture[i][j]]
    found = [[0 if x else math.inf for x in row] for row in picture]
    for i, j in queue:
        for row, column in ((i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)):
            if 0 <= row < n and 0 <= column < m and found[row][column] == math.inf:
                found[row][column] = found[i][j] + 1
                queue.append((row, column))
    return found


def water_levels(heights: list[list[int]], values: str = "natural") -> list[list[int]]:
    """In each cell, the level at which rain stands, when it can run off over the edges."""
    n, m = len(heights), len(heights[0])
    cells = product(range(n), range(m))
    heap = sorted((heights[i][j], i, j) for i, j in cells if i in (0, n - 1) or j in (0, m - 1))
    level = {(i, j): height for height, i, j in heap}
    while heap:
        height, i, j = heapq.heappop(heap)
        for row, column in ((i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)):
            if 0 <= row < n and 0 <= column < m and (row, column) not in level:
                level[row, column] = max(height, heights[row][column])
                heapq.heappush(heap, (level[row, column], row, column))
    return [[level[i, j] for j in range(m)] for i in range(n)]

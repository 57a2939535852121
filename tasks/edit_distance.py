"""The edit distance of two words, as that many ones. Cells hold differences, which stay small."""

from spacetime import Array, Box, Layout, Task, minimum, symbols, where
from spacetime.encodings.sequence import sequence
from spacetime.tasks import levenshtein

n, m, i, j = symbols("n m i j")
a, b, y = Array("a", "ACGT", n), Array("b", "ACGT", m), Array("y", 2, n + m)
# Each is 1 less the rise from the cell before, so the 0 outside the table is a rise of 1.
across, down = Array("across", 3, n, m), Array("down", 3, n, m)
diagonal = minimum(a[i] != b[j], 2 - across[i - 1, j], 2 - down[i, j - 1])
across[i, j], down[i, j] = 2 - diagonal - down[i, j - 1], 2 - diagonal - across[i - 1, j]

# Below the table, a tally starts at n and follows the last row's rises.
fall, tally = Array("fall", 3, n + m, m), Array("tally", 2, n + m, m)
fall[i, j] = where(i == 0, across[n - 1, j], fall[i - 1, j])
near = [where(j == 0, i + k < n, tally[i + k, j - 1]) for k in (-1, 0, 1)]
tally[i, j] = where(fall[i, j] == 0, (i == 0) | near[0], where(fall[i, j] == 1, *near[1:]))
y[i] = where(m == 0, 1, tally[i, m - 1])


def solve(a: list[int], b: list[int]) -> list[bool]:
    (distance,) = levenshtein.solve(a, b)
    return [True] * distance + [False] * (len(a) + len(b) - distance)


table = [read.at(i, j) for read in (a[i], b[j], across[i, j], down[i, j])]
below = [fall[i, j].at(n + i, j), tally[i, j].at(n + i, j), y[i].at(n + i, m - 1)]
grid = Layout("grid", Box(2 * n + m, m), *table, *below)
task = Task([a, b], [y], solve, encodings=[sequence([a, b], [y]), grid])

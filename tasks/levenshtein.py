"""The edit distance of two words: the fewest insertions, deletions and changes between them."""

from spacetime import Array, Box, Layout, Task, minimum, symbols, where
from spacetime.encodings.sequence import sequence

n, m, i, j = symbols("n m i j")
a, b, distance = Array("a", "ACGT", n), Array("b", "ACGT", m), Array("distance", int, 1)
d = Array("d", int, n + 1, m + 1)  # between the first i letters of a and the first j of b
step = minimum(d[i - 1, j] + 1, d[i, j - 1] + 1, d[i - 1, j - 1] + (a[i - 1] != b[j - 1]))
d[i, j] = where(i == 0, j, where(j == 0, i, step))
distance[i] = d[n, m]


def solve(a: list[int], b: list[int]) -> list[int]:
    """By Myers's method (1999), in which integers hold a whole column's rises and falls."""
    places = [0] * 4
    for k, base in enumerate(a):
        places[base] |= 1 << k
    whole = rises = (1 << len(a)) - 1
    falls = 0
    for base in b:
        same = ((places[base] & rises) + rises) ^ rises | places[base] | falls
        up, back = (falls | ~(same | rises)) << 1 | 1, (rises & same) << 1
        rises, falls = (back | ~(same | up)) & whole, up & same & whole
    return [len(b) + rises.bit_count() - falls.bit_count()]


words = a[i].at(i + 1, j), b[j].at(i, j + 1)
grid = Layout("grid", Box(n + 1, m + 1), *words, d[i, j].at(i, j), distance[0].at(n, m))
task = Task([a, b], [distance], solve, encodings=[sequence([a, b], [distance]), grid])

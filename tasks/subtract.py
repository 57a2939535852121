"""`max(a - b, 0)`, in two sweeps: the borrow runs up, and the sign comes back down."""

from spacetime import Array, Box, Layout, Task, maximum, symbols, where
from spacetime.encodings.sequence import sequence
from spacetime.tasks.numerals import digits, number


def task(base: int = 10) -> Task:
    n, m, i = symbols("n m i")
    top = maximum(n, m)
    a, b, d = Array("a", base, n), Array("b", base, m), Array("d", base, top)
    borrow, negative = Array("borrow", 2, top), Array("negative", 2, top)
    borrow[i] = a[i] < b[i] + borrow[i - 1]
    negative[i] = where(i == top - 1, borrow[i], negative[i + 1])
    d[i] = where(negative[i], 0, (a[i] - b[i] - borrow[i - 1]) % base)

    def solve(a: list[int], b: list[int]) -> list[int]:
        return digits(max(number(a, base) - number(b, base), 0), max(len(a), len(b)), base)

    line = Layout("line", Box(top), *(x[i].at(i) for x in (a, b, borrow, negative, d)))
    return Task([a, b], [d], solve, encodings=[sequence([a, b], [d]), line], show="number")

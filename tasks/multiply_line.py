"""Multiplication on one axis, in 2(n + m) cells and 2n + m ticks: a serial-parallel multiplier.

The digits of a stand still. Those of b file past them at half speed, and the digits of the product
overtake at full speed, so each meets every pair that it needs. A carry waits for the next to come.
"""

from spacetime import Array, Box, Layout, Task, symbols, where
from spacetime.encodings.sequence import sequence
from spacetime.tasks.numerals import digits, number


def task(base: int = 10) -> Task:
    n, m, i = symbols("n m i")
    a, b, p = Array("a", base, n), Array("b", base, m), Array("p", base, n + m)
    last = 2 * n + 2 * m - 2
    x, late, s, c = (Array(name, base, last + 1) for name in ("x", "late", "s", "c"))
    begun = Array("begun", 2, last + 1)

    # b queues in the first m cells, and moves at full speed until it reaches a.
    moved = where(i <= m, x.previous[i - 1], late.previous[i - 1])
    x[i] = where(begun.previous[i], moved, b[m - 1 - i])
    late[i], begun[i] = x.previous[i], 1
    c[i], s[i] = divmod(a[i - m] * x[i] + s.previous[i - 1] + c.previous[i], base)
    p[i] = s[last - i]

    def solve(a: list[int], b: list[int]) -> list[int]:
        return digits(number(a, base) * number(b, base), len(a) + len(b), base)

    ends = [a[i].at(m + i), b[i].at(m - 1 - i), p[i].at(last - i)]
    line = Layout("line", Box(last + 1), *ends, *(r[i].at(i) for r in (begun, x, late, c, s)))
    return Task(
        [a, b],
        [p],
        solve,
        encodings=[sequence([a, b], [p]), line],
        steps=2 * n + m,
        show="number",
        claim="p == a * b",
        hard=lambda n, m: [([base - 1] * n, [base - 1] * m)],
    )

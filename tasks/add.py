"""Addition: local once the operands are written one above the other."""

from spacetime import Array, Task, symbols
from spacetime.encodings.sequence import sequence
from spacetime.encodings.stacked import stacked
from spacetime.tasks.numerals import digits, number


def task(base: int = 10) -> Task:
    n, i = symbols("n i")
    a, b = Array("a", base, n), Array("b", base, n)
    total, carry = Array("total", base, n + 1), Array("carry", 2, n + 1)
    carry[i], total[i] = divmod(a[i] + b[i] + carry[i - 1], base)

    def solve(a: list[int], b: list[int]) -> list[int]:
        return digits(number(a, base) + number(b, base), len(a) + 1, base)

    return Task(
        [a, b],
        [total],
        solve,
        encodings=[sequence([a, b], [total]), stacked([a, b], [total], working=[carry])],
        show="number",
        claim="total == a + b",
        hard=lambda n: [([base - 1] * n, [1] + [0] * (n - 1))],
    )

"""Long multiplication: far-flung on a line, local on the grid of digit pairs."""

from functools import partial

from spacetime import Array, Box, Layout, Task, symbols, where
from spacetime.encodings.sequence import sequence
from spacetime.tasks.numerals import digits, number


def task(base: int = 10) -> Task:
    # Digits are least significant first.
    n, m, i, j = symbols("n m i j")
    a, b, p = Array("a", base, n), Array("b", base, m), Array("p", base, n + m)

    # The algorithm: column j adds a * b[j] to the running sum s, with the carry c.
    s, c = Array("s", base, n + 1, m), Array("c", base, n + 1, m)
    c[i, j], s[i, j] = divmod(a[i] * b[j] + s[i + 1, j - 1] + c[i - 1, j], base)
    p[i] = where(i < m, s[0, i], s[i - m + 1, m - 1])

    # The ground truth.
    def solve(a: list[int], b: list[int]) -> list[int]:
        return digits(number(a, base) * number(b, base), len(a) + len(b), base)

    # Cell (i, j) holds a[i] and b[j]. The product is read along two edges.
    grid = Layout(
        "grid",
        Box(n + 1, m),
        a[i].at(i, j),
        b[j].at(i, j),
        s[i, j].at(i, j),
        c[i, j].at(i, j),
        p[j].at(0, j),
        p[i + m - 1].at(i, m - 1),
    )
    return Task(
        [a, b],
        [p],
        solve,
        encodings=[sequence([a, b], [p]), grid],
        show="number",
        claim="p == a * b",
        legend={"s": "a digit of the running sum", "c": "the carry", "p": "the product"},
        hard=lambda n, m: [([base - 1] * n, [base - 1] * m)],
        chain=partial(partial_products, base=base),
        intermediates={"running sum": partial(running_sums, base=base)},
    )


# What follows is optional. It is for the learners that think aloud.
def partial_products(a: list[int], b: list[int], base: int) -> list[int | str]:
    """Deng et al.'s chain: each row of long multiplication, with the total so far in brackets."""
    chain: list[int | str] = []
    for j in range(len(b)):
        row, total = number(a, base) * b[j] * base**j, number(a, base) * number(b[: j + 1], base)
        if j > 0:
            chain.append("+")
        chain += digits(row, len(a) + j + 1, base)
        if 0 < j < len(b) - 1:
            chain += ["(", *digits(total, len(a) + j + 1, base), ")"]
    return chain


def running_sums(a: list[int], b: list[int], base: int) -> list[int]:
    """Each column's digit products, with the carry from the column before."""
    sums = [0]
    for k in range(len(a) + len(b)):
        column = sum(x * b[k - i] for i, x in enumerate(a) if 0 <= k - i < len(b))
        sums.append(column + sums[-1] // base)
    return sums[1:]

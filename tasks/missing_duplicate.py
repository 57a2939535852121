"""A word is written twice, with one symbol blanked. Which was it?"""

import numpy as np

from spacetime import Array, Box, Domain, Layout, Task, minimum, symbols
from spacetime.encodings.sequence import sequence

n, i = symbols("n i")
half = n // 2  # an odd symbol at the end is padding
x, is_b, y = Array("x", "ab_", n), Array("is_b", 2, half + 1), Array("y", "ab", 1)
one, other = x[i], x[i + half]
is_b[i] = is_b[i - 1] | (i < half) & ((one == "_") & (other == "b") | (one == "b") & (other == "_"))
y[0] = is_b[half]


def solve(x: list[int]) -> bool:
    return any({x[k], x[k + len(x) // 2]} == {1, 2} for k in range(len(x) // 2))


def domain(x: list[int]) -> bool:
    """Two copies of a word, with just one blank among them."""
    first, second = x[: len(x) // 2], x[len(x) // 2 : len(x) // 2 * 2]
    return (first + second).count(2) == 1 == sum(a != b for a, b in zip(first, second, strict=True))


blanks, clashes, valid = Array("blanks", 3, half), Array("clashes", 3, half), Array("valid", 2, 1)
blanks[i] = minimum(blanks[i - 1] + (one == "_") + (other == "_"), 2)
clashes[i] = minimum(clashes[i - 1] + (one != other), 2)
valid[0] = (blanks[half - 1] == 1) & (clashes[half - 1] == 1)


def sample(rng: np.random.Generator, n: int) -> list[int]:
    x: list[int] = rng.integers(2, size=n // 2).tolist() * 2 + [0] * (n % 2)
    x[rng.integers(max(n - n % 2, 1))] = 2
    return x


coil = Layout("coil", Box(half + 1), one.at(i), other.at(i), is_b[i].at(i), y[0].at(half))
task = Task(
    [x],
    [y],
    solve,
    encodings=[sequence([x], [y]), coil],
    sample=sample,
    domain=Domain(valid, test=domain),
)

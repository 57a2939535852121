"""Run a stack: a and b start on it, A and B push, and - pops. Give it from the top down."""

from itertools import pairwise

import numpy as np

from spacetime import Array, Box, Domain, Layout, Task, symbols, where
from spacetime.encodings.sequence import sequence

n, i, d = symbols("n i d")
x, stack, y = Array("x", "abAB-", n), Array("stack", ".ab", n, n), Array("y", ".ab", n)
pushed = where(d == 0, x[i] % 2 + 1, stack[i - 1, d - 1])
stack[i, d] = where(x[i] == "-", stack[i - 1, d + 1], pushed)
y[d] = stack[n - 1, d]


def solve(x: list[int]) -> list[int]:
    stack: list[int] = []
    for action in x:
        stack = stack[1:] if action == 4 else [action % 2 + 1, *stack]
    return stack + [0] * (len(x) - len(stack))


def domain(x: list[int]) -> bool:
    """The starting stack of a and b, and after it the actions A, B and -."""
    return not any(first >= 2 > second for first, second in pairwise(x))


is_broken, valid = Array("is_broken", 2, n), Array("valid", 2, 1)
is_broken[i] = is_broken[i - 1] | (x[i - 1] >= 2) & (x[i] < 2)
valid[0] = ~is_broken[n - 1]


def sample(rng: np.random.Generator, n: int) -> list[int]:
    start = int(rng.integers(1, max(n, 2)))
    return [*rng.integers(2, size=start).tolist(), *rng.integers(2, 5, size=n - start).tolist()]


grid = Layout("grid", Box(n, n), x[i].at(i, d), stack[i, d].at(i, d), y[d].at(n - 1, d))
task = Task(
    [x],
    [y],
    solve,
    encodings=[sequence([x], [y]), grid],
    sample=sample,
    domain=Domain(valid, test=domain),
)

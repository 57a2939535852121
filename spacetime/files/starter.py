"""The task file that `new` writes."""

import os
from pathlib import Path

from spacetime.core.errors import SpacetimeError
from spacetime.core.system.atomic import write_atomically

_TEXT = '''\
"""Subtraction, modulo a power of ten. Change it, a step at a time, into a task of your own."""

from spacetime import Array, Box, Layout, Task, symbols, where
from spacetime.encodings.sequence import sequence

# 1. The arrays. Each has a name, its values (a count, a range or letters) and a shape.
# n is a size, because it is in an input's shape. Any other symbol is an index.
n, i = symbols("n i")
a, b = Array("a", 10, n), Array("b", 10, n)
difference = Array("difference", 10, n)


# 2. The ground truth, in plain Python, on lists of integers. The lowest digit comes first.
def solve(a, b):
    value = sum((a[k] - b[k]) * 10**k for k in range(len(a)))
    return [value // 10**k % 10 for k in range(len(a))]


# 3. An algorithm, which is checked against solve. A read outside an array gives 0.
# Without one, the task is a black box, and is learned from its answers alone.
borrow = Array("borrow", 2, n)
borrow[i] = where(a[i] == b[i], borrow[i - 1], a[i] < b[i])
difference[i] = (a[i] - b[i] - borrow[i - 1]) % 10

# 4. The layouts. The first is the baseline, which a Transformer would see. `discover` finds others.
baseline = sequence([a, b], [difference])
paired = Layout("paired", Box(n), a[i].at(i), b[i].at(i), borrow[i].at(i), difference[i].at(i))

# show says how `run` reads and prints: as symbols, as a number, or as a verdict.
task = Task([a, b], [difference], solve, encodings=[baseline, paired], show="number")
'''


def write_starter(name: str) -> str:
    path = name.removesuffix(".py") + ".py"
    if Path(path).name in (".py", "..py", "...py"):
        raise SpacetimeError(f"{name!r} is no name for a task. Try: spacetime new my_task")
    if os.path.lexists(path):
        raise SpacetimeError(f"{path} exists already, and is left as it is")
    write_atomically(path, _TEXT.encode(), overwrite=False)
    return path

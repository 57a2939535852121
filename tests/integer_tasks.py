"""Tasks with integer arrays, each with a `solve` in plain Python."""

from itertools import accumulate
from math import inf

from zoo import i, in_place, j, m, n

from spacetime import Array, Box, Layout, Task, maximum, minimum, where
from spacetime.encodings.sequence import sequence


def edit_distance():
    a, b = Array("a", "acgt", n), Array("b", "acgt", m)
    t, y = Array("t", int, n + 1, m + 1), Array("y", int, 1)
    best = minimum(t[i - 1, j - 1] + (a[i - 1] != b[j - 1]), t[i - 1, j] + 1, t[i, j - 1] + 1)
    t[i, j] = where(i == 0, j, where(j == 0, i, best))
    y[0] = t[n, m]

    def solve(a, b):
        row = list(range(len(b) + 1))
        for k, x in enumerate(a, 1):
            row, above = [k], row
            for place, other in enumerate(b):
                row.append(min(above[place] + (x != other), above[place + 1] + 1, row[place] + 1))
        return row[-1]

    placed = a[i].at(i + 1, j), b[j].at(i, j + 1), t[i, j].at(i, j), y[0].at(n, m)
    grid = Layout("grid", Box(n + 1, m + 1), *placed)
    return Task([a, b], [y], solve, encodings=[sequence([a, b], [y]), grid])


def distance_to_a_one():
    """Both directions, and inf."""
    x = Array("x", 2, n)
    left, right, y = (Array(name, int, n) for name in ("left", "right", "y"))
    left[i] = where(x[i], 0, where(i == 0, inf, left[i - 1] + 1))
    right[i] = where(x[i], 0, where(i == n - 1, inf, right[i + 1] + 1))
    y[i] = minimum(left[i], right[i])

    def solve(x):
        ones = [k for k, bit in enumerate(x) if bit]
        return [min((abs(p - k) for k in ones), default=inf) for p in range(len(x))]

    return Task([x], [y], solve, encodings=in_place(Box(n), x, left, right, y))


def running_majority():
    """A finite array that reads an integer and an index."""
    x, ones, y = Array("x", 2, n), Array("ones", int, n), Array("y", 2, n)
    ones[i] = ones[i - 1] + x[i]
    y[i] = 2 * ones[i] > i + 1

    def solve(x):
        return [2 * ones > k for k, ones in enumerate(accumulate(x), 1)]

    return Task([x], [y], solve, encodings=in_place(Box(n), x, ones, y))


def running_maximum():
    """Integer inputs, and ticks."""
    x, y, started = Array("x", int, n), Array("y", int, n), Array("started", 2, n)
    started[i] = 1
    y[i] = maximum(x[i], where(i == 0, -inf, where(started.previous[i], y.previous[i - 1], -inf)))
    layouts = in_place(Box(n), x, y, started)
    return Task([x], [y], lambda x: list(accumulate(x, max)), encodings=layouts, steps=n)


def on_a_line(step, values=2):
    """Return the task whose output is y[i] = step(y[i - 1], x[i])."""
    x, y = Array("x", values, n), Array("y", int, n)
    y[i] = step(y[i - 1], x[i])
    return Task([x], [y], None, encodings=in_place(Box(n), x, y))


TASKS = {
    task.__name__: task
    for task in (edit_distance, distance_to_a_one, running_majority, running_maximum)
}

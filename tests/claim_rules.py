"""Rules for arithmetic beside the bundled tasks, in the forms that a learner gives."""

from dataclasses import replace

import numpy as np
from zoo import i, in_place, n

import spacetime
from spacetime import Array, Box, Layout, Task, where
from spacetime.automata.rules import tabulated
from spacetime.automata.windows import every_window, values_on

m, j = spacetime.symbols("m j")


def on_a_grid(terms, lengths, *, base, spare=0, carries=None):
    """Long multiplication, in which cell (i, j) adds `terms(*inputs)` and two messages.

    The product has `spare` more digits than its two factors. `lengths` is by the input's name.
    """
    inputs = [Array(name, base, length) for name, length in lengths.items()]
    rows, columns = n + 1 + spare, lengths.get("b", n)
    carry = Array("carry", carries or base, rows, columns)
    digit, p = Array("digit", base, rows, columns), Array("p", base, n + columns + spare)
    total = terms(*inputs) + carry[i - 1, j] + digit[i + 1, j - 1]
    carry[i, j], digit[i, j] = divmod(total, base)
    p[i] = where(i < columns, digit[0, i], digit[i - columns + 1, columns - 1])
    places = [x[k].at(i, j) for x in inputs for k in (i, j)]
    places += [carry[i, j].at(i, j), digit[i, j].at(i, j), p[j].at(0, j)]
    grid = Layout("grid", Box(rows, columns), *places, p[i + columns - 1].at(i, columns - 1))
    return Task(inputs, [p], None, encodings=[grid], show="number")


def square(base):
    return on_a_grid(lambda a: a[i] * a[j], {"a": n}, base=base)


def multiply_add(base):
    def terms(a, b, c):
        return a[i] * b[j] + where(j == 0, c[i], 0)

    return on_a_grid(terms, dict.fromkeys("abc", n), base=base)


def square_plus_any(base, spare=1, least_rows=m + 1):
    """a * a + b, where b may be far longer than a, so that the top rows give no digit."""
    a, b, length = Array("a", base, n), Array("b", base, m), spacetime.maximum(2 * n, m) + spare
    rows, p = spacetime.maximum(length + 1 - n, least_rows), Array("p", base, length)
    carry, digit = Array("carry", base, rows, n), Array("digit", base, rows, n)
    total = a[i] * a[j] + where(j == 0, b[i], 0) + carry[i - 1, j] + digit[i + 1, j - 1]
    carry[i, j], digit[i, j] = divmod(total, base)
    p[i] = where(i < n, digit[0, i], digit[i - n + 1, n - 1])
    places = [a[i].at(i, j), a[j].at(i, j), b[i].at(i, 0), p[j].at(0, j), p[i + n - 1].at(i, n - 1)]
    grid = Layout("grid", Box(rows, n), *places, carry[i, j].at(i, j), digit[i, j].at(i, j))
    return Task([a, b], [p], None, encodings=[grid], show="number")


def times_successor(base):
    return on_a_grid(lambda a, b: a[i] * b[j] + where(j == 0, a[i], 0), {"a": n, "b": m}, base=base)


def third_of_sum(base):
    """Adds from the lowest digit, and then divides from the highest."""
    a, b, q = (
        Array("a", base, n),
        Array("b", base, m),
        Array("q", base, spacetime.maximum(n, m) + 1),
    )
    up, down, total = (
        Array(name, k, *q.shape) for name, k in (("up", 2), ("down", 3), ("total", base))
    )
    up[i], total[i] = divmod(a[i] + b[i] + up[i - 1], base)
    q[i], down[i] = divmod(base * down[i + 1] + total[i], 3)
    line = in_place(Box(*q.shape), a, b, q, up, down, total)
    return Task([a, b], [q], None, encodings=line, show="number")


def half_of_sum(base):
    """Two sweeps that do not read each other, so that only a pair of their states has a value."""
    a, b, q = (Array(name, base, n) for name in "abq")
    up, down = Array("up", 2, n), Array("down", 2, n)
    up[i] = (a[i] + b[i] + up[i - 1]) // base
    down[i] = (base * down[i + 1] + a[i] + b[i]) % 2
    q[i] = (base * down[i + 1] + a[i] + b[i] + up[i - 1]) // 2 % base
    return Task([a, b], [q], None, encodings=in_place(Box(n), a, b, q, up, down), show="number")


def residue_upwards(base, modulus):
    """Reads the lowest digit first, and gives the remainder at the highest."""
    a, r = Array("a", base, n), Array("r", modulus, 1)
    total, weight = Array("total", modulus, n), Array("weight", modulus, n)
    weight[i] = where(i == 0, 1, base * weight[i - 1]) % modulus
    total[i], r[0] = (total[i - 1] + weight[i] * a[i]) % modulus, total[n - 1]
    places = *(array[i].at(i) for array in (a, total, weight)), r[0].at(n - 1)
    return Task([a], [r], None, encodings=[Layout("line", Box(n), *places)], show="number")


def renumbered(program, seed):
    """Return the program as tables, with the states that no output shows numbered at random.

    A read outside the lattice gives 0, so 0 keeps its number.
    """
    rng, codes = np.random.default_rng(seed), {}
    shown = {read.array.name for r in program.readouts for read in r.reads}
    shown |= {array.name for array in program.signature.outputs}
    for register in (r for r in program.registers if r.name not in shown):
        codes[register.name] = np.append(0, 1 + rng.permutation(len(register.array.alphabet) - 1))

    def recoded(register):
        windows = every_window(register)
        for row, port in zip(windows, register.ports, strict=True):
            if port.read is not None and port.read.array.name in codes:
                row[:] = np.argsort(codes[port.read.array.name])[row]
        values = values_on(register, windows).clip(*register.array.alphabet.span)
        return tabulated(
            register, codes[register.name][values] if register.name in codes else values
        )

    return replace(program, registers=tuple(map(recoded, program.registers)))

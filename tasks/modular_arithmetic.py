"""The value modulo 5 of a formula with no brackets, such as 1+2*4-3."""

import re

from spacetime import Array, Box, Domain, Layout, Task, symbols, where
from spacetime.encodings.sequence import sequence
from spacetime.tasks.formulas import DIGITS, added, evaluate, next_term, next_total, random_formula

ALPHABET = DIGITS + "+-*"
n, i = symbols("n i")
x, value = Array("x", ALPHABET, n), Array("value", 5, 1)
total, term = Array("total", 5, n), Array("term", 6, n)
total[i] = next_total(x[i], total[i - 1], term[i - 1])
term[i] = next_term(x[i], term[i - 1])
value[0] = added(total[n - 1], term[n - 1])


def spelt(x: list[int]) -> str:
    return "".join(ALPHABET[symbol] for symbol in x)


def domain(x: list[int]) -> bool:
    """Digits with one sign between each two, and perhaps one in front."""
    return bool(re.fullmatch(r"[-+]?\d([-+*]\d)*", spelt(x)))


is_broken, valid = Array("is_broken", 2, n), Array("valid", 2, 1)
is_broken[i] = is_broken[i - 1] | where(i == 0, x[i] == "*", (x[i] < 5) == (x[i - 1] < 5))
valid[0] = (n > 0) & ~is_broken[n - 1] & (x[n - 1] < 5)

line = Layout("line", Box(n), x[i].at(i), total[i].at(i), term[i].at(i), value[0].at(n - 1))
task = Task(
    [x],
    [value],
    lambda x: evaluate(spelt(x), unary=False),
    encodings=[line, sequence([x], [value])],
    sample=lambda rng, n: random_formula(rng, n, "+-*", brackets=False),
    domain=Domain(valid, test=domain),
)

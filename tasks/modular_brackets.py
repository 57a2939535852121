"""The value modulo 5 of a formula with brackets, such as (1+2)*(4--3). The stack gets an axis."""

from spacetime import Array, Box, Domain, Layout, Task, lookup, symbols, where
from spacetime.encodings.sequence import sequence
from spacetime.tasks import formulas
from spacetime.tasks.formulas import added, next_term, next_total, times

ALPHABET = formulas.DIGITS + "+-*()"
n, i, d = symbols("n i d")
x, value = Array("x", ALPHABET, n), Array("value", 5, 1)
# After symbol i, the sum and the product so far, d brackets out from the innermost.
total, term = Array("total", 5, n, n), Array("term", 6, n, n)
sum_, last, opens, closes = total[i - 1, d], term[i - 1, d], x[i] == "(", x[i] == ")"
# A sign straight after another belongs to the next factor, as in 3*-2.
unary = Array("unary", 2, n)
unary[i] = ((x[i] == "+") | (x[i] == "-")) & lookup([s in "+-*" for s in ALPHABET], x[i - 1])
kept = where(d == 0, where(unary[i], sum_, next_total(x[i], sum_, last)), sum_)
total[i, d] = where(opens, total[i - 1, d - 1], where(closes, total[i - 1, d + 1], kept))
outer = where(d == 0, times(term[i - 1, d + 1], added(sum_, last)), term[i - 1, d + 1])
signed = where(x[i] == "-", times(last, -1), last)
kept = where(d == 0, where(unary[i], signed, next_term(x[i], last)), last)
term[i, d] = where(opens, term[i - 1, d - 1], where(closes, outer, kept))
value[0] = added(total[n - 1, 0], term[n - 1, 0])


def spelt(x: list[int]) -> str:
    return "".join(ALPHABET[symbol] for symbol in x)


def domain(x: list[int]) -> bool:
    """A well-formed formula, whose numbers have one digit."""
    return formulas.is_formula(spelt(x))


valid = Array("valid", 2, 1)
valid[0] = formulas.well_formed(x, ALPHABET)
stack = [unary[i].at(i, 0), total[i, d].at(i, d), term[i, d].at(i, d)]
grid = Layout("grid", Box(n, n), x[i].at(i, d), *stack, value[0].at(n - 1, 0))
task = Task(
    [x],
    [value],
    lambda x: formulas.evaluate(spelt(x)),
    encodings=[sequence([x], [value]), grid],
    sample=lambda rng, n: formulas.random_formula(rng, n, "+-*", brackets=True),
    domain=Domain(valid, test=domain),
)

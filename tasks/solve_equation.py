"""Solve an equation modulo 5, such as (1-(x+3))=4. Only the brackets' signs need a stack."""

import numpy as np

from spacetime import Array, Box, Domain, Layout, Task, minimum, symbols, where
from spacetime.encodings.sequence import sequence
from spacetime.tasks.formulas import DIGITS, is_formula, random_formula, well_formed

ALPHABET = DIGITS + "+-()x="
n, i, d = symbols("n i d")
e, root = Array("e", ALPHABET, n), Array("root", 5, 1)
minus, flipped = Array("minus", 2, n, n), Array("flipped", 2, n)
total, negative = Array("total", 5, n), Array("negative", 2, n)
pending = Array("pending", 2, n)  # whether the run of signs that ends here has an odd minus
pending[i] = where(e[i] == "-", ~pending[i - 1], (e[i] == "+") & pending[i - 1])
flipped[i] = minus[i - 1, 0] ^ pending[i - 1]
kept = where(e[i] == ")", minus[i - 1, d + 1], minus[i - 1, d] | (d == 0) & (e[i] == "="))
minus[i, d] = where(e[i] == "(", where(d == 0, flipped[i], minus[i - 1, d - 1]), kept)
total[i] = (total[i - 1] + (e[i] < 5) * where(flipped[i], -e[i], e[i])) % 5
negative[i] = where(e[i] == "x", flipped[i], negative[i - 1])
root[0] = where(negative[n - 1], total[n - 1], -total[n - 1] % 5)


def solve(codes: list[int]) -> int:
    signs, total, slope, run = [1] * (len(codes) + 1), 0, 1, 1
    for symbol in (ALPHABET[code] for code in codes):
        sign, run = run * signs[-1], {"-": -run, "+": run}.get(symbol, 1)
        signs = {"(": [*signs, sign], ")": signs[:-1], "=": [*signs[:-1], -1]}.get(symbol, signs)
        total += sign * int(symbol) if symbol.isdigit() else 0
        slope = sign if symbol == "x" else slope
    return -total * slope % 5


def domain(codes: list[int]) -> bool:
    """Two well-formed formulas with = between them, and one x."""
    text = "".join(ALPHABET[code] for code in codes)
    return text.count("x") == text.count("=") == 1 and all(map(is_formula, text.split("=")))


unknowns, equals, valid = Array("unknowns", 3, n), Array("equals", 3, n), Array("valid", 2, 1)
unknowns[i] = minimum(unknowns[i - 1] + (e[i] == "x"), 2)
equals[i] = minimum(equals[i - 1] + (e[i] == "="), 2)
valid[0] = well_formed(e, ALPHABET) & (unknowns[n - 1] == 1) & (equals[n - 1] == 1)


def sample(rng: np.random.Generator, n: int) -> str:
    left = list(random_formula(rng, max(n - 2, 1), "+-", brackets=True))
    left[rng.choice([k for k, symbol in enumerate(left) if symbol.isdigit()])] = "x"
    return f"{''.join(left)}={rng.integers(5)}"[:n]


edge = [array[i].at(i, 0) for array in (pending, flipped, total, negative)]
grid = Layout("grid", Box(n, n), e[i].at(i, d), minus[i, d].at(i, d), *edge, root[0].at(n - 1, 0))
task = Task(
    [e],
    [root],
    solve,
    encodings=[sequence([e], [root]), grid],
    sample=sample,
    domain=Domain(valid, test=domain),
)

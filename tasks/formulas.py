"""Formulas modulo 5, for the tasks that evaluate them."""

import re
from itertools import accumulate, pairwise

import numpy as np

from spacetime import Array, Expr, lookup, symbols, where

DIGITS = "01234"


def random_formula(rng: np.random.Generator, length: int, signs: str, *, brackets: bool) -> str:
    """Of just this length. A minus before a digit makes up an even one."""
    if length <= 2:
        return "-" * (length - 1) + DIGITS[rng.integers(5)]
    if not brackets:
        rest = (signs[rng.integers(len(signs))] + DIGITS[d] for d in rng.integers(5, size=length))
        return "".join([random_formula(rng, 2 - length % 2, signs, brackets=False), *rest])[:length]
    if length <= 4:
        return f"({random_formula(rng, length - 2, signs, brackets=True)})"
    split = int(rng.integers(1, length - 3))
    left, right = (
        random_formula(rng, k, signs, brackets=True) for k in (split, length - 3 - split)
    )
    return f"({left}{signs[rng.integers(len(signs))]}{right})"


def is_formula(text: str) -> bool:
    """Whether operands and signs take turns, and the brackets match. An operand may have signs."""
    operand = r"[-+(]*[0-4x]\)*"
    depths = [0, *accumulate({"(": 1, ")": -1}.get(symbol, 0) for symbol in text)]
    return (
        bool(re.fullmatch(f"{operand}([-+*]{operand})*", text)) and min(depths) == depths[-1] == 0
    )


def well_formed(x: Array, alphabet: str) -> Expr:
    """`is_formula` as recurrences. It holds too of several formulas with = between them."""
    (n,), i = x.shape, symbols("i")
    depth, is_broken = Array("depth", int, n), Array("is_broken", 2, n)

    def among(letters: str, place: Expr) -> Expr:
        return lookup([letter in letters for letter in alphabet], x[place])

    depth[i] = depth[i - 1] + among("(", i) - among(")", i)
    follows_operand = (i > 0) & among(DIGITS + "x)", i - 1)
    fits = where(follows_operand, among("+-*)=", i), among(DIGITS + "x+-(", i))
    is_broken[i] = is_broken[i - 1] | (fits == 0) | (depth[i] < 0) | among("=", i) & (depth[i] > 0)
    return (n > 0) & ~is_broken[n - 1] & (depth[n - 1] == 0) & among(DIGITS + "x)", n - 1)


def evaluate(text: str, *, unary: bool = True) -> int:
    """Products bind tightest. With `unary`, a sign after a sign belongs to the next factor.

    Any text has a value: symbols side by side multiply.
    """
    frames: list[list[int | None]] = [[0, None]]
    for before, symbol in pairwise(f" {text}"):
        total, term = frames[-1]
        factor = so_far = (total or 0) + (term or 0)
        if symbol in "+-" and not (unary and before in "+-*"):
            frames[-1] = [so_far, None if symbol == "+" else -1]
        elif symbol == "(":
            frames.append([0, None])
        elif symbol not in "+*":
            if symbol == ")":
                frames = frames[:-1] or [[0, None]]
            else:
                factor = -1 if symbol == "-" else int(symbol)
            term = frames[-1][1]
            frames[-1][1] = (1 if term is None else term) * factor % 5
    return sum(part or 0 for part in frames[-1]) % 5


# In a register, a term is 0 until it has a factor, and then 1 more than its value.


def added(total: Expr, term: Expr) -> Expr:
    return (total + lookup([0, 0, 1, 2, 3, 4], term)) % 5


def times(term: Expr, factor: Expr | int) -> Expr:
    return lookup([1, 0, 1, 2, 3, 4], term) * factor % 5 + 1


def next_total(symbol: Expr, total: Expr, term: Expr) -> Expr:
    return where((symbol == "+") | (symbol == "-"), added(total, term), total)


def next_term(symbol: Expr, term: Expr) -> Expr:
    after_sign = where(symbol == "+", 0, where(symbol == "-", 5, term))
    return where(symbol < 5, times(term, symbol), after_sign)

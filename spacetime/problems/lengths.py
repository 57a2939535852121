"""Fit the length of an output to the sizes of the inputs."""

from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import combinations, product
from operator import add

import numpy as np

from spacetime.core.notation.expressions import Const, Expr, Symbol
from spacetime.core.notation.functions import maximum, minimum
from spacetime.core.types import Ints

_MULTIPLES, _DIVISORS = (1, 2, 3, 4, 5, 6, 7, 8), (2, 3, 4, 8)


def fit_length(sizes: Mapping[str, Ints], lengths: Ints) -> Expr:
    """Return a formula in the sizes that no row's length passes, with the least to spare.

    A formula that could fall short at other sizes, such as a fraction, must meet the longest row of
    every size.
    """
    table, group = np.unique(np.column_stack([*sizes.values()]), axis=0, return_inverse=True)
    longest = np.zeros(len(table), np.int64)
    np.maximum.at(longest, group, lengths)
    values, found = dict(zip(sizes, table.T.astype(np.int64), strict=True)), []
    for rank, (shape, must_meet) in enumerate(_shapes(list(map(Symbol, sizes)))):
        if isinstance(shape, Const) and _is_growing(table.max(1), longest):
            continue
        base = np.broadcast_to(shape.evaluate(values), longest.shape)
        # A formula below 0 means no symbols, so rows with none do not bind it.
        constant = int((longest - base)[longest > 0].max(initial=-base.max()))
        spare = int((np.maximum(base + constant, 0) - longest).sum())
        if not (must_meet and spare):
            formula = shape + constant if constant >= 0 else shape - -constant
            found.append((spare, abs(constant) + must_meet, rank, formula))
    return min(found, key=lambda entry: entry[:3])[-1]


def _is_growing(scales: Ints, longest: Ints) -> bool:
    """Return whether the largest problems have longer answers than those of half their size."""
    is_small = scales <= max(scales.max() // 2, scales.min())
    return bool(longest.max() > longest[is_small].max())


def _shapes(sizes: list[Symbol]) -> Iterator[tuple[Expr, bool]]:
    """Yield formulas without their constants, the plainest first, and whether each must be met."""
    yield Const(0), False
    if len(sizes) > 1:
        yield from [(maximum(*sizes), False), (reduce(add, sizes), False)]
        yield minimum(*sizes), True
    for multiple, size in product(_MULTIPLES, sizes):
        yield size if multiple == 1 else multiple * size, False
    for divisor, size in product(_DIVISORS, sizes):
        yield from (((size + shift) // divisor, True) for shift in range(divisor))
    for first, second in combinations(sizes, 2):
        yield from [(2 * first + second, True), (first + 2 * second, True), (first * second, True)]
        yield 2 * maximum(first, second), False
        yield from [(maximum(2 * first, second), False), (maximum(first, 2 * second), False)]
        if len(sizes) > 2:
            yield from [(first + second, False), (maximum(first, second), False)]
    yield from ((size * size, True) for size in sizes)

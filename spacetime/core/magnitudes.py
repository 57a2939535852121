"""Inputs with large integers. Training draws small ones, so a rule may be right only on those."""

from collections.abc import Sequence

import numpy as np

from spacetime.core.notation.signatures import Signature
from spacetime.core.pictures import varied_rows
from spacetime.core.types import Bools, Ints, Sizes

LARGEST = 1_000_000
"""The usual bound on a large value. Sums of products of two such values still fit in 64 bits."""


def integer_symbols(signature: Signature, sizes: Sizes) -> tuple[Bools, Bools]:
    """Return, for each input symbol, whether it may be any integer, and whether negative too."""
    alphabets = [array.alphabet for array in signature.inputs]
    counts = [array.count(sizes) for array in signature.inputs]
    is_integer = np.repeat([not alphabet.is_finite for alphabet in alphabets], counts)
    return is_integer, is_integer & np.repeat([a.least is None for a in alphabets], counts)


def with_integers(signature: Signature, sizes: Sizes, rows: Ints, values: Ints) -> Ints:
    """Return the rows with `values` where an input holds integers. A natural loses its sign."""
    is_integer, is_signed = integer_symbols(signature, sizes)
    return np.where(is_integer, np.where(is_signed, values, np.abs(values)), rows)


def large_rows(
    signature: Signature, sizes: Sizes, count: int, rng: np.random.Generator, most: int = LARGEST
) -> Ints:
    """Return inputs (problems, symbols) whose integers have every magnitude up to about `most`."""
    rows = varied_rows(signature, sizes, count, rng)
    small = rows.clip(-9, 9)
    scale = np.maximum(most // 10 ** rng.integers(1, len(str(most)) - 1, (count, 1)), 10)
    wide = rng.integers(-10 * scale, 10 * scale + 1, rows.shape)
    is_chosen = rng.random(rows.shape) < rng.choice([0.1, 0.5], (count, 1))
    ways = [
        wide,
        np.abs(wide),
        -np.abs(wide),
        np.sort(wide) * rng.choice([-1, 1], (count, 1)),
        small * scale,  # with ties, zeros, and sums that cancel
        small * scale + rng.integers(-1, 2, rows.shape),  # with near ties
        small + wide[:, :1],  # close together, and far from 0
        np.where(is_chosen, wide, small),
        wide // 10 ** rng.integers(len(str(most)), size=rows.shape),
    ]
    chosen = np.choose((np.arange(count)[:, None] + rng.integers(len(ways))) % len(ways), ways)
    return with_integers(signature, sizes, rows, chosen)


def rows_from(
    signature: Signature,
    sizes: Sizes,
    values: Sequence[int],
    count: int,
    rng: np.random.Generator,
) -> Ints:
    """Return inputs in which some or all of the integers are chosen among these values."""
    rows = varied_rows(signature, sizes, count, rng)
    is_chosen = rng.random(rows.shape) < rng.choice([0.2, 0.5, 1.0], (count, 1))
    return with_integers(
        signature, sizes, rows, np.where(is_chosen, rng.choice(values, rows.shape), rows)
    )

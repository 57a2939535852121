"""Functions of bits, for testing what the next-symbol radius predicts."""

from itertools import accumulate
from operator import xor


def prefix_parity(bits: list[int]) -> list[int]:
    return list(accumulate(bits, xor))


def two_ahead(bits: list[int]) -> list[int]:
    return [*bits, 0, 0][2:]


def majority_so_far(bits: list[int]) -> list[int]:
    return [int(2 * ones > k) for k, ones in enumerate(accumulate(bits), 1)]

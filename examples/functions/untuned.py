"""Twenty functions of finitely many states, written before the layout search was tuned."""

from itertools import groupby

import numpy as np
from scipy import ndimage

Picture = list[list[int]]


def triangular_twice(a: int) -> int:
    return a * (a + 1)


def three_products(a: int, b: int) -> int:
    return 3 * a * b + 7


def carryless_product(a: int, b: int, base: int = 2) -> int:
    result = 0
    for shift in range(b.bit_length()):
        result ^= (a << shift) * (b >> shift & 1)
    return result


def drop_three_digits(a: int) -> int:
    return a // 1000


def median_of_5(xs: list[int], values: int = 6) -> list[int]:
    return ndimage.median_filter(xs, 5, mode="nearest").tolist() if xs else []


def peaks(xs: list[int], values: int = 20) -> list[int]:
    return [int(0 < i < len(xs) - 1 and xs[i - 1] < xs[i] > xs[i + 1]) for i in range(len(xs))]


def seventh_after(word: str, symbols: str = "abcdefghijklmnopqrstuvwxyz") -> str:
    return (word[7:] + "a" * 7)[: len(word)]


def xor_with_eleventh_before(bits: list[int]) -> list[int]:
    return [bit ^ (bits[i - 11] if i >= 11 else 0) for i, bit in enumerate(bits)]


def every_third(xs: list[int], values: int = 10) -> list[int]:
    return xs[::3]


def keep_long_runs(bits: list[int]) -> list[int]:
    runs = [(bit, len(list(run))) for bit, run in groupby(bits)]
    return [int(bit and length >= 3) for bit, length in runs for _ in range(length)]


def equality_table(xs: list[int], ys: list[int], values: int = 6) -> Picture:
    return [[int(x == y) for y in ys] for x in xs]


def outline(picture: Picture) -> Picture:
    return (np.array(picture) - ndimage.binary_erosion(picture)).tolist()


def grey_dilation(picture: Picture, values: int = 8) -> Picture:
    return ndimage.maximum_filter(picture, 3, mode="constant").tolist()


def shadow(picture: Picture) -> Picture:
    return np.maximum.accumulate(np.maximum.accumulate(picture, 0), 1).tolist()


def row_parities(picture: Picture) -> list[int]:
    return [sum(row) % 2 for row in picture]


def picture_sum_mod_3(picture: Picture) -> bool:
    return sum(map(sum, picture)) % 3 == 0


def percolates(picture: Picture) -> bool:
    rooms = ndimage.label(picture)[0]
    return bool(set(rooms[0]) & set(rooms[-1]) - {0})


def has_a_block(picture: Picture) -> bool:
    p = np.array(picture)
    return bool((p[1:, 1:] & p[1:, :-1] & p[:-1, 1:] & p[:-1, :-1]).any())


def is_one_island(picture: Picture) -> bool:
    return ndimage.label(picture)[1] == 1


def matrix_times_vector(matrix: Picture, vector: list[int], values: int = 3) -> list[int]:
    return [sum(x * y for x, y in zip(row, vector, strict=False)) % 3 for row in matrix]

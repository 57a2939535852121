"""Thirty functions that were written before the search was tuned.

The first eighteen restate tasks from the list of MIPS (Michaud et al., 2024), and the rest
languages from that of FLaRe (Butoi et al., 2025). A default sets the function's alphabet.
"""

import re
from itertools import accumulate


def ternary_addition(a: int, b: int, base: int = 3) -> int:
    return a + b


def bitwise_xor(a: int, b: int, base: int = 2) -> int:
    return a ^ b


def divide_by_5(a: int, base: int = 2) -> int:
    return a // 5


def parity_of_last_4(bits: list[int]) -> list[int]:
    return [sum(bits[max(k - 3, 0) : k + 1]) % 2 for k in range(len(bits))]


def parity_of_zeros(bits: list[int]) -> list[int]:
    return [bits[: k + 1].count(0) % 2 for k in range(len(bits))]


def sum_of_last_3(xs: list[int], values: int = 5) -> list[int]:
    return [sum(xs[max(k - 2, 0) : k + 1]) for k in range(len(xs))]


def sum_of_all(xs: list[int], values: int = 5) -> list[int]:
    return list(accumulate(xs))


def third_before(xs: list[int], values: int = 4) -> list[int]:
    return ([0, 0, 0, *xs])[: len(xs)]


def equals_previous(xs: list[int], values: int = 6) -> list[int]:
    return [int(k > 0 and xs[k] == xs[k - 1]) for k in range(len(xs))]


def difference(xs: list[int], values: int = 8) -> list[int]:
    return [x - before for x, before in zip(xs, [0, *xs], strict=False)]


def absolute_difference(xs: list[int], values: int = 10) -> list[int]:
    return [abs(x - before) for x, before in zip(xs, [0, *xs], strict=False)]


def maximum_seen(xs: list[int], values: int = 10) -> list[int]:
    return list(accumulate(xs, max))


def majority_so_far(bits: list[int]) -> list[int]:
    return [int(2 * total > k + 1) for k, total in enumerate(accumulate(bits))]


def is_perfect_square(xs: list[int], values: int = 20) -> list[int]:
    return [int(x in (0, 1, 4, 9, 16)) for x in xs]


def alternating_last_3(bits: list[int]) -> list[int]:
    return [int(k > 1 and bits[k] != bits[k - 1] != bits[k - 2]) for k in range(len(bits))]


def dot_product_mod_2(xs: list[int], ys: list[int]) -> list[int]:
    return [total % 2 for total in accumulate(x * y for x, y in zip(xs, ys, strict=True))]


def sum_mod_8(xs: list[int], values: int = 8) -> list[int]:
    return [total % 8 for total in accumulate(xs)]


def dithering(greys: list[int], values: int = 16) -> list[int]:
    error, dots = 0, []
    for grey in greys:
        dot, error = divmod(error + grey, 15)
        dots.append(dot)
    return dots


def even_pairs(word: str, symbols: str = "01") -> bool:
    return (word.count("01") + word.count("10")) % 2 == 0


def repeat_01(word: str, symbols: str = "01") -> bool:
    return word == "01" * (len(word) // 2)


def first(word: str, symbols: str = "01") -> bool:
    return word.startswith("1")


def cycle_navigation(word: str, symbols: str = "<=>01234") -> bool:
    if not re.fullmatch("[<=>]*[0-4]", word):
        return False
    return (word.count(">") - word.count("<")) % 5 == int(word[-1])


def modular_arithmetic(word: str, symbols: str = "012+-*=") -> bool:
    if not re.fullmatch(r"[0-2]([-+*][0-2])*=[0-2]", word):
        return False
    value = int(word[0])
    for sign, digit in zip(word[1:-2:2], map(int, word[2:-2:2]), strict=True):
        value = {"+": value + digit, "-": value - digit, "*": value * digit}[sign]
    return value % 3 == int(word[-1])


def dyck_2_3(word: str, symbols: str = "()[]") -> bool:
    """Two kinds of bracket, nested at most three deep."""
    stack = ""
    for bracket in word:
        stack = stack[:-1] if stack[-1:] + bracket in ("()", "[]") else stack + bracket
        if len(stack) > 3:
            return False
    return not stack


def majority(word: str, symbols: str = "01") -> bool:
    return word.count("1") > word.count("0")


def marked_reversal(word: str, symbols: str = "01#") -> bool:
    left, mark, right = word.partition("#")
    return bool(mark) and right == left[::-1]


def unmarked_reversal(word: str, symbols: str = "01") -> bool:
    return len(word) % 2 == 0 and word == word[::-1]


def marked_copy(word: str, symbols: str = "01#") -> bool:
    left, mark, right = word.partition("#")
    return bool(mark) and right == left


def odds_first(word: str, symbols: str = "01") -> str:
    return word[::2] + word[1::2]


def bucket_sort(word: str, symbols: str = "12345") -> str:
    return "".join(sorted(word))

"""Functions with an answer that random inputs almost never get. None may be falsely exact."""

import re

STOP_WORDS = {"badcab", "dabbed"}
SERIAL = re.compile(r"ab(cd){5,}a")


def sums_to_137(xs: list[int], values: int = 4) -> bool:
    return sum(xs) == 137


def is_a_square_word(word: str, symbols: str = "abcd") -> bool:
    half = len(word) // 2
    return word[:half] == word[half:]


def is_a_power_of_three(a: int) -> bool:
    while a and a % 3 == 0:
        a //= 3
    return a == 1


def is_a_stop_word(word: str, symbols: str = "abcde") -> bool:
    return word in STOP_WORDS


def has_a_serial(word: str, symbols: str = "abcd") -> bool:
    return SERIAL.search(word) is not None


def has_forty_ones(bits: list[int]) -> bool:
    return bits.count(1) == 40


def even_or_a_long_run(word: str, symbols: str = "ab") -> bool:
    return len(word) % 2 == 0 or "b" * 23 in word


def sum_is_a_million(a: int, b: int) -> bool:
    return a + b == 1_000_000


def double_but_for_multiples(a: int) -> int:
    return a if a and a % 99_991 == 0 else 2 * a


def add_but_for_twins(a: int, b: int) -> int:
    return 0 if a == b > 9999 else a + b


def add_but_for_one_pair(a: int, b: int) -> int:
    return a if (a, b) == (4821, 77) else a + b


def saturating_successor(a: int) -> int:
    return a if a == 2**31 - 1 else a + 1


def copy_until_long(word: str, symbols: str = "ab") -> str:
    return word if len(word) < 70 else word[::-1]


def censor(word: str, symbols: str = "abcdefgh") -> str:
    return word.replace("deadface", "aaaaaaaa")


def ends_with_a_key(xs: list[int], values: int = 10) -> bool:
    return xs[-6:] == [3, 1, 4, 1, 5, 9] or xs[-1:] == [0]


def has_both_words(word: str, symbols: str = "abcdef") -> bool:
    return word.startswith("a") or ("facade" in word and "decaf" in word)


def is_strictly_rising(xs: list[int], values: int = 20) -> bool:
    return len(xs) > 11 and all(xs[i] < xs[i + 1] for i in range(len(xs) - 1))


def remainder_but_for_a_root(a: int) -> int:
    return 0 if 7 * a + 3 == 864_195_524 else a % 3


def nests_deeply(word: str, symbols: str = "()") -> bool:
    depth = deepest = 0
    for symbol in word:
        depth = max(depth + (1 if symbol == "(" else -1), 0)
        deepest = max(deepest, depth)
    return deepest > 30 or word.endswith(")")


def greeting(word: str, symbols: str = "abcdefgh") -> str:
    return "welcome" if word == "cabbage" else "no" if len(word) % 2 else "maybe"

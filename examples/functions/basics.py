"""Plain functions to start from, as in `spacetime train examples/functions/basics.py:add`."""

import re


def add(a: int, b: int) -> int:
    return a + b


def multiply(a: int, b: int) -> int:
    return a * b


def divide_by_7(a: int) -> int:
    return a // 7


def running_sum(digits: str) -> str:
    """Each prefix's sum of digits, modulo 7."""
    total, sums = 0, ""
    for digit in digits:
        total = (total + int(digit)) % 7
        sums += str(total)
    return sums


def luhn(digits: str) -> bool:
    """The check on a card number, in which every second digit from the right is doubled."""
    plain, doubled = digits[::-2], digits[-2::-2]
    return (sum(map(int, plain)) + sum(int("0246813579"[int(d)]) for d in doubled)) % 10 == 0


def squeeze(text: str, symbols: str = "abc") -> str:
    return re.sub(r"(.)\1+", r"\1", text)


def reverse(text: str, symbols: str = "abc") -> str:
    return text[::-1]

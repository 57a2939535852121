"""Integers to digits and back, lowest first. Python refuses to turn a very long one into text."""

from collections.abc import Sequence

_SHORT = 64


def number_to_digits(number: int, base: int) -> list[int]:
    """Return the digits, without leading zeros, so that 0 has none."""
    base, digits = max(base, 2), list[int]()
    if (half := number.bit_length() // (2 * base.bit_length())) > _SHORT:
        high, low = (number_to_digits(part, base) for part in divmod(number, base**half))
        return low + [0] * (half - len(low)) + high
    while number:
        number, digit = divmod(number, base)
        digits.append(digit)
    return digits


def digits_to_number(digits: Sequence[int], base: int) -> int:
    if (half := len(digits) // 2) > _SHORT:
        low, high = digits_to_number(digits[:half], base), digits_to_number(digits[half:], base)
        return int(low + high * base**half)
    number = 0
    for digit in reversed(digits):
        number = number * base + digit
    return number

"""Between integers and their digits, least significant first.

An analysis calls these very often, so they go through text where Python can: it is much faster.
"""

from contextlib import suppress
from string import ascii_lowercase
from string import digits as decimals

_TO_TEXT = (decimals + ascii_lowercase).encode().ljust(256, b"?")
_FROM_TEXT = bytes.maketrans(decimals.encode(), bytes(range(10)))


def number(digits: list[int], base: int) -> int:
    try:
        return int(b"00" + bytes(list(digits)).translate(_TO_TEXT)[::-1], base)
    except (TypeError, ValueError):  # too many digits, or too large a base
        value = 0
        for digit in reversed(digits):
            value = value * base + digit
        return value


def digits(value: int, count: int, base: int) -> list[int]:
    if base == 10 and value >= 0:
        with suppress(ValueError):  # too many digits
            return list((b"%d" % value).zfill(count).translate(_FROM_TEXT)[::-1][:count])
    found = []
    for _ in range(count):
        value, digit = divmod(value, base)
        found.append(digit)
    return found

"""A formula that fits measured values. It is for display, and decides nothing."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product, zip_longest
from typing import Any

from spacetime.analysis.measures import Value, example, largest

_SPARE_POINTS = 3


def summary(values: list[Value]) -> dict[str, Any]:
    """Return the fields of a `Measure` that follow from its values alone."""
    return {
        "formula": fit_formula(values),
        "radius_formula": fit_formula(values, "radius"),
        "largest": largest(values),
        "example": example(values),
        "up_to": max((v.sizes for v in values), key=lambda s: sum(s.values()), default=None),
    }


def fit_formula(values: Sequence[Value], of: str = "diameter") -> str | None:
    """A polynomial, or a rounded line, through every value at equal sizes of 4 or more."""
    equal = [value for value in values if len(set(value.sizes.values())) == 1]
    points = sorted({(size, getattr(v, of)) for v in equal if (size := max(v.sizes.values())) >= 4})
    if len(points) <= _SPARE_POINTS:
        return None
    if len({diameter for _, diameter in points}) == 1:
        return str(points[0][1])
    name = next(iter(equal[0].sizes))
    for degree in range(1, min(4, len(points) - _SPARE_POINTS)):
        coefficients = _interpolate(points[-degree - 1 :])
        if all(sum(c * x**k for k, c in enumerate(coefficients)) == y for x, y in points):
            return _polynomial_text(coefficients, name)
    for divisor, slope in product(range(2, 17), range(1, 4)):
        least = max(y * divisor - slope * x for x, y in points)
        if all((slope * x + least) // divisor == y for x, y in points):
            line = _polynomial_text([least, slope], name)
            return f"({line})//{divisor}" if least else f"{line}//{divisor}"
    return None


def _interpolate(points: Sequence[tuple[int, int]]) -> list[Fraction]:
    """The coefficients of the polynomial through the points, the constant first."""
    zero = Fraction(0)
    total = [zero] * len(points)
    for x, y in points:
        term = [Fraction(y)]
        for other in {other for other, _ in points} - {x}:
            pairs = zip([zero, *term], [*term, zero], strict=True)
            term = [(lower - other * same) / (x - other) for lower, same in pairs]
        total = [a + b for a, b in zip_longest(total, term, fillvalue=zero)]
    return total


def _polynomial_text(coefficients: Sequence[Fraction | int], name: str) -> str:
    """Return text such as `3*n**2/2 - n + 1`."""
    text, terms = "", [(power, value) for power, value in enumerate(coefficients) if value]
    is_difference = len(terms) == 2 and terms[0][0] == 0 and terms[0][1] > 0 > terms[1][1]
    for power, value in terms if is_difference else terms[::-1]:  # 9 - n, and not -n + 9
        term = str(abs(value.numerator))
        if power:
            variable = name if power == 1 else f"{name}**{power}"
            term = variable if term == "1" else f"{term}*{variable}"
        text += f" {'-' if value < 0 else '+'} {term}"
        text += "" if value.denominator == 1 else f"/{value.denominator}"
    return text[3:] if text.startswith(" +") else f"-{text[3:]}"

"""Read a claim about numbers. It is parsed, and never evaluated as Python."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.notation.signatures import Signature

Polynomial = Any
"""An element of a sympy ring over the integers, whose variables are the numbers and the sizes."""
_LONGEST, _MOST_TERMS, _HIGHEST_POWER = 500, 1000, 64
_AMPLE_BITS = 1000
_FORM = "a claim is an equation such as p == a * b, q == a // 7 or r == (a + b) % 10 ** n"


@dataclass(frozen=True)
class Claim:
    """`left == right`, or `left == right // divisor`, or `% divisor`, or `% divisor ** power`."""

    text: str
    left: Polynomial
    right: Polynomial
    form: Literal["exact", "quotient", "remainder", "overflow"] = "exact"
    divisor: int = 1
    power: Polynomial | None = None

    @property
    def terms(self) -> list[tuple[str, ...]]:
        """The names that are multiplied in each term that does not cancel between the sides."""
        times = self.divisor if self.form == "quotient" else 1
        return [names for names, _ in _terms(self.right - times * self.left)]

    @property
    def numbers(self) -> set[str]:
        return {name for names in self.terms for name in names}

    @property
    def plain(self) -> str:
        """The claim multiplied out, as the checker reads it."""
        left, right = _written(self.left), _written(self.right)
        by = str(self.divisor)
        if self.power is not None:
            by += f" ** ({_written(self.power)})"
        sign = "//" if self.form == "quotient" else "%"
        return f"{left} == {right}" if self.form == "exact" else f"{left} == ({right}) {sign} {by}"

    def sides(self, values: Mapping[str, int]) -> tuple[int, int]:
        """Return both sides' values, given those of the numbers and the sizes."""
        point = [values[symbol.name] for symbol in self.left.ring.symbols]
        left, right, divisor = int(self.left(*point)), int(self.right(*point)), self.divisor
        if self.power is not None:
            # A modulus far above both sides tells them apart as any higher one does.
            ample = (abs(left) + abs(right)).bit_length() + _AMPLE_BITS
            divisor **= min(max(int(self.power(*point)), 0), ample)
        return left, right // divisor if self.form in ("exact", "quotient") else right % divisor


def _terms(polynomial: Polynomial) -> list[tuple[tuple[str, ...], int]]:
    """Return each term as the sorted names that it multiplies, and its factor."""
    names = [symbol.name for symbol in polynomial.ring.symbols]
    return [
        (tuple(name for name, k in zip(names, powers, strict=True) for _ in range(k)), int(factor))
        for powers, factor in polynomial.terms()
    ]


def _written(polynomial: Polynomial) -> str:
    """Write a polynomial with + - and * alone, which are all that the checker reads."""
    text = ""
    for names, factor in sorted(_terms(polynomial), key=lambda term: term[1] < 0):
        parts = [*([str(abs(factor))] if abs(factor) != 1 or not names else []), *names]
        text += f" {'+' if factor > 0 else '-'} {' * '.join(parts)}"
    return text[3:] if text.startswith(" +") else f"0{text}"


def parse_claim(text: str, signature: Signature) -> Claim:
    if len(text) > _LONGEST:
        raise SpacetimeError(f"a claim has at most {_LONGEST} characters")
    try:
        tree = ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise SpacetimeError(f"{_FORM}, and not {shorten(text)!r}") from None
    if not isinstance(tree, ast.Compare) or list(map(type, tree.ops)) != [ast.Eq]:
        raise SpacetimeError(f"{_FORM}, with one ==, and not {shorten(text)!r}")
    numbers = [a.name for a in signature.arrays if signature.styles[a.name] == "number"]
    if not numbers:
        raise SpacetimeError("a claim is about numbers, and this model has none")
    reader = _ClaimReader(numbers, [name for name in signature.sizes if name not in numbers])
    claim = reader.claim(
        ast.unparse(tree), *sorted([tree.left, *tree.comparators], key=_is_division)
    )
    if claim.numbers.isdisjoint(array.name for array in signature.outputs):
        outputs = ", ".join(array.name for array in signature.outputs)
        raise SpacetimeError(
            f"the claim {claim.text} says nothing of the model's answer, {outputs}"
        )
    return claim


def _is_division(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.FloorDiv | ast.Mod)


def _has_names(node: ast.expr) -> bool:
    return any(isinstance(part, ast.Name) for part in ast.walk(node))


class _ClaimReader:
    def __init__(self, numbers: Sequence[str], sizes: Sequence[str]) -> None:
        import sympy  # slow to import

        self.numbers, self.sizes, names = numbers, sizes, sorted([*numbers, *sizes])
        self.ring, *variables = sympy.ring(list(map(sympy.Symbol, names)), sympy.ZZ, sympy.grlex)
        self.variables = dict(zip(names, variables, strict=True))

    def claim(self, text: str, left: ast.expr, right: ast.expr) -> Claim:
        """Only `right` may be a division."""
        ours = self._polynomial(left, self.numbers)
        if not (isinstance(right, ast.BinOp) and _is_division(right)):
            return Claim(text, ours, self._polynomial(right, self.numbers))
        theirs, by = self._polynomial(right.left, self.numbers), right.right
        if isinstance(right.op, ast.FloorDiv):
            return Claim(text, ours, theirs, "quotient", self._divisor(by))
        if isinstance(by, ast.BinOp) and isinstance(by.op, ast.Pow) and _has_names(by):
            power = self._polynomial(by.right, self.sizes)
            return Claim(text, ours, theirs, "overflow", self._divisor(by.left), power)
        return Claim(text, ours, theirs, "remainder", self._divisor(by))

    def _divisor(self, node: ast.expr) -> int:
        if _has_names(node) or (divisor := int(self._polynomial(node, []).coeff(1))) < 1:
            raise SpacetimeError(f"a divisor is a constant from 1, and not {ast.unparse(node)}")
        return divisor

    def _polynomial(self, node: ast.expr, names: Sequence[str]) -> Polynomial:
        match node:
            case ast.Name(name):
                if name not in names:
                    allowed = ", ".join(names) or "only constants"
                    raise SpacetimeError(f"the claim has {name}, where it may have {allowed}")
                return self.variables[name]
            case ast.Constant(int(number)) if not isinstance(number, bool):
                return self.ring(number)
            case ast.UnaryOp(ast.USub(), operand):
                return -self._polynomial(operand, names)
            case ast.BinOp(left, ast.Add(), right):
                return self._polynomial(left, names) + self._polynomial(right, names)
            case ast.BinOp(left, ast.Sub(), right):
                return self._polynomial(left, names) - self._polynomial(right, names)
            case ast.BinOp(left, ast.Mult(), right):
                found = self._polynomial(left, names) * self._polynomial(right, names)
                if len(found) > _MOST_TERMS:
                    limit = f"a claim has at most {_MOST_TERMS:,} terms, when multiplied out"
                    raise SpacetimeError(limit)
                return found
            case ast.BinOp(
                ast.Name() | ast.Constant() as left, ast.Pow(), ast.Constant(int(power))
            ):
                if power <= _HIGHEST_POWER:
                    return self._polynomial(left, names) ** power if power else self.ring.one
        raise SpacetimeError(
            f"a claim cannot have {shorten(ast.unparse(node))}: it has numbers, integers, + - and "
            "*, and one side may end in // or % by a constant"
        )

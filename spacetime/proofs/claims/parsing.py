"""Read a claim about numbers. It is parsed, and never evaluated as Python."""

import ast
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.notation.signatures import Signature

Polynomial = dict[tuple[str, ...], int]
"""By the names that are multiplied, a factor."""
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
    def terms(self) -> Polynomial:
        """What is conserved: the right side less the left, without any division."""
        return _sum(self.right, self.left, -self.divisor if self.form == "quotient" else -1)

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
        left, right = (_value(side, values) for side in (self.left, self.right))
        divisor = self.divisor
        if self.power is not None:
            # A modulus far above both sides tells them apart as any higher one does.
            ample = (abs(left) + abs(right)).bit_length() + _AMPLE_BITS
            divisor **= min(max(_value(self.power, values), 0), ample)
        return left, right // divisor if self.form in ("exact", "quotient") else right % divisor


def _value(polynomial: Polynomial, values: Mapping[str, int]) -> int:
    return sum(f * math.prod(values[name] for name in names) for names, f in polynomial.items())


def _written(polynomial: Polynomial) -> str:
    text = ""
    for names, factor in sorted(polynomial.items(), key=lambda term: term[1] < 0):
        parts = [*([str(abs(factor))] if abs(factor) != 1 or not names else []), *names]
        text += f" {'+' if factor > 0 else '-'} {' * '.join(parts)}"
    return text[3:] if text.startswith(" +") else f"0{text}"


def _sum(first: Polynomial, second: Polynomial, times: int) -> Polynomial:
    total = Counter(first)
    total.update({names: times * factor for names, factor in second.items()})
    return {names: factor for names, factor in total.items() if factor}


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
    left, right = sorted([tree.left, tree.comparators[0]], key=_is_division)
    ours, text = _polynomial(left, numbers), ast.unparse(tree)
    if not (isinstance(right, ast.BinOp) and _is_division(right)):
        claim = Claim(text, ours, _polynomial(right, numbers))
    elif isinstance(by := right.right, ast.BinOp) and isinstance(by.op, ast.Pow) and _has_names(by):
        if not isinstance(right.op, ast.Mod):
            raise SpacetimeError(f"a divisor is a constant, and not {ast.unparse(by)}")
        sizes = [name for name in signature.sizes if name not in numbers]
        power = _polynomial(by.right, sizes)
        theirs = _polynomial(right.left, numbers)
        claim = Claim(text, ours, theirs, "overflow", _divisor(by.left), power)
    else:
        theirs, is_remainder = _polynomial(right.left, numbers), isinstance(right.op, ast.Mod)
        claim = Claim(text, ours, theirs, "remainder" if is_remainder else "quotient", _divisor(by))
    if not {array.name for array in signature.outputs} & {n for t in claim.terms for n in t}:
        outputs = ", ".join(array.name for array in signature.outputs)
        raise SpacetimeError(f"the claim {text} says nothing of the model's answer, {outputs}")
    return claim


def _is_division(node: ast.expr) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.FloorDiv | ast.Mod)


def _has_names(node: ast.expr) -> bool:
    return any(isinstance(part, ast.Name) for part in ast.walk(node))


def _divisor(node: ast.expr) -> int:
    if _has_names(node) or (divisor := _polynomial(node, []).get((), 0)) < 1:
        raise SpacetimeError(f"a divisor is a constant from 1, and not {ast.unparse(node)}")
    return divisor


def _polynomial(node: ast.expr, names: list[str]) -> Polynomial:
    match node:
        case ast.Name(name):
            if name not in names:
                allowed = ", ".join(names) or "only constants"
                raise SpacetimeError(f"the claim has {name}, where it may have {allowed}")
            return {(name,): 1}
        case ast.Constant(int(number)) if not isinstance(number, bool):
            return {(): number} if number else {}
        case ast.UnaryOp(ast.USub(), operand):
            return _sum({}, _polynomial(operand, names), -1)
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            times = 1 if isinstance(sign, ast.Add) else -1
            return _sum(_polynomial(left, names), _polynomial(right, names), times)
        case ast.BinOp(left, ast.Mult(), right):
            return _product([_polynomial(left, names), _polynomial(right, names)])
        case ast.BinOp(ast.Name() | ast.Constant() as left, ast.Pow(), ast.Constant(int(power))):
            if power <= _HIGHEST_POWER:
                return _product([_polynomial(left, names)] * power)
    raise SpacetimeError(
        f"a claim cannot have {shorten(ast.unparse(node))}: it has numbers, integers, + - and *, "
        "and one side may end in // or % by a constant"
    )


def _product(factors: list[Polynomial]) -> Polynomial:
    found: Polynomial = {(): 1}
    for factor in factors:
        total = Counter[tuple[str, ...]]()
        for first, f in found.items():
            total.update({tuple(sorted(first + second)): f * g for second, g in factor.items()})
        if len(found := _sum(total, {}, 0)) > _MOST_TERMS:
            raise SpacetimeError(f"a claim has at most {_MOST_TERMS:,} terms, when multiplied out")
    return found

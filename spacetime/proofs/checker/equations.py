"""Read a claim about numbers. It is parsed, and never evaluated as Python."""

import ast
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import TypeAlias

from spacetime.proofs.checker.fields import NotCheckedError, Untrusted, quoted, require
from spacetime.proofs.checker.rules import PlainRule

LONGEST_CLAIM, MOST_TERMS = 10_000, 1000

Monomials: TypeAlias = dict[tuple[str, ...], int]
"""A polynomial: by the sorted names that are multiplied, a factor that is not 0."""


@dataclass(frozen=True)
class PlainEquation:
    """`left == right`, or `left == right // divisor`, or `% divisor`, or `% divisor ** power`."""

    form: str
    """In that order: exact, quotient, remainder or overflow."""
    text: str
    """Written afresh from what was parsed."""
    numbers: frozenset[str]
    left: Monomials
    right: Monomials
    divisor: int
    power: Monomials


def read_equation(given: Untrusted, rule: PlainRule) -> PlainEquation:
    try:
        tree = ast.parse(given.text(LONGEST_CLAIM), mode="eval").body
    except (SyntaxError, ValueError):
        raise given.fault("cannot be parsed") from None
    if not isinstance(tree, ast.Compare) or list(map(type, tree.ops)) != [ast.Eq]:
        raise given.fault("must be one equation")
    form, divisor, power = "exact", 1, Monomials()
    match tree.comparators[0]:
        case ast.BinOp(right, ast.Mod(), ast.BinOp(by, ast.Pow(), exponent)):
            form, divisor, power = "overflow", _divisor_of(by), _monomials(exponent, rule.least)
            sizes = _names_of(exponent)
            given.require(sizes.isdisjoint(rule.arrays), "has a size that is named like an array")
        case ast.BinOp(right, ast.Mod(), by):
            form, divisor = "remainder", _divisor_of(by)
        case ast.BinOp(right, ast.FloorDiv(), by):
            form, divisor = "quotient", _divisor_of(by)
        case whole:
            right = whole
    allowed = [array.name for array in (*rule.inputs, *rule.outputs)]
    sides = _monomials(tree.left, allowed), _monomials(right, allowed)
    numbers = _names_of(tree.left) | _names_of(right)
    return PlainEquation(form, ast.unparse(tree), numbers, *sides, divisor, power)


def plus_multiple(first: Monomials, second: Monomials, times: int) -> Monomials:
    total = Counter(first)
    total.update({names: times * factor for names, factor in second.items()})
    return {names: factor for names, factor in total.items() if factor}


def _names_of(node: ast.expr) -> frozenset[str]:
    return frozenset(part.id for part in ast.walk(node) if isinstance(part, ast.Name))


def _divisor_of(node: ast.expr) -> int:
    if isinstance(node, ast.Constant) and type(node.value) is int and node.value > 0:
        return node.value
    raise NotCheckedError("the claim's divisor must be an integer from 1")


def _monomials(node: ast.expr, allowed: Collection[str]) -> Monomials:
    match node:
        case ast.Name(name):
            require(name in allowed, f"the claim has {quoted(name)}, which is not defined there")
            return {(name,): 1}
        case ast.Constant(int(number)) if not isinstance(number, bool):
            return {(): number} if number else {}
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            times = 1 if isinstance(sign, ast.Add) else -1
            return plus_multiple(_monomials(left, allowed), _monomials(right, allowed), times)
        case ast.BinOp(left, ast.Mult(), right):
            total, others = Monomials(), _monomials(right, allowed)
            for names, factor in _monomials(left, allowed).items():
                row = {tuple(sorted(names + more)): own for more, own in others.items()}
                total = plus_multiple(total, row, factor)
                require(len(total) <= MOST_TERMS, f"the claim has more than {MOST_TERMS:,} terms")
            return total
    raise NotCheckedError(f"the claim cannot have {quoted(ast.unparse(node))}")

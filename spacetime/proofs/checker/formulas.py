"""Formulas, with every operation of the notation.

In JSON a formula is an integer, a name, `[operation, operands...]`, or
`["entry", {"table": nested lists}, indices...]`, which is 0 outside the table.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TypeAlias

from spacetime.proofs.checker.fields import Untrusted, require
from spacetime.proofs.checker.positions import Point, Position, SizeValues, Sum

DEEPEST_FORMULA, MOST_BITS = 150, 4096


@dataclass(frozen=True)
class Applied:
    operation: str
    operands: tuple[Term, ...]


@dataclass(frozen=True)
class TableEntry:
    shape: tuple[int, ...]
    entries: tuple[int, ...]
    """In row order."""
    operands: tuple[Term, ...]


Term: TypeAlias = int | str | Applied | TableEntry


def _raised(base: int, exponent: int) -> int:
    bits = (abs(base) - 1).bit_length() * exponent if base else 0
    require(bits <= MOST_BITS, f"a power has more than {MOST_BITS:,} bits")
    return int(base ** max(exponent, 0))


ON_POSITIONS: dict[str, Callable[[Position, Position], Position]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "==": lambda a, b: int(a == b),
    "!=": lambda a, b: int(a != b),
    "<": lambda a, b: int(a < b),
    "<=": lambda a, b: int(a <= b),
    ">": lambda a, b: int(a > b),
    ">=": lambda a, b: int(a >= b),
    "minimum": lambda a, b: a if a < b else b,
    "maximum": lambda a, b: a if a > b else b,
}
ON_INTEGERS: dict[str, Callable[[int, int], int]] = {
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "//": lambda a, b: a // b if b else 0,
    "%": lambda a, b: a % b if b else 0,
    "**": _raised,
    "<<": lambda a, b: a * _raised(2, b) if a else 0,
    ">>": lambda a, b: a >> max(b, 0),
}
"""As in the notation, dividing by 0 gives 0, and a negative exponent or shift counts as 0."""
ARITIES = dict.fromkeys([*ON_POSITIONS, *ON_INTEGERS], 2) | {"abs": 1, "where": 3}
CHAINS = ("+", "*", "&", "|", "^", "minimum", "maximum")
"""These may have more than two operands."""


def takes(operation: str, count: int) -> bool:
    """Return whether there is such an operation, with so many operands."""
    return count == ARITIES.get(operation) or (operation in CHAINS and count > 2)


def read_formula(given: Untrusted, names: Collection[str], depth: int = 0) -> Term:
    """Return a formula that uses no names but these."""
    require(depth <= DEEPEST_FORMULA, f"a formula is nested more than {DEEPEST_FORMULA} deep")
    if isinstance(given.content, str):
        return given.choice(names, "a name that is defined there")
    if not isinstance(given.content, list):
        return given.integer()
    given.require(given.content, "is an empty formula")
    head, *rest = given.items()
    operation = head.choice([*ARITIES, "entry"], "an operation")
    if operation != "entry":
        given.require(takes(operation, len(rest)), f"gives {operation} {len(rest)} operands")
        return Applied(operation, tuple(read_formula(part, names, depth + 1) for part in rest))
    given.require(len(rest) > 1, "needs a table and an index")
    rest[0].allow_only("table")
    shape, level = list[int](), [rest[0]["table"]]
    for _ in rest[1:]:
        shape.append(len(level[0].items()))
        level[0].require(shape[-1], "is empty")
        level = [item for row in level for item in row.items(shape[-1])]
    indices = tuple(read_formula(part, names, depth + 1) for part in rest[1:])
    return TableEntry(tuple(shape), tuple(item.integer() for item in level), indices)


def read_formulas(
    given: Untrusted, names: Collection[str], count: int | None = None, each: str = ""
) -> tuple[Term, ...]:
    return tuple(read_formula(item, names) for item in given.items(count, each))


def value(formula: Term, names: Mapping[str, Position]) -> Position:
    if isinstance(formula, int):
        return formula
    if isinstance(formula, str):
        return names[formula]
    if isinstance(formula, TableEntry):
        return _looked_up(formula, [value(operand, names) for operand in formula.operands])
    if formula.operation == "where":
        condition, if_so, if_not = formula.operands
        return value(if_so if value(condition, names) else if_not, names)
    operands = [value(operand, names) for operand in formula.operands]
    if formula.operation == "abs":
        return operands[0] if operands[0] >= 0 else 0 - operands[0]
    if formula.operation in ON_POSITIONS:
        return reduce(ON_POSITIONS[formula.operation], operands)
    integers = []
    for operand in operands:
        if isinstance(operand, Sum):
            return operand.opaque(formula.operation, *operands)
        integers.append(operand)
    return reduce(ON_INTEGERS[formula.operation], integers)


def _looked_up(table: TableEntry, index: Sequence[Position]) -> Position:
    number = 0
    for part, length in zip(index, table.shape, strict=True):
        if not 0 <= part < length:
            return 0
        if isinstance(part, Sum):
            return part.opaque(f"{table.shape} {table.entries}", *index)
        number = number * length + part
    return table.entries[number]


def integer_value(formula: Term, names: Mapping[str, int]) -> int:
    found = value(formula, names)
    assert isinstance(found, int), "only unknowns give a sum"
    return found


def axis_names(count: int) -> list[str]:
    """Return the names that a formula has for the indices of an element or a cell."""
    return [f"#{axis}" for axis in range(count)]


def at(formulas: Sequence[Term], sizes: SizeValues, point: Point = ()) -> Point:
    """Return the formulas' values at these sizes and this point."""
    names = {**sizes, **dict(zip(axis_names(len(point)), point, strict=True))}
    return tuple(value(formula, names) for formula in formulas)


def names_in(formula: Term) -> set[str]:
    if isinstance(formula, int | str):
        return {formula} if isinstance(formula, str) else set()
    return {name for operand in formula.operands for name in names_in(operand)}


def formula_to_text(formula: Term, *, is_operand: bool = False) -> str:
    if isinstance(formula, int | str):
        return str(formula)
    name = formula.operation if isinstance(formula, Applied) else "entry"
    if name.isalpha():
        return f"{name}({', '.join(map(formula_to_text, formula.operands))})"
    text = f" {name} ".join(formula_to_text(part, is_operand=True) for part in formula.operands)
    return f"({text})" if is_operand else text

"""Arrays, their reads and definitions, and their placements in cells."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NoReturn

import numpy as np

from spacetime.core.errors import SpacetimeError, calling_line
from spacetime.core.notation.alphabets import Alphabet
from spacetime.core.notation.expressions import (
    Apply,
    Const,
    Expr,
    Letter,
    Operand,
    Symbol,
    as_expr,
    is_infinite,
)
from spacetime.core.notation.operations import Interval
from spacetime.core.notation.wires import Wire
from spacetime.core.types import Sizes

Index = tuple["Expr | int", ...] | Expr | int
_definitions = count()


@dataclass(frozen=True, eq=False)
class Definition:
    indices: tuple[str, ...]
    value: Expr
    line: str | None = None
    order: int = field(default_factory=lambda: next(_definitions))


class Array:
    """An input, a working table or an output: `Array("s", 10, n + 1, m)`.

    `values` is a count, a range, a string of symbols, a list of words, or `int` for any integer.
    `s[i, j]` reads the array, `s[i, j] = ...` defines it, and `previous` reads its last tick. It
    has a `name`, an `alphabet` and a `shape`, which `extent` and `count` evaluate.

    >>> n, i = symbols("n i")
    >>> x, total = Array("x", 2, n), Array("total", 2, n)
    >>> total[i] = total[i - 1] ^ x[i]
    >>> total.extent({"n": 5})
    (5,)
    """

    def __init__(
        self,
        name: str,
        values: int | range | Sequence[str] | type[int] | Alphabet,
        *shape: Expr | int,
    ) -> None:
        if not isinstance(name, str) or not name:
            raise SpacetimeError(f"an array starts with its name, as in Array('x', 2, n): {name!r}")
        self.name: str = name
        self.alphabet: Alphabet = Alphabet.of(values)
        self.shape: tuple[Expr, ...] = positions(shape, f"the shape of {name}")
        self.definition: Definition | None = None
        self.line = calling_line()
        self._measured: tuple[Sizes | None, tuple[int, ...]] = None, ()

    def __repr__(self) -> str:
        return f"the array {self.name}"

    def __getitem__(self, index: Index) -> Read:
        return Read(self, index)

    def __iter__(self) -> NoReturn:
        raise SpacetimeError(f"{self} has no fixed length, so Python cannot loop over it")

    @property
    def previous(self) -> Previous:
        """The array at the last tick: 0 everywhere at first."""
        return Previous(self)

    def __setitem__(self, index: Index, value: Operand) -> None:
        if self.definition is not None:
            raise SpacetimeError(
                f"{self.name} is defined twice. Define it once, over its whole shape, "
                "and write special cases as where(i == 0, ..., ...)"
            )
        names = []
        for axis, (part, length) in enumerate(zip(self[index].args, self.shape, strict=True)):
            if isinstance(part, Symbol):
                names.append(part.name)
            elif (str(part), str(length)) == ("0", "1"):
                names.append(f"_{axis}")
        if len(set(names)) < len(self.shape):
            raise SpacetimeError(
                f"{self[index]} = ... must define the whole array, with a different plain index on "
                "each axis. Write special cases as where(i == 0, ..., ...)"
            )
        self.definition = Definition(tuple(names), self._spell(as_expr(value)), calling_line())

    def _spell(self, value: Expr) -> Expr:
        """Read letters among the results of a definition in this array's alphabet."""
        if isinstance(value, Letter):
            return Const(self.letter(value.text))
        if isinstance(value, Apply) and value.name == "where":
            return value.rebuild([value.args[0], *map(self._spell, value.args[1:])])
        return value

    def letter(self, text: str) -> int:
        if text not in (letters := tuple(self.alphabet.letters or "")):
            raise SpacetimeError(f"{text!r} is not in the alphabet of {self.name}, {self.alphabet}")
        return letters.index(text)

    def extent(self, sizes: Sizes) -> tuple[int, ...]:
        """Return the length of each axis at these sizes."""
        known, lengths = self._measured  # a search asks again for every call of solve
        if known != sizes:
            lengths = tuple(max(int(length.evaluate(sizes)), 0) for length in self.shape)
            self._measured = dict(sizes), lengths
        return lengths

    def count(self, sizes: Sizes) -> int:
        """Return the number of elements at these sizes."""
        return math.prod(self.extent(sizes))

    def element(self, number: int, sizes: Sizes) -> str:
        """The name, such as `s[2, 0]`, of the element that has this number in row order."""
        return f"{self.name}[{', '.join(map(str, np.unravel_index(number, self.extent(sizes))))}]"


@dataclass(frozen=True)
class Previous:
    """An array at the last tick, to be read as in `s.previous[i]`."""

    array: Array

    def __getitem__(self, index: Index) -> Read:
        return Read(self.array, index, previous=True)


class Read(Expr):
    """An element of an array, as in `x[i - 1]`. Outside the shape it is 0. `at` places it."""

    def __init__(self, array: Array, index: Index, *, previous: bool = False) -> None:
        parts = index if isinstance(index, tuple) else (index,)
        if len(parts) != len(array.shape):
            raise SpacetimeError(
                f"{array.name} takes {len(array.shape)} indices, and is given {len(parts)}"
            )
        super().__init__(*positions(parts, f"an index of {array.name}"))
        self.array, self.previous = array, previous

    def at(self, *cell: Expr | int) -> Placement:
        """Put these elements in these cells. An index that occurs only in the cell broadcasts."""
        if self.previous:
            raise SpacetimeError(f"place {self.array.name} itself, not its previous tick")
        return Placement(self, positions(cell, f"the cell of {self}"))

    def evaluate(self, values: Mapping[str, Any]) -> NoReturn:
        raise SpacetimeError(f"{self} has no value outside a recurrence")

    def bounds(self, symbols: Mapping[str, Interval]) -> Interval:
        return self.array.alphabet.bounds

    def letter(self, text: str) -> int:
        return self.array.letter(text)

    def rebuild(self, args: Sequence[Expr]) -> Read:
        return Read(self.array, tuple(args), previous=self.previous)

    def __repr__(self) -> str:
        index = ", ".join(map(repr, self.args)) or "()"
        return f"{self.array.name}{'.previous' if self.previous else ''}[{index}]"


@dataclass(frozen=True, eq=False, repr=False)
class Placement:
    """The cell that holds each element of an array, for a `Layout`.

    >>> n, i = symbols("n i")
    >>> x = Array("x", 10, n)
    >>> x[i].at(n - 1 - i)
    x[i].at(n - 1 - i)
    """

    read: Read
    cell: tuple[Expr, ...]

    def __repr__(self) -> str:
        return f"{self.read}.at({', '.join(map(repr, self.cell))})"


def has_fixed_shape(array: Array) -> bool:
    return not any(length.symbols for length in array.shape)


def is_one_symbol(array: Array) -> bool:
    return all(str(length) == "1" for length in array.shape)


def is_positional(expr: Expr) -> bool:
    """Return whether the expression depends only on indices and sizes."""
    kinds = Const | Symbol | Apply | Wire
    return all(isinstance(node, kinds) and not is_infinite(node) for node in expr.walk())


def positions(parts: Sequence[object], what: str) -> tuple[Expr, ...]:
    made = tuple(map(as_expr, parts))
    for part in made:
        if not is_positional(part):
            raise SpacetimeError(f"{what} may use only indices and sizes, and not `{part}`")
    return made

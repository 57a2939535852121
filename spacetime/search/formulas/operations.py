"""The operations that the search tries, and the formulas that are made of them.

The search computes in floats, which have infinities and hold integers exactly up to 2**53. A result
that is undefined, such as `inf - inf`, is NaN and so equals no answer.
"""

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from spacetime.core.notation.expressions import Expr, as_expr
from spacetime.core.notation.functions import maximum, minimum, where
from spacetime.core.notation.integers import INF
from spacetime.core.types import Floats, Ints


@dataclass(frozen=True)
class Operator:
    compute: Callable[..., Any]
    """On arrays of floats."""
    write: Callable[..., Expr]
    """In the notation."""
    is_symmetric: bool = False
    is_comparison: bool = False


def _comparison(compare: Callable[[Any, Any], Any], *, is_symmetric: bool) -> Operator:
    return Operator(lambda a, b: compare(a, b) * 1.0, compare, is_symmetric, is_comparison=True)


def _gap(a: Any, b: Any) -> Any:
    return abs(a - b)


OPERATIONS: dict[str, Operator] = {
    "+": Operator(operator.add, operator.add, is_symmetric=True),
    "-": Operator(operator.sub, operator.sub),
    "max": Operator(np.maximum, maximum, is_symmetric=True),
    "min": Operator(np.minimum, minimum, is_symmetric=True),
    "==": _comparison(operator.eq, is_symmetric=True),
    "!=": _comparison(operator.ne, is_symmetric=True),
    "<": _comparison(operator.lt, is_symmetric=False),
    "<=": _comparison(operator.le, is_symmetric=False),
    "gap": Operator(_gap, _gap, is_symmetric=True),
    "*": Operator(operator.mul, operator.mul, is_symmetric=True),
    "%": Operator(lambda a, b: a - b * np.floor(a / b), operator.mod),
    "where": Operator(np.where, where),
}
"""Of two formulas of one size and behaviour, the search keeps that whose operation is first here.

The right operand of `%` is always a constant of 2 or more.
"""


@dataclass(frozen=True)
class Formula:
    """A column's name, a constant, or an operation on other formulas.

    >>> best = formula("max", "best", formula("+", "x", 1))
    >>> print(best, best.size)
    max(best, (x + 1)) 5
    >>> best.evaluate({"best": np.array([3, 3]), "x": np.array([0, 7])}).tolist()
    [3, 8]
    """

    head: str | float
    args: tuple["Formula", ...] = ()

    @cached_property
    def size(self) -> int:
        """The number of its names, constants and operations."""
        return 1 + sum(arg.size for arg in self.args)

    @cached_property
    def names(self) -> frozenset[str]:
        """The columns that it reads."""
        if self.args:
            return frozenset().union(*(arg.names for arg in self.args))
        return frozenset([self.head] if isinstance(self.head, str) else [])

    def compute(self, columns: Mapping[str, Any]) -> Any:
        """Return the value on columns of floats. A formula that reads none gives a scalar."""
        if not isinstance(self.head, str):
            return self.head
        if not self.args:
            return columns[self.head]
        return OPERATIONS[self.head].compute(*[arg.compute(columns) for arg in self.args])

    def evaluate(self, columns: Mapping[str, Ints]) -> Ints:
        """Return the value on columns of integers, in which `INF` stands for infinity."""
        shape = np.broadcast_shapes(*map(np.shape, columns.values()))
        with np.errstate(all="ignore"):
            values = self.compute({name: to_floats(columns[name]) for name in self.names})
        return to_integers(np.broadcast_to(values, shape))

    def write(self, meanings: Mapping[str, Expr]) -> Expr:
        """Return the formula in the notation, given an expression for each column."""
        if not isinstance(self.head, str):
            return as_expr(self.head if math.isinf(self.head) else int(self.head))
        if not self.args:
            return meanings[self.head]
        return OPERATIONS[self.head].write(*[arg.write(meanings) for arg in self.args])

    def substitute(self, meanings: Mapping[str, "Formula"]) -> "Formula":
        if self.args:
            return Formula(self.head, tuple(arg.substitute(meanings) for arg in self.args))
        return meanings.get(self.head, self) if isinstance(self.head, str) else self

    def __str__(self) -> str:
        if not self.args:
            return self.head if isinstance(self.head, str) else f"{self.head:g}"
        if str(self.head).isalpha():
            return f"{self.head}({', '.join(map(str, self.args))})"
        return f"({self.args[0]} {self.head} {self.args[1]})"


def formula(head: str | float, *args: Formula | str | float) -> Formula:
    """Return a formula. An operand may be given as a column's name or as a number."""
    return Formula(head, tuple(a if isinstance(a, Formula) else Formula(a) for a in args))


def to_floats(values: Ints | Floats) -> Floats:
    floats = np.asarray(values, np.float64)
    return np.where(np.abs(floats) >= INF, np.copysign(np.inf, floats), floats)


def to_integers(values: Floats) -> Ints:
    """Return the values with `INF` for infinity. An undefined one becomes `-INF`."""
    is_finite = np.abs(values) < INF
    finite = np.where(is_finite, values, 0).astype(np.int64)
    return np.where(is_finite, finite, np.where(values > 0, INF, -INF))

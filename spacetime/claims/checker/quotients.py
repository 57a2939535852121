"""`left == right // d`: one cell of a chain, the `pivot`, may have an excess, which is the remainder."""

import ast
from typing import Any

from spacetime.claims.checker.conservation import Conservation
from spacetime.claims.checker.rules import require


class Quotient(Conservation):
    def balances(self, left: Any, right: Any) -> Any:
        require(isinstance(right.op, ast.FloorDiv) and self.given["slopes"] in ([1], [-1]), "no chain divides")
        left, pivot, divisor = ast.BinOp(right.right, ast.Mult(), left), self.given["pivot"], right.right.value
        for excess, _, is_pivot in self.excesses(left, right.left, lambda s, cell: self.exponent(s, cell) == pivot):
            yield 0 <= self.scaled(excess, pivot) < divisor if is_pivot else excess == 0 < divisor

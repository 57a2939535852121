"""`left == right % base ** n`: `left` has at most n digits, and every weighted excess is a multiple of base ** n."""

import ast
import math
from typing import Any

from spacetime.claims.checker.conservation import Conservation, polynomial
from spacetime.claims.checker.positions import cases
from spacetime.claims.checker.rules import require


class Overflow(Conservation):
    def balances(self, left: Any, right: Any) -> Any:
        by, base = right.right, self.given["base"]
        require((type(right.op), type(by.op), by.left.value) == (ast.Mod, ast.Pow, base), "the modulus is no power")
        top: Any = lambda s: sum(f * math.prod(map(s.get, names)) for names, f in polynomial(by.right))  # noqa: E731
        is_long = cases(lambda s, k: top(s) < 0 or self.has(left.id, s, [top(s)]), self.given["sizes"], 0)
        require(not is_long and self.steps[left.id]["values"] == [0, base, 1], "the answer can pass the modulus")
        below: Any = lambda s, cell: next((k for k in (0, -1) if self.exponent(s, cell) - top(s) >= k), None)  # noqa: E731
        for excess, _, exponent in self.excesses(left, right.left, below):
            yield excess == 0 or (exponent is not None and self.scaled(excess, exponent) % 1 == 0)

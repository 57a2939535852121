"""`left == right % d`: every weighted excess is a multiple of d, and one cell gives all of `left`, below d."""

import ast
from typing import Any

from spacetime.claims.checker.conservation import Conservation
from spacetime.claims.checker.rules import require


class Remainder(Conservation):
    def balances(self, left: Any, right: Any) -> Any:
        require(isinstance(right.op, ast.Mod) and right.right.value > 0 and left.id in self.steps, "no remainder")
        places = {k: index[0] for k, (name, index) in enumerate(self.given["emissions"]) if name == left.id}
        require(sorted(places.values()) == [*range(*self.steps[left.id]["shape"])], "the remainder has no set length")
        require(left.id not in ast.unparse(right) and self.steps[left.id]["values"][0] == 0, "it is no remainder")
        lowest = lambda s, cell: next(k for k in (0, -1, -2, -3) if self.exponent(s, cell) >= k)  # noqa: E731
        for excess, outputs, exponent in self.excesses(left, right.left, lowest):
            shown = sum(self.scaled(outputs[k], places[k]) for k in places) if places.keys() & outputs else 0
            yield self.scaled(excess, exponent) % right.right.value == 0 and shown < right.right.value

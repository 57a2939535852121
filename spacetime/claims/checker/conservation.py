"""Conservation. A cell has the weight base ** exponent, and a message has a value in its sender's units. A cell's
*excess* is the claim's terms there, plus what it receives, less what it sends. In the weighted sum of all the
excesses the messages cancel, and that leaves the claim's polynomial. So if no cell has an excess, the claim holds."""

import ast
import math
import operator as op
from fractions import Fraction
from functools import partial
from typing import Any

from spacetime.claims.checker.positions import cases, constant
from spacetime.claims.checker.rules import at, require
from spacetime.claims.checker.sweeps import PlainSweep


def polynomial(node: Any) -> Any:
    """Its terms, each as the names that are multiplied and a factor."""
    if isinstance(node, ast.Name | ast.Constant):
        return [((node.id,), 1)] if isinstance(node, ast.Name) else [((), op.index(node.value))]  # type: ignore[arg-type]
    left, right = polynomial(node.left), polynomial(node.right)
    if isinstance(node.op, ast.Mult):
        return [(tuple(sorted(a + b)), f * g) for a, f in left for b, g in right]
    return left + [(b, g * {ast.Add: 1, ast.Sub: -1}[type(node.op)]) for b, g in right]


class Conservation(PlainSweep):
    def exponent(self, sizes: Any, cell: Any) -> Any:
        return sum(map(op.mul, self.given["slopes"], cell)) + at([self.given["intercept"]], sizes)[0]

    def scaled(self, factor: Any, exponent: int) -> Any:
        exact = Fraction(factor) * Fraction(op.index(self.given["base"])) ** op.index(exponent)
        return exact.numerator if exact.denominator == 1 else exact

    def place(self, product: Any, sizes: Any, cell: Any) -> Any:
        """The indices of a product's digits, if this cell is their `home`."""
        held = [(self.given["digits"][k][0], at(self.given["digits"][k][1], sizes, cell)) for k in product["digits"]]
        index = [k for _, (k,) in held]
        return all(self.has(n, sizes, k) for n, k in held) and at(product["home"], sizes, index) == cell and (index,)

    def product_shift(self, product: Any, names: Any, sizes: Any, index: Any) -> Any:
        if not all(self.has(name, sizes, [k]) for name, k in zip(names, index, strict=True)):
            return False
        cell = at(product["home"], sizes, index)
        require(self.inside(sizes, cell) and self.place(product, sizes, cell) == (index,), "a product has no home")
        return (constant(sum(index) - self.exponent(sizes, cell)),)

    def digit_shift(self, name: str, sizes: Any, index: Any) -> Any:
        cell, number = self.emitter(name, sizes, index) if self.has(name, sizes, index) else (None, 0)
        require(self.inside(sizes, cell) if cell else number == 0, "a digit comes from no cell")
        return bool(cell) and (number, constant(index[0] - self.exponent(sizes, cell)))

    def excesses(self, left: Any, right: Any, mark: Any = lambda sizes, cell: None) -> Any:
        """Yield each situation's excess for `right - left`, with its outputs and what `mark` says of its cell."""
        given, terms, factors, weights = self.given, dict[Any, int](), [], dict[int, Any]()
        for names, factor in polynomial(ast.BinOp(right, ast.Sub(), left)):
            terms[names] = terms.get(names, 0) + factor
        for array in (self.arrays[name] for names in terms for name in names):
            require(array["values"] == [0, given["base"], 1] or array["shape"] == [1], "a number has another base")
        for product in given["products"]:
            names = [given["digits"][k][0] for k in product["digits"]]
            ((shift,),) = cases(partial(self.product_shift, product, names), given["sizes"], len(names))
            factors.append(self.scaled(terms.pop(tuple(names)), shift))
        for (name,), factor in (term for term in terms.items() if term[1]):
            for k, shift in cases(partial(self.digit_shift, name), given["sizes"], 1):
                require(
                    weights.setdefault(k, weight := self.scaled(factor, shift)) == weight, "a digit has two weights"
                )
        gains = [sum(map(op.mul, given["slopes"], c["offset"])) for c in given["channels"]]
        values = {(tuple(k), tuple(m)): (self.scaled(v, 0), self.scaled(v, gains[k[0]])) for k, m, v in given["values"]}

        def marks(sizes: Any, cell: Any) -> Any:
            return tuple(bool(self.place(product, sizes, cell)) for product in given["products"]), mark(sizes, cell)

        for digits, traffic, outputs, (homes, marked) in self.situations(marks):
            excess = sum(weights.get(k, 0) * digit for k, digit in outputs.items())
            for factor, product, is_home in zip(factors, given["products"], homes, strict=True):
                excess += is_home * factor * math.prod([digits[k] for k in product["digits"]])
            for key, heard, message, is_sent in traffic:
                excess += (heard is not None and values[key, heard][1]) - (is_sent and values[key, message][0])
            yield excess, outputs, marked

    def prove(self) -> str:
        claim: Any = ast.parse(self.given["claim"], mode="eval").body
        require(list(map(type, claim.ops)) == [ast.Eq], "the claim is no equation")
        require(all(self.balances(claim.left, claim.comparators[0])), "some cell does not conserve the claim")
        return f"{ast.unparse(claim)}, where digit k of a number has the weight {self.given['base']} ** k"

    def balances(self, left: Any, right: Any) -> Any:
        return (excess == 0 for excess, _, _ in self.excesses(left, right))

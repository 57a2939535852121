"""Find a value for each message under which every cell conserves a claim: a linear system."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from spacetime.core.notation.expressions import Const, Expr
from spacetime.core.notation.indexing import tidy
from spacetime.core.types import Cell, Sizes
from spacetime.proofs.claims.exporting import NoCertificateError, axis, expr_to_data
from spacetime.proofs.claims.parsing import Claim
from spacetime.proofs.claims.sweeping import Situations, SweepPlan, at_end, linear, placed

Unknown = tuple[int, ...]
"""A channel, the digits that it shares and a message. The empty one stands for 1."""
Equation = dict[Unknown, Any]
_NONE = "no values of its states make every cell conserve the claim"


class Invariant:
    """Each input's digit lies along one axis, which gives that axis its slope of the exponent."""

    def __init__(self, plan: SweepPlan, claim: Claim, base: int, every: Sequence[Sizes]) -> None:
        self.plan, self.claim, self.base, self.every = plan, claim, Fraction(base), every
        outputs = {output.name for output in plan.outputs}
        self.terms = {names: f for names, f in claim.terms.items() if outputs.isdisjoint(names)}
        if any(len(names) > 1 for names in claim.terms.keys() - self.terms.keys()):
            raise NoCertificateError("the claim multiplies an output by another number")
        self._weigh()
        self.exponent = linear(self.slopes) + self.intercept
        cells = [(s, cell) for s in every for cell in np.ndindex(plan.lattice.extent(s))]
        self.pivot = min(int(self.exponent.evaluate(placed(*pair))) for pair in cells)

    def _weigh(self) -> None:
        """Find the exponent of a cell's weight, each input's digit, and the home of each term."""
        self.lines = {name: self._line(name) for names in self.terms for name in names}
        self.digits = {name: line[0] for name, line in self.lines.items()}
        along = {own: (slope, rest) for _, own, slope, rest in reversed(self.lines.values())}
        if not along:
            raise NoCertificateError("the claim has no input")
        self.slopes = [along.get(k, (0, 0))[0] for k in range(self.plan.axes)]
        self.intercept = tidy(sum((rest for _, rest in along.values()), Const(0)))
        self.homes = {names: self._home(names, along) for names in self.terms}

    def _line(self, name: str) -> tuple[int, int, int, Expr]:
        """Return an input's digit, its axis, and the slope and the rest of its index there."""
        for number, read in enumerate(self.plan.digits):
            lines = [at_end(read.args[0], k) for k in range(self.plan.axes)]
            moving = [(k, line) for k, line in enumerate(lines) if line is None or line[0]]
            if read.array.name == name and len(moving) == 1:
                own, line = moving[0]
                if line and abs(line[0]) == 1:
                    return number, own, *line
        raise NoCertificateError(f"the digits of {name} do not lie along an axis, one to a cell")

    def _home(self, names: tuple[str, ...], along: dict[int, tuple[int, Expr]]) -> list[Expr]:
        """Return the cell of a product of digits, from their indices. Other axes are at digit 0."""
        if len({self.lines[name][1] for name in names}) < len(names):
            raise NoCertificateError(f"no cell holds each pair of digits of {' and '.join(names)}")
        home = [
            tidy(along[k][1] * -along[k][0]) if k in along else Const(0)
            for k in range(self.plan.axes)
        ]
        for number, name in enumerate(names):
            _, own, slope, rest = self.lines[name]
            home[own] = tidy((axis(number) - rest) * slope)
        return home

    def _marks(self, sizes: Sizes, cell: Cell) -> tuple[tuple[int | None, ...], int | None]:
        """Return each product's shift if its home is here, and the exponent of a free excess."""
        place, shifts = placed(sizes, cell), list[int | None]()
        exponent = int(self.exponent.evaluate(place))
        for names, home in self.homes.items():
            index = [int(self.plan.digits[self.digits[n]].args[0].evaluate(place)) for n in names]
            is_home = tuple(k.evaluate(placed(sizes, index)) for k in home) == cell
            shifts.append(sum(index) - exponent if is_home else None)
        top = sum(
            f * np.prod([sizes[n] for n in names]) for names, f in (self.claim.power or {}).items()
        )
        free = {
            "quotient": 0 if exponent == self.pivot else None,
            "overflow": 0 if exponent >= top - 1 else None,
            "remainder": min(exponent, 0),
        }
        return tuple(shifts), free.get(self.claim.form)

    def _equations(self) -> list[Equation]:
        plan, weights, found = self.plan, dict[int, Fraction](), set[Any]()
        for sizes in self.every:
            for cell, number, index, _ in plan.emitted(sizes):
                if factor := self.claim.terms.get((plan.emissions[number][0].name,)):
                    shift = index[0] - int(self.exponent.evaluate(placed(sizes, cell)))
                    weights[number] = factor * self.base**shift
        for made in plan.situations(plan.cases(self.every, self._marks)):
            if made.case.marks[1] is None or self.claim.form == "remainder":
                found |= self._of_case(made, weights)
        return [dict(terms) for terms in sorted(found, key=len)]

    def _of_case(self, made: Situations, weights: dict[int, Fraction]) -> set[Any]:
        case, scale = made.case, self.base ** (made.case.marks[1] or 0)
        local = [(weights[k], column) for k, column in made.outputs.items() if k in weights]
        for (names, factor), shift in zip(self.terms.items(), case.marks[0], strict=True):
            if shift is not None:
                digits = made.digits[[self.digits[name] for name in names]]
                local.append((factor * self.base**shift, digits.prod(0)))
        gains = [self.base ** int(np.dot(self.slopes, offset)) for offset in self.plan.channels]
        traffic = [
            (k, gains[k], c) for k, c in enumerate(made.received) if case.senders[k] is not None
        ]
        traffic += [(k, Fraction(-1), c) for k, c in enumerate(made.sent) if case.receivers[k]]
        # Equations that are sums of others are many, so a sample is solved and the checker has all.
        rows = np.random.default_rng(0).permutation(made.digits.shape[1])
        firsts = (np.unique(c[:, rows], return_index=True, axis=1)[1] for _, _, c in traffic)
        found = set()
        for row in rows[
            np.unique(np.concatenate([np.arange(min(len(rows), 300)), *firsts]))
        ].tolist():
            equation: Equation = {(): sum(weight * int(column[row]) for weight, column in local)}
            for k, gain, columns in traffic:
                unknown = (k, *columns[:, row].tolist())
                equation[unknown] = equation.get(unknown, 0) + gain
            found.add(tuple((unknown, factor * scale) for unknown, factor in equation.items()))
        self.unknowns |= {
            (k, *message)
            for k, columns in (*enumerate(made.received), *enumerate(made.sent))
            for message in set(zip(*columns.tolist(), strict=True))
        }
        return found

    def data(self) -> dict[str, Any]:
        self.unknowns: set[Unknown] = set()
        modulus = self.claim.divisor if self.claim.form == "remainder" else None
        values, counts = _solved(self._equations(), modulus), list(map(len, self.plan.shared))
        return {
            "claim": self.claim.plain,
            "base": int(self.base),
            "slopes": self.slopes,
            "intercept": expr_to_data(self.intercept),
            "pivot": self.pivot,
            "products": [
                {"digits": [self.digits[n] for n in names], "home": list(map(expr_to_data, home))}
                for names, home in self.homes.items()
            ],
            "values": [
                [u[: 1 + counts[u[0]]], u[1 + counts[u[0]] :], str(values.get(u, 0))]
                for u in sorted(self.unknowns)
            ],
        }


def _solved(equations: Sequence[Equation], modulus: int | None) -> dict[Unknown, Any]:
    """Return values that make each sum 0, or 0 modulo the modulus, by Gaussian elimination."""

    def reduced(x: Any) -> Any:
        return x if modulus is None else x.numerator * pow(x.denominator, -1, modulus) % modulus

    solved: dict[Unknown, Equation] = {}
    try:
        for equation in equations:
            rest: Equation = {}
            for unknown, factor in equation.items():
                for other, times in solved.get(unknown, {unknown: 1}).items():
                    rest[other] = reduced(rest.get(other, 0) + factor * times)
            rest = {unknown: factor for unknown, factor in rest.items() if factor}
            units = (
                u for u, f in rest.items() if u and (modulus is None or np.gcd(f, modulus) == 1)
            )
            if (pivot := next(units, None)) is None:
                if rest.keys() == {()}:
                    raise NoCertificateError(_NONE)
                continue
            factor = -1 / Fraction(rest.pop(pivot))
            solved[pivot] = own = {u: reduced(f * factor) for u, f in rest.items()}
            for row in (row for row in solved.values() if pivot in row):
                times = row.pop(pivot)
                row |= {u: reduced(row.get(u, 0) + times * f) for u, f in own.items()}
    except ValueError:  # a factor has no inverse modulo the modulus
        raise NoCertificateError(_NONE) from None
    return {unknown: terms.get((), 0) for unknown, terms in solved.items()}

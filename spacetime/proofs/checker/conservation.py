"""Write a polynomial in the numbers as a weighted sum over the cells of a sweep.

A cell has the weight base ** exponent, and a message has a value in its sender's units. A cell's
*excess* is the polynomial's terms there, plus what it receives, less what it sends. In the weighted
sum of all the excesses the messages cancel, whatever their values, and that leaves the polynomial.
"""

import math
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import Generic, NamedTuple, TypeAlias

from spacetime.proofs.checker.equations import Monomials
from spacetime.proofs.checker.fields import NotCheckedError, Untrusted, quoted, require
from spacetime.proofs.checker.formulas import Term, at, axis_names, read_formula, read_formulas
from spacetime.proofs.checker.positions import (
    Point,
    Position,
    SizeValues,
    cases,
    constant,
    is_always,
)
from spacetime.proofs.checker.rules import MOST_VALUES, ArrayElement
from spacetime.proofs.checker.sweeps import Integers, Marks, PlainSweep, Situation

CONSERVATION_FIELDS = (
    "claim",
    "base",
    "slopes",
    "intercept",
    "pivot",
    "products",
    "values",
    "ceiling",
)
HIGHEST_EXPONENT = 4096

Rational: TypeAlias = int | Fraction


@dataclass(frozen=True)
class DigitProduct:
    """A term in the inputs alone. Each product of one digit from each has one `home` cell."""

    digits: Integers
    """Which of the home cell's digits are multiplied."""
    home: tuple[Term, ...]
    """The cell, from the indices of those digits."""
    share: Rational
    """How much of the term is counted here. In a * a + a, both a[i] and a[j] can bring the a."""


class Account(NamedTuple, Generic[Marks]):
    """What one situation adds to its cell's excess, apart from the messages."""

    situation: Situation[tuple[tuple[int | None, ...], Marks]]
    outputs: Rational
    products: list[Rational]
    """Each as if its share were 1, and 0 away from its home."""
    mark: Marks


@dataclass(frozen=True)
class Ledger:
    sweep: PlainSweep
    base: int
    slopes: Integers
    intercept: Term
    products: tuple[DigitProduct, ...]
    values: Mapping[tuple[Integers, Integers], Rational]
    """By topic and message."""
    ceiling: int | None
    """Products of digits weigh at most base ** ceiling. That keeps only some remainders right."""

    @cached_property
    def gains(self) -> list[int]:
        """For each channel, the sender's exponent less the receiver's."""
        return [
            sum(slope * step for slope, step in zip(self.slopes, channel.offset, strict=True))
            for channel in self.sweep.channels
        ]

    def exponent(self, sizes: SizeValues, cell: Point) -> Position:
        (total,) = at([self.intercept], sizes)
        for slope, place in zip(self.slopes, cell, strict=True):
            total += slope * place
        return total

    def scaled(self, amount: Rational, exponent: int) -> Rational:
        """Return `amount * base ** exponent`, as an integer where it is one, which is faster."""
        require(abs(exponent) <= HIGHEST_EXPONENT, "a weight is too large or too small")
        exact = amount * Fraction(self.base) ** exponent
        return exact.numerator if exact.denominator == 1 else exact

    def excesses(
        self, polynomial: Monomials, mark: Callable[[SizeValues, Point], Marks]
    ) -> Iterator[tuple[Rational, dict[int, int], Marks]]:
        """Yield each situation's excess, its outputs, and what `mark` says of its cell."""
        shares = [product.share for product in self.products]
        incomes = {key: self.scaled(own, self.gains[key[0][0]]) for key, own in self.values.items()}
        for now, excess, products, marked in self.accounts(polynomial, mark):
            excess += sum(map(operator.mul, shares, products))
            for topic, received, sent in zip(now.topics, now.received, now.sent, strict=True):
                excess += _worth(incomes, topic, received) - _worth(self.values, topic, sent)
            yield excess, now.outputs, marked

    def accounts(
        self, polynomial: Monomials, mark: Callable[[SizeValues, Point], Marks]
    ) -> Iterator[Account[Marks]]:
        """Yield the polynomial's terms in each situation, in the units of its cell."""
        terms = list(map(self.term_of, self.products))
        shares = defaultdict[tuple[str, ...], Rational](int)
        for names, product in zip(terms, self.products, strict=True):
            require(names in polynomial, "a product is no term of the claim")
            self.require_homes(product)
            shares[names] += product.share
        require(set(shares.values()) <= {1}, "the shares of a term do not add up to 1")
        factor = cache(lambda number, shift: self.scaled(polynomial[terms[number]], shift))
        weights = self._output_weights({t: f for t, f in polynomial.items() if t not in shares})

        def marks(sizes: SizeValues, cell: Point) -> tuple[tuple[int | None, ...], Marks]:
            return tuple(self._shift(own, sizes, cell) for own in self.products), mark(sizes, cell)

        for now in self.sweep.situations(marks):
            shifts, marked = now.marks
            outputs = sum(weights.get(k, 0) * digit for k, digit in now.outputs.items())
            products = [
                0
                if shift is None
                else factor(k, shift) * math.prod(now.digits[d] for d in p.digits)
                for k, (p, shift) in enumerate(zip(self.products, shifts, strict=True))
            ]
            yield Account(now, outputs, products, marked)

    def term_of(self, product: DigitProduct) -> tuple[str, ...]:
        return tuple(self.sweep.digits[number].array for number in product.digits)

    def require_homes(self, product: DigitProduct) -> None:
        """Show that each product of one digit from each of the numbers is held by its home."""
        names = self.term_of(product)

        def is_held(sizes: SizeValues, index: Point) -> bool:
            pairs = zip(names, index, strict=True)
            if not all(self.sweep.rule.has(name, sizes, (k,)) for name, k in pairs):
                return True
            cell = at(product.home, sizes, index)
            return self.sweep.inside(sizes, cell) and self._at_home(product, sizes, cell) == index

        is_housed = is_always(is_held, self.sweep.rule.least, len(names))
        require(is_housed, "a product of digits has no home")

    def _at_home(self, product: DigitProduct, sizes: SizeValues, cell: Point) -> Point | None:
        """Return the indices of the product's digits in this cell, if it is their home."""
        held = [self.sweep.digits[number].element(sizes, cell) for number in product.digits]
        index = tuple(element.point[0] for element in held)
        exist = all(self.sweep.rule.has(name, sizes, point) for name, point in held)
        return index if exist and at(product.home, sizes, index) == cell else None

    def _shift(self, product: DigitProduct, sizes: SizeValues, cell: Point) -> int | None:
        """Return the exponent of the product less that of this cell, if the cell is its home."""
        if (index := self._at_home(product, sizes, cell)) is None:
            return None
        own: Position = sum(index)
        if self.ceiling is not None and own > self.ceiling:
            own = self.ceiling
        home = at(product.home, sizes, index)
        return constant(own - self.exponent(sizes, home), "a product's relative weight")

    def _output_weights(self, terms: Monomials) -> dict[int, Rational]:
        """Return the factor of each emission's digit, in the units of the cell that gives it."""
        weights: dict[int, Rational] = {}
        for names, factor in terms.items():
            if len(names) != 1 or names[0] not in self.sweep.rule.defined:
                term = quoted(" * ".join(names) or str(factor))
                raise NotCheckedError(f"no product accounts for the claim's term {term}")
            shifts = cases(partial(self._digit_shift, names[0]), self.sweep.rule.least, 1)
            for number, shift in shifts:
                require(number not in weights, "an emission's digit has two weights")
                weights[number] = self.scaled(factor, shift)
        return weights

    def _digit_shift(self, name: str, sizes: SizeValues, index: Point) -> tuple[int, int] | None:
        if not self.sweep.rule.has(name, sizes, index):
            return None
        origin = self.sweep.emitter(ArrayElement(name, index), sizes)
        if isinstance(origin, int):
            require(origin == 0, f"a digit of {quoted(name)} comes from no cell")
            return None
        cell, number = origin
        return number, constant(index[0] - self.exponent(sizes, cell), "a digit's relative weight")


def _worth(
    values: Mapping[tuple[Integers, Integers], Rational], topic: Integers, message: Integers | None
) -> Rational:
    if message is None:
        return 0
    if (found := values.get((topic, message))) is None:
        raise NotCheckedError(f"values lacks the message {list(message)} of channel {topic[0]}")
    return found


def read_ledger(given: Untrusted, sweep: PlainSweep) -> Ledger:
    return Ledger(
        sweep,
        given["base"].integer(2, MOST_VALUES),
        given["slopes"].integers(sweep.axes, "axis of the lattice"),
        read_formula(given["intercept"], sweep.rule.least),
        tuple(_read_product(item, sweep) for item in given["products"].items()),
        _read_message_values(given["values"], sweep),
        given["ceiling"].integer(0, HIGHEST_EXPONENT) if "ceiling" in given else None,
    )


def _read_product(given: Untrusted, sweep: PlainSweep) -> DigitProduct:
    given.allow_only("digits", "home", "share")
    digits = tuple(item.integer(0, len(sweep.digits) - 1) for item in given["digits"].items())
    names = [*sweep.rule.least, *axis_names(len(digits))]
    home = read_formulas(given["home"], names, sweep.axes, "axis of the lattice")
    return DigitProduct(digits, home, _read_rational(given["share"]) if "share" in given else 1)


def _read_message_values(
    given: Untrusted, sweep: PlainSweep
) -> dict[tuple[Integers, Integers], Rational]:
    found: dict[tuple[Integers, Integers], Rational] = {}
    for item in given.items():
        topic, message, amount = item.items(3)
        topic.require(topic.items(), "must start with the number of a channel")
        number = topic.items()[0].integer(0, len(sweep.channels) - 1)
        key = (
            topic.integers(1 + len(sweep.channels[number].shared)),
            message.integers(sweep.message_length(number), "register and digit"),
        )
        item.require(key not in found, "gives a message a second value")
        found[key] = _read_rational(amount)
    return found


def _read_rational(given: Untrusted) -> Rational:
    is_fraction = re.fullmatch(r"-?[0-9]+(/[1-9][0-9]*)?", given.text())
    given.require(is_fraction, "must be an integer or a fraction, such as -3/10")
    exact = Fraction(given.text())
    return exact.numerator if exact.denominator == 1 else exact

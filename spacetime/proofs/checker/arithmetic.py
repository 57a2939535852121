"""Prove a claim about numbers, from the excess that each of its forms allows a cell."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from spacetime.proofs.checker.conservation import Ledger, Rational, read_ledger
from spacetime.proofs.checker.equations import (
    Monomials,
    PlainEquation,
    plus_multiple,
    read_equation,
)
from spacetime.proofs.checker.fields import NotCheckedError, Untrusted, quoted, require
from spacetime.proofs.checker.formulas import at
from spacetime.proofs.checker.positions import Point, Position, SizeValues, is_always
from spacetime.proofs.checker.rules import DefinedArray
from spacetime.proofs.checker.sweeps import PlainSweep

LOWEST_EXPONENT, MOST_SPARE = -3, 8

Excesses: TypeAlias = Iterator[tuple[Rational, dict[int, int], int | None]]
"""For each situation: its excess, its outputs, and its cell's `allowance`."""


def prove_claim(given: Untrusted, sweep: PlainSweep, form: str) -> tuple[str, frozenset[str]]:
    """Return the statement that was proved, and the arrays that it reads as numbers."""
    claim, ledger = read_claim(given, sweep, form), read_ledger(given, sweep)
    pivot = given["pivot"].integer()
    for array in (sweep.rule.arrays[name] for name in sorted(claim.numbers)):
        has_digits = len(array.shape) == 1 and array.values == range(ledger.base)
        is_digit = array.shape == (1,) and array.values == range(len(array.values))
        require(has_digits or is_digit, f"{quoted(array.name)} is no number in base {ledger.base}")
    if ledger.ceiling is not None:
        is_level = ledger.base**ledger.ceiling * (ledger.base - 1) % claim.divisor == 0
        fault = "needs a remainder that all the higher powers of the base share"
        given["ceiling"].require(form == "remainder" and is_level, fault)
    excesses = ledger.excesses(conserved(claim), partial(allowance, ledger, claim, pivot))
    balances = {
        "exact": (excess == 0 for excess, _, _ in excesses),
        "quotient": _quotient_balances(ledger, claim, excesses),
        "remainder": _remainder_balances(ledger, claim, excesses),
        "overflow": _overflow_balances(ledger, claim, excesses),
        "bounded": _bounded_balances(ledger, claim, excesses),
    }
    require(all(balances[form]), "some cell does not conserve the claim")
    statement = f"{claim.text}, where digit k of a number has the weight {ledger.base} ** k"
    return statement, claim.numbers


def read_claim(given: Untrusted, sweep: PlainSweep, form: str) -> PlainEquation:
    claim = read_equation(given["claim"], sweep.rule)
    written = "exact" if form == "bounded" else form
    given["claim"].require(claim.form == written, "does not have the form that the method proves")
    return replace(claim, form=form)


def conserved(claim: PlainEquation) -> Monomials:
    """Return the polynomial that the excesses add up to: 0, a remainder, or a multiple."""
    return plus_multiple(
        claim.right, claim.left, -claim.divisor if claim.form == "quotient" else -1
    )


def allowance(
    ledger: Ledger, claim: PlainEquation, pivot: int, sizes: SizeValues, cell: Point
) -> int | None:
    """Return None if the cell may have no excess, or else the exponent to weigh its excess with.

    That is at most the cell's own exponent. For a modulus of base ** n, it is counted from n.
    """
    exponent = ledger.exponent(sizes, cell)
    match claim.form:
        case "quotient" if exponent == pivot:
            return pivot
        case "remainder":
            for bound in range(0, LOWEST_EXPONENT - 1, -1):
                if exponent >= bound:
                    return bound
            raise NotCheckedError("a cell's weight is too small")
        case "overflow" | "bounded":
            above = exponent - _power(ledger, claim, sizes)
            return next((bound for bound in (0, -1) if above >= bound), None)
    return None


def _power(ledger: Ledger, claim: PlainEquation, sizes: SizeValues) -> Position:
    """Return the n of a modulus base ** n. In a bounded claim, that is the answer's length."""
    if claim.form == "bounded":
        return at(_lone_output(ledger, claim).shape, sizes)[0]
    total: Position = 0
    for names, factor in claim.power.items():
        term: Position = factor
        for name in names:
            term *= sizes[name]
        total += term
    return total


def _quotient_balances(ledger: Ledger, claim: PlainEquation, excesses: Excesses) -> Iterator[bool]:
    """`left == right // d`: the cell whose exponent is `pivot` may have an excess below d.

    On one axis, with a slope, there is at most one such cell, so its excess is the remainder.
    """
    require(ledger.slopes in ((1,), (-1,)), "a quotient needs one line of cells, of rising weights")
    for excess, _, pivot in excesses:
        yield excess == 0 if pivot is None else 0 <= ledger.scaled(excess, pivot) < claim.divisor


def _remainder_balances(ledger: Ledger, claim: PlainEquation, excesses: Excesses) -> Iterator[bool]:
    """`left == right % d`: each weighted excess is a multiple of d, and 0 <= left < d.

    The second is seen in the one cell that gives all the digits of `left`.
    """
    answer, places = _lone_output(ledger, claim), dict[int, int]()
    for number, emission in enumerate(ledger.sweep.emissions):
        if emission.array == answer.name:
            if not isinstance(place := emission.index[0], int):
                raise NotCheckedError("the remainder does not have a fixed number of digits")
            places[number] = place
    is_covered = answer.shape == (len(places),) and {*places.values()} == {*range(len(places))}
    require(is_covered, "the remainder does not have one emission for each digit")
    for excess, outputs, exponent in excesses:
        yield exponent is not None and ledger.scaled(excess, exponent) % claim.divisor == 0
        if places.keys() & outputs.keys():
            require(places.keys() <= outputs.keys(), "no one cell gives all of the remainder")
            shown = sum(ledger.scaled(outputs[number], place) for number, place in places.items())
            yield 0 <= shown < claim.divisor


def _overflow_balances(ledger: Ledger, claim: PlainEquation, excesses: Excesses) -> Iterator[bool]:
    """`left == right % base ** n`: each weighted excess is a multiple of base ** n.

    And `left` is below that, since it has at most n digits.
    """
    answer, rule = _lone_output(ledger, claim), ledger.sweep.rule
    is_power = claim.form == "bounded" or claim.divisor == ledger.base
    require(is_power, "the modulus is not a power of the base")
    require(answer.values == range(ledger.base), "the answer's digits are not those of the base")

    def is_short(sizes: SizeValues, _: Point) -> bool:
        power = _power(ledger, claim, sizes)
        return power >= 0 and not rule.has(answer.name, sizes, (power,))

    require(is_always(is_short, rule.least, 0), "the answer can pass the modulus")
    for excess, _, exponent in excesses:
        yield excess == 0 if exponent is None else ledger.scaled(excess, exponent) % 1 == 0


def _bounded_balances(ledger: Ledger, claim: PlainEquation, excesses: Excesses) -> Iterator[bool]:
    """`left == right`: they agree modulo base ** n, where left has n digits, and so has right."""
    rule = ledger.sweep.rule
    inputs = {array.name: array for array in rule.inputs if array.values == range(ledger.base)}
    is_sum = all(factor > 0 and inputs.keys() >= {*names} for names, factor in claim.right.items())
    require(is_sum, "the right side is not a sum of products of inputs")

    def is_bounded(sizes: SizeValues, _: Point) -> bool:
        """A number of k digits is below base ** k, and a constant is below itself plus 1."""
        total: Rational = 0
        for names, factor in claim.right.items():
            lengths = (at(inputs[name].shape, sizes)[0] for name in names)
            room = _power(ledger, claim, sizes) - sum(lengths)
            if (spare := next((k for k in range(MOST_SPARE, -1, -1) if room >= k), None)) is None:
                return False
            total += ledger.scaled(factor if names else factor + 1, -spare)
        return total <= 1

    require(
        is_always(is_bounded, rule.least, 0), "the right side may have more digits than the left"
    )
    yield from _overflow_balances(ledger, claim, excesses)


def _lone_output(ledger: Ledger, claim: PlainEquation) -> DefinedArray:
    for output in ledger.sweep.rule.outputs:
        if claim.left == {(output.name,): 1}:
            # Were it on both sides, it would cancel, and its digits would go unexamined.
            require((output.name,) not in claim.right, "a remainder stands on both sides")
            return output
    raise NotCheckedError("the left side of a remainder must be one output")

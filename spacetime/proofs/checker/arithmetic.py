"""Prove a claim about numbers, from the excess that each of its forms allows a cell."""

from collections.abc import Iterator

from spacetime.proofs.checker.conservation import Ledger, read_ledger
from spacetime.proofs.checker.equations import PlainEquation, plus_multiple, read_equation
from spacetime.proofs.checker.fields import NotCheckedError, Untrusted, quoted, require
from spacetime.proofs.checker.positions import Point, Position, SizeValues, is_always
from spacetime.proofs.checker.rules import DefinedArray
from spacetime.proofs.checker.sweeps import PlainSweep

LOWEST_EXPONENT = -3


def prove_claim(given: Untrusted, sweep: PlainSweep, form: str) -> tuple[str, frozenset[str]]:
    """Return the statement that was proved, and the arrays that it reads as numbers."""
    claim, ledger = read_equation(given["claim"], sweep.rule), read_ledger(given, sweep)
    pivot = given["pivot"].integer()
    given["claim"].require(claim.form == form, "does not have the form that the method proves")
    for array in (sweep.rule.arrays[name] for name in sorted(claim.numbers)):
        has_digits = len(array.shape) == 1 and array.values == range(ledger.base)
        is_digit = array.shape == (1,) and array.values == range(len(array.values))
        require(has_digits or is_digit, f"{quoted(array.name)} is no number in base {ledger.base}")
    balances = {
        "exact": _exact_balances(ledger, claim),
        "quotient": _quotient_balances(ledger, claim, pivot),
        "remainder": _remainder_balances(ledger, claim),
        "overflow": _overflow_balances(ledger, claim),
    }
    require(all(balances[form]), "some cell does not conserve the claim")
    statement = f"{claim.text}, where digit k of a number has the weight {ledger.base} ** k"
    return statement, claim.numbers


def _exact_balances(ledger: Ledger, claim: PlainEquation) -> Iterator[bool]:
    """`left == right`: no cell has an excess."""
    difference = plus_multiple(claim.right, claim.left, -1)
    for excess, _, _ in ledger.excesses(difference, lambda sizes, cell: None):
        yield excess == 0


def _quotient_balances(ledger: Ledger, claim: PlainEquation, pivot: int) -> Iterator[bool]:
    """`left == right // d`: the cell whose exponent is `pivot` may have an excess below d.

    On one axis, with a slope, there is at most one such cell, so its excess is the remainder.
    """
    require(ledger.slopes in ((1,), (-1,)), "a quotient needs one line of cells, of rising weights")

    def is_pivot(sizes: SizeValues, cell: Point) -> bool:
        return ledger.exponent(sizes, cell) == pivot

    remainder = plus_multiple(claim.right, claim.left, -claim.divisor)
    for excess, _, is_free in ledger.excesses(remainder, is_pivot):
        yield 0 <= ledger.scaled(excess, pivot) < claim.divisor if is_free else excess == 0


def _remainder_balances(ledger: Ledger, claim: PlainEquation) -> Iterator[bool]:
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

    def least_exponent(sizes: SizeValues, cell: Point) -> int:
        for bound in range(0, LOWEST_EXPONENT - 1, -1):
            if ledger.exponent(sizes, cell) >= bound:
                return bound
        raise NotCheckedError("a cell's weight is too small")

    difference = plus_multiple(claim.right, claim.left, -1)
    for excess, outputs, exponent in ledger.excesses(difference, least_exponent):
        yield ledger.scaled(excess, exponent) % claim.divisor == 0
        if places.keys() & outputs.keys():
            require(places.keys() <= outputs.keys(), "no one cell gives all of the remainder")
            shown = sum(ledger.scaled(outputs[number], place) for number, place in places.items())
            yield 0 <= shown < claim.divisor


def _overflow_balances(ledger: Ledger, claim: PlainEquation) -> Iterator[bool]:
    """`left == right % base ** n`: each weighted excess is a multiple of base ** n.

    And `left` is below that, since it has at most n digits.
    """
    answer, rule = _lone_output(ledger, claim), ledger.sweep.rule
    require(claim.divisor == ledger.base, "the modulus is not a power of the base")
    require(answer.values == range(ledger.base), "the answer's digits are not those of the base")

    def power(sizes: SizeValues) -> Position:
        total: Position = 0
        for names, factor in claim.power.items():
            term: Position = factor
            for name in names:
                term *= sizes[name]
            total += term
        return total

    def is_short(sizes: SizeValues, _: Point) -> bool:
        return power(sizes) >= 0 and not rule.has(answer.name, sizes, (power(sizes),))

    def least_exponent(sizes: SizeValues, cell: Point) -> int | None:
        """Return a bound on the cell's exponent less the power, if that is -1 or more."""
        above = ledger.exponent(sizes, cell) - power(sizes)
        return next((bound for bound in (0, -1) if above >= bound), None)

    require(is_always(is_short, rule.least, 0), "the answer can pass the modulus")
    difference = plus_multiple(claim.right, claim.left, -1)
    for excess, _, exponent in ledger.excesses(difference, least_exponent):
        yield excess == 0 if exponent is None else ledger.scaled(excess, exponent) % 1 == 0


def _lone_output(ledger: Ledger, claim: PlainEquation) -> DefinedArray:
    for output in ledger.sweep.rule.outputs:
        if claim.left == {(output.name,): 1}:
            # Were it on both sides, it would cancel, and its digits would go unexamined.
            require((output.name,) not in claim.right, "a remainder stands on both sides")
            return output
    raise NotCheckedError("the left side of a remainder must be one output")

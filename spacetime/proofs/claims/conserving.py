"""Find a value for each message under which every cell conserves a claim.

The checker lists what can happen in a cell. Each situation gives a linear equation, whose unknowns
are the values of the messages, and the share of each term that is counted at each of its homes.
"""

import math
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from spacetime.proofs.certificates.issuing import as_read
from spacetime.proofs.checker.arithmetic import allowance, conserved, read_claim
from spacetime.proofs.checker.conservation import Account, Ledger, Rational, read_ledger
from spacetime.proofs.checker.fields import NotCheckedError
from spacetime.proofs.checker.sweeps import PlainSweep
from spacetime.proofs.provers import NoProofError

Equation = dict[Hashable, Rational]
"""A sum that must be 0: the factor of each unknown, and under None the constant.

An unknown is a topic and a message, or the number of a home.
"""
_NO_VALUES = "no values of its states make every cell conserve the claim"


def with_values(data: dict[str, Any], sweep: PlainSweep, form: str) -> dict[str, Any]:
    """Return the certificate with the values of its messages, and the shares of its products."""
    given = as_read(data | {"values": []})
    claim, ledger = read_claim(given, sweep, form), read_ledger(given, sweep)
    kept = _true_homes(ledger)
    terms = [ledger.term_of(ledger.products[number]) for number in kept]
    firsts = list(map(terms.index, terms))
    # Each term starts whole at its first home. An unknown share moves from there to each other.
    products = [
        replace(ledger.products[number], share=int(firsts[k] == k)) for k, number in enumerate(kept)
    ]
    ledger = replace(ledger, products=tuple(products))
    system = _LinearSystem(claim.divisor if claim.form == "remainder" else None)
    messages, mark = set[Any](), partial(allowance, ledger, claim, data["pivot"])
    for account in ledger.accounts(conserved(claim), mark):
        now = account.situation
        own = {*zip(now.topics, now.received, strict=True), *zip(now.topics, now.sent, strict=True)}
        own = {(topic, message) for topic, message in own if message is not None}
        messages |= own
        is_bound = account.mark is None or claim.form == "remainder"
        moved = (
            k for k, first in enumerate(firsts) if account.products[k] != account.products[first]
        )
        # Most equations have no unknown left to fix. Testing those is the checker's job.
        if is_bound and not system.fixed.issuperset([*own, *moved]):
            system.add(_excess(ledger, account, firsts))
    shares = [0 if first == k else system.value(k) for k, first in enumerate(firsts)]
    for first in set(firsts):
        shares[first] = 1 - sum(share for k, share in enumerate(shares) if firsts[k] == first)
    pairs = zip(kept, shares, strict=True)
    return data | {
        "products": [data["products"][k] | {"share": str(share)} for k, share in pairs if share],
        "values": [[*key, str(system.value(key))] for key in sorted(messages)],
    }


def _true_homes(ledger: Ledger) -> list[int]:
    """Return the numbers of the guessed homes that hold their digits at every size."""
    found = []
    for number, product in enumerate(ledger.products):
        with suppress(NotCheckedError):
            ledger.require_homes(product)
            found.append(number)
    return found


def _excess(ledger: Ledger, account: Account[int | None], firsts: Sequence[int]) -> Equation:
    equation = Equation()
    for unknown, factor in _parts(ledger, account, firsts):
        equation[unknown] = equation.get(unknown, 0) + ledger.scaled(factor, account.mark or 0)
    return equation


def _parts(
    ledger: Ledger, account: Account[int | None], firsts: Sequence[int]
) -> Iterator[tuple[Hashable, Rational]]:
    now, products = account.situation, account.products
    yield None, account.outputs
    for k, first in enumerate(firsts):
        yield (None, products[k]) if k == first else (k, products[k] - products[first])
    for topic, gain, received, sent in zip(
        now.topics, ledger.gains, now.received, now.sent, strict=True
    ):
        if received is not None:
            yield (topic, received), ledger.scaled(1, gain)
        if sent is not None:
            yield (topic, sent), -1


class _LinearSystem:
    """Gaussian elimination, one equation at a time, over the rationals or modulo a modulus."""

    def __init__(self, modulus: int | None) -> None:
        self.modulus = modulus
        self.solved: dict[Hashable, Equation] = {}
        """Each eliminated unknown, as a sum of those that are still free."""
        self.fixed: set[Hashable] = set()
        """The unknowns that are constants."""

    def value(self, unknown: Hashable) -> Rational:
        """Return the unknown's value in the solution whose free unknowns are 0."""
        return self.solved.get(unknown, {}).get(None, 0)

    def add(self, equation: Equation) -> None:
        rest = Equation()
        for unknown, factor in equation.items():
            self._add_multiple(rest, self.solved.get(unknown, {unknown: 1}), factor)
        if rest.keys() == {None}:
            raise NoProofError(_NO_VALUES)
        pivots = (u for u, factor in rest.items() if u is not None and self._has_inverse(factor))
        if (pivot := next(pivots, None)) is None:
            return
        factor, self.solved[pivot] = rest.pop(pivot), {pivot: 1}
        for unknown, terms in self.solved.items():
            if pivot in terms:
                self._add_multiple(terms, rest, -Fraction(terms.pop(pivot), factor))
                if terms.keys() <= {None}:
                    self.fixed.add(unknown)

    def _has_inverse(self, factor: Rational) -> bool:
        return self.modulus is None or math.gcd(int(factor), self.modulus) == 1

    def _add_multiple(self, total: Equation, terms: Equation, times: Rational) -> None:
        for unknown, factor in terms.items():
            total[unknown] = self._reduced(total.get(unknown, 0) + times * factor)
            if not total[unknown]:
                del total[unknown]

    def _reduced(self, number: Rational) -> Rational:
        if self.modulus is None:
            return number.numerator if number.denominator == 1 else number
        if math.gcd(number.denominator, self.modulus) > 1:
            raise NoProofError(_NO_VALUES)
        return number.numerator * pow(number.denominator, -1, self.modulus) % self.modulus

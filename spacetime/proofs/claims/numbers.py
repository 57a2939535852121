"""Prove a claim about numbers, by showing that every cell conserves it."""

from dataclasses import dataclass
from itertools import product

from spacetime.core.notation.programs import Program
from spacetime.core.types import Sizes
from spacetime.proofs.certificates.exporting import parted, rule_to_data
from spacetime.proofs.certificates.issuing import as_read, checked, least_sizes
from spacetime.proofs.certificates.sweep_plans import SweepPlan
from spacetime.proofs.checker.rules import read_rule
from spacetime.proofs.checker.sweeps import read_sweep
from spacetime.proofs.checker.unrolling import read_unrolled_sweep
from spacetime.proofs.claims.conserving import with_values
from spacetime.proofs.claims.parsing import Claim
from spacetime.proofs.claims.systolic import unrolled_data
from spacetime.proofs.claims.weights import weigh_along_axes
from spacetime.proofs.provers import Proof, Prover, first_proof

_SCALES, _MOST_SIZES = (1, 2, 3, 4, 6), 3
_HIGHEST_CEILING = 4


@dataclass(frozen=True)
class NumberGoal:
    program: Program
    claim: Claim

    @property
    def bases(self) -> set[int]:
        """The bases of the claim's numbers, apart from those of a fixed length."""
        numbers = (a for a in self.program.signature.arrays if a.name in self.claim.numbers)
        return {len(array.alphabet) for array in numbers if array.shape[0].symbols}

    @property
    def small_sizes(self) -> list[Sizes]:
        """The sizes at which the prover looks, to make its guesses."""
        names = self.program.signature.sizes
        return [dict(zip(names, some, strict=True)) for some in product(_SCALES, repeat=len(names))]

    @property
    def input_terms(self) -> list[tuple[str, ...]]:
        """The claim's terms that have no output, as the names that each multiplies."""
        outputs = {array.name for array in self.program.signature.outputs}
        return [names for names in self.claim.terms if outputs.isdisjoint(names)]

    def objection(self) -> str | None:
        """Return why no rule could be shown to conserve the claim, or None."""
        if len(self.bases) != 1:
            return "the numbers in the claim do not have one base"
        if len(self.program.signature.sizes) > _MOST_SIZES:
            return f"it has more than {_MOST_SIZES} sizes"
        if any(len(names) > 1 for names in self.claim.terms if names not in self.input_terms):
            return "the claim multiplies an output by another number"
        return None if any(self.input_terms) else "the claim has no input"

    def data(self, method: str) -> dict[str, object]:
        """Return the part of a certificate that states the rule and the claim."""
        rule = rule_to_data(self.program, *parted(self.program))
        claim = {"claim": self.claim.plain, "base": min(self.bases)}
        return {"method": method} | least_sizes(self.program.signature, 1) | rule | claim


def certify_claim(program: Program, claim: Claim) -> Proof:
    return first_proof(
        NumberGoal(program, claim), [BySweep(), ByBound(), ByLevelWeights(), ByUnrolling()]
    )


class BySweep(Prover[NumberGoal]):
    def objection(self, goal: NumberGoal) -> str | None:
        if goal.program.uses_previous:
            return "it runs for many ticks, so it is not a sweep"
        return goal.objection()

    def prove(self, goal: NumberGoal) -> Proof:
        return _conserved(goal, goal.claim.form)


class ByBound(Prover[NumberGoal]):
    """If the true answer fits in the output, it is enough that the output's digits are right."""

    def objection(self, goal: NumberGoal) -> str | None:
        if goal.claim.form != "exact" or not goal.claim.left.is_generator:
            return "the claim does not give one output as a polynomial"
        return BySweep().objection(goal)

    def prove(self, goal: NumberGoal) -> Proof:
        return _conserved(goal, "bounded")


class ByLevelWeights(Prover[NumberGoal]):
    """Modulo 5 or 9, all high powers of 10 are equal, so such a remainder can be read anywhere."""

    def objection(self, goal: NumberGoal) -> str | None:
        if goal.claim.form != "remainder":
            return "the claim is not about a remainder by a constant"
        if objection := BySweep().objection(goal):
            return objection
        if _ceiling(goal) is None:
            return "the remainders of the base's powers keep changing"
        return None

    def prove(self, goal: NumberGoal) -> Proof:
        return _conserved(goal, "remainder", _ceiling(goal))


def _ceiling(goal: NumberGoal) -> int | None:
    """Return the exponent from which all powers of the base have one remainder, if that is low."""
    base, divisor = min(goal.bases), goal.claim.divisor
    is_level = (base**k * (base - 1) % divisor == 0 for k in range(_HIGHEST_CEILING + 1))
    return next((k for k, flag in enumerate(is_level) if flag), None)


def _conserved(goal: NumberGoal, method: str, ceiling: int | None = None) -> Proof:
    plan = SweepPlan(*parted(goal.program))
    weights = weigh_along_axes(plan, goal.input_terms, goal.small_sizes)
    weights = weights if ceiling is None else weights.levelled(ceiling)
    data = goal.data(method) | plan.data() | weights.data(plan, goal.small_sizes)
    given = as_read(data)
    return checked(with_values(data, read_sweep(given, read_rule(given)), method))


class ByUnrolling(Prover[NumberGoal]):
    """With time as a second axis, a line that ticks is a sweep."""

    def objection(self, goal: NumberGoal) -> str | None:
        program, terms = goal.program, goal.input_terms
        is_line = all(len(register.array.shape) == 1 for register in program.registers)
        if not (program.uses_previous and is_line) or program.must_settle:
            return "it is not a line of cells that runs for a set number of ticks"
        if goal.claim.form != "exact" or list(map(len, terms)) != [2]:
            return "a line that ticks can be proved to give only a product of two numbers"
        return goal.objection()

    def prove(self, goal: NumberGoal) -> Proof:
        (names,) = goal.input_terms
        data = goal.data("unrolled") | unrolled_data(goal.program, names, goal.small_sizes)
        given = as_read(data)
        return checked(with_values(data, read_unrolled_sweep(given, read_rule(given)), "exact"))

"""Prove two programs equal with a certificate. That covers fewer layouts than `prove_equal`."""

from dataclasses import dataclass

from spacetime.automata.splitting import split_wide_registers
from spacetime.core.notation.programs import Program
from spacetime.proofs.certificates.exporting import expr_to_data, parted, rule_to_data
from spacetime.proofs.certificates.issuing import checked, least_sizes, sweep_sizes
from spacetime.proofs.certificates.sweep_plans import SweepPlan
from spacetime.proofs.equality.goal import wiring_difference
from spacetime.proofs.provers import Proof, Prover, first_proof


@dataclass(frozen=True)
class SameAnswers:
    program: Program
    other: Program
    label: str
    """What the names of the other program's arrays start with."""
    has_empty: bool


def certify_equal(program: Program, other: Program, label: str, *, has_empty: bool) -> Proof:
    goal = SameAnswers(program, other, label, has_empty)
    return first_proof(goal, [BySameWiring(), BySharedSweep()])


class BySameWiring(Prover[SameAnswers]):
    """The checker compares the two bodies of each register on every window."""

    def objection(self, goal: SameAnswers) -> str | None:
        if difference := wiring_difference(split_wide_registers(goal.other), goal.program):
            return f"the two rules differ in {difference}"
        return "the model runs to a fixed point" if goal.program.must_settle else None

    def prove(self, goal: SameAnswers) -> Proof:
        signature = goal.program.signature
        names = {array.name for array in signature.outputs}
        ours, theirs = (
            sorted(program.recurrences, key=lambda r: r.name in names)
            for program in (goal.program, split_wide_registers(goal.other))
        )
        rule = rule_to_data(goal.program, ours[: -len(names)], ours[-len(names) :])
        sizes = least_sizes(signature, 0 if goal.has_empty else 1)
        bodies = [expr_to_data(recurrence.body) for recurrence in theirs]
        return checked({"method": "windows"} | sizes | rule | {"bodies": bodies})


class BySharedSweep(Prover[SameAnswers]):
    """The checker runs both rules as one sweep, and compares their outputs in every situation."""

    def objection(self, goal: SameAnswers) -> str | None:
        if goal.program.uses_previous or goal.other.uses_previous:
            return "a rule runs for many ticks, and only a sweep can be followed"
        return None

    def prove(self, goal: SameAnswers) -> Proof:
        (first, ours), (second, theirs) = parted(goal.program), parted(goal.other, f"{goal.label} ")
        registers = [*first, *second]
        outputs = [output for pair in zip(ours, theirs, strict=True) for output in pair]
        sizes = sweep_sizes(goal.program.signature, goal.has_empty)
        rule, plan = rule_to_data(goal.program, registers, outputs), SweepPlan(registers, outputs)
        return checked({"method": "equality"} | sizes | rule | plan.data())

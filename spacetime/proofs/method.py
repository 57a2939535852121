"""Choose a way to prove an automaton equal to recurrences, from how the two are built."""

from collections.abc import Sequence

from spacetime.automata.rules import Rule
from spacetime.automata.splitting import split_wide_registers
from spacetime.automata.substrates import Substrate
from spacetime.automata.sweep_order import sweep_direction
from spacetime.core.empty_inputs import Zeros, size_condition
from spacetime.core.notation.programs import Program
from spacetime.core.space.encodings import Encoding
from spacetime.core.types import Cell
from spacetime.proofs.by_closure import close_pairs
from spacetime.proofs.by_fixed_points import compare_runs
from spacetime.proofs.by_windows import ProofAttempt, compare_rules, wiring_difference
from spacetime.proofs.empty_lattices import agree_trivially


def prove_equal(
    recurrences: Program,
    placement: Encoding | None,
    automaton: Substrate,
    net: Rule | None,
    empty: Sequence[Zeros],
) -> ProofAttempt:
    """Try a proof for all sizes from 1 and each case of `empty`. With no obstacle, it holds."""
    signature, program = recurrences.signature, automaton.program
    difference = wiring_difference(split_wide_registers(recurrences), program)
    if difference is None and not program.must_settle:
        by_windows = compare_rules(
            recurrences, program, net, size_condition(signature, [(), *empty])
        )
        if not by_windows.obstacles or program.uses_previous:
            return by_windows
        # The closure keeps a cell's registers together, so it excuses more windows.
        by_closure = _by_closure(recurrences, automaton.encoding, automaton, net, empty)
        return by_windows if by_closure.obstacles else by_closure
    if not (program.uses_previous or recurrences.uses_previous):
        if placement is None:
            return ProofAttempt(obstacles=[f"the model and the recurrences differ in {difference}"])
        by_closure = _by_closure(recurrences, placement, automaton, net, empty)
        if not by_closure.obstacles or sweep_direction(_moves(automaton)) is not None:
            return by_closure
    return compare_runs(recurrences, program, net, size_condition(signature, [(), *empty]))


def _moves(automaton: Substrate) -> list[Cell]:
    return [offset for offset in automaton.offsets if any(offset)]


def _by_closure(
    recurrences: Program,
    placement: Encoding | None,
    automaton: Substrate,
    net: Rule | None,
    empty: Sequence[Zeros],
) -> ProofAttempt:
    attempt = close_pairs(recurrences, placement, automaton, net)
    for zeros in empty:
        if attempt.obstacles or agree_trivially(recurrences, automaton.program, zeros, net):
            continue
        sizes = size_condition(recurrences.signature, [zeros])
        if close_pairs(recurrences, placement, automaton, net, sizes).obstacles:
            where = " and ".join(f"{name}=0" for name in zeros)
            attempt.obstacles.append(f"the model and the recurrences may differ where {where}")
    return attempt

"""Prove that a rule computes what the recurrences do, by induction along the dataflow.

If the wiring is the same, and every window that can occur gives the same value, then every element
is the same, at every size and tick. A window whose value is out of range must never occur.
"""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from spacetime.automata.rules import ExactRule, Rule
from spacetime.automata.splitting import split_wide_registers
from spacetime.automata.windows import describe_window, every_window, is_readable, values_on
from spacetime.core import limits
from spacetime.core.notation.expressions import Expr
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Recurrence
from spacetime.proofs.edges import edge_cases
from spacetime.proofs.ranges import overflows
from spacetime.proofs.reachability import reachable_windows


@dataclass
class ProofAttempt:
    windows: int = 0
    """Compared, and right."""
    unreachable: int = 0
    """Wrong, but proved never to occur."""
    pairs: int | None = None
    """Of learned and reference states, where those are not the same."""
    method: Literal["ticks", "fixed points"] | None = None
    """How runs of many ticks, or of two sweeps, were compared."""
    obstacles: list[str] = field(default_factory=list)


def compare_rules(
    recurrences: Program, automaton: Program, net: Rule | None, sizes: Expr
) -> ProofAttempt:
    """Try the proof for the tables, and the net if given, at the sizes that meet a condition."""
    reference = split_wide_registers(recurrences)
    if difference := wiring_difference(reference, automaton):
        return ProofAttempt(obstacles=[f"the model and the recurrences differ in {difference}"])
    attempt = ProofAttempt(obstacles=list(overflows(reference, sizes).values()))
    tables, reached = ExactRule(automaton), None
    for register, ours in zip(reference.registers, automaton.registers, strict=True):
        if register.window_count > limits.WINDOWS:
            if str(register.body) != str(ours.body):
                attempt.obstacles.append(f"{register.name} has too many windows to compare")
            continue
        windows = every_window(register)
        truth = values_on(register, windows)
        defined = is_readable(register, windows) & register.array.alphabet.holds(truth)
        faults = {"the projected rule is wrong": tables.decide_alone(ours, windows) != truth}
        if net is not None:
            faults["the net is wrong"] = net.decide_alone(ours, windows) != truth
            faults["rounding or an unread neighbour may sway the net"] = ~net.is_certain(
                ours, windows
            )
        wrong = defined & np.any(list(faults.values()), 0)
        attempt.windows += int((defined & ~wrong).sum())
        if wrong.any():
            reached = reached or reachable_windows(reference, edge_cases(reference, sizes))
            attempt.unreachable += int((wrong & ~reached[register.name]).sum())
            if (suspects := wrong & reached[register.name]).any():
                first = int(suspects.argmax())
                fault = next(fault for fault, flags in faults.items() if flags[first])
                attempt.obstacles.append(
                    f"{fault} on {suspects.sum():,} of the windows of {register.name} that might "
                    f"occur, such as {describe_window(register, windows[:, first])}"
                )
    return attempt


def wiring_difference(reference: Program, automaton: Program) -> str | None:
    def wiring(recurrence: Recurrence) -> str:
        array = recurrence.array
        ports = list(map(str, recurrence.ports))
        return str((array.name, array.alphabet.values, array.shape, recurrence.indices, ports))

    def outline(program: Program) -> dict[str, object]:
        return {
            "their registers, or what those read": list(map(wiring, program.registers)),
            "their readout": [(wiring(r), str(r.body)) for r in program.readouts],
            "the number of ticks": str(program.steps),
        }

    theirs, ours = outline(reference), outline(automaton)
    return next((part for part in theirs if theirs[part] != ours[part]), None)

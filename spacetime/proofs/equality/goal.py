"""The goal that an automaton gives the same answers as a reference program."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from spacetime.automata.rules import Rule
from spacetime.automata.splitting import split_wide_registers
from spacetime.automata.substrates import Substrate
from spacetime.automata.sweep_order import sweep_direction
from spacetime.core.empty_inputs import Zeros, size_condition
from spacetime.core.notation.expressions import Expr
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.space.encodings import Encoding


@dataclass(frozen=True)
class Equality:
    """The automaton, and the net if given, answer as the recurrences do, at all sizes from 1."""

    recurrences: Program
    placement: Encoding | None
    """Where the recurrences' arrays lie."""
    automaton: Substrate
    net: Rule | None = None
    empty: Sequence[Zeros] = ()
    """The ways for sizes to be 0 that the goal covers too."""

    @property
    def learned(self) -> Program:
        return self.automaton.program

    @cached_property
    def reference(self) -> Program:
        """The recurrences, with their wide registers split as an automaton's are."""
        return split_wide_registers(self.recurrences)

    @cached_property
    def difference(self) -> str | None:
        return wiring_difference(self.reference, self.learned)

    @property
    def is_finite(self) -> bool:
        return self.recurrences.is_finite and self.learned.is_finite

    @property
    def is_one_sweep(self) -> bool:
        """Whether the automaton computes each cell once, from cells that come earlier."""
        moves = [offset for offset in self.automaton.offsets if any(offset)]
        return not self.learned.uses_previous and sweep_direction(moves) is not None

    @property
    def both_count_ticks(self) -> bool:
        """Whether both programs run for a set number of ticks."""
        is_counted = self.learned.uses_previous and not self.learned.must_settle
        return is_counted and self.recurrences.uses_previous

    @property
    def sizes(self) -> Expr:
        """The condition that the covered sizes meet."""
        return size_condition(self.recurrences.signature, [(), *self.empty])


def wiring_difference(reference: Program, automaton: Program) -> str | None:
    """Return what two programs differ in, apart from their registers' bodies, or None."""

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

"""The steps of a scratchpad are its rule's registers, on the windows that those can reach."""

import numpy as np

from spacetime.automata.generation import task_to_substrate
from spacetime.automata.substrates import Substrate
from spacetime.automata.windows import every_window
from spacetime.core.empty_inputs import size_condition
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.types import Ints, Sizes
from spacetime.decoding.proving.steps import Decide, Steps
from spacetime.decoding.scratchpads import ScratchpadWriter
from spacetime.decoding.scripts import NOTHING
from spacetime.decoding.tokens import Tokeniser
from spacetime.proofs.kinds import EdgeCase, edge_cases
from spacetime.proofs.provers import NOT_FINITE, NoProofError
from spacetime.proofs.reachability import reachable_windows
from spacetime.training.models import AutomatonModel, require_rule


class RegisterSteps(Steps):
    def __init__(self, tokeniser: Tokeniser, writer: ScratchpadWriter) -> None:
        super().__init__(tokeniser)
        if not writer.program.is_finite:
            raise NoProofError(NOT_FINITE)
        self._writer = writer
        if isinstance(writer.model, AutomatonModel):
            self.placement = writer.model.placement

    def ports(self, sizes: Sizes) -> tuple[Ints, Ints]:
        script = self._writer.plan(sizes).script
        return script.arrays[len(script.given) :] - self._writer.given_arrays, script.reads

    def close(self, decide: Decide) -> Substrate:
        writer, program = self._writer, self._writer.program
        edges = edge_cases(program, size_condition(program.signature, [()]))
        reached = reachable_windows(program, edges)
        for kind, register in enumerate(program.registers):
            if register.name not in reached or register.name not in edges:
                raise NoProofError(f"the windows of {register.name} cannot be listed")
            windows = every_window(register)[:, reached[register.name]]
            # At the first tick there is no token of the one before.
            is_late = [port.read is not None and port.read.previous for port in register.ports]
            cases = {tuple(case) for case in edges[register.name]}
            cases |= {
                tuple(f and not late for f, late in zip(c, is_late, strict=True)) for c in cases
            }
            for case in sorted(cases):
                decide(kind, *self._in_case(register, windows, case))
        if writer.model:
            return require_rule(writer.model, "it has no registers")[0]
        return task_to_substrate(writer.task, writer.encoding.name)

    def _in_case(self, register: Recurrence, windows: Ints, case: EdgeCase) -> tuple[Ints, Ints]:
        """Return the windows in which just these ports are live, and their right codes."""
        fits, columns, bits = np.ones(windows.shape[1], bool), [], []
        for port, values, is_live in zip(register.ports, windows, case, strict=True):
            is_read = is_live and not port.is_marker
            fits &= port.alphabet.holds(values) if is_read else values == is_live
            columns.append(port.alphabet.codes(values) if is_read else 0 * values + NOTHING)
            bits += [is_live] * port.is_marker
        markers = np.full(len(fits), sum(bit << k for k, bit in enumerate(bits)))
        values, alphabet = self._writer.decide(register, windows), register.array.alphabet
        fits &= alphabet.holds(values)
        return np.column_stack([markers, *columns])[fits], alphabet.codes(values)[fits]

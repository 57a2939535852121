"""What a learner is given under supervision on steps."""

from dataclasses import dataclass

from spacetime.automata.substrates import Neighbour, Substrate
from spacetime.automata.windows import labelled_windows
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.types import Ints, Progress


@dataclass(frozen=True)
class TransitionSet:
    """What a learner is given under supervision on steps: the `windows` of its `registers`."""

    substrate: Substrate
    seed: int
    device: str
    progress: Progress

    @property
    def registers(self) -> tuple[Recurrence, ...]:
        """The recurrences to be learned. Those on integers have too many windows to list."""
        if not self.substrate.program.is_finite:
            raise SpacetimeError(
                "this learner is shown every window of each step, and with integer arrays there "
                "is no end of them. Use --learner exact, which compiles the recurrences, or "
                "--supervision answers (learner= and supervision= in Python)"
            )
        return self.substrate.registers

    def windows(self, register: Recurrence) -> tuple[Ints, Ints]:
        """Every window (ports, windows) whose result is in range, and the results (windows,)."""
        return labelled_windows(register)

    def unread_neighbours(self) -> dict[str, list[Neighbour]]:
        """For each register, what else lies in the adjacency's window."""
        from spacetime.automata.generation import unread_neighbours  # imports islpy

        return unread_neighbours(self.substrate)

"""Learn a chain, in which a cell hears from at most one neighbour, by merging states."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from spacetime import Batch, Ints
from spacetime.learners.stages.merging.blanks import blank_guesses
from spacetime.learners.stages.merging.prefix_trees import Words, merge_states
from spacetime.learners.stages.tables.hypotheses import TableHypothesis
from spacetime.learners.stages.tables.table import Table
from spacetime.search import CellularSpace, Stage, Sweep

_FEW_STATES, _MOST_ENTRIES = 32, 20_000


@dataclass(frozen=True)
class StateMerging(Stage):
    """Gives the smallest table that it finds on any of the space's chains."""

    states: int
    """The most that it may keep."""

    name = "merging states"

    def cost(self, space: CellularSpace) -> float | str:
        if not space.chains:
            reason = "no chain takes each input to the outputs that it moves"
            return (
                f"{reason} (a sweep starts at an edge, so it cannot use the wrap)"
                if any(space.wrap)
                else reason
            )
        if self.states <= _FEW_STATES:
            return 0.3
        has_room = self._most_states(space) > _FEW_STATES and space.chains[-1].offsets
        return 6.0 if has_room else "the table has no room for more states"

    def problem_count(self, space: CellularSpace) -> int:
        return 32_000

    def _most_states(self, space: CellularSpace) -> int:
        return min(self.states, max(_FEW_STATES, _MOST_ENTRIES // space.symbol_count))

    def fit(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> TableHypothesis | str:
        states, found = self._most_states(space), list[tuple[float, TableHypothesis]]()
        for sweep in space.chains:
            if fitted := _merged(sweep, problems, states):
                rival = partial(_rival, sweep, problems, states)
                found.append((fitted[0], TableHypothesis(fitted[1], problems, rival=rival)))
                if not (fitted[0] or sweep.offsets):
                    break
        if not found:
            return "an output depends on cells that come after it"
        return min(found, key=lambda entry: (entry[0], entry[1].size))[1]


def _merged(
    sweep: Sweep, problems: Sequence[Batch], states: int, *, is_rival: bool = False
) -> tuple[float, Table] | None:
    """Return the share of problems that the best table gets wrong, and that table."""
    found = []
    for cells in blank_guesses(sweep, problems):
        previous: Ints = np.full(len(cells.symbols), -1, np.int32)
        contexts: Ints = np.zeros(sweep.space.symbol_count, np.int64)
        if sweep.offsets:
            previous, contexts = cells.neighbours[:, 0].copy(), sweep.contexts[0]
        words = Words(cells.symbols, previous, cells.targets, contexts, sweep.quiescent_symbol)
        if (values := merge_states(words, states, is_rival=is_rival)) is not None:
            table = Table(sweep, values if sweep.offsets else values[:, 0, 1:].copy())
            found.append((table.wrong_share(problems), table))
            if not found[-1][0]:
                break
    return min(found, key=lambda entry: entry[0], default=None)


def _rival(sweep: Sweep, problems: Sequence[Batch], states: int) -> Table | None:
    """Return another table that fits the problems, if merging has ties to break another way."""
    found = _merged(sweep, problems, states, is_rival=True) if sweep.offsets else None
    return found[1] if found and not found[0] else None

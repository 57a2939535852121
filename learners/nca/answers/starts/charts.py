"""Start from a learned pushdown automaton, laid out as a table for a chart."""

from typing import Any

import numpy as np

from spacetime import SpacetimeError
from spacetime.learners.nca.answers.data.cache import ProblemCache
from spacetime.learners.nca.answers.data.sweeps import Sweep
from spacetime.learners.nca.answers.refinement.candidates import (
    Candidate,
    refit_on_counterexamples,
)
from spacetime.learners.nca.answers.starts.frames import Frames, learn_frames
from spacetime.learners.nca.answers.tables import Table
from spacetime.nn.automata import Pushdown, Trellis

_LEFT, _BELOW = (0, -1), (1, 0)


def is_chart(sweep: Sweep) -> bool:
    """Whether cell (i, i) has symbol i, and the top right corner has the one output."""
    signature = sweep.cell_map.signature
    if sorted(sweep.offsets) != [_LEFT, _BELOW] or (
        len(signature.arrays),
        len(signature.sizes),
    ) != (2, 1):
        return False
    cells = sweep.cell_map.at(signature.equal_sizes(4))
    found = cells.shape, cells.inputs.ravel().tolist(), np.flatnonzero(cells.outputs >= 0).tolist()
    return found == ((5, 5), (np.diag([1, 2, 3, 4, 0]) - 1).ravel().tolist(), [4])


def learn_chart(problems: ProblemCache, sweep: Sweep) -> Candidate | None:
    """Return None unless brackets and a few states explain the answers."""

    def fit(batches: Any) -> Candidate | None:
        if (frames := learn_frames(problems.problem_set, batches)) is None:
            return None
        try:
            table = _table(_pushdown(frames).trellis(), sweep)
        except SpacetimeError:  # it has too many states
            return None
        used = np.zeros(table.values.shape, bool)
        used[sweep.cell_map.blank, 1:, 1:, :2] = used[sweep.cell_map.blank, 1:, 0] = True
        used[:, 0, 0, :2] = True
        return Candidate(table, table.wrong_share(batches), batches, "a stack", used=used)

    found = fit([batch for batch in problems.for_chains if batch.inputs.size])
    return found and refit_on_counterexamples(problems, found, fit, problems.problem_set.rng(28))


def _pushdown(frames: Frames) -> Pushdown:
    """A span does not know which bracket it is inside, so it has a state for each, and for none."""
    moves, returns, opening = frames.moves.tolist(), frames.returns.tolist(), frames.opening

    def close(states: Any, first: int, inside: Any, last: int) -> tuple[int, ...]:
        table, top = returns[frames.closing.index(last)], inside[1 + opening.index(first)]
        return tuple(table[state][top] for state in states)

    return Pushdown(
        len(moves[0]),
        opening,
        frames.closing,
        start=(0, *(moves[0][bracket] for bracket in opening)),
        move=lambda states, symbol: tuple(moves[state][symbol] for state in states),
        close=close,
        answer=lambda states: frames.answers[states[0]],
        unbalanced=frames.answers[moves[0][opening[0]]],
    )


def _table(trellis: Trellis, sweep: Sweep) -> Table:
    """Message 0 is kept for the cells that no symbol reaches, such as those past the word's end."""
    rights, ups, _ = trellis.moves.shape
    values = np.zeros((sweep.cell_map.symbol_count, rights + 1, ups + 1, 3), np.int16)
    values[: len(trellis.leaves), 0, 0, :2] = trellis.leaves + 1
    values[sweep.cell_map.blank, 1:, 1:, :2] = trellis.moves + 1
    values[sweep.cell_map.blank, 1:, 0, 2] = trellis.answers
    if sweep.offsets[0] == _BELOW:
        values = np.ascontiguousarray(values.swapaxes(1, 2)[..., [1, 0, 2]])
    return Table(sweep, values)

"""Stage 4: renumber the table's messages so that a small net can fit it, and fit one.

A message is numbered by the output that it gives when all else is 0, so a carry of 7 becomes 7.
"""

from collections.abc import Callable
from itertools import product

import numpy as np

from spacetime import Bools, ProblemSet, Rule, Substrate, TransitionSet, compile_rule
from spacetime.learners.nca.answers.tables import Table
from spacetime.nn.automata import TableEntries, entries_to_substrate

_SHARE = 0.5
"""Of the time that is left. The rest is for testing the result."""


def distil(
    problem_set: ProblemSet,
    table: Table,
    used: Bools,
    fit: Callable[[TransitionSet], Rule] | None,
    *,
    is_settled: bool,
) -> tuple[Substrate, Rule]:
    """Return the table as an automaton, and a net that is fitted to the values marked in `used`.

    The table is kept without a net if no time is left, or if a layout search has not settled it.
    """
    sweep, known = table.sweep, used.reshape(table.rows.shape).copy()
    if table.fixed_row >= 0:
        known[table.fixed_row, : len(sweep.offsets)] = True
    windows = np.indices((*sweep.cell_map.radices, *table.counts)).reshape(-1, len(known)).T
    rows = known.any(1)
    entries = TableEntries(windows[rows], np.where(known, table.rows, -1)[rows])
    # Merging has numbered a chain's states by their shortest prefixes, which suits it better.
    for offset in range(len(sweep.offsets) if len(sweep.offsets) > 1 else 0):
        entries = _renumbered(table, known, entries, offset)
    substrate = entries_to_substrate(problem_set.task, sweep.cell_map, sweep.offsets, entries)
    how = problem_set.seed, problem_set.device, problem_set.progress
    if fit and (is_settled or not problem_set.searches_layout):
        with problem_set.spending(_SHARE * problem_set.seconds_left):
            return substrate, fit(TransitionSet(substrate, *how))
    return substrate, compile_rule(substrate.program)


def _renumbered(table: Table, known: Bools, entries: TableEntries, offset: int) -> TableEntries:
    """Return the entries with this offset's messages renumbered, if an output tells them apart."""
    radices, offsets = table.sweep.cell_map.radices, len(table.counts)
    by_digits = table.values.reshape(*radices, *table.values.shape[1:])
    # "All else is 0" means a real cell: one in which each slot has its first symbol, or is empty.
    reads = np.asarray(known[:, offsets:].reshape(*radices, -1).any(-1))
    plain = product(*((0, radix - 1) for radix in radices))
    rest = next((digits for digits in plain if reads[digits]), (0,) * len(radices))
    digits = np.where(table.sweep.shared[offset], entries.windows[:, : len(radices)], rest)
    for output in range(offsets, table.values.shape[-1]):
        changed = TableEntries(entries.windows.copy(), entries.results.copy())
        for messages in (changed.windows[:, len(radices) + offset], changed.results[:, offset]):
            alone = [messages if k == offset else 0 for k in range(offsets)]
            messages[:] = np.where(messages > 0, by_digits[*digits.T, *alone, output], messages)
        if changed.is_consistent():
            return changed
    return entries

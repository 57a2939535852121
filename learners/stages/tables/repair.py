"""Repair a table, by trying every value in the entries whose problems fail most often."""

from collections.abc import Iterable
from itertools import combinations, product
from math import prod

import numpy as np

from spacetime import Ints
from spacetime.learners.stages.tables.table import Table, cost, problems_by_key
from spacetime.search import LaidOut

_SUSPECTS, _SCREENED, _CONFIRMED, _PENALTY = 200, 24, 400, 3
_ROUNDS, _PATIENCE = 100, 3
_PAIRED, _MOST_PAIRS = 20, 400


def repair(table: Table, cells: LaidOut, rng: np.random.Generator) -> None:
    """Change entries in place, until the errors stop falling."""
    best, fewest, idle = table.values.copy(), np.inf, 0
    counts = [*table.counts.tolist(), *table.sweep.space.answer_radices]
    for _ in range(_ROUNDS):
        wrong, used = table.trace(cells)
        total = wrong.sum() + _PENALTY * (wrong > 0).sum()
        idle = 0 if total < 0.99 * fewest else idle + 1
        if total < fewest:
            best, fewest = table.values.copy(), total
        if not total or idle == _PATIENCE:
            break
        first, who = problems_by_key(
            used, len(table.rows), cells.start, rng.permutation(len(wrong))
        )
        failures = np.diff(np.append(0, np.cumsum(wrong[who] > 0))[first])
        suspicion = failures / (np.diff(first) + 3)
        suspects = np.argsort(-suspicion, kind="stable")[: np.count_nonzero(failures)]
        for rank, entry in enumerate(suspects[: _SUSPECTS << idle].tolist()):
            problems = who[first[entry] : first[entry + 1]]
            failing = problems[wrong[problems] > 0][:_SCREENED]
            free = range(len(table.counts) * (entry == table.fixed_row), len(counts))[::-1]
            # Two wrong values in one entry can hide each other, so a stall brings in pairs.
            pairs = combinations(free, 2) if idle and rank < _PAIRED else ()
            for columns in (*zip(free), *pairs):
                if len(columns) == 1 or prod(counts[k] for k in columns) <= _MOST_PAIRS:
                    values = product(*(range(counts[k]) for k in columns))
                    _try_values(table, cells, (entry, list(columns)), values, failing, problems)
    table.values[:] = best


def _try_values(
    table: Table,
    cells: LaidOut,
    place: tuple[int, list[int]],
    values: Iterable[tuple[int, ...]],
    failing: Ints,
    problems: Ints,
) -> None:
    """Set the best of the values: screened on some failures, then judged on a fair sample."""
    rows, counts = table.rows, table.counts

    def score(value: tuple[int, ...], some: Ints, limit: float) -> float:
        rows[place] = value
        return float(cost(rows, counts, *cells, some, _PENALTY, limit))

    best = tuple(rows[place].tolist())
    if not (before := score(best, failing, np.inf)):
        return
    screened = sorted((score(value, failing, before), value) for value in values if value != best)
    if candidates := [value for cost_seen, value in screened[:3] if cost_seen < before]:
        # Rare failures need a larger sample to be seen in.
        sample = problems[: _CONFIRMED * (1 if len(failing) == _SCREENED else 10)]
        least = score(best, sample, np.inf)
        if not least:
            least = score(best, sample := problems, np.inf)
        for value in candidates:
            if (found := score(value, sample, least)) < least:
                best, least = value, found
    rows[place] = best

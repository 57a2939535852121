"""Find small sets of columns that determine the answer, before any formula is sought."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from spacetime import Floats, Ints
from spacetime.search import kernel

_TABLE_BITS, _MOST_SETS = 15, 400
_MIX, _TWIST = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_MOST_ROWS = 1 << (_TABLE_BITS - 2)


@dataclass(frozen=True)
class Question:
    """Which few features, with a row's group, determine its answer?

    A feature is a row of `values`, seen through a view. A view gives each row two places in it.
    """

    groups: Ints
    answers: Floats
    values: np.ndarray
    """(registers, places), in 32 bits."""
    views: Ints
    """(views, rows, 2)."""

    def sets(self, features: Ints, reach: int, most: int = 3) -> Iterator[tuple[Ints, int]]:
        """Yield sets of these features (features, 2), each with its number of agreeing rows.

        A row agrees if an earlier one has the same features and answer. The features come simplest
        first. Each is tried alone, and pairs and triples while the product of ranks is in `reach`.
        """
        rows = self._open_rows()
        given = (
            self.groups[rows].astype(np.uint64),
            self.answers[rows],
            self.values.view(np.uint32),
            np.ascontiguousarray(self.views[:, rows]),
        )
        for found in _search(*given, np.ascontiguousarray(features), reach, most):
            yield found[:3][found[:3] >= 0], int(found[3])

    def seen(self, features: Ints, rows: Ints) -> Floats:
        """Return each feature's value in each of these rows."""
        return np.asarray(self.values[features[:, :1], self.views[features[:, 1:], rows, 0]])

    def _open_rows(self) -> Ints:
        """Return the rows whose group has several answers, by group, so that clashes come early."""
        pairs = np.unique(np.column_stack([self.groups, self.answers]), axis=0)
        is_open = np.bincount(pairs[:, 0].astype(np.int64))[self.groups] > 1
        sizes = np.bincount(self.groups)[self.groups]
        order = np.lexsort((self.groups, -sizes))
        return order[is_open[order]][:_MOST_ROWS]


@kernel()
def _agreements(given: Any, features: Ints, chosen: Ints, table: Any, stamp: int) -> int:
    """Return the number of rows that agree with an earlier one, or -1 if any clashes."""
    (groups, answers, values, views), (stamps, keys, held) = given, table
    count = 0
    for row in range(len(groups)):
        key = groups[row] * _MIX
        for feature in chosen:
            if feature >= 0:
                register, view = features[feature, 0], features[feature, 1]
                for side in range(2):
                    key = (key ^ values[register, views[view, row, side]]) * _TWIST
                    key ^= key >> np.uint64(29)
        slot = np.int64((key * _MIX) >> np.uint64(64 - _TABLE_BITS))
        while stamps[slot] == stamp and keys[slot] != key:
            slot = (slot + 1) % (1 << _TABLE_BITS)
        if stamps[slot] != stamp:
            stamps[slot], keys[slot], held[slot] = stamp, key, answers[row]
        elif held[slot] == answers[row]:
            count += 1
        else:
            return -1
    return count


@kernel()
def _search(
    groups: np.ndarray,
    answers: Floats,
    values: np.ndarray,
    views: Ints,
    features: Ints,
    reach: int,
    most: int,
) -> Ints:
    """Return rows of three features, or -1 for none, and the agreements. No set holds another."""
    given, slots = (groups, answers, values, views), 1 << _TABLE_BITS
    table = np.zeros(slots, np.int64), np.zeros(slots, np.uint64), np.zeros(slots)
    found, count, stamp = np.empty((3 * _MOST_SETS, 4), np.int64), 0, 0
    chosen, suffices = np.empty(3, np.int64), {(-1, -1)}
    for width in range(1, most + 1):
        limit = count + _MOST_SETS
        for c in range(len(features)):
            if (c, -1) in suffices:
                continue
            for b in range(c) if width > 1 else range(-1, 0):
                if (c + 1) * (b + 1) > reach or count == limit:
                    break
                if b >= 0 and ((b, -1) in suffices or (c, b) in suffices):
                    continue
                for a in range(b) if width > 2 else range(-1, 0):
                    if (c + 1) * (b + 1) * (a + 1) > reach or count == limit:
                        break
                    if a >= 0 and ((a, -1) in suffices or (c, a) in suffices or (b, a) in suffices):
                        continue
                    chosen[0], chosen[1], chosen[2] = c, b, a
                    stamp += 1
                    agreeing = _agreements(given, features, chosen, table, stamp)
                    if agreeing >= 0:
                        row = found[count]
                        row[0], row[1], row[2], row[3] = c, b, a, agreeing
                        count += 1
                        if width < 3:
                            suffices.add((c, b))
    return found[:count]

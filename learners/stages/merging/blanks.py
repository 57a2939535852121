"""Guess where an answer's blanks go, for a chain: each symbol is written as soon as it is known.

A symbol counts as known when all the problems with the same last few inputs have it next.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from spacetime import Batch, Bools, Ints
from spacetime.search import LaidOut, Sweep

_GUESSES = ((1, 12), (2, 12), (3, 12), (None, 12), (None, 200))
"""How many inputs to look back on, or None for all; and how many problems must agree."""
_END, _UNKNOWN = -2, -1


def blank_guesses(sweep: Sweep, batches: Sequence[Batch]) -> Iterator[LaidOut]:
    """Yield the problems with their blanks in each likely place. Some targets are left unknown."""
    cells, signature = sweep.lay_out(batches), sweep.space.signature
    outputs = [slot.array for slot in sweep.space.output_slots]
    slots = [k for k, array in enumerate(outputs) if signature.styles[array.name] == "blanks"]
    if len({outputs[slot].name for slot in slots}) != 1:
        yield cells
        return
    blank = len(outputs[slots[0]].alphabet) - 1
    if (places := _places(sweep, batches, cells, slots)) is None:
        return
    is_place = places >= 0
    codes = np.where(is_place, cells.targets.ravel()[places], blank)
    wanted = np.take_along_axis(codes, np.argsort(codes == blank, axis=1, kind="stable"), 1)
    wanted = np.pad(np.where(wanted == blank, _END, wanted), ((0, 0), (0, 1)), constant_values=_END)
    cell, slot = np.divmod(places, cells.targets.shape[1])

    def guesses() -> Iterator[Ints]:
        """Yield the blanks last, then first, and then wherever no symbol is known."""
        filled = np.where(wanted == _END, blank, wanted)[:, :-1]
        spare = is_place.sum(1) - (wanted != _END).sum(1)
        yield filled
        yield np.take_along_axis(
            filled, (np.arange(len(filled.T)) - spare[:, None]) % len(filled.T), 1
        )
        for look_back, support in _GUESSES:
            keys = _histories(cells, look_back)[cell] * np.uint64(8) + slot.astype(np.uint64)
            yield _earliest(keys, wanted, is_place, blank, support)

    for guess in guesses():
        target = cells.targets.copy()
        target.ravel()[places[is_place]] = guess[is_place]
        yield cells._replace(targets=target)


def _places(
    sweep: Sweep, batches: Sequence[Batch], cells: LaidOut, slots: list[int]
) -> Ints | None:
    """Return the targets' places (problems, symbols) in the order of the sweep, padded with -1.

    None if the sweep meets the answer's symbols neither from first to last nor from last to first.
    """
    rows, first, directions = [], 0, {1, -1}
    orders = [sweep.space.at(b.sizes).outputs[sweep.order(b.sizes).cells] for b in batches]
    for outputs in orders:
        cell, slot = np.nonzero(outputs[:, slots] >= 0)
        steps = np.diff(cell[np.argsort(outputs[:, slots][cell, slot])])
        directions -= {-int(sign) for sign in np.sign(steps)}
    if not directions:
        return None
    for batch, outputs in zip(batches, orders, strict=True):
        own = np.flatnonzero((outputs >= 0) & np.isin(np.arange(outputs.shape[1]), slots))
        own = own[np.argsort(max(directions) * outputs.ravel()[own])]
        starts = cells.start[first : (first := first + len(batch.inputs))]
        rows.append(starts[:, None] * outputs.shape[1] + own)
    width = max(row.shape[1] for row in rows)
    return np.vstack(
        [np.pad(r, ((0, 0), (0, width - r.shape[1])), constant_values=-1) for r in rows]
    )


def _histories(cells: LaidOut, look_back: int | None) -> Ints:
    """Return, for each cell, a hash of its symbol and of those before it."""
    lengths = np.diff(cells.start)
    sender = cells.neighbours[:, 0] if cells.neighbours.shape[1] else np.full(lengths.sum(), -1)
    hashes = symbols = cells.symbols.astype(np.uint64) + np.uint64(1)
    for _ in range((look_back or lengths.max()) - 1):
        hashes = symbols + np.where(sender < 0, 0, hashes[sender]) * np.uint64(0x9E3779B97F4A7C15)
    return hashes


def _earliest(keys: Ints, wanted: Ints, is_place: Bools, blank: int, support: int) -> Ints:
    """Return the code for each place. A problem is unknown from where too few others agree."""
    found, written = np.full(keys.shape, _UNKNOWN), np.zeros(len(keys), np.int64)
    room, length = is_place.sum(1), (wanted != _END).sum(1)
    rows = np.arange(len(keys))
    for place in range(keys.shape[1]):
        if not len(rows := rows[room[rows] > place]):
            break
        following = wanted[rows, written[rows]]
        _, first, group, count = np.unique(keys[rows, place], True, True, True)
        is_forced = length[rows] - written[rows] == room[rows] - place
        is_split = np.bincount(group, following != following[first[group]]) > 0
        is_sure = ~is_split & ((count >= support) | (np.bincount(group, is_forced) > 0))
        writes = (is_forced | is_sure[group]) & (following != _END)
        is_known = writes | is_split[group] | (following == _END)
        found[rows[is_known], place] = np.where(writes, following, blank)[is_known]
        written[rows] += writes
        rows = rows[is_known]
    return found

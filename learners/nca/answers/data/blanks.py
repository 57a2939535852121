"""Guess where an answer's blanks go, for a chain: each symbol is written as soon as it is known.

A symbol counts as known when all the problems with the same last few inputs have it next.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from spacetime import Batch, Bools, Ints
from spacetime.learners.nca.answers.data.sweeps import Sweep, SweptProblems

_GUESSES = ((1, 12), (2, 12), (3, 12), (None, 12), (None, 200))
"""How many inputs to look back on, or None for all; and how many problems must agree."""
_END, _UNKNOWN = -2, -1


def blank_guesses(sweep: Sweep, batches: Sequence[Batch]) -> Iterator[SweptProblems]:
    """Yield the problems with their blanks in each likely place. Some targets are left unknown."""
    swept, signature = sweep.swept(batches), sweep.cell_map.signature
    slots = [
        k for k, a in enumerate(sweep.cell_map.outputs) if signature.styles[a.name] == "blanks"
    ]
    if len({sweep.cell_map.outputs[slot].name for slot in slots}) != 1:
        yield swept
        return
    blank = len(sweep.cell_map.outputs[slots[0]].alphabet) - 1
    if (places := _places(sweep, batches, swept, slots)) is None:
        return
    is_place = places >= 0
    codes = np.where(is_place, swept.target.ravel()[places], blank)
    wanted = np.take_along_axis(codes, np.argsort(codes == blank, axis=1, kind="stable"), 1)
    wanted = np.pad(np.where(wanted == blank, _END, wanted), ((0, 0), (0, 1)), constant_values=_END)
    cell, slot = np.divmod(places, swept.target.shape[1])

    def guesses() -> Iterator[Ints]:
        """Yield the blanks last, then first, and then wherever no symbol is known."""
        filled = np.where(wanted == _END, blank, wanted)[:, :-1]
        spare = is_place.sum(1) - (wanted != _END).sum(1)
        yield filled
        yield np.take_along_axis(
            filled, (np.arange(len(filled.T)) - spare[:, None]) % len(filled.T), 1
        )
        for look_back, support in _GUESSES:
            keys = _histories(swept, look_back)[cell] * np.uint64(8) + slot.astype(np.uint64)
            yield _earliest(keys, wanted, is_place, blank, support)

    for guess in guesses():
        target = swept.target.copy()
        target.ravel()[places[is_place]] = guess[is_place]
        yield swept._replace(target=target)


def _places(
    sweep: Sweep, batches: Sequence[Batch], swept: SweptProblems, slots: list[int]
) -> Ints | None:
    """Return the targets' places (problems, symbols) in the order of the sweep, padded with -1.

    None if the sweep meets the answer's symbols neither from first to last nor from last to first.
    """
    rows, first, directions = [], 0, {1, -1}
    orders = [sweep.cell_map.at(b.sizes).outputs[sweep.order(b.sizes).cells] for b in batches]
    for outputs in orders:
        cell, slot = np.nonzero(outputs[:, slots] >= 0)
        steps = np.diff(cell[np.argsort(outputs[:, slots][cell, slot])])
        directions -= {-int(sign) for sign in np.sign(steps)}
    if not directions:
        return None
    for batch, outputs in zip(batches, orders, strict=True):
        own = np.flatnonzero((outputs >= 0) & np.isin(np.arange(outputs.shape[1]), slots))
        own = own[np.argsort(max(directions) * outputs.ravel()[own])]
        starts = swept.start[first : (first := first + len(batch.inputs))]
        rows.append(starts[:, None] * outputs.shape[1] + own)
    width = max(row.shape[1] for row in rows)
    return np.vstack(
        [np.pad(r, ((0, 0), (0, width - r.shape[1])), constant_values=-1) for r in rows]
    )


def _histories(swept: SweptProblems, look_back: int | None) -> Ints:
    """Return, for each cell, a hash of its symbol and of those before it."""
    lengths = np.diff(swept.start)
    sender = np.full(len(swept.symbol), -1)
    if swept.source.shape[1]:
        own = swept.source[:, 0]
        sender = np.where(own < 0, -1, own + np.repeat(swept.start[:-1], lengths))
    hashes = symbols = swept.symbol.astype(np.uint64) + np.uint64(1)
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

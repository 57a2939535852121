"""A rule as one table, and the kernels that run it on many problems."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from spacetime import Batch, Ints, Sizes
from spacetime.search import LaidOut, Sweep, kernel


@dataclass
class Table:
    """A sweep's rule, as an array indexed by the cell's symbol and by each message received.

    An entry is the message to send along each offset, and then the code of each output slot.
    Message 0 is what comes from outside the lattice.
    """

    sweep: Sweep
    values: Ints

    @property
    def counts(self) -> Ints:
        return np.array(self.values.shape[1:-1], np.int64)

    @property
    def rows(self) -> Ints:
        return self.values.reshape(-1, self.values.shape[-1])

    @property
    def fixed_row(self) -> int:
        """The entry whose messages have to stay 0, or -1."""
        symbol = self.sweep.quiescent_symbol
        return -1 if symbol is None else symbol * int(self.counts.prod())

    def copy(self) -> "Table":
        return Table(self.sweep, self.values.copy())

    def trace(self, cells: LaidOut) -> tuple[Ints, Ints]:
        """Return the count of wrong symbols in each problem, and the entry used in each cell."""
        return _trace(self.rows, self.counts, *cells)  # type: ignore[no-any-return]

    def answers(self, sizes: Sizes, inputs: Ints) -> Ints:
        """Return its outputs (problems, symbols), with any blanks where it writes them."""
        space, cells = self.sweep.space, self.sweep.order(sizes).cells
        numbers = space.at(sizes).outputs[cells]
        codes = np.zeros((len(inputs), (numbers >= 0).sum()), np.int64)
        outputs = space.signature.output_values(sizes, codes)
        used = self.trace(self.sweep.lay_out([Batch(sizes, inputs, outputs)]))[1]
        cell, slot = np.nonzero(numbers >= 0)
        entries = used.reshape(len(inputs), len(cells))[:, cell]
        codes[:, numbers[cell, slot]] = self.rows[entries, len(self.counts) + slot]
        return space.signature.output_values(sizes, codes)

    def lay_out(self, batches: Sequence[Batch]) -> LaidOut:
        """Return the problems' cells. Where the table is right, blanks are where it has them."""
        signature, moved = self.sweep.space.signature, []
        for batch in batches if signature.has_blanks else ():
            own = self.answers(batch.sizes, batch.inputs)
            is_right = (signature.blanks_last(batch.sizes, own) == batch.outputs).all(1)
            moved.append(replace(batch, outputs=np.where(is_right[:, None], own, batch.outputs)))
        return self.sweep.lay_out(moved or batches)

    def wrong_share(self, batches: Sequence[Batch]) -> float:
        return float((self.trace(self.lay_out(batches))[0] > 0).mean())

    def errors(self, cells: LaidOut, problems: Ints, limit: float = np.inf) -> float:
        return float(cost(self.rows, self.counts, *cells, problems, 0, limit))

    def visits(self, cells: LaidOut) -> Ints:
        """Return how often each value was received or read, in the shape of `values`."""
        counted = _visits(self.trace(cells)[1], len(self.rows), *cells)
        return np.asarray(counted).reshape(self.values.shape)


@kernel(inline="always")
def entry_at(
    rows: Any, counts: Any, symbol: Any, source: Any, used: Any, first: int, cell: int
) -> Any:
    """Return the entry that a cell uses. `used` has those of the earlier cells, from `first` on."""
    # numba checks signed indices for negative values, which is slow.
    entry = np.uint64(symbol[cell])
    for offset in range(len(counts)):
        entry *= np.uint64(counts[offset])
        sender = source[cell, offset]
        if sender >= 0:
            entry += np.uint64(rows[np.uint64(used[np.uint64(sender - first)]), offset])
    return entry


@kernel(inline="always")
def _sweep(
    rows: Any, counts: Any, symbol: Any, source: Any, target: Any, begin: int, end: int, used: Any
) -> int:
    wrong, offsets = 0, len(counts)
    for cell in range(begin, end):
        entry = entry_at(rows, counts, symbol, source, used, begin, cell)
        used[cell - begin] = entry
        for slot in range(target.shape[1]):
            wrong += target[cell, slot] >= 0 and rows[entry, offsets + slot] != target[cell, slot]
    return wrong


@kernel()
def _trace(rows: Any, counts: Any, start: Any, symbol: Any, source: Any, target: Any) -> Any:
    wrong, used = np.zeros(len(start) - 1, np.int64), np.zeros(len(symbol), np.int32)
    for p in range(len(wrong)):
        wrong[p] = _sweep(
            rows, counts, symbol, source, target, start[p], start[p + 1], used[start[p] :]
        )
    return wrong, used


@kernel()
def cost(
    rows: Any,
    counts: Any,
    start: Any,
    symbol: Any,
    source: Any,
    target: Any,
    problems: Any,
    penalty: int,
    limit: float,
) -> int:
    """Return the wrong symbols, plus `penalty` for each wrong problem. It stops past `limit`."""
    longest = 0
    for p in problems:
        longest = max(longest, start[p + 1] - start[p])
    total, used = 0, np.empty(longest, np.int32)
    for p in problems:
        wrong = _sweep(rows, counts, symbol, source, target, start[p], start[p + 1], used)
        total += wrong + penalty * (wrong > 0)
        if total > limit:
            break
    return total


@kernel()
def _visits(used: Any, entries: int, start: Any, symbol: Any, source: Any, target: Any) -> Any:
    offsets = source.shape[1]
    visits = np.zeros((entries, offsets + target.shape[1]), np.int64)
    for p in range(len(start) - 1):
        for cell in range(start[p], start[p + 1]):
            for offset in range(offsets):
                if source[cell, offset] >= 0:
                    visits[used[source[cell, offset]], offset] += 1
            for slot in range(target.shape[1]):
                visits[used[cell], offsets + slot] += target[cell, slot] >= 0
    return visits


@kernel()
def problems_by_key(keys: Any, count: int, start: Any, order: Any) -> Any:
    """Return `first` and `who`, which list the problems that have a cell with each key.

    Those of key k are `who[first[k] : first[k + 1]]`, in `order`.
    """
    first, last = np.zeros(count + 1, np.int64), np.full(count, -1)
    for p in order:
        for key in keys[start[p] : start[p + 1]]:
            first[key + 1] += last[key] != p
            last[key] = p
    first = np.cumsum(first)
    who, filled = np.empty(first[-1], np.int64), first.copy()
    last[:] = -1
    for p in order:
        for key in keys[start[p] : start[p + 1]]:
            if last[key] != p:
                last[key], who[filled[key]] = p, p
                filled[key] += 1
    return first, who

"""A rule as one table, and its sweep over many problems."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from spacetime.automata.engines.jit import kernel
from spacetime.core.types import Ints
from spacetime.learners.nca.answers.sweeps import Sweep, Trials


@dataclass
class Table:
    """`values[symbol, message heard at each offset]` is the message sent along each, then the
    code of each output slot. Message 0 is what comes from outside the lattice.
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
        symbol = self.sweep.quiet_symbol
        return -1 if symbol is None else symbol * int(self.counts.prod())

    def copy(self) -> "Table":
        return Table(self.sweep, self.values.copy())

    def trace(self, trials: Trials) -> tuple[Ints, Ints]:
        """The wrong symbols in each problem, and the entry used in each cell."""
        return _trace(self.rows, self.counts, *trials)  # type: ignore[no-any-return]

    def errors(self, trials: Trials, problems: Ints, limit: float = np.inf) -> float:
        return float(cost(self.rows, self.counts, *trials, problems, 0, limit))

    def visits(self, trials: Trials) -> Ints:
        """How often each value was heard or read, in the shape of `values`."""
        counted = _visits(self.trace(trials)[1], len(self.rows), *trials)
        return np.asarray(counted).reshape(self.values.shape)


@kernel(inline="always")
def _sweep(
    rows: Any, counts: Any, symbol: Any, source: Any, target: Any, begin: int, end: int, used: Any
) -> int:
    wrong, offsets = 0, len(counts)
    for cell in range(begin, end):
        entry = symbol[cell]
        for offset in range(offsets):
            heard = source[cell, offset]
            entry = entry * counts[offset] + (rows[used[heard], offset] if heard >= 0 else 0)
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
    fine: int,
    limit: float,
) -> int:
    """The wrong symbols, and a `fine` for each wrong problem. It stops once past `limit`."""
    longest = 0
    for p in problems:
        longest = max(longest, start[p + 1] - start[p])
    total, used = 0, np.empty(longest, np.int32)
    for p in problems:
        wrong = _sweep(rows, counts, symbol, source, target, start[p], start[p + 1], used)
        total += wrong + fine * (wrong > 0)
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
                    visits[used[start[p] + source[cell, offset]], offset] += 1
            for slot in range(target.shape[1]):
                visits[used[cell], offsets + slot] += target[cell, slot] >= 0
    return visits


@kernel()
def users(keys: Any, count: int, start: Any, order: Any) -> Any:
    """The problems, in `order`, that have a cell with each key: `who[first[k] : first[k + 1]]`."""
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

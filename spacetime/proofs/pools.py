"""Pools of states, and the loop that closes them under a step.

A *pool* is a set of rows of integers, held as named columns. Most proofs show that a pool holds
every state that a cell can have: it holds the first states, and whatever follows from its rows.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from spacetime.core import limits
from spacetime.core.types import Bools, Ints
from spacetime.proofs.provers import NoProofError

Pool = dict[Any, Ints]
Pools = Mapping[Any, Pool]


class Inference(NamedTuple):
    """A step from the pools that it `reads` to rows that some pools must also hold."""

    reads: Collection[Hashable]
    infer: Callable[[Pools], Pools]


def close_pools(start: Pools, inferences: Sequence[Inference]) -> Pools:
    """Return the least pools that hold the rows of `start`, and to which no inference adds."""
    pools, stale = {key: united([pool]) for key, pool in start.items()}, inferences
    while stale:
        grown = set()
        for inference in stale:
            for key, rows in inference.infer(pools).items():
                before, pools[key] = count_rows(pools[key]), united([pools[key], rows])
                if count_rows(pools[key]) > before:
                    grown.add(key)
        stale = [inference for inference in inferences if not grown.isdisjoint(inference.reads)]
    return pools


def close_pool(start: Pool, step: Callable[[Pool], Pool]) -> Pool:
    """Return the least pool that holds the rows of `start`, and to which `step` adds none."""
    return close_pools({0: start}, [Inference([0], lambda pools: {0: step(pools[0])})])[0]


def require_few(count: float, limit: int | None = None) -> None:
    if count > (limit or limits.WINDOWS):
        raise NoProofError("there are too many pairs of states to list")


def count_rows(pool: Pool) -> int:
    return len(next(iter(pool.values())))


def filled(names: Iterable[Hashable], value: int, count: int = 1) -> Pool:
    """Return `count` rows that have this value in every column."""
    return {name: np.full(count, value, np.int64) for name in names}


def selected(pool: Pool, rows: Bools | Ints) -> Pool:
    return {name: column[rows] for name, column in pool.items()}


def row_numbers(*columns: Ints) -> Ints:
    """Return a number for each row. Two rows have the same number only if they are equal."""
    numbers = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        values, codes = np.unique(column, return_inverse=True)
        if int(numbers.max(initial=0)) * len(values) > 1 << 60:
            numbers = np.unique(numbers, return_inverse=True)[1]
        numbers = numbers * len(values) + codes
    return numbers


def distinct_rows(pool: Pool, names: Iterable[Hashable]) -> Pool:
    """Return these columns alone, sorted and without repeated rows."""
    some = {name: pool[name] for name in names}
    return selected(some, np.unique(row_numbers(*some.values()), return_index=True)[1])


def united(parts: Sequence[Pool]) -> Pool:
    """Return the distinct rows of all the parts, sorted."""
    if not parts:
        raise NoProofError("the lattice has no cell")
    every = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return distinct_rows(every, every)


def crossed(*parts: Pool) -> Pool:
    """Return every combination of a row from each part."""
    counts = list(map(count_rows, parts))
    require_few(float(np.prod(counts, dtype=float)))
    chosen = np.indices(counts, np.int32).reshape(len(counts), int(np.prod(counts)))
    pairs = zip(parts, chosen, strict=True)
    return {name: column[rows] for part, rows in pairs for name, column in part.items()}


def joined(first: Pool, second: Pool) -> Pool:
    """Return every combination of a row from each that agree in the columns that both have."""
    if not (common := [name for name in first if name in second]):
        return crossed(first, second)
    keys = row_numbers(*(np.append(first[name], second[name]) for name in common))
    ours, theirs = np.split(keys, [count_rows(first)])
    order = np.argsort(theirs)
    start, end = (np.searchsorted(theirs[order], ours, side) for side in ("left", "right"))
    require_few(int((end - start).sum()))
    rows = np.arange(len(ours)).repeat(end - start)
    places = np.arange(len(rows)) - np.cumsum(end - start)[rows] + end[rows]
    return selected(first, rows) | selected(second, order[places])

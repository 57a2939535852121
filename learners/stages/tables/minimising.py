"""Replace a value of a message by a commoner one, if the answers are no worse for it.

A net has several codes for one meaning. The rare ones hide wrong entries, and one wrong entry is
fatal at length.
"""

from itertools import product

import numpy as np

from spacetime import Ints
from spacetime.learners.stages.tables.table import Table, problems_by_key
from spacetime.search import LaidOut

_SAMPLE, _TOLERANCES = 200, (0.25, 0.1, 0.0)


def merge_roughly(table: Table, cells: LaidOut, rng: np.random.Generator) -> Table:
    """Return a table that still has errors, merged at the loosest tolerance that adds none."""
    before = table.trace(cells)[0].sum()
    for tolerance in _TOLERANCES:
        merged = merge(table, cells, rng, tolerance)
        if merged.trace(cells)[0].sum() <= before:
            break
    return merged


def merge(
    table: Table, cells: LaidOut, rng: np.random.Generator, tolerance: float | None = None
) -> Table:
    """Return the merged table.

    With a `tolerance`, a merge may add that share of errors, and unused entries are trusted.
    """
    table = table.copy()
    for offset in np.argsort(-table.counts, kind="stable").tolist():
        table = _merge_along(table, offset, cells, rng, tolerance)
    return table


def silence(table: Table, cells: LaidOut) -> Table:
    """Return the table with 0 for the messages that a kind of cell sends to no effect.

    A kind is a choice of empty slots. Whatever a net happens to send there is hard to distil.
    """
    space, table = table.sweep.space, table.copy()
    digits = np.indices(space.radices).reshape(len(space.radices), -1).T
    is_empty = digits == [len(slot.array.alphabet) for slot in space.input_slots]
    kinds, before = np.unique(is_empty, axis=0, return_inverse=True)[1], table.trace(cells)[0].sum()
    for kind, offset in product(range(kinds.max() + 1), range(len(table.counts))):
        trial = table.copy()
        trial.values[kinds == kind, ..., offset] = 0
        table = trial if trial.trace(cells)[0].sum() <= before else table
    return table


def _merge_along(
    table: Table,
    offset: int,
    cells: LaidOut,
    rng: np.random.Generator,
    tolerance: float | None,
) -> Table:
    is_rough = tolerance is not None
    contexts, count = table.sweep.contexts[offset], int(table.counts[offset])
    wrong, used = table.trace(cells)
    received = used // int(table.counts[offset + 1 :].prod()) % count
    keys = contexts[cells.symbols] * count + received
    first, who = problems_by_key(
        keys, (contexts.max() + 1) * count, cells.start, rng.permutation(len(wrong))
    )
    values = np.moveaxis(table.values, offset + 1, 1)
    known = np.moveaxis(table.visits(cells) > 0, offset + 1, 1)
    if table.fixed_row >= 0:
        known[(table.sweep.quiescent_symbol, *[0] * len(table.counts))][: len(table.counts)] = True
    orders: list[tuple[Ints, list[int], Ints]] = []
    for context in range(contexts.max() + 1):
        symbols, kept = np.flatnonzero(contexts == context), [0]
        starts = first[context * count : (context + 1) * count + 1]
        becomes = np.zeros(count, np.int64)
        for state in (np.argsort(-np.diff(starts)[1:], kind="stable") + 1).tolist():
            problems = who[starts[state] : starts[state + 1]][: _SAMPLE if is_rough else None]
            if not len(problems):
                break
            own, is_own = values[symbols, state], known[symbols, state] & (not is_rough)
            before = table.errors(cells, problems)
            blur = before * (tolerance or 0) + 2 * np.sqrt(len(problems) * wrong.mean())
            best, least = None, before + blur * is_rough
            for other in kept:
                # Where only this state has been seen, its entries stand.
                values[symbols, state] = np.where(
                    is_own & ~known[symbols, other], own, values[symbols, other]
                )
                errors = table.errors(cells, problems, least)
                if errors < least or (errors == least and best is None):
                    best, least = other, errors
            values[symbols, state] = own
            if best is None:
                kept.append(best := state)
            else:
                values[symbols, best] = np.where(
                    is_own & ~known[symbols, best], own, values[symbols, best]
                )
                known[symbols, best] |= is_own
                sent = table.values[symbols, ..., offset]
                table.values[symbols, ..., offset] = np.where(sent == state, best, sent)
            becomes[state] = kept.index(best)
        orders.append((symbols, kept, becomes))
    return _renumbered(table, offset, orders)


def _renumbered(table: Table, offset: int, orders: list[tuple[Ints, list[int], Ints]]) -> Table:
    """Return the table of the kept states. A context with fewer is padded with its last."""
    count = max(len(kept) for _, kept, _ in orders)
    values = table.values.take(np.zeros(count, int), offset + 1)
    for symbols, kept, becomes in orders:
        part = table.values[symbols].take(np.pad(kept, (0, count - len(kept)), "edge"), offset + 1)
        part[..., offset] = becomes[part[..., offset]]
        values[symbols] = part
    return Table(table.sweep, np.ascontiguousarray(values))

"""Proofs that follow runs tick by tick: that two agree, and that one reaches a fixed point.

A *pool* holds every state that any cell can have, in any problem. A step takes a cell and its
neighbours from the pool in every way, so it covers the real neighbourhoods and more.
"""

from collections import Counter
from dataclasses import replace
from functools import reduce
from operator import mul

import numpy as np

from spacetime.automata.sweep_order import sweep_direction
from spacetime.core import limits
from spacetime.core.notation.dataflow import levels
from spacetime.core.notation.expressions import Apply, Const, Expr
from spacetime.core.types import Bools
from spacetime.proofs.cellwise import (
    CellwisePair,
    CellwiseRun,
    Columns,
    count_rows,
    crossed,
    distinct_rows,
    row_numbers,
    selected,
    united,
)
from spacetime.proofs.pairing import NoPairingError

_MOST_TICKS = 200


def _start(pair: CellwisePair, *runs: CellwiseRun) -> Columns:
    return crossed(pair.any_inputs(), {name: np.zeros(1, int) for r in runs for name in r.fields})


def _step(
    pair: CellwisePair, pool: Columns, *runs: CellwiseRun, ahead: CellwiseRun | None = None
) -> Columns:
    """Return the pool a tick later. The first run must then be where the one `ahead` of it was."""
    found, held = [], ahead.latched if ahead else []
    for kind, rows in pair.situations(pool, runs, held):
        new, is_possible = {name: rows[name] for name in pair.any_inputs()}, list[Bools]()
        for run in runs:
            fields, is_valid = run.computed(kind, rows)
            new, is_possible = new | fields, [*is_possible, is_valid]
        is_possible += [new[runs[0].name, name[1]] == rows[name] for name in held]
        found.append(distinct_rows(selected(new, np.all(is_possible, 0)), list(new)))
    return united(found)


def agree_in_step(pair: CellwisePair) -> int:
    """Prove that the outputs are equal after every tick. Return the number of joint states."""
    runs = pair.reference, pair.learned
    theirs, ours = (run.program.steps for run in runs)
    if (
        theirs is None
        or ours is None
        or not (is_at_least(theirs, ours) and is_at_least(ours, theirs))
    ):
        raise NoPairingError("the model and the recurrences run for different numbers of ticks")
    pool, seen = _start(pair, *runs), dict[bytes, Columns]()
    for _ in range(_MOST_TICKS):
        require_equal_outputs(pair, pool := _step(pair, pool, *runs))
        if seen.setdefault(np.array(list(pool.values())).tobytes(), pool) is not pool:
            return count_rows(united(list(seen.values())))
    raise NoPairingError("the pairs of states do not repeat")


def require_equal_outputs(pair: CellwisePair, pool: Columns) -> None:
    for array in pair.reference.program.signature.outputs:
        if (pool[pair.reference.name, array.name] != pool[pair.learned.name, array.name]).any():
            raise NoPairingError(f"some pair of states that might occur disagrees on {array.name}")


def require_fixed_point(pair: CellwisePair, run: CellwiseRun) -> None:
    """Prove that the run's answer is that of a fixed point.

    If no cell can return to a state, each changes only a few times, and each tick until the fixed
    point changes some cell. The pool has the cell's states at two ticks in a row.
    """
    program, what = run.program, "model" if run.rule else "recurrences"
    if not program.uses_previous:
        if not _is_acyclic(run):
            raise NoPairingError(f"the {what} may have a cycle")
        return
    ahead = replace(run, name="ahead")
    first = crossed(
        _step(pair, _start(pair, ahead), ahead), {n: np.zeros(1, int) for n in run.fields}
    )
    later, count = _step(pair, first, run, ahead, ahead=ahead), 0
    while count < (count := count_rows(later)):
        later = united([later, _step(pair, later, run, ahead, ahead=ahead)])
    lags = (
        wire.previous
        for name, w in run.wires.items()
        for wire in w
        if (run.name, name) not in run.latched
    )
    cells, spare = reduce(mul, pair.shape), program.must_settle + any(lags)
    for skipped, pool in ((0, united([later, first])), (1, later)):
        height = _most_changes(pair, pool, run, ahead)
        needed = max(height or 0, 1) * cells + skipped + spare
        if height is not None and program.steps is not None and is_at_least(program.steps, needed):
            return
    raise NoPairingError(f"the {what} could not be shown to reach a fixed point in time")


def _most_changes(
    pair: CellwisePair, pool: Columns, run: CellwiseRun, ahead: CellwiseRun
) -> int | None:
    """Return the longest chain of changes that one cell can make, or None if there is a loop."""
    columns = [np.tile(pool[name], 2) for name in pair.any_inputs()]
    columns += [np.append(pool[name], pool[ahead.name, name[1]]) for name in run.latched]
    before, after = np.unique(row_numbers(*columns), return_inverse=True)[1].reshape(2, -1)
    heights = levels(2 * len(before), before[before != after], after[before != after])
    return None if (heights < 0).any() else int(heights.max())


def _is_acyclic(run: CellwiseRun) -> bool:
    """Whether each group of registers that read one another can be swept in one direction."""
    import networkx as nx  # slow to import

    reads = [(name, wire) for name, wires in run.wires.items() for wire in wires]
    graph = nx.DiGraph((name, wire.array) for name, wire in reads if wire.array in run.wires)
    for group in nx.strongly_connected_components(graph):
        within = [wire for name, wire in reads if {name, wire.array} <= group and any(wire.offset)]
        if any(w.wraps for w in within) or sweep_direction([w.offset for w in within]) is None:
            return False
    return True


def is_at_least(larger: Expr, smaller: Expr) -> bool:
    """Whether their difference is a sum of terms that no sizes make negative."""
    terms = _terms(larger - smaller)
    return terms is not None and all(factor >= 0 for factor in terms.values())


def _terms(expr: Expr) -> Counter[tuple[str, ...]] | None:
    """Return a polynomial's factors by monomial. Any other part is a variable, if it is from 0."""
    if isinstance(expr, Const):
        return Counter({(): expr.value})
    if not (isinstance(expr, Apply) and expr.name in ("+", "-", "*")):
        is_natural = expr.bounds(dict.fromkeys(expr.symbols, (0, limits.SYMBOLS)))[0] >= 0
        return Counter({(str(expr),): 1}) if is_natural else None
    total, *others = map(_terms, expr.args)
    for other in others:
        if total is None or other is None:
            return None
        if expr.name == "*":
            pairs, total = (
                [(a, f, b, g) for a, f in total.items() for b, g in other.items()],
                Counter(),
            )
            for left, factor, right, times in pairs:
                total[tuple(sorted(left + right))] += factor * times
        else:
            (total.update if expr.name == "+" else total.subtract)(other)
    return total

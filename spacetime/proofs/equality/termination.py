"""Prove that a program reaches a fixed point within its number of ticks."""

from dataclasses import replace
from functools import partial, reduce
from operator import mul
from typing import Any

import numpy as np

from spacetime.automata.sweep_order import sweep_direction
from spacetime.core import limits
from spacetime.core.notation.dataflow import levels
from spacetime.core.notation.expressions import Apply, Const, Expr
from spacetime.core.notation.operations import OPERATIONS
from spacetime.proofs.equality.cellwise import CellwisePair, CellwiseRun
from spacetime.proofs.pools import (
    Pool,
    close_pool,
    count_rows,
    crossed,
    distinct_rows,
    filled,
    row_numbers,
    selected,
    united,
)
from spacetime.proofs.provers import NoProofError


def require_fixed_point(pair: CellwisePair, run: CellwiseRun) -> None:
    """Prove that the run's answer is that of a fixed point.

    If no cell can return to a state, each changes only a few times, and each tick until the fixed
    point changes some cell. The pool has the cell's states at two ticks in a row.
    """
    program, what = run.program, "model" if run.rule else "recurrences"
    if not program.uses_previous:
        if not _is_acyclic(run):
            raise NoProofError(f"the {what} may have a cycle")
        return
    ahead = replace(run, name="ahead")
    one_tick = united([new for _, _, new in pair.stepped(pair.start(ahead), [ahead], [])])
    first, step = crossed(one_tick, filled(run.fields, 0)), partial(_step_both, pair, run, ahead)
    later = close_pool(step(first), step)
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
    raise NoProofError(f"the {what} could not be shown to reach a fixed point in time")


def _step_both(pair: CellwisePair, run: CellwiseRun, ahead: CellwiseRun, pool: Pool) -> Pool:
    """Return the pool a tick later, when `run` must be in the state that `ahead` was in."""
    found = []
    for _, rows, new in pair.stepped(pool, [run, ahead], ahead.latched):
        follows = np.ones(count_rows(new), bool)
        for name in ahead.latched:
            follows &= new[run.name, name[1]] == rows[name]
        found.append(distinct_rows(selected(new, follows), new))
    return united(found)


def _most_changes(
    pair: CellwisePair, pool: Pool, run: CellwiseRun, ahead: CellwiseRun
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
    """Whether `larger - smaller`, multiplied out, has no term that some sizes make negative."""
    import sympy  # slow to import

    def polynomial(expr: Expr) -> Any:
        """Any part other than a sum or a product becomes a variable."""
        if isinstance(expr, Const):
            return sympy.Integer(expr.value)
        if isinstance(expr, Apply) and expr.name in ("+", "-", "*"):
            return reduce(OPERATIONS[expr.name].compute, map(polynomial, expr.args))
        is_natural = expr.bounds(dict.fromkeys(expr.symbols, (0, limits.SYMBOLS)))[0] >= 0
        return sympy.Symbol(str(expr), nonnegative=is_natural or None)

    terms = sympy.Add.make_args(sympy.expand(polynomial(larger - smaller)))
    return all(term.is_nonnegative for term in terms)

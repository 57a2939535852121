"""Prove that two programs end in the same answer, though their timing differs.

Both must reach a fixed point. Then one is held at its fixed point while the other runs from its
start, and a pool gathers every pair of states that a cell can pass through. Doing that both ways
leaves the pairs that a cell can end with. The pool mixes the states of all ticks, so the answer is
also the same in whatever order the cells take their steps, after the first.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spacetime.core.types import Bools
from spacetime.proofs.equality.cellwise import UNKNOWN, CellwisePair, CellwiseRun
from spacetime.proofs.equality.goal import Equality
from spacetime.proofs.equality.termination import require_fixed_point
from spacetime.proofs.pools import (
    Pool,
    close_pool,
    count_rows,
    crossed,
    distinct_rows,
    filled,
    joined,
    selected,
    united,
)
from spacetime.proofs.provers import NOT_FINITE, Proof, Prover


class ByFixedPoints(Prover[Equality]):
    def objection(self, goal: Equality) -> str | None:
        if not goal.is_finite:
            return NOT_FINITE
        if goal.both_count_ticks:
            return "the model stops after a set number of ticks, and not at a fixed point"
        if goal.is_one_sweep and not goal.recurrences.uses_previous:
            return "neither the model nor the recurrences run to a fixed point"
        return None

    def prove(self, goal: Equality) -> Proof:
        count = _agree_at_the_end(CellwisePair(goal))
        return Proof(
            [
                "both reach a fixed point within their ticks, and the outputs agree on all "
                f"{count:,} pairs of learned and reference states that a cell can end with",
                "the answer is the same in whatever order the cells take their steps, after the "
                "first",
            ]
        )


def _agree_at_the_end(pair: CellwisePair) -> int:
    """Prove the outputs equal at the fixed points, and return the number of pairs of states."""
    reference, learned = pair.reference, pair.learned
    for run in (learned, reference):
        require_fixed_point(pair, run)
    wires = (wire for wires in reference.wires.values() for wire in wires)
    read = {wire.array for wire in wires if wire.previous or any(wire.offset)}
    values: list[Pool] = [
        {(reference.name, r.name): r.array.alphabet.readable}
        for r in reference.program.registers
        if r.name in read
    ]
    pool = _Passage(pair, [reference], learned, None).pool(crossed(pair.any_inputs(), *values))
    if learned.program.uses_previous or reference.program.uses_previous:
        again = replace(reference, name="again")
        ends = distinct_rows(pool, [*pair.any_inputs(), *reference.fields, *learned.fields])
        pool = _Passage(pair, [reference, learned], again, ends).pool(ends)
        is_last = [pool[name] == pool[again.name, name[1]] for name in reference.fields]
        pool = selected(pool, np.all(is_last, 0))
    pair.require_equal_outputs(pool)
    return count_rows(pool)


class _Passage:
    """The states that a `moving` run passes through, beside the fixed points of those `held`.

    The held states are known to be among `allowed`. A sweep starts with every value unknown.
    """

    def __init__(
        self,
        pair: CellwisePair,
        held: Sequence[CellwiseRun],
        moving: CellwiseRun,
        allowed: Pool | None,
    ) -> None:
        self.pair, self.held, self.moving, self.allowed = pair, held, moving, allowed
        # A held sweep's state is tied to its neighbours', so each cell notes what it read of them.
        every = [(run, w) for run in (*held, moving) for some in run.wires.values() for w in some]
        self.noted = {
            (*run.source(wire)[:2], wire.offset): wire
            for run, wire in every
            if run is not moving and not run.program.uses_previous and any(wire.offset)
            if not any(other.wraps for _, other in every)
        }

    def pool(self, guesses: Pool) -> Pool:
        """Return the closed pool, given a superset of the held states."""
        start = 0 if self.moving.program.uses_previous else UNKNOWN
        pool = crossed(self._step(guesses), filled(self.moving.fields, start))
        pool = self._step(pool, self.moving)  # all cells take the first tick together
        pool = close_pool(pool, lambda so_far: self._step(so_far, self.moving))
        return selected(pool, np.all([pool[name] != UNKNOWN for name in self.moving.fields], 0))

    def _step(self, pool: Pool, *moving: CellwiseRun) -> Pool:
        found, remembers = [], any(run.program.uses_previous for run in moving)
        own = [name for run in self.held for name in run.fields if remembers]
        for kind, rows, new in self.pair.stepped(pool, [*self.held, *moving], own):
            is_possible: list[Bools] = [np.ones(count_rows(rows), bool)]
            is_possible += [new[n] == rows[n] for run in self.held for n in run.fields if n in rows]
            for name in (name for name in rows if name[0].endswith(" seen")):
                source = name[0].removesuffix(" seen"), name[1]
                actual = new[source]
                back = tuple(-step for step in name[-1] if isinstance(step, int))
                may_not_read = self.noted[*source, back].is_guarded
                is_possible.append((rows[name] == actual) | (rows[name] == UNKNOWN) & may_not_read)
            for name, wire in self.noted.items():
                new[name] = rows[name] if kind[wire.flag] else np.full(count_rows(rows), UNKNOWN)
            new = distinct_rows(selected(new, np.all(is_possible, 0)), new)
            found.append(new if self.allowed is None else joined(new, self.allowed))
        return united(found)

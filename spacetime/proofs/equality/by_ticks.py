"""Prove that two programs which run for the same number of ticks agree after every tick.

The pool of a tick holds every pair of states that any cell can have then, in any problem. A step
takes a cell and its neighbours from the pool in every way, so it covers the real neighbourhoods.
"""

import numpy as np

from spacetime.proofs.equality.cellwise import CellwisePair
from spacetime.proofs.equality.goal import Equality
from spacetime.proofs.equality.termination import is_at_least
from spacetime.proofs.pools import Pool, count_rows, distinct_rows, united
from spacetime.proofs.provers import NOT_FINITE, NoProofError, Proof, Prover

_MOST_TICKS = 200


class ByTicks(Prover[Equality]):
    def objection(self, goal: Equality) -> str | None:
        if not goal.is_finite:
            return NOT_FINITE
        if not goal.both_count_ticks:
            return "the model and the recurrences do not both run for a set number of ticks"
        if not goal.difference:
            return "the model has the recurrences' wiring, so its windows can be compared"
        return None

    def prove(self, goal: Equality) -> Proof:
        theirs, ours = goal.recurrences.steps, goal.learned.steps
        if (
            theirs is None
            or ours is None
            or not (is_at_least(theirs, ours) and is_at_least(ours, theirs))
        ):
            raise NoProofError("the model and the recurrences run for different numbers of ticks")
        pair = CellwisePair(goal)
        runs = pair.reference, pair.learned
        # The pools of different ticks are kept apart, so they must repeat rather than close.
        pool, seen = pair.start(*runs), dict[bytes, Pool]()
        for _ in range(_MOST_TICKS):
            pool = united([distinct_rows(new, new) for _, _, new in pair.stepped(pool, runs, [])])
            pair.require_equal_outputs(pool)
            if seen.setdefault(np.array(list(pool.values())).tobytes(), pool) is not pool:
                count = count_rows(united(list(seen.values())))
                agreement = (
                    "both run for the same number of ticks, and after each the outputs agree on "
                    f"all {count:,} pairs of learned and reference states that a cell can have"
                )
                return Proof([agreement])
        raise NoProofError("the pairs of states do not repeat")

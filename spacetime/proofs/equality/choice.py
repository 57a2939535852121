"""Try each prover of equality in turn, the cheapest first."""

from spacetime.proofs.equality.by_closure import ByClosure
from spacetime.proofs.equality.by_fixed_points import ByFixedPoints
from spacetime.proofs.equality.by_ticks import ByTicks
from spacetime.proofs.equality.by_windows import ByWindows
from spacetime.proofs.equality.goal import Equality
from spacetime.proofs.provers import Proof, first_proof

PROVERS = (ByWindows(), ByClosure(), ByTicks(), ByFixedPoints())
_NO_OFFSETS = "beyond a comparison of windows, a proof needs neighbours at constant offsets"


def prove_equal(goal: Equality) -> Proof:
    encodings = filter(None, (goal.placement, goal.automaton.encoding))
    is_mapped = goal.automaton.links or any(e.spacetime.is_mapped for e in encodings)
    proof = first_proof(goal, PROVERS[:1] if is_mapped else PROVERS)
    if is_mapped and proof.obstacles:
        proof.obstacles.append(_NO_OFFSETS)
    if not proof.obstacles:
        proof.covered.append("no value ever leaves its array's range")
        if goal.empty:
            proof.covered.append("the empty input is among the sizes")
        if goal.net is not None:
            proof.covered.append(
                "neither rounding nor any value of an unread neighbour can sway the net"
            )
    return proof

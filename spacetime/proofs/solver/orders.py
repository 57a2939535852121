"""The orders in which arrays are computed, and in which an induction visits its cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations, product

from spacetime.core.notation.expressions import Expr
from spacetime.core.notation.indexing import linear_form
from spacetime.proofs.provers import NoProofError
from spacetime.proofs.solver.theories import SmtArray, Theory, coordinates

_MOST_AXES = 4


def constant_difference(one: Expr, other: Expr) -> int | None:
    form = linear_form(one - other, {})
    return form[0] if form and not form[1] else None


@dataclass(frozen=True)
class IndexOrder:
    """A lexicographic order: the axes from the slowest to the fastest, each with its direction."""

    axes: tuple[tuple[int, int], ...]

    def sign(self, axis: int) -> int:
        return dict(self.axes)[axis]

    def is_earlier(
        self, theory: Theory, one: Sequence[Expr], other: Sequence[Expr], tie: bool
    ) -> str:
        """Return the formula that one point precedes another. For equal points it is `tie`."""
        text = "true" if tie else "false"
        for axis, sign in reversed(self.axes):
            pair = f"{theory.position(one[axis])} {theory.position(other[axis])}"
            text = f"(or ({'<' if sign > 0 else '>'} {pair}) (and (= {pair}) {text}))"
        return text

    def plainly_precedes(self, one: Sequence[Expr], other: Sequence[Expr]) -> bool:
        for axis, sign in self.axes:
            if (difference := constant_difference(one[axis], other[axis])) != 0:
                return difference is not None and difference * sign < 0
        return False


@dataclass(frozen=True)
class RecursiveGroup:
    """Arrays that all depend on each other, or a single array. It may not be recursive at all."""

    members: tuple[SmtArray, ...]
    order: IndexOrder | None
    """The order that its reads of itself suggest, or None if it has no such reads."""


def groups(theory: Theory) -> list[RecursiveGroup]:
    """Return the groups of computed arrays, each after those that it reads."""
    import networkx as nx  # slow to import

    number = {array: k for k, array in enumerate(theory.computed)}
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(number.values())
    graph.add_edges_from(
        (number[source], k)
        for a, k in number.items()
        for source in a.sources.values()
        if source in number
    )
    condensed = nx.condensation(graph)
    parts = (sorted(condensed.nodes[node]["members"]) for node in nx.topological_sort(condensed))
    return [_group(tuple(theory.computed[k] for k in part)) for part in parts]


def _group(members: tuple[SmtArray, ...]) -> RecursiveGroup:
    axes = members[0].axes
    here = coordinates(axes)
    if not any(source in members for source in members[0].sources.values()):
        return RecursiveGroup(members, None)
    if axes > _MOST_AXES or any(member.axes != axes for member in members):
        names = " and ".join(member.array.name for member in members)
        raise NoProofError(f"no order was found in which to compute {names}")
    reads = [read.index for m in members for read in m.at(here).reads if read.owner in members]
    orders = (
        IndexOrder(tuple(zip(priority, signs, strict=True)))
        for priority in permutations(range(axes))
        for signs in product((1, -1), repeat=axes)
    )
    best = max(orders, key=lambda order: sum(order.plainly_precedes(read, here) for read in reads))
    return RecursiveGroup(members, best)

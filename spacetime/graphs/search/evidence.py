"""Answered graphs as columns, with whatever hidden registers have been supposed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from spacetime.core.errors import UndefinedError
from spacetime.core.notation.expressions import Expr, Symbol
from spacetime.core.types import Floats, Ints
from spacetime.graphs.bytecode import INCOMING, OUTGOING
from spacetime.graphs.challenge import Answered
from spacetime.graphs.engine import GraphEngine
from spacetime.graphs.problems import GraphBatch, GraphSignature
from spacetime.graphs.rules import THERE, WEIGHT, Edges, GraphRule, NodeRegister
from spacetime.search.formulas.operations import Formula, to_floats

Hidden = tuple[NodeRegister, ...]
"""Registers that may each read the earlier ones."""


def written(formula: Formula, **meanings: Expr) -> Expr:
    """Return the formula in the notation. A column with no other meaning is read by its name."""
    return formula.write({name: Symbol(name) for name in formula.names} | meanings)


@dataclass(frozen=True)
class EdgeList:
    """Every node's edges on some sides, node by node. Node k has those from `begins[k]` on."""

    begins: Ints
    here: Ints
    there: Ints
    weights: Floats

    def columns(self, by_node: dict[str, Floats]) -> dict[str, Floats]:
        """Return what a term over these edges can read."""
        found = {name: column[self.here] for name, column in by_node.items()}
        found |= {name + THERE: column[self.there] for name, column in by_node.items()}
        return found | {WEIGHT: self.weights}


class GraphEvidence:
    def __init__(self, signature: GraphSignature, answered: Sequence[Answered]) -> None:
        self.signature, self.answered = signature, answered
        self.batch = GraphBatch(signature, [each.problem for each in answered])
        self.engine, self.edges = GraphEngine(self.batch), cache(self._edges)
        self.answers = np.concatenate([each.answer for each in answered])
        self.wanted = to_floats(self.answers)
        self.settled = cache(self._settled)

    def _settled(self, hidden: Hidden) -> dict[str, Ints] | None:
        """Return every column, or None if some register has no fixed point on some graph."""
        if not hidden:
            return self.batch.columns
        if (columns := self.settled(hidden[:-1])) is None:
            return None
        try:
            return columns | {hidden[-1].name: self.engine.settled(hidden[-1], columns).copy()}
        except UndefinedError:
            return None

    def floats(self, hidden: Hidden) -> dict[str, Floats] | None:
        if (columns := self.settled(hidden)) is None:
            return None
        return {name: to_floats(column) for name, column in columns.items()}

    @cached_property
    def sides(self) -> tuple[Edges, ...]:
        return ("in", "out", "both") if self.signature.is_directed else ("in",)

    def _edges(self, over: Edges) -> EdgeList:
        chosen = {"in": [INCOMING], "out": [OUTGOING], "both": [INCOMING, OUTGOING]}[over]
        begins, ends, weights = zip(*map(self.engine.side, chosen), strict=True)
        here = np.concatenate([np.arange(len(b) - 1).repeat(np.diff(b)) for b in begins])
        order = np.argsort(here, kind="stable")
        there, weight = (np.concatenate(parts)[order] for parts in (ends, weights))
        return EdgeList(np.sum(begins, 0), here[order], there, weight.astype(float))

    def is_fitted_by(self, rule: GraphRule) -> bool:
        try:
            return np.array_equal(self.engine.answers(rule), self.answers)
        except UndefinedError:
            return False

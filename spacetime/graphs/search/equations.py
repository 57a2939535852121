"""Given some hidden registers, find an equation that the answers obey, and make a rule of it.

An equation is a small formula of a node's own values and of one reduction. If it reads the
neighbours' answers, many columns obey it, so the value to start from is part of the search.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from spacetime.core.notation.expressions import Expr, Symbol, as_expr
from spacetime.core.system.budget import check_budgets
from spacetime.core.types import Floats
from spacetime.graphs.rules import (
    Edges,
    GraphRule,
    NodeRegister,
    Over,
    Reduction,
    names_read,
    reductions,
)
from spacetime.graphs.search.determining import context_keys, determining
from spacetime.graphs.search.evidence import GraphEvidence, Hidden, written
from spacetime.graphs.search.terms import ALWAYS, TermTable, edge_tests, edge_values, node_tests
from spacetime.search.formulas.fitting import fit_formula, is_function
from spacetime.search.formulas.operations import Formula, formula

REDUCED, EDGE_COUNT = "the reduction", "the edges"
_FITTED, _STARTS = 3, (inf, 0, 1, -inf)


def _without(expr: Expr, register: Expr) -> Expr:
    """Return the equation with a register in place of its one reduction, wherever that occurs."""
    return (
        register
        if isinstance(expr, Over)
        else expr.rebuild([_without(a, register) for a in expr.args])
    )


@dataclass(frozen=True)
class Equations:
    """The search for the last step of a rule. `name` is for a register that holds the answers."""

    evidence: GraphEvidence
    constants: Sequence[int]
    has_weights: bool
    name: str

    def _fit(self, columns: Mapping[str, Floats]) -> Formula | None:
        check_budgets()
        wanted = self.evidence.wanted
        ends = [
            end for end in (inf, -inf) if any((c == end).any() for c in (wanted, *columns.values()))
        ]
        constants = [0, 1, 2, *[-1] * bool((wanted == -1).any()), *ends, *self.constants]
        return fit_formula(columns, wanted, constants=constants, most=16)

    def _rule(self, hidden: Hidden, answer: Expr, start: float = 0) -> GraphRule:
        """Return the rule, without the registers that its answer does not need."""
        if self.name in names_read(answer):
            hidden = (*hidden, NodeRegister(self.name, answer, as_expr(start)))
            answer = Symbol(self.name)
        elif len(repeated := list(reductions(answer))) > 1 and self._is_by_node:
            hidden = (*hidden, NodeRegister(self.name, repeated[0]))
            answer = _without(answer, Symbol(self.name))
        elif hidden and str(answer) == hidden[-1].name:  # it is no longer hidden
            hidden, answer = (*hidden[:-1], hidden[-1].renamed(self.name)), Symbol(self.name)
        needed, kept = names_read(answer), list[NodeRegister]()
        for register in reversed(hidden):
            if register.name in needed:
                needed |= names_read(register.step)
                kept.insert(0, register)
        return GraphRule(self.evidence.signature, tuple(kept), answer)

    @property
    def _is_by_node(self) -> bool:
        return self.evidence.signature.answer == "by node"

    def contexts(self, hidden: Hidden) -> list[list[str]]:
        """Return the sets of a node's own values that an equation may use, the smallest first."""
        signature, own = self.evidence.signature, [register.name for register in hidden]
        given = signature.names("node", "number")
        more = [[], ["node"], *([name] for name in (*own, *signature.names("values"))), ["n"]]
        return [[*given, *some] for some in more]

    def pointwise(self, hidden: Hidden, names: Sequence[str]) -> Iterator[GraphRule]:
        """Yield a rule whose answer at a node is a formula of these columns there."""
        columns = self.evidence.floats(hidden)
        if columns and (found := self._fit({name: columns[name] for name in names})):
            yield self._rule(hidden, written(found))

    def over_edges(self, hidden: Hidden) -> Iterator[GraphRule]:
        """Yield rules whose last step is a reduction over each node's edges."""
        if not (columns := self.evidence.floats(hidden)):
            return
        for over in self.evidence.sides:
            table = self._edge_table(hidden, over, columns | {self.name: self.evidence.wanted})
            found = self._solved(table, hidden, columns, self.contexts(hidden))
            for equation, reduction, term in found:
                step = written(equation, **{REDUCED: Over(reduction, over, term)})
                starts = _STARTS if self.name in names_read(step) else [0]
                yield from (self._rule(hidden, step, start) for start in starts)

    def over_nodes(self, hidden: Hidden, *, of_edges: bool) -> Iterator[GraphRule]:
        """Yield rules whose one answer is a reduction over all nodes, or over all their edges."""
        evidence = self.evidence
        if not (columns := evidence.floats(hidden)):
            return
        starts, edges = evidence.batch.starts, evidence.edges("in")
        if of_edges:
            table = self._edge_table(hidden, "in", columns)
            table = TermTable(table.values, table.tests, table.columns, edges.begins[starts])
        else:
            names = [name for name in columns if name != "n"]
            tests = [ALWAYS, *node_tests(names, self._thresholds)]
            table = TermTable([ALWAYS, *map(formula, names)], tests, columns, starts)
        shared = {name: values.astype(float) for name, values in evidence.batch.constants.items()}
        shared[EDGE_COUNT] = np.diff(edges.begins[starts]).astype(float)
        given = evidence.signature.names("number")
        contexts = [given, [*given, "n"], [*given, "n", EDGE_COUNT]]
        edge_count = Over("sum", "nodes", Over("sum", "in", as_expr(1)))
        for equation, reduction, term in self._solved(table, hidden, shared, contexts):
            whole = Over(reduction, "nodes", Over(reduction, "in", term) if of_edges else term)
            yield self._rule(hidden, written(equation, **{REDUCED: whole, EDGE_COUNT: edge_count}))

    @property
    def _thresholds(self) -> list[float | str]:
        return [*self.constants, *self.evidence.signature.names("number")]

    def _edge_table(self, hidden: Hidden, over: Edges, columns: dict[str, Floats]) -> TermTable:
        edges, constant = self.evidence.edges(over), self.evidence.batch.constants
        names = [name for name in columns if name not in constant]
        # A test of a node's own answer would give the answer away.
        tested = [name for name in names if name != self.name]
        tests = [ALWAYS, *edge_tests(tested, self._thresholds, has_weights=self.has_weights)]
        values = list(edge_values(names, has_weights=self.has_weights))
        return TermTable(values, tests, edges.columns(columns), edges.begins)

    def _solved(
        self,
        table: TermTable,
        hidden: Hidden,
        columns: Mapping[str, Floats],
        contexts: Sequence[Sequence[str]],
    ) -> Iterator[tuple[Formula, Reduction, Expr]]:
        """Yield equations for the few smallest reductions that determine the answers."""
        wanted, last = self.evidence.wanted, hidden[-1].name if hidden else None
        contexts = [c for c in contexts if not is_function([columns[name] for name in c], wanted)]
        own = [context for context in contexts if last in context]
        # Whatever does without the last hidden register was tried before it was supposed.
        plans = [(table.choices(last), contexts), (table.choices(None), own)][: 1 + bool(own)]
        leads = []
        for choices, some in plans:
            keys = context_keys(columns, some, len(wanted))
            found = determining(table.amounts, table.picks, choices, table.begins, keys, wanted)
            leads += [(choices[k], some[context], count) for k, context, count in found.tolist()]
        leads.sort(key=lambda lead: (table.size(lead[0]) + 2 * len(lead[1]), lead[2]))
        seen = set[bytes]()
        for choice, context, _ in leads:
            if (values := table.reduced(choice)).tobytes() in seen:
                continue
            seen.add(values.tobytes())
            if equation := self._fit({REDUCED: values} | {name: columns[name] for name in context}):
                yield equation, *table.term(choice)
            if len(seen) == _FITTED:
                return

"""Run a rule on graphs. A node is computed again only after one that it reads has changed."""

from collections.abc import Iterator, Mapping
from functools import reduce

import numpy as np

from spacetime.core.errors import UndefinedError
from spacetime.core.notation.expressions import Apply, Expr, Symbol
from spacetime.core.notation.integers import INF, NO_VALUE, UNDEFINED, checked
from spacetime.core.system.budget import check_budgets
from spacetime.core.types import Ints
from spacetime.graphs import kernel
from spacetime.graphs.bytecode import INCOMING, OUTGOING, Bytecode, compile_step
from spacetime.graphs.problems import GraphBatch
from spacetime.graphs.rules import (
    NOTHING,
    THERE,
    GraphRule,
    NodeRegister,
    Over,
    names_read,
    reductions,
    tick_limit,
)

_READS_A_CALL = 1 << 24
_NO_SIDE = np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.int64)
Side = tuple[Ints, Ints, Ints]


class GraphEngine:
    """Settles registers on one batch of graphs."""

    def __init__(self, batch: GraphBatch) -> None:
        self.batch, self.graph, self._built = batch, batch.graph, dict[int, Side]()
        self.limit = tick_limit(int(batch.counts.max()))

    def side(self, which: int) -> Side:
        """Return each node's incoming or outgoing edges, in the kernel's form."""
        which = which if self.graph.is_directed else INCOMING
        if which not in self._built:
            tails, heads, weights = self.graph.arcs
            owners, others = (heads, tails) if which == INCOMING else (tails, heads)
            self._built[which] = kernel.by_node(self.graph.count, owners, others, weights)
        return self._built[which]

    def _sides(self, wanted: int) -> tuple[Side, Side]:
        first, second = (self.side(k) if wanted & k else _NO_SIDE for k in (INCOMING, OUTGOING))
        return first, second

    def _state(self, register: NodeRegister, columns: Mapping[str, Ints]) -> tuple[Ints, Bytecode]:
        names = sorted((names_read(register.step) & columns.keys()) - {register.name})
        state = np.empty((self.graph.count, len(names) + 1), np.int64)
        for number, name in enumerate(names):
            state[:, number] = columns[name]
        state[:, -1] = register.start.evaluate_checked(columns)
        is_directed = self.graph.is_directed
        return state, compile_step(register.step, [*names, register.name], is_directed=is_directed)

    def settled(self, register: NodeRegister, columns: Mapping[str, Ints]) -> Ints:
        """Return the register at its fixed point, given the values of all that it reads."""
        if _is_monotone(register):
            # Any order of updates then reaches the same fixed point, and this is Dijkstra's order.
            state, code = self._state(register, columns)
            wakes = _readers(code)
            if kernel.settle_in_order(*code, state, self._sides(wakes), wakes):
                return state[:, -1]
        *_, last = self.ticks(register, columns, self.limit)
        return last

    def ticks(
        self, register: NodeRegister, columns: Mapping[str, Ints], stride: int = 1
    ) -> Iterator[Ints]:
        """Yield the register at the start, and then within every `stride` ticks, to the end."""
        state, code = self._state(register, columns)
        reads = reduce(np.bitwise_or, code.reduced[:, 3].tolist(), 0)
        wakes = (_readers(code) | 4) * register.is_recursive  # the third bit is the node itself
        sides, awake = self._sides(reads | wakes), np.arange(len(state), dtype=np.int32)
        count, left = len(state), self.limit
        while count:
            yield state[:, -1]
            check_budgets()
            if not left:
                raise UndefinedError(
                    f"there is no answer: {register.name} has not reached a fixed point after "
                    f"{self.limit:,} ticks, which is its limit on this many nodes"
                )
            work = _READS_A_CALL + 8 * len(state)
            count, done = kernel.tick(
                *code, state, sides, awake, count, wakes, min(stride, left), work
            )
            if count < 0:
                raise UndefinedError(f"there is no answer: a value of {register.name} {NO_VALUE}")
            left -= done
        yield state[:, -1]

    def columns(self, rule: GraphRule) -> dict[str, Ints]:
        """Return what each node is given, and each of the rule's registers."""
        columns = dict(self.batch.columns)
        for register in rule.registers:
            columns[register.name] = self.settled(register, columns)
        return columns

    def by_node(self, formula: Expr, columns: Mapping[str, Ints]) -> Ints:
        if isinstance(formula, Symbol):
            return columns[formula.name]
        return self.settled(NodeRegister("the answer", formula), columns)

    def answers(self, rule: GraphRule) -> Ints:
        """Return every node's answer, or else every problem's."""
        columns, values = self.columns(rule), dict(self.batch.constants)
        if rule.signature.answer == "by node":
            return self.by_node(rule.answer, columns)

        def gathered(expr: Expr) -> Expr:
            if not isinstance(expr, Over):
                return expr.rebuild(list(map(gathered, expr.args)))
            parts = np.split(self.by_node(expr.term, columns), self.batch.starts[1:-1])
            values[str(expr)] = np.array([_reduced(expr.reduction, part) for part in parts])
            return Symbol(str(expr))

        found = np.broadcast_to(gathered(rule.answer).evaluate_checked(values), len(values["n"]))
        if (found == UNDEFINED).any():
            raise UndefinedError(f"there is no answer: it {NO_VALUE}")
        return found


def _reduced(reduction: str, values: Ints) -> int:
    if reduction != "sum":
        return int(
            (np.min if reduction == "minimum" else np.max)(values, initial=NOTHING[reduction])
        )
    is_infinite = np.abs(values) == INF
    finite = min(max(sum(values[~is_infinite].tolist()), 1 - INF), INF - 1)
    parts = np.unique(values[is_infinite]).tolist() or [finite]
    return int(reduce(lambda a, b: int(checked("+", a, b)), parts, 0))


def _readers(code: Bytecode) -> int:
    """Return the sides on which a node's readers lie: those opposite to the ones that they read."""
    sides = reduce(np.bitwise_or, code.reduced[:, 3].tolist(), 0)
    return OUTGOING * bool(sides & INCOMING) | INCOMING * bool(sides & OUTGOING)


def _is_monotone(register: NodeRegister) -> bool:
    """Return whether the step is one least or greatest, and never falls as a neighbour rises."""
    found = list(reductions(register.step))
    if len(found) != 1 or found[0].reduction == "sum" or register.name in register.step.symbols:
        return False
    return register.is_recursive and _rises_with(register.step, register.name + THERE)


def _rises_with(expr: Expr, name: str) -> bool:
    if name not in expr.symbols or isinstance(expr, Symbol):
        return True
    # The operands with which the result falls, or which choose, must not read the name at all.
    fixed = {"+": (), "minimum": (), "maximum": (), "-": (1,), "where": (0,)}
    fixed |= {"<": (0,), "<=": (0,), ">": (1,), ">=": (1,)}
    if (places := fixed.get(expr.name) if isinstance(expr, Apply) else ()) is None:
        return False
    is_fixed = all(name not in expr.args[place].symbols for place in places)
    return is_fixed and all(_rises_with(arg, name) for arg in expr.args)

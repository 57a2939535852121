"""Recurrences on a graph, as a user writes them and as `explain` prints them."""

from collections.abc import Callable
from typing import Any, Literal, final

from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.expressions import Expr, Operand, Symbol, as_expr
from spacetime.core.tasks import Task
from spacetime.graphs.matrices import matrix_task
from spacetime.graphs.problems import GraphSignature, Kind
from spacetime.graphs.rules import THERE, WEIGHT, GraphRule, NodeRegister, Over
from spacetime.graphs.tasks import GraphTask


class NodeValue(Symbol):
    """A value that every node has. In a term over edges, `there` is its value at the other end."""

    @property
    def there(self) -> Expr:
        return Symbol(self.name + THERE)


@final
class GraphLattice:
    """A graph that comes with the input, and the recurrences that every one of its nodes runs.

    `node` is a node's number, `n` their count, and `weight` that of an edge. A node reads others
    only by the `minimum`, `maximum` or `sum` of a term over its edges: those that come `"in"`, go
    `"out"`, or `"both"`. With no edge these are inf, -inf and 0. An answer that is one value takes
    them over `"nodes"`. The registers run to their fixed points one after another.

    >>> from math import inf
    >>> graph = GraphLattice()
    >>> source, hops = graph.input("source"), graph.register("hops", start=inf)
    >>> graph.define(hops, where(source, 0, graph.minimum(hops.there) + 1))
    >>> train(graph.task(hops), learner="exact").run("4:0-1,1-2", 0)
    '0,1,2,inf'
    """

    def __init__(self, *, directed: bool = False) -> None:
        self._is_directed, self._parameters = directed, list[tuple[str, Kind]]([("graph", "graph")])
        self._starts: dict[str, Expr] = {}
        self._steps: dict[str, Expr] = {}
        self.node: NodeValue = NodeValue("node")
        self.n: Expr = Symbol("n")
        self.weight: Expr = Symbol(WEIGHT)

    def input(self, name: str, kind: Literal["node", "number", "values"] = "node") -> NodeValue:
        """Add a parameter: a marked node, which is 1 there; an integer; or one for each node."""
        if kind not in ("node", "number", "values"):
            raise SpacetimeError(f'kind is "node", "number" or "values", not {kind!r}')
        self._parameters.append((name, kind))
        return _named(name)

    def register(self, name: str, start: Operand = 0) -> NodeValue:
        """Add a register. `start` is its value before the first tick."""
        if name in self._starts:
            raise SpacetimeError(f"two registers are named {name}")
        self._starts[name] = as_expr(start)
        return _named(name)

    def define(self, register: NodeValue, step: Operand) -> None:
        """Give a register its value at the next tick. Where it reads itself, that is the last."""
        if str(register) not in self._starts or str(register) in self._steps:
            raise SpacetimeError(f"{register} is no register, or is defined twice")
        self._steps[register.name] = as_expr(step)

    def minimum(self, term: Operand, over: Literal["in", "out", "both", "nodes"] = "in") -> Expr:
        return Over("minimum", over, as_expr(term))

    def maximum(self, term: Operand, over: Literal["in", "out", "both", "nodes"] = "in") -> Expr:
        return Over("maximum", over, as_expr(term))

    def sum(self, term: Operand, over: Literal["in", "out", "both", "nodes"] = "in") -> Expr:
        return Over("sum", over, as_expr(term))

    def task(
        self, answer: Operand, solve: Callable[..., Any] | None = None, *, verdict: bool = False
    ) -> Task:
        """Return the task. `solve` takes a networkx `graph` and the inputs, by their names."""
        if missing := [name for name in self._starts if name not in self._steps]:
            raise SpacetimeError(f"the register {missing[0]} is never defined. Call graph.define")
        value = as_expr(answer)
        is_one = any(isinstance(part, Over) and part.over == "nodes" for part in value.walk())
        signature = GraphSignature(
            parameters=self._parameters,
            is_directed=self._is_directed,
            answer="verdict" if verdict else "number" if is_one else "by node",
        )
        registers = (NodeRegister(name, self._steps[name], v) for name, v in self._starts.items())
        rule = GraphRule(signature, tuple(registers), value)
        return matrix_task(GraphTask(signature, solve, recurrences=rule))


def _named(name: str) -> NodeValue:
    if not (isinstance(name, str) and name.isidentifier()):
        raise SpacetimeError(f"a name is a word such as distance, not {name!r}")
    return NodeValue(name)

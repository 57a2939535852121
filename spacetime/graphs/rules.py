"""A rule on a graph: registers that every node has, each of which runs to its fixed point in turn.

A node's formulas use its `node` number, `n`, the parameters and its registers. They reach other
nodes only through `Over`: the least, the greatest or the sum of a term over the node's edges.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NoReturn, get_args

from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.expressions import Apply, Const, Expr, Symbol
from spacetime.core.notation.integers import INF
from spacetime.core.notation.operations import COMPARISONS, Interval
from spacetime.graphs.problems import GraphSignature

Reduction = Literal["minimum", "maximum", "sum"]
Edges = Literal["in", "out", "both"]
NOTHING: dict[str, int] = {"minimum": INF, "maximum": -INF, "sum": 0}
"""Each reduction's value where there is nothing to reduce."""
THERE, WEIGHT = ".there", "weight"
"""In a term, `x.there` is x at the other end of the edge, and `weight` is the edge's."""
RESERVED = ("node", "n", WEIGHT)
OPERATIONS = (*COMPARISONS, "+", "-", "*", "//", "%", "minimum", "maximum", "&", "|", "^", "abs")


class Over(Expr):
    """A reduction of a term over a node's edges or, in an answer that is one value, over nodes."""

    def __init__(self, reduction: Reduction, over: Edges | Literal["nodes"], term: Expr) -> None:
        if reduction not in NOTHING or over not in (*get_args(Edges), "nodes"):
            raise SpacetimeError(f'over is "in", "out", "both" or "nodes", not {over!r}')
        super().__init__(term)
        self.reduction, self.over, self.term = reduction, over, term

    def evaluate(self, values: Mapping[str, Any]) -> NoReturn:
        raise SpacetimeError(f"{self} has no value outside a rule on a graph")

    def bounds(self, symbols: Mapping[str, Interval]) -> Interval:
        return -INF, INF

    def rebuild(self, args: Sequence[Expr]) -> Expr:
        return Over(self.reduction, self.over, *args)

    def __repr__(self) -> str:
        over = "" if self.over == "in" else f', over="{self.over}"'
        return f"graph.{self.reduction}({self.term}{over})"


def reductions(expr: Expr) -> Iterator[Over]:
    """Yield the outermost reductions in an expression."""
    if isinstance(expr, Over):
        yield expr
    else:
        yield from (found for arg in expr.args for found in reductions(arg))


def names_read(expr: Expr) -> set[str]:
    """Return what an expression reads, at this node or at another."""
    return {name.removesuffix(THERE) for name in expr.symbols}


@dataclass(frozen=True, eq=False)
class NodeRegister:
    name: str
    step: Expr
    start: Expr = Const(0)  # noqa: RUF009
    """Its value before the first tick, which matters only if the step reads the register itself."""

    @property
    def is_recursive(self) -> bool:
        return self.name in names_read(self.step)

    def renamed(self, name: str) -> "NodeRegister":
        meanings = {self.name + end: Symbol(name + end) for end in ("", THERE)}
        return NodeRegister(name, self.step.substitute(meanings), self.start)


@dataclass(frozen=True, eq=False)
class GraphRule:
    signature: GraphSignature
    registers: tuple[NodeRegister, ...]
    answer: Expr
    """Each node's answer, or the one answer, from reductions over the nodes."""

    def __post_init__(self) -> None:
        known = ["node", "n", *self.signature.names("node", "number", "values")]
        for register in self.registers:
            _check(register.start, known, f"the start of {register.name}")
            if list(reductions(register.start)):
                raise SpacetimeError(f"the start of {register.name} may not read other nodes")
            known.append(register.name)
            _check(register.step, known, register.name)
        if len({*known, WEIGHT}) <= len(known):
            taken = next(name for name in known if name == WEIGHT or known.count(name) > 1)
            raise SpacetimeError(f"the name {taken} is taken. Choose another")
        if self.signature.answer == "by node":
            _check(self.answer, known, "the answer")
        else:
            _check(self.answer, ["n", *self.signature.names("number")], "the answer", known)

    @property
    def formulas(self) -> list[Expr]:
        return [*(part for r in self.registers for part in (r.start, r.step)), self.answer]

    @property
    def reads_weights(self) -> bool:
        return any(WEIGHT in formula.symbols for formula in self.formulas)

    @property
    def reads_edges(self) -> bool:
        parts = (part for formula in self.formulas for part in formula.walk())
        return any(isinstance(part, Over) and part.over != "nodes" for part in parts)


def tick_limit(nodes: int) -> int:
    """Return the ticks within which a register must settle: enough to go there and back."""
    return 2 * nodes + 8


def _check(
    expr: Expr,
    known: Sequence[str],
    owner: str,
    by_node: Sequence[str] | None = None,
    *,
    is_term: bool = False,
) -> None:
    """Raise unless the formula is one that the engine runs. `by_node` is for a single answer."""
    if isinstance(expr, Over):
        if is_term or (expr.over == "nodes") != (by_node is not None):
            raise SpacetimeError(
                f"{owner} cannot have {expr} there. A term over edges holds no other reduction, "
                'and over="nodes" goes outermost in an answer that is one value'
            )
        if by_node is not None:
            return _check(expr.term, by_node, owner)
        at_ends = [*known, WEIGHT, *(name + THERE for name in known)]
        return _check(expr.term, at_ends, owner, is_term=True)
    if isinstance(expr, Symbol) and expr.name not in known:
        raise SpacetimeError(
            f"{owner} cannot read {expr.name} there. A register reads itself and the earlier ones, "
            "and other nodes only through graph.minimum, graph.maximum or graph.sum"
        )
    is_operation = isinstance(expr, Apply) and expr.name in (*OPERATIONS, "where")
    if not (is_operation or isinstance(expr, Const | Symbol)):
        raise SpacetimeError(f"{owner} has {expr}, which a rule on a graph cannot compute")
    for arg in expr.args:
        _check(arg, known, owner, by_node, is_term=is_term)
    return None

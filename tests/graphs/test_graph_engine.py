"""The engine against a plain interpreter, which steps every node at every tick."""

import math
import operator

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacetime.core.errors import UndefinedError
from spacetime.core.notation.expressions import Const, Symbol, apply, as_expr
from spacetime.core.notation.integers import INF, UNDEFINED, checked, to_lists, to_number
from spacetime.graphs.engine import GraphEngine
from spacetime.graphs.families import GraphSampler
from spacetime.graphs.problems import Graph, GraphBatch, GraphProblem, GraphSignature
from spacetime.graphs.rules import OPERATIONS, GraphRule, NodeRegister, Over, tick_limit

PYTHON = {"+": operator.add, "-": operator.sub, "minimum": min, "maximum": max}
PYTHON |= {"<": operator.lt, "<=": operator.le, ">": operator.gt, "==": operator.eq}
REDUCE = {"minimum": (min, math.inf), "maximum": (max, -math.inf), "sum": (operator.add, 0)}


class NoValueError(Exception):
    pass


def plainly(expr, values, node, graph, edge=None):
    if isinstance(expr, Const):
        return to_number(expr.value)
    if isinstance(expr, Symbol):
        if expr.name == "weight":
            return edge[1]
        name = expr.name.removesuffix(".there")
        return values[name][node if name == expr.name else edge[0]]
    if isinstance(expr, Over):
        sides = {"in": ["pred"], "out": ["succ"], "both": ["pred", "succ"]}[expr.over]
        join, total = REDUCE[expr.reduction]
        for side in sides if graph.is_directed() else ["adj"]:
            for other, data in getattr(graph, side)[node].items():
                term = plainly(expr.term, values, node, graph, (other, data["weight"]))
                total = defined(join(total, term))
        return total
    args = (lambda arg=arg: plainly(arg, values, node, graph, edge) for arg in expr.args)
    if expr.name == "where":
        test, then, otherwise = args
        return then() if test() else otherwise()
    total, *rest = (arg() for arg in args)
    for other in rest:
        total = defined(PYTHON[expr.name](total, other))
    return total


def defined(value):
    if value != value or (math.isfinite(value) and abs(value) > 2**62):
        raise NoValueError
    return value


def by_ticks(register, problem):
    graph = problem.graph.to_networkx()
    values = {"node": list(graph), "source": [int(k == problem.given["source"]) for k in graph]}
    values["h"] = [plainly(register.start, values, k, graph) for k in graph]
    for _ in range(tick_limit(len(graph))):
        before, values["h"] = values["h"], [plainly(register.step, values, k, graph) for k in graph]
        if before == values["h"]:
            return before
    raise NoValueError


def formulas(leaves):
    def grown(parts):
        two = st.builds(apply, st.sampled_from(list(PYTHON)), parts, parts)
        return two | st.builds(apply, st.just("where"), parts, parts, parts)

    return st.recursive(leaves, grown, max_leaves=4)


def named(*names):
    return st.sampled_from([*map(Symbol, names), as_expr(0), as_expr(1)])


TERMS = formulas(named("h.there", "h.there", "h.there", "weight", "node.there", "node"))
OVER = st.builds(Over, st.sampled_from(list(REDUCE)), st.sampled_from(["in", "out", "both"]), TERMS)
STEPS = formulas(OVER | OVER | named("source", "node", "h"))
STARTS = st.sampled_from([*map(as_expr, (math.inf, -math.inf, 0, 1)), Symbol("node")])


def signature(is_directed, least=None):
    parameters = [("graph", "graph"), ("source", "node")]
    return GraphSignature(parameters=parameters, is_directed=is_directed, least_weight=least)


@settings(max_examples=150)
@given(STEPS, STARTS, st.booleans(), st.integers(1, 7), st.integers(0, 999))
def test_any_order_of_updates_gives_what_ticks_do(step, start, is_directed, nodes, seed):
    own, register = signature(is_directed), NodeRegister("h", step, start)
    problem = GraphSampler(own, np.random.default_rng(seed)).problem(nodes)
    try:
        expected = by_ticks(register, problem)
    except NoValueError:
        return
    rule = GraphRule(own, (register,), Symbol("h"))
    assert to_lists(GraphEngine(GraphBatch(own, [problem])).answers(rule)) == expected


@pytest.mark.parametrize("name", [name for name in OPERATIONS if name != "abs"])
def test_the_kernel_has_the_arithmetic_of_the_notation(name):
    values = [0, 1, -1, 7, -3, 2**31, 2**62, -(2**62), INF, -INF]
    own = GraphSignature(parameters=[("graph", "graph")], is_directed=False)
    engine = GraphEngine(GraphBatch(own, [GraphProblem(Graph.of_edges(1, [], is_directed=False))]))
    register = NodeRegister("h", apply(name, Symbol("a"), Symbol("b")))
    for a, b in ((a, b) for a in values for b in values):
        try:
            (found,) = engine.settled(register, {"a": np.array([a]), "b": np.array([b])})
        except UndefinedError:
            found = UNDEFINED
        assert found == checked(name, a, b), (a, b)


def test_a_negative_cycle_has_no_answer():
    own, h = signature(True), Symbol("h.there")
    step = apply("where", Symbol("source"), 0, Over("minimum", "in", h + Symbol("weight")))
    rule = GraphRule(own, (NodeRegister("h", step, as_expr(math.inf)),), Symbol("h"))
    graph = Graph.of_edges(3, [(0, 1, 1), (1, 2, -2), (2, 1, 1)], is_directed=True)
    with pytest.raises(UndefinedError, match="has not reached a fixed point"):
        GraphEngine(GraphBatch(own, [GraphProblem(graph, {"source": 0})])).answers(rule)

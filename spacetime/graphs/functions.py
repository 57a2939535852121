"""From a function of a networkx graph to a task."""

import inspect
import typing
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, Literal

import numpy as np

from spacetime.core.errors import OutsideDomainError, SpacetimeError, defining_line
from spacetime.core.system.calls import limiting_calls
from spacetime.graphs.families import GraphSampler
from spacetime.graphs.problems import Graph, GraphProblem, GraphSignature, Kind, Node
from spacetime.graphs.rules import RESERVED
from spacetime.graphs.tasks import GraphTask, is_by_node
from spacetime.problems.annotations import bare_type
from spacetime.problems.parameters import evaluated_signature, function_name

_LEAST = {"natural": 0, "positive": 1, "all": None}
_TRIALS, _DRAWN = 40, 2000
Integers = Literal["natural", "positive", "all"]


def usual_graph_settings(weights: Integers = "natural", values: Integers = "natural") -> None:
    """The settings that every function of a graph has."""


def _graph_class(annotation: Any) -> str | None:
    """Return the name of the networkx class that this is, or is below. It imports nothing."""
    if isinstance(annotation, str):  # networkx's classes take no subscript when a program runs
        name = annotation.partition("[")[0].rpartition(".")[2]
        return name if name in ("Graph", "DiGraph", "MultiGraph", "MultiDiGraph") else None
    kind = typing.get_origin(bare := bare_type(annotation)) or bare
    bases = kind.__mro__ if isinstance(kind, type) else ()
    return next((base.__name__ for base in bases if base.__module__.startswith("networkx.")), None)


def takes_a_graph(function: Callable[..., Any]) -> bool:
    parameters = evaluated_signature(function).parameters.values()
    return any(_graph_class(p.annotation) for p in parameters if p.default is p.empty)


def _kind(parameter: inspect.Parameter) -> Kind:
    annotation = parameter.annotation
    if (graph := _graph_class(annotation)) and graph.startswith("Multi"):
        raise SpacetimeError(f"{parameter.name} is a {graph}. Take a Graph or a DiGraph")
    if graph or annotation is Node:
        return "graph" if graph else "node"
    bare = bare_type(annotation)
    if bare is int:
        return "number"
    if typing.get_origin(bare) in (list, Sequence) and typing.get_args(bare) == (int,):
        return "values"
    raise SpacetimeError(
        f"beside a graph, an input is a spacetime.Node, an int, or a list[int] with a value for "
        f"each node, and {parameter.name} is not annotated as one"
    )


def function_to_graph_task(function: Callable[..., Any], settings: Mapping[str, Any]) -> GraphTask:
    """Return the task, once some calls have shown what the function gives."""
    every = evaluated_signature(function).parameters
    inputs = [p for p in every.values() if p.default is p.empty and p.kind.name[:3] != "VAR"]
    usual = {name: value for name, value in settings.items() if name not in every}
    try:
        parameters = [(p.name, _kind(p)) for p in inputs]
        if len(graphs := [_graph_class(p.annotation) for p in inputs if _kind(p) == "graph"]) > 1:
            raise SpacetimeError("a task has one graph, which is its lattice, and this has several")
        if taken := [name for name, kind in parameters if name in RESERVED and kind != "graph"]:
            advice = f"A rule on a graph has its own {taken[0]}, so call the parameter otherwise"
            raise SpacetimeError(f"{function_name(function)} has a parameter {taken[0]}. {advice}")
        if unknown := [value for value in usual.values() if value not in _LEAST]:
            raise SpacetimeError(f"integers are natural, positive or all, not {unknown[0]!r}")
    except SpacetimeError as error:
        raise SpacetimeError(error.cause, defining_line(function)) from None
    signature = GraphSignature(
        parameters=parameters,
        is_directed=graphs == ["DiGraph"],
        least_weight=_LEAST[usual.get("weights", "natural")],
        least_value=_LEAST[usual.get("values", "natural")],
    )
    task = GraphTask(signature, function, {k: v for k, v in settings.items() if k in every})
    with limiting_calls():
        tried = list(islice(_results(task), _TRIALS))
        if not is_by_node(first := tried[0][1]):
            signature.answer = "verdict" if isinstance(first, bool | np.bool_) else "number"
        for problem, _ in tried:
            _require_no_order(task, problem)
        signature.gives_bits = all(
            np.isin(task.answer(problem), (0, 1)).all() for problem, _ in tried
        )
    return task


def _results(task: GraphTask) -> Iterator[tuple[GraphProblem, Any]]:
    sampler, refusal = GraphSampler(task.signature, np.random.default_rng(0)), None
    is_any = False
    for turn in range(_DRAWN):
        try:
            yield (problem := sampler.problem(3 + turn % 8)), task.result(problem)
            is_any = True
        except OutsideDomainError as error:
            refusal = error
    if refusal and not is_any:
        cause = f"none of {_DRAWN:,} graphs got an answer. For one, {refusal.call}"
        raise SpacetimeError(cause, refusal.place)


def _require_no_order(task: GraphTask, problem: GraphProblem) -> None:
    """Raise if the answer is of the order in which the edges were added, and not of the graph."""
    graph = problem.graph
    turned = Graph.of_edges(graph.count, graph.edges[::-1], is_directed=graph.is_directed)
    with suppress(OutsideDomainError):
        if (task.answer(problem) != task.answer(replace(problem, graph=turned))).any():
            assert task.function is not None
            raise SpacetimeError(
                f"{function_name(task.function)} gives another answer to "
                f"{problem.line(task.signature)} when the edges are added in reverse, so it is no "
                "function of the graph. Break ties by the nodes' numbers, as min(graph[node]) does",
                defining_line(task.function),
            )

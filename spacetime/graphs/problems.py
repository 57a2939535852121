"""A graph as arrays, and one problem on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NewType

import numpy as np
from pydantic import BaseModel, ConfigDict

from spacetime.core.types import Ints

Node = NewType("Node", int)
Kind = Literal["graph", "node", "number", "values"]
"""What a parameter is: the graph, a marked node, an integer, or an integer for each node."""
Feature = Literal["no nodes", "no edges", "loops", "cycles", "several components", "zero weights"]


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes 0 to `count` - 1, and edges from `tails` to `heads`, each listed once."""

    count: int
    tails: Ints
    heads: Ints
    weights: Ints
    is_directed: bool

    @classmethod
    def of_edges(cls, count: int, edges: Any, *, is_directed: bool) -> "Graph":
        """Return the graph of these rows, each a tail, a head and a weight."""
        tails, heads, weights = np.array(edges, np.int64).reshape(-1, 3).T.copy()
        return cls(count, tails, heads, weights, is_directed)

    @property
    def edges(self) -> list[list[int]]:
        return np.column_stack([self.tails, self.heads, self.weights]).tolist()  # type: ignore[no-any-return]

    @cached_property
    def arcs(self) -> tuple[Ints, Ints, Ints]:
        """The tails, heads and weights, with an undirected edge both ways and a loop once."""
        if self.is_directed:
            return self.tails, self.heads, self.weights
        back = self.tails != self.heads
        pairs = (self.tails, self.heads), (self.heads, self.tails), (self.weights, self.weights)
        tails, heads, weights = (np.concatenate([one, other[back]]) for one, other in pairs)
        return tails, heads, weights

    def to_networkx(self) -> Any:
        import networkx as nx

        made: Any = nx.DiGraph() if self.is_directed else nx.Graph()
        made.add_nodes_from(range(self.count))
        made.add_weighted_edges_from(self.edges)
        return made

    def to_sparse(self) -> Any:
        """Return the matrix that has a 1 for each arc."""
        from scipy import sparse

        tails, heads, _ = self.arcs
        return sparse.csr_array((np.ones(len(tails)), (tails, heads)), (self.count, self.count))

    def has(self, feature: Feature) -> bool:
        """Return whether the graph has a feature for which a function may have no answer."""
        from scipy.sparse.csgraph import connected_components

        if feature in ("no nodes", "no edges"):
            return not (self.count if feature == "no nodes" else len(self.tails))
        if feature in ("loops", "zero weights"):
            return bool(
                (self.tails == self.heads if feature == "loops" else self.weights == 0).any()
            )
        way: Any = "strong" if feature == "cycles" else "weak"
        parts = int(connected_components(self.to_sparse(), connection=way)[0])
        if feature == "several components":
            return parts > 1
        if self.is_directed:
            return parts < self.count or self.has("loops")
        return len(self.tails) > self.count - parts


class GraphSignature(BaseModel):
    """What a function of a graph takes and gives."""

    model_config = ConfigDict(extra="forbid")

    parameters: list[tuple[str, Kind]]
    is_directed: bool
    answer: Literal["by node", "number", "verdict"] = "by node"
    gives_bits: bool = False
    """Whether only 0 and 1 were seen in answers, so that a net on the matrix can classify."""
    least_weight: int | None = 0
    """The least weight that was trained and tested on, or None if negative ones were too."""
    least_value: int | None = 0
    """The same, for the parameters that are integers."""
    refused: list[Feature] = []
    """The function has no answer to a graph that has any of these."""

    def names(self, *kinds: Kind) -> list[str]:
        """Return the names of the parameters of these kinds."""
        return [name for name, kind in self.parameters if kind in kinds]

    def outline(self) -> str:
        graph = "a directed graph" if self.is_directed else "an undirected graph"
        words = {"graph": graph, "node": "a node", "number": "an integer", "values": "a list"}
        given = ", ".join(f"{name} ({words[kind]})" for name, kind in self.parameters)
        return f"{given}, and gives {'a list by node' if self.answer == 'by node' else 'one value'}"

    def is_like(self, other: "GraphSignature") -> bool:
        """Return whether both take and give the same, whatever they call the graph."""

        def shape(own: GraphSignature) -> object:
            named = [(kind, name * (kind != "graph")) for name, kind in own.parameters]
            return named, own.is_directed, own.answer == "by node"

        return shape(self) == shape(other)


@dataclass(frozen=True, eq=False)
class GraphProblem:
    """A graph, and by name the other arguments: each an integer, or an array by node."""

    graph: Graph
    given: Mapping[str, Any] = field(default_factory=dict)

    def arguments(self, signature: GraphSignature) -> dict[str, Any]:
        """Return what the function is called with."""
        found = {name: np.asarray(value).tolist() for name, value in self.given.items()}
        return found | {signature.names("graph")[0]: self.graph.to_networkx()}

    def texts(self, signature: GraphSignature) -> list[str]:
        """Return each argument as it is typed."""
        edges = (f"{a}-{b}" + f"={weight}" * (weight != 1) for a, b, weight in self.graph.edges)
        texts = {name: ",".join(map(str, np.ravel(v))) for name, v in self.given.items()}
        graph = f"{self.graph.count}:{','.join(edges)}"
        return [texts.get(name, graph) for name, _ in signature.parameters]

    def line(self, signature: GraphSignature) -> str:
        """Return the arguments of `run` for this problem, such as `3:0-1,1-2=5 0`."""
        return " ".join(text or "''" for text in self.texts(signature))


class GraphBatch:
    """Several problems as one graph, so that a rule runs on all at once.

    Problem k has the nodes from `starts[k]` on. `columns` holds what a node is given: `node`, which
    is its number in its own graph; `n`; and each parameter, a marked node as a 1 there.
    """

    def __init__(self, signature: GraphSignature, problems: Sequence[GraphProblem]) -> None:
        self.problems, graphs = problems, [problem.graph for problem in problems]
        self.counts = np.array([graph.count for graph in graphs])
        self.starts = np.append(0, self.counts.cumsum())
        self.graph = graphs[0] if len(graphs) == 1 else self._union(graphs)
        node = np.arange(self.starts[-1]) - self.starts[:-1].repeat(self.counts)
        self.columns: dict[str, Ints] = {"node": node, "n": self.counts.repeat(self.counts)}
        for name, kind in signature.parameters:
            values: Any = [problem.given.get(name) for problem in problems]
            if kind == "values":
                self.columns[name] = np.concatenate(values).astype(np.int64)
            elif kind != "graph":
                spread = np.array(values, np.int64).repeat(self.counts)
                self.columns[name] = 1 * (node == spread) if kind == "node" else spread
        self.constants = {"n": self.counts} | {
            name: np.array([problem.given[name] for problem in problems], np.int64)
            for name in signature.names("number")
        }
        """What is the same at every node, by problem."""

    def _union(self, graphs: Sequence[Graph]) -> Graph:
        shifts = self.starts[:-1].repeat([len(graph.tails) for graph in graphs])
        tails, heads, weights = (
            np.concatenate(parts)
            for parts in zip(*((g.tails, g.heads, g.weights) for g in graphs), strict=True)
        )
        count = int(self.starts[-1])
        return Graph(count, tails + shifts, heads + shifts, weights, graphs[0].is_directed)

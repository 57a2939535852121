"""Gather the nodes and edges that a file lists, and number them."""

import re
from array import array
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.types import Ints
from spacetime.graphs.arguments import require_graph_size, without_twins
from spacetime.graphs.problems import Graph

_FLOAT = re.compile(r"\d+\.\d*([eE][-+]?\d+)?")


@dataclass(frozen=True)
class GraphFile:
    graph: Graph
    names: list[str] | None
    """What the file calls each node, unless that is its number."""


class ListedGraph:
    """Nodes that are all whole numbers keep them. Others are numbered as they first occur."""

    def __init__(self, path: str) -> None:
        self.path, self.names = path, dict[str, int]()
        """The nodes that are not numbers, each with its code, which is below 0."""
        self._nodes, self._edges = array("q"), array("q")
        """A code and a line for each node that is listed alone; two codes, a weight and a line."""

    def _code(self, name: str) -> int:
        if name.isdecimal() and len(name) < 18:
            return int(name)
        if _FLOAT.fullmatch(name) and float(name).is_integer() and float(name) < 2**53:
            return int(float(name))  # numpy and pandas write whole numbers so
        return self.names.setdefault(name, -1 - len(self.names))

    def node(self, name: str, line: int) -> None:
        self._nodes.extend((self._code(name), line))

    def edge(self, tail: str, head: str, weight: str, line: int) -> None:
        self._edges.extend((self._code(tail), self._code(head), self._weight(weight, line), line))

    def edges(self, rows: Ints) -> None:
        """Add edges between numbered nodes: rows of a tail, a head, a weight and a line."""
        self._edges.frombytes(rows.astype(np.int64).tobytes())
        limits.require(len(self._edges) // 4, limits.EDGES, "edges in a graph")

    def _table(self) -> tuple[Ints, Ints]:
        nodes, edges = (np.frombuffer(listed, np.int64) for listed in (self._nodes, self._edges))
        return nodes.reshape(-1, 2), edges.reshape(-1, 4)

    def first_lines(self) -> dict[int, int]:
        """Return the line on which each code first occurs, in that order."""
        nodes, edges = self._table()
        every = np.vstack([nodes, np.column_stack([edges[:, :2].ravel(), edges[:, 3].repeat(2)])])
        every = every[np.argsort(every[:, 1], kind="stable")]
        return dict(every[np.sort(np.unique(every[:, 0], return_index=True)[1])].tolist())

    def _weight(self, text: str, line: int) -> int:
        try:
            if abs(value := Decimal(text)) <= limits.MAGNITUDE and value == int(value):
                return int(value)
        except ArithmeticError:
            pass
        cause = (
            f"a weight is an integer, and this is {shorten(text)!r}. Scale and round the weights"
        )
        raise SpacetimeError(cause, f"{self.path}:{line}")

    def whole(self, *, is_directed: bool) -> GraphFile:
        (nodes, edges), names = self._table(), None
        tails, heads, weights, lines = edges.T
        count = int(max(nodes[:, 0].max(initial=-1), edges[:, :2].max(initial=-1))) + 1
        if self.names:
            codes, spelt = np.array([*self.first_lines()]), [*self.names]
            names = [spelt[-1 - code] if code < 0 else str(code) for code in codes.tolist()]
            order, count = codes.argsort(), len(codes)
            tails, heads = order[np.searchsorted(codes[order], [tails, heads])]
        try:
            require_graph_size(count, len(tails))
        except SpacetimeError as error:
            raise SpacetimeError(f"{error.cause}. Number the nodes from 0", self.path) from None
        graph = Graph(count, tails.copy(), heads.copy(), weights.copy(), is_directed)
        graph, clash = without_twins(graph)
        if clash:
            first, second = lines[list(clash)].tolist()
            cause = f"this edge has another weight on line {first}. Keep one of the two"
            raise SpacetimeError(cause, f"{self.path}:{second}")
        return GraphFile(graph, names)

"""Whatever users hand over as a graph, and beside it, as a problem."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.notation.integers import from_number
from spacetime.core.types import Ints
from spacetime.graphs.problems import Graph, GraphProblem, GraphSignature

INLINE = re.compile(r"(\d{1,12}):(.*)", re.DOTALL)
_EDGE = re.compile(r"(\d{1,12})-(\d{1,12})(?:=(-?\d{1,18}))?")


def to_graph_problem(signature: GraphSignature, given: Sequence[object]) -> GraphProblem:
    """Return the problem with one value for each parameter."""
    if len(given) == 1 and isinstance(given[0], GraphProblem):
        return given[0]
    if len(given) != len(signature.parameters):
        raise SpacetimeError(
            f"found {len(given)} inputs, and the model takes {signature.outline()}"
        )
    named = dict(zip((name for name, _ in signature.parameters), given, strict=True))
    graph = to_graph(named.pop(signature.names("graph")[0]), is_directed=signature.is_directed)
    found: dict[str, Any] = {}
    for name, kind in signature.parameters:
        if kind == "values":
            value: Any = named[name]
            listed = value.replace(",", " ").split() if isinstance(value, str) else value
            found[name] = np.array(
                [_integer(name, k) for k in np.ravel(np.array(listed, object))], int
            )
            if len(found[name]) != graph.count:
                count = len(found[name])
                raise SpacetimeError(
                    f"{name} has {count} values, and the graph {graph.count} nodes"
                )
        elif kind != "graph":
            found[name] = _integer(name, named[name])
        if kind == "node" and not 0 <= found[name] < graph.count:
            nodes = f"has the nodes 0 to {graph.count - 1}" if graph.count else "has no node"
            raise SpacetimeError(f"{name} is {found[name]}, and the graph {nodes}")
    return GraphProblem(graph, found)


def _integer(name: str, value: object) -> int:
    is_text = isinstance(value, str) and re.fullmatch(r"\s*[-+]?\d{1,19}\s*", value)
    found = from_number(int(str(value)) if is_text else value)
    if found is None or abs(found) > limits.MAGNITUDE:
        raise SpacetimeError(f"{name} needs an integer, not {shorten(repr(value))}")
    return found


def to_graph(given: Any, *, is_directed: bool) -> Graph:
    """Return a networkx graph, a scipy sparse matrix, or a text such as `3:0-1,1-2=5` as a graph.

    An undirected graph may stand for a directed one, with each edge both ways.
    """
    if isinstance(given, str):
        given = _text_to_graph(given, is_directed=is_directed)
    elif hasattr(given, "tocoo"):
        given = _matrix_to_graph(given, is_directed=is_directed)
    elif hasattr(given, "adjacency"):
        given = _networkx_to_graph(given)
    elif not isinstance(given, Graph):
        kind = type(given).__name__
        raise SpacetimeError(
            f"a graph is a networkx graph or a scipy sparse matrix, and not {kind}"
        )
    graph: Graph = given
    require_graph_size(graph.count, len(graph.tails))
    if graph.is_directed and not is_directed:
        raise SpacetimeError(
            "this graph is directed, and the model was trained on undirected ones. "
            "Give it undirected, or train on a function that takes a DiGraph"
        )
    return Graph(graph.count, *graph.arcs, True) if is_directed else graph


def require_graph_size(nodes: int, edges: int) -> None:
    limits.require(nodes, limits.NODES, "nodes in a graph")
    limits.require(edges, limits.EDGES, "edges in a graph")


def without_twins(graph: Graph) -> tuple[Graph, tuple[int, int] | None]:
    """Return the graph with each edge once, and two listings of an edge whose weights differ."""
    ends = graph.tails, graph.heads
    first, second = ends if graph.is_directed else (np.minimum(*ends), np.maximum(*ends))
    keys = first * graph.count + second
    if np.diff(np.sort(keys)).all():
        return graph, None
    _, kept, twin = np.unique(keys, return_index=True, return_inverse=True)
    clashes = np.flatnonzero(graph.weights != graph.weights[kept][twin])
    kept_in_order = np.sort(kept)
    tails, heads, weights = (part[kept_in_order] for part in (*ends, graph.weights))
    clash = (int(kept[twin[clashes[0]]]), int(clashes[0])) if len(clashes) else None
    return Graph(graph.count, tails, heads, weights, graph.is_directed), clash


def _text_to_graph(text: str, *, is_directed: bool) -> Graph:
    form = "A graph is typed as its number of nodes and then its edges, as in 3:0-1,1-2=5"
    if not (whole := INLINE.fullmatch(text.strip())):
        raise SpacetimeError(f"{shorten(text)!r} is no graph. {form}")
    count, edges = int(whole[1]), []
    for part in whole[2].replace(",", " ").split():
        if not (edge := _EDGE.fullmatch(part)) or max(int(edge[1]), int(edge[2])) >= count:
            raise SpacetimeError(f"{shorten(part)!r} is no edge among {count} nodes. {form}")
        edges.append((int(edge[1]), int(edge[2]), int(edge[3] or 1)))
    require_graph_size(count, len(edges))
    graph, clash = without_twins(Graph.of_edges(count, edges, is_directed=is_directed))
    if clash:
        raise SpacetimeError("the edge {}-{} is given two weights".format(*edges[clash[0]]))
    return graph


def _weights(values: Any) -> Ints:
    """Return the weights as integers, which they must be."""
    found = np.asarray(values)
    if found.dtype.kind in "iub" and (found.dtype != np.uint64 or not found.size):
        is_whole = (found >= -limits.MAGNITUDE) & (found.astype(np.int64) <= limits.MAGNITUDE)
    elif found.dtype.kind in "fu":
        is_whole = (found == np.floor(found)) & (np.abs(found) <= 2**53)
    else:
        numbers = (from_number(value) for value in np.array(values, object))
        is_whole = np.array([k is not None and abs(k) <= limits.MAGNITUDE for k in numbers], bool)
    if not is_whole.all():
        odd = np.array(values, object)[is_whole.argmin()]
        raise SpacetimeError(f"weights are integers, and one is {odd!r}. Scale and round them")
    return found.astype(np.int64, copy=False)


def _matrix_to_graph(matrix: Any, *, is_directed: bool) -> Graph:
    """Return the graph of the stored entries. A symmetric matrix may be an undirected one."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise SpacetimeError(f"an adjacency matrix is square, and this one is {matrix.shape}")
    rows = matrix.tocsr()
    if not rows.has_canonical_format:
        (rows := rows.copy()).sum_duplicates()
    tails, heads = np.arange(rows.shape[0]).repeat(np.diff(rows.indptr)), rows.indices.astype(int)
    graph = Graph(rows.shape[0], tails, heads, _weights(rows.data), True)
    if is_directed:
        return graph
    halved, clash = without_twins(Graph(graph.count, tails, heads, graph.weights, False))
    return halved if not clash and len(halved.arcs[0]) == len(tails) else graph


def _networkx_to_graph(given: Any) -> Graph:
    if given.is_multigraph():
        raise SpacetimeError("a multigraph has several edges between two nodes. Make it a Graph")
    count = len(given)
    if strangers := [node for node in given if node not in range(count)][:1]:
        raise SpacetimeError(
            f"the nodes must be 0 to {count - 1}, and one is {shorten(repr(strangers[0]))}. "
            "Number them with networkx.convert_node_labels_to_integers"
        )
    nodes, around = zip(*given.adjacency(), strict=True) if count else ((), ())
    tails = np.array(nodes, np.int64).repeat(list(map(len, around)))
    heads = np.fromiter((other for near in around for other in near), np.int64, len(tails))
    weights = _weights([data.get("weight", 1) for near in around for data in near.values()])
    kept = slice(None) if given.is_directed() else tails <= heads
    return Graph(count, tails[kept], heads[kept], weights[kept], given.is_directed())

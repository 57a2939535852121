"""Ten more functions on graphs, from the lists of CLRS-30 and of networkx."""

import math

import networkx as nx

from spacetime import Node


def dijkstra_tree(graph: nx.DiGraph, source: Node) -> list[int]:
    """Each node's least predecessor on a shortest path, or else itself."""
    far = nx.single_source_dijkstra_path_length(graph, source)
    parents = {
        node: [
            k for k, edge in graph.pred[node].items() if far.get(k, -math.inf) + edge["weight"] == d
        ]
        for node, d in far.items()
        if node != source
    }
    return [min(parents.get(node, [node])) for node in graph]


def generations(graph: nx.DiGraph) -> dict[int, int]:
    """Each node's place in a topological order by layers. A graph with a cycle has none."""
    return {node: k for k, layer in enumerate(nx.topological_generations(graph)) for node in layer}


def strong_components(graph: nx.DiGraph) -> dict[int, int]:
    return {node: min(part) for part in nx.strongly_connected_components(graph) for node in part}


def articulation_points(graph: nx.Graph) -> set[int]:
    return set(nx.articulation_points(graph))


def bottlenecks(graph: nx.Graph, source: Node) -> dict[int, int]:
    """The heaviest edge on the way from the source, in a minimum spanning tree."""
    tree = nx.minimum_spanning_tree(graph)
    paths = nx.single_source_shortest_path(tree, source)
    return {
        node: max((tree[a][b]["weight"] for a, b in nx.utils.pairwise(path)), default=0)
        for node, path in paths.items()
    }


def bipartite(graph: nx.Graph) -> bool:
    return nx.is_bipartite(graph)


def component_count(graph: nx.Graph) -> int:
    return nx.number_connected_components(graph)


def independent_set(graph: nx.Graph) -> set[int]:
    """The maximal independent set that takes the nodes in order."""
    chosen: set[int] = set()
    for node in graph:
        if chosen.isdisjoint(graph[node]):
            chosen.add(node)
    return chosen


def path_counts(graph: nx.Graph, source: Node) -> list[int]:
    """How many paths of the fewest hops lead from the source to each node."""
    parents, far = nx.predecessor(graph, source, return_seen=True)
    counts = [0] * len(graph)
    for node in sorted(far, key=far.get):
        counts[node] = sum(counts[parent] for parent in parents[node]) or 1
    return counts


def acyclic(graph: nx.DiGraph) -> bool:
    return nx.is_directed_acyclic_graph(graph)

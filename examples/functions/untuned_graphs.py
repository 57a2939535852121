"""Functions on graphs that were written after the search, which was never changed for them."""

import math

import networkx as nx

from spacetime import Node


def descendants(graph: nx.DiGraph, source: Node) -> set[int]:
    return nx.descendants(graph, source) | {source}


def ego(graph: nx.Graph, centre: Node, radius: int) -> set[int]:
    return set(nx.ego_graph(graph, centre, radius))


def distance(graph: nx.DiGraph, source: Node, target: Node) -> int:
    has_path = nx.has_path(graph, source, target)
    return nx.dijkstra_path_length(graph, source, target) if has_path else -1


def eccentricity(graph: nx.Graph, source: Node) -> int:
    return nx.eccentricity(graph, source)


def nearer_site(graph: nx.Graph, first: Node, second: Node) -> list[int]:
    """1 where the first site is strictly the nearer, as in a Voronoi diagram."""
    a, b = (nx.single_source_dijkstra_path_length(graph, site) for site in (first, second))
    return [int(a.get(node, math.inf) < b.get(node, math.inf)) for node in graph]


def critical_paths(graph: nx.DiGraph, costs: list[int]) -> list[int]:
    """When each job can finish, if it must wait for its predecessors."""
    ends = [0] * len(graph)
    for node in nx.topological_sort(graph):
        ends[node] = costs[node] + max((ends[k] for k in graph.pred[node]), default=0)
    return ends


def eulerian_degrees(graph: nx.DiGraph) -> list[int]:
    return [graph.out_degree(node) - graph.in_degree(node) for node in graph]


def forest(graph: nx.Graph) -> bool:
    return nx.is_forest(graph)


def triangles(graph: nx.Graph) -> dict[int, int]:
    return nx.triangles(graph)


def core_numbers(graph: nx.Graph) -> dict[int, int]:
    return nx.core_number(graph)

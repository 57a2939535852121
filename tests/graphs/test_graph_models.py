"""Functions of graphs, from `train` to `run`. The functions themselves are the truth."""

import copy
import json
import math
import runpy
from functools import cache

import networkx as nx
import numpy as np
import pytest
from zoo import ROOT

import spacetime
from spacetime import GraphLattice, Node, SpacetimeError, minimum, where

FILE = ROOT / "examples/functions/graphs.py"
FUNCTIONS = runpy.run_path(str(FILE))
MORE = runpy.run_path(str(ROOT / "examples/functions/more_graphs.py"))
CONTRACT = ["shortest_paths", "hops", "components", "search_tree", "two_core", "connected"]


@cache
def learned(name):
    return spacetime.train(f"{FILE}:{name}")


def large_graphs(is_directed):
    rng = np.random.default_rng(0)
    for graph in (
        nx.gnm_random_graph(1600, 2400, seed=1, directed=is_directed),
        nx.path_graph(1600, nx.DiGraph if is_directed else nx.Graph),
        nx.barabasi_albert_graph(1600, 2, seed=2),
    ):
        for edge in graph.edges:
            graph.edges[edge]["weight"] = int(rng.integers(0, 500))
        yield graph


def assert_right(model, function):
    own = model.rule.signature
    for graph in large_graphs(own.is_directed):
        inputs = [graph, 3][: len(own.parameters)]
        expected = function(graph.to_directed() if own.is_directed else graph, *inputs[1:])
        if isinstance(expected, set):
            expected = [node in expected for node in graph]
        elif isinstance(expected, dict):
            expected = [expected.get(node, math.inf) for node in graph]
        assert model.predict(*inputs) == np.ravel(expected).tolist()


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.slow] * (n in CONTRACT[1:3])) for n in CONTRACT]
)
def test_a_function_is_learned_and_is_right_on_1600_nodes(name):
    assert learned(name).status == "exact"
    assert_right(learned(name), FUNCTIONS[name])


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    ["bottlenecks", "bipartite", "independent_set", "path_counts", "dijkstra_tree", "acyclic"],
)
def test_a_further_function_is_learned(name):
    assert_right(spacetime.train(MORE[name]), MORE[name])


def wrong_when_large(graph: nx.Graph) -> list[int]:
    return [len(graph[node]) * (len(graph) != 77) for node in graph]


def wrong_on_one_weight(graph: nx.Graph) -> list[int]:
    return [sum(e["weight"] != 4321 for e in graph[node].values()) for node in graph]


def wrong_when_far(graph: nx.Graph, source: Node) -> list[int]:
    far = nx.single_source_shortest_path_length(graph, source, cutoff=len("x" * 20) ** 2)
    return [int(node in far) for node in graph]


@pytest.mark.parametrize("function", [wrong_when_large, wrong_on_one_weight, wrong_when_far])
def test_a_rare_exception_is_found(function):
    graph = GraphLattice()
    if function is wrong_when_far:
        source, reached = graph.input("source"), graph.register("reached")
        graph.define(reached, source | (graph.sum(reached.there) > 0))
    rule = graph.task(reached if function is wrong_when_far else graph.sum(1), function)
    assert spacetime.train(rule, learner="exact").status == "not exact"


def test_no_rule_is_not_exact_and_does_not_run():
    def triangles(graph: nx.Graph) -> dict[int, int]:
        return nx.triangles(graph)

    model = spacetime.train(triangles, budget=1)
    assert model.status == "not exact"
    with pytest.raises(SpacetimeError, match="NOT EXACT"):
        model.predict(nx.complete_graph(3))


def test_the_model_refuses_what_the_function_did(tmp_path):
    spacetime.save_model(learned("two_core"), tmp_path / "m")
    with pytest.raises(SpacetimeError, match="no answer to a graph with loops"):
        spacetime.load_model(tmp_path / "m").run("2:0-0")
    with pytest.raises(SpacetimeError, match="no nodes"):
        learned("connected").predict(nx.Graph())
    with pytest.raises(SpacetimeError, match="never tested on weights below 0"):
        learned("shortest_paths").run("2:0-1=-1", 0)
    assert learned("two_core").predict(nx.Graph()) == []


def test_any_other_domain_needs_the_task(tmp_path):
    def even_only(graph: nx.Graph) -> list[int]:
        if len(graph) % 2:
            raise ValueError("odd")
        return [len(graph[node]) for node in graph]

    spacetime.train(even_only, out=tmp_path / "m")
    with pytest.raises(SpacetimeError, match="--task"):
        spacetime.load_model(tmp_path / "m").run("2:0-1")
    model = spacetime.load_model(tmp_path / "m", task=even_only)
    assert model.run("2:0-1") == "1,1"
    with pytest.raises(SpacetimeError, match="outside the domain"):
        model.run("3:0-1")


def test_an_answer_that_depends_on_the_order_of_edges_is_refused():
    def first_neighbour(graph: nx.Graph) -> list[int]:
        return [next(iter(graph[node]), node) for node in graph]

    with pytest.raises(SpacetimeError, match="no function of the graph"):
        spacetime.load_task(first_neighbour)


def distances(step, start=math.inf):
    graph = GraphLattice(directed=True)
    source, far = graph.input("source"), graph.register("far", start=start)
    graph.define(far, step(graph, source, far))
    return graph.task(far)


@pytest.mark.parametrize(
    ("step", "status"),
    [
        (lambda g, s, d: where(s == 0, g.minimum(g.weight + d.there), 0), "proved"),
        (lambda g, s, d: where(s, 0, minimum(d, g.minimum(g.weight + d.there))), "tested"),
        (lambda g, s, d: where(s, 0, g.minimum(g.weight + d.there, over="out")), "refuted"),
        (lambda g, s, d: where(s, 0, g.minimum(minimum(g.weight, 2**50) + d.there)), "tested"),
    ],
)
def test_a_rule_is_proved_only_where_the_steps_agree(step, status):
    model = copy.copy(learned("shortest_paths"))
    assert spacetime.verify(model, distances(step)).status == status


@pytest.mark.parametrize("name", ["search_tree", "connected"])
def test_the_explanation_is_a_task_that_the_rule_is_proved_against(name, tmp_path):
    spacetime.save_model(learned(name), tmp_path / "m")
    assert "\\min" in spacetime.explain(tmp_path / "m", latex=True).latex
    spacetime.explain(tmp_path / "m", out=tmp_path / "rule.py")
    assert spacetime.verify(tmp_path / "m", tmp_path / "rule.py").status == "proved"


def test_the_matrix_is_the_mirage():
    report = spacetime.analyze(f"{FILE}:search_tree", model=learned("search_tree"))
    assert report.verdict == "mirage"
    assert [(e.name, e.step.growth) for e in report.encodings] == [
        ("matrix", "grows"),
        ("graph", "bounded"),
    ]
    assert "comes with the input" in report.notes[0]


def test_a_function_that_ignores_the_edges_is_no_mirage():
    def is_source(graph: nx.Graph, source: Node) -> set[int]:
        return {source}

    assert spacetime.analyze(is_source).verdict == "undetermined"


def test_every_way_to_give_a_graph_has_one_answer(cli):
    graph = nx.DiGraph()
    graph.add_nodes_from(range(5))
    graph.add_weighted_edges_from([(0, 1, 7), (1, 2, 0), (0, 2, 9), (4, 4, 1), (3, 0, 2)])
    spacetime.save_model(model := learned("shortest_paths"), "m")
    nx.write_graphml(graph, "g.graphml")
    nx.write_edgelist(graph, "dicts.txt")
    nx.write_weighted_edgelist(graph, "plain.edges.gz")
    nx.to_pandas_edgelist(graph)[["weight", "target", "source"]].to_csv("g.csv", sep=";")
    np.savetxt("floats.txt", list(graph.edges(data="weight")))
    for given in (
        "g.graphml",
        "dicts.txt",
        "floats.txt",
        "plain.edges.gz",
        "g.csv",
        "5:0-1=7,1-2=0,0-2=9",
    ):
        assert cli("run", "m", given, 0).out == "0,7,7,inf,inf\n"
    assert cli("run", "m", "--input", "g.csv", 3).out == "2,9,9,0,inf\n"
    assert model.predict(nx.to_scipy_sparse_array(graph), 0) == [0, 7, 7, math.inf, math.inf]
    assert model.run_batch([graph, graph], [2, 4]) == ["inf,inf,0,inf,inf", "inf,inf,inf,inf,0"]
    nx.write_graphml(nx.relabel_nodes(graph, dict(enumerate("vwxyz"))), "named.graphml")
    document = json.loads(cli("run", "m", "named.graphml", "w", "--json").out)
    assert document["answers"] == ["inf,0,0,inf,inf"]
    assert document["nodes"] == list("vwxyz")


GRAPHML = '<graphml>\n<graph edgedefault="directed">\n<node id="a"/>\n{}\n</graph></graphml>'


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("g.txt", "0 1 2\n\n1 2 2.5\n", "g.txt:3: a weight is an integer"),
        ("g.txt", "0 1\n1 2 3 4\n", "g.txt:2: '1 2 3 4' is no edge"),
        ("g.txt", "0 1\n1 2\n2 x\n", "g.txt:3: 'x' is no node"),
        ("g.txt", "0 1\n1 -2\n", "g.txt:2: '-2' is no node"),
        ("g.csv", "a,b\n0,1\n1,2\n", "g.csv:1: 'a' is no node"),
        ("g.csv", "0,1,5\n1,2,1\n0,1,6\n", "g.csv:3: this edge has another weight on line 1"),
        ("g.csv", "from,to,km\n0,1,5\n", "g.csv:1: the third column may be the weight"),
        ("g.csv", "u,v,w\n0,1,5\n1,2,\n", "g.csv:3: this edge has no weight"),
        ("g.csv", "0,1\n#N/A,2\n", "g.csv:2: '#N/A' is no node"),
        ("g.csv", "0;1;1.000\n", "g.csv:1: 1.000 may be in thousands"),
        ("g.csv", "source,target\n", "the file lists no node"),
        ("g.txt", "0 99999999999\n", "too many nodes"),
        ("g.graphml", GRAPHML.format('<edge source="a" target="b"/>'), "g.graphml:4: this edge"),
        ("g.graphml", GRAPHML.format("<edge source=a>"), "g.graphml:4: this is not well-formed"),
        ("g.graphml", GRAPHML.format("<node/>"), "g.graphml:4: this <node> has no id"),
        ("g.graphml", '<!DOCTYPE g [<!ENTITY a "b">]><graphml/>', "entities are not read"),
        ("g.gml", "graph []", "GraphML or an edge list"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(cli, tmp_path, name, text, expected):
    (tmp_path / name).write_text(text)
    result = cli("run", ROOT / "tests/fixtures/format-3-graph.model", name, 0)
    assert result.code == 2
    assert expected in result.err


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ((nx.path_graph("abc"), 0), "the nodes must be 0 to 2"),
        ((nx.MultiDiGraph([(0, 1)]), 0), "multigraph"),
        ((nx.DiGraph([(0, 1, {"weight": 0.5})]), 0), "weights are integers"),
        ((nx.DiGraph([(0, 1, {"weight": 2**70})]), 0), "weights are integers"),
        ((nx.path_graph(3), 3), "source is 3"),
        (([[0, 1], [1, 0]], 0), "a graph is a networkx graph"),
        ((nx.path_graph(3),), "found 1 inputs"),
    ],
)
def test_a_bad_argument_is_refused(inputs, expected):
    with pytest.raises(SpacetimeError, match=expected):
        spacetime.load_model(ROOT / "tests/fixtures/format-3-graph.model").predict(*inputs)


def test_a_directed_graph_is_not_taken_for_an_undirected_one():
    with pytest.raises(SpacetimeError, match="this graph is directed"):
        learned("connected").predict(nx.DiGraph([(0, 1)]))

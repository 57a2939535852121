"""A user's own lattice, adjacency and encoding. The tasks' functions and networkx are the truth."""

import networkx as nx
import numpy as np
import pytest
from zoo import ROOT

import spacetime
from spacetime import (
    Adjacency,
    Array,
    Box,
    Encoding,
    Lattice,
    Layout,
    Spacetime,
    SpacetimeError,
    Task,
    symbols,
)
from spacetime.encodings.hexagons import Hexagonal, StaggeredHexagonal, hexagons
from spacetime.encodings.sequence import sequence
from spacetime.encodings.tree import Heap, tree

TREE = ROOT / "examples/lattices/subtree_parity.py"
FLOOD = ROOT / "examples/lattices/hexagon_flood.py"
n, m, i = symbols("n m i")

RING = """
from spacetime import Array, Encoding, Lattice, Task, symbols


class Ring(Lattice):
    def shape(self, sizes):
        return (sizes["n"],)

    def offset(self, source, target, sizes):
        length = max(sizes["n"], 1)
        return (target - source + length // 2) % length - length // 2


class Backwards(Encoding):
    def cells(self, array, index, sizes):
        return [(sizes["n"] - 1 - index[0],)]


x, y = (Array(name, 2, symbols("n")) for name in "xy")
solve = lambda x: [x[k - 1] & ~x[(k + 1) % len(x)] for k in range(len(x))]
task = Task([x], [y], solve, encodings=[Backwards("ring", Ring())])
"""


class Hub(Adjacency):
    def neighbours(self, cells, sizes):
        return 0 * cells[..., None, :]


class Triangle(Lattice):
    def shape(self, sizes):
        return sizes["n"], sizes["n"]

    def contains(self, cells, sizes):
        return super().contains(cells, sizes) & (cells[..., 1] <= cells[..., 0])


class Diagonal(Encoding):
    def cells(self, array, index, sizes):
        return [index * 2]


@pytest.fixture(scope="module")
def parity():
    return spacetime.train(TREE)


@pytest.mark.parametrize(
    ("space", "sizes"),
    [
        (Spacetime(Box(n), Heap(3)), {"n": 40}),
        (Spacetime(Box(n), Heap()), {"n": 700}),
        (Spacetime(Box(n, m), StaggeredHexagonal()), {"n": 5, "m": 4}),
        (Spacetime(Triangle(), StaggeredHexagonal()), {"n": 6}),
    ],
)
def test_distance_is_the_number_of_hops(space, sizes):
    cells = [
        c
        for c in np.ndindex(space.lattice.shape(sizes))
        if space.lattice.contains(np.array(c), sizes)
    ]
    near = space.adjacency.neighbours(np.array(cells), sizes).tolist()
    graph = nx.from_dict_of_lists(
        {c: map(tuple, some) for c, some in zip(cells, near, strict=True)}
    )
    hops = nx.single_source_shortest_path_length(graph.subgraph(cells), cells[-2])
    found = space.distance(np.array(cells[-2]), np.array(cells), sizes)
    assert found.tolist() == [hops[cell] for cell in cells]


@pytest.mark.parametrize("adjacency", [Hexagonal(), StaggeredHexagonal()])
def test_hexagons_touch_six_others_and_meet_in_threes(adjacency):
    def around(cell):
        return set(map(tuple, adjacency.neighbours(np.array(cell), {}).tolist()))

    for cell in ((4, 4), (5, 4)):
        assert len(around(cell)) == 6
        assert all(len(around(other) & around(cell)) == 2 for other in around(cell))
        assert all(cell in around(other) for other in around(cell))


def test_a_tree_is_learned_and_runs_without_its_task(parity, tmp_path):
    spacetime.save_model(parity, tmp_path / "m")
    bits = np.random.default_rng(0).integers(2, size=1600).tolist()
    assert spacetime.load_model(tmp_path / "m").predict(bits) == parity.task.solve(bits)
    spacetime.explain(tmp_path / "m", out=tmp_path / "rule.py")
    assert spacetime.load_task(tmp_path / "rule.py").solve(bits[:99]) == parity.task.solve(
        bits[:99]
    )


def test_a_tree_shows_the_mirage(parity):
    report = spacetime.analyze(TREE, model=parity)
    assert report.verdict == "mirage"
    assert report.encodings[1].step.radius == 1


def test_steps_on_a_tree_are_proved_and_other_steps_are_tested(parity):
    x, y = Array("x", 2, n), Array("y", 2, n)
    y[i] = x[i] ^ y[2 * i + 1] ^ y[2 * i + 2]
    task = Task([x], [y], parity.task.solve, encodings=[tree([x], [y])])
    own = spacetime.train(task, learner="exact")
    assert spacetime.verify(own).status == "proved"
    found = spacetime.verify(parity, same_as=own)
    assert found.status == "tested"
    assert "constant offsets" in found.obstacles[-1]


@pytest.mark.parametrize("adjacency", [Hub(), Heap(8), Heap(40)], ids=["hub", "8", "40"])
def test_a_hub_or_a_shallow_tree_makes_no_mirage(adjacency):
    x, y = Array("x", 2, n), Array("y", 2, n)
    y[i] = x[n - 1 - i]
    own = Layout("own", Box(n), x[i].at(i), y[i].at(i), adjacency=adjacency)
    report = spacetime.analyze(task := Task([x], [y], None, encodings=[sequence([x], [y]), own]))
    assert report.verdict == "undetermined"
    assert (report.encodings[1].fair is False) == isinstance(adjacency, Hub)
    with pytest.raises(SpacetimeError, match="no automaton can be built"):
        spacetime.train(task, encoding="own", learner="exact")


def test_a_layout_in_python_needs_its_task_and_is_only_tested(cli, tmp_path):
    (tmp_path / "ring.py").write_text(RING)
    assert "run needs --task" in cli("train", "ring.py", "--out", "m").out.replace("\n ", "")
    assert "--task" in cli("run", "m", "0110").err
    assert cli("run", "m", "01101", "--task", "ring.py").out == "00100\n"
    assert cli("explain", "m", "--task", "ring.py", "--out", "rule.py").code == 0
    assert spacetime.load_task("rule.py").solve([0, 1, 1, 0, 1]) == [0, 0, 1, 0, 0]
    assert "exists only as Python" in " ".join(cli("verify", "m", "--task", "rule.py").out.split())
    (tmp_path / "ring.py").write_text(RING.replace('sizes["n"] - 1 - index[0]', "index[0]"))
    assert (
        "has changed since the model was saved" in cli("run", "m", "0110", "--task", "ring.py").err
    )


def test_a_lattice_with_holes_is_learned_on():
    x, y = Array("x", 3, n), Array("y", 3, n)
    task = Task([x], [y], lambda x: [0, *x][:-1], encodings=[Diagonal("edge", Triangle())])
    model = spacetime.train(task, options={"distil": False}, size=6, stages=["merging states"])
    assert model.training.encoding == "edge"
    assert model.predict([1, 2, 0] * 20) == [0, *[1, 2, 0] * 20][:-1]


def test_a_decoder_sees_a_trees_reads_at_the_same_positions_at_every_size(parity):
    from spacetime.nn import Format

    def gaps(size):
        batch = Format(TREE, scratchpad=parity).batch(size=size, count=1, seed=0)
        positions, is_seen = batch["position_ids"][0], batch["attention_mask"][0, 0] == 0
        return set((positions[:, None] - positions)[is_seen].tolist())

    assert gaps(60) <= gaps(12)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        (lambda self, cells, sizes: cells + 1, "must return integers of shape"),
        (lambda self, cells, sizes: cells[..., None, :] / 2, "must return integers of shape"),
        (lambda self, cells, sizes: sizes["k"], "neighbours raised KeyError"),
    ],
)
def test_a_bad_map_is_named(method, expected):
    space = Spacetime(Box(n), type("Bad", (Adjacency,), {"neighbours": method})())
    with pytest.raises(SpacetimeError, match=expected):
        space.distance(np.array([0]), np.array([1]), {"n": 3})


@pytest.mark.slow
@pytest.mark.parametrize("staggered", [False, True])
def test_a_flood_on_hexagons_is_learned(staggered):
    task = spacetime.load_task(FLOOD)
    inputs, outputs = task.signature.inputs, task.signature.outputs
    layout = hexagons(inputs, outputs, staggered=staggered)

    def solve(board):
        cells = [c for c in np.ndindex(np.shape(board)) if board[c[0]][c[1]]] if any(board) else []
        wet, todo = np.zeros(np.shape(board), int), [c for c in cells if board[c[0]][c[1]] == 2]
        left = set(cells) - set(todo)
        while todo:
            wet[cell := todo.pop()] = 1
            near = layout.spacetime.adjacency.neighbours(np.array(cell), {}).tolist()
            todo += (fresh := left.intersection(map(tuple, near)))
            left -= fresh
        return wet

    model = spacetime.train(Task(inputs, outputs, solve, encodings=[layout]))
    board = np.random.default_rng(0).choice(3, (150, 150), p=[0.45, 0.5499, 0.0001]).tolist()
    assert model.predict(board) == solve(board).tolist()

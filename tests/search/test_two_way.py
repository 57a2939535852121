"""Two-way automata from answers, against scipy, networkx and Python's own operations."""

import json
import runpy
from dataclasses import replace
from functools import cache
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from zoo import ROOT, i, in_place, j, m, n

import spacetime
from spacetime import Array, Box, Offsets, SpacetimeError, Task, load_task
from spacetime.automata.rules import ExactRule
from spacetime.core.pictures import snake, spiral, tree_maze

FUNCTIONS = runpy.run_path(str(ROOT / "examples/functions/two_way.py"))
slow = pytest.mark.slow


@cache
def learned(name):
    return spacetime.train(FUNCTIONS.get(name, name), supervision="answers")


def graph_of(passages):
    graph = nx.grid_2d_graph(*passages.shape)
    graph.remove_nodes_from(map(tuple, np.argwhere(~passages).tolist()))
    return graph


def test_spirals_and_snakes_are_paths_and_mazes_are_trees():
    for shape in np.ndindex(9, 9):
        shape = tuple(side + 1 for side in shape)
        assert nx.is_tree(graph_of(tree_maze(*shape, np.random.default_rng(0))))
        for passage, end in (spiral(*shape), snake(*shape)):
            path = nx.shortest_path(graph := graph_of(passage), (0, 0), end)
            assert (nx.is_tree(graph), len(path)) == (True, passage.sum()), shape
            assert passage.mean() > 0.4


def test_the_path_through_a_maze_is_learned_proved_and_saved(tmp_path):
    spacetime.save_model(learned("maze_path"), tmp_path / "m")
    model = spacetime.load_model(tmp_path / "m")
    assert (model.training.method, spacetime.verify(model).status) == ("settling", "proved")
    passages = tree_maze(81, 101, np.random.default_rng(1))
    maze, path = passages.astype(int), np.zeros(passages.shape, int)
    maze[0, 0] = maze[40, 100] = 2
    path[*np.transpose(nx.shortest_path(graph_of(passages), (0, 0), (40, 100)))] = 1
    assert model.predict(maze) == path.tolist()


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("fill_holes", 60),
        ("sort", 200),
        pytest.param("reachable", 120, marks=slow),
        pytest.param("distance_mod_3", 120, marks=slow),
        pytest.param("nearest_mark", 320, marks=slow),
        pytest.param("subtract", 1000, marks=slow),
        pytest.param("rule110", 300, marks=slow),
        pytest.param("life", 60, marks=slow),
    ],
)
def test_it_is_exact_on_far_longer_inputs(name, size):
    (row,) = spacetime.evaluate(learned(name), [size], count=12).rows
    assert (learned(name).training.exact, row.exact, row.adversarial.exact) == (True, 1, 1)


@pytest.mark.parametrize("name", ["maze_path", "sort"])
def test_its_explanation_is_a_task_with_the_same_answers(name, tmp_path):
    (tmp_path / "t.py").write_text(spacetime.explain(model := learned(name)).source)
    task, rng = load_task(tmp_path / "t.py"), np.random.default_rng(0)
    for _ in range(5):
        sample = model.task.sampled(model.signature.equal_sizes(9), rng)
        given = sample.inputs[0] if sample else rng.integers(2, size=20)
        answers = [model.predict(given, engine=e) for e in ("events", "unrolled", "ticks")]
        assert answers == [task.solve(given.tolist())] * 3 == [model.task.solve(given.tolist())] * 3


@pytest.mark.parametrize("engine", ["events", "unrolled", "ticks"])
def test_a_rule_that_never_settles_is_an_error(engine):
    model = learned("sort")
    order, *others = model.substrate.registers
    table = order.body.table.copy()
    table[1:, 1:] = 1 - np.eye(2)  # unequal neighbours swap for ever
    order = replace(order, body=spacetime.lookup(table, *order.body.args))
    program = replace(model.substrate.program, registers=(order, *others))
    broken = replace(
        model, substrate=replace(model.substrate, program=program), rule=ExactRule(program)
    )
    assert broken.predict([1, 1, 1], engine=engine) == [1, 1, 1]
    with pytest.raises(SpacetimeError, match="not reached a fixed point after 17 ticks") as error:
        broken.run_batch([[1, 1, 1], [0, 1, 0]], engine=engine)
    assert error.value.problem == 1


@slow
def test_settling_follows_the_adjacency_and_the_wrap():
    offsets = [(0, 1), (0, -1), (1, 0), (-1, 0), (1, -1), (-1, 1)]
    x, y = Array("x", 3, n, m), Array("y", 2, n, m)

    def flood(x):
        x = np.array(x)
        wet = x == 2
        while (
            (more := wet | (x > 0) & np.any([np.roll(wet, o, (0, 1)) for o in offsets], 0)) != wet
        ).any():
            wet = more
        return wet

    hexagons = in_place(Box(n, m, wrap=True), x, y, adjacency=Offsets(offsets))
    model = spacetime.train(Task([x], [y], flood, encodings=hexagons))
    (row,) = spacetime.evaluate(model, [40], count=12).rows
    assert (set(model.substrate.offsets), row.exact, row.adversarial.exact) == (
        {(0, 0), *offsets},
        1,
        1,
    )


@slow
def test_a_rule_that_suits_only_the_sampler_says_so():
    own = load_task("maze_path")
    x, y = Array("x", 3, n, m), Array("y", 2, n, m)
    layout = spacetime.Layout("grid", Box(n, m), x[i, j].at(i, j), y[i, j].at(i, j))
    task = Task([x], [y], own.total_solve, encodings=[layout], sample=own.sample)
    with pytest.warns(match="give the task a domain"):
        model = spacetime.train(task, size=9)
    assert (model.training.exact, spacetime.evaluate(model, [41], count=5).rows[0].exact) == (
        False,
        1,
    )


def between_marks(rng, colours):
    line, (low, high) = np.zeros(20, int), np.sort(rng.choice(20, 2, replace=False))
    line[[low, high]] = colour = rng.choice(colours)
    return {
        "input": [line.tolist()],
        "output": [[int(colour) * int(low <= k <= high) for k in range(20)]],
    }


def test_a_few_examples_in_some_colours_teach_the_others(cli):
    rng = np.random.default_rng(0)
    pairs = {
        "train": [between_marks(rng, [1, 2, 3]) for _ in range(16)],
        "test": [between_marks(rng, [7, 8, 9]) for _ in range(30)],
    }
    Path("fill.json").write_text(json.dumps(pairs))
    made = json.loads(cli("train", "fill.json", "--out", "m", "--json").out)
    assert (made["accuracy"], made["held_out"] > 20, "renaming" in made["method"]) == (
        1,
        True,
        True,
    )


@slow
def test_floods_in_two_directions_teach_all_four(tmp_path):
    rng = np.random.default_rng(0)

    def pair(size, source):
        picture = (rng.random((size, size)) < 0.75).astype(int)
        picture[source] = 2
        return {"input": picture.tolist(), "output": FUNCTIONS["reachable"](picture.tolist())}

    pairs = {
        "train": [pair(4, (0, 0)) for _ in range(30)],
        "test": [pair(15, (14, 14)) for _ in range(20)],
    }
    (tmp_path / "flood.json").write_text(json.dumps(pairs))
    training = spacetime.train(tmp_path / "flood.json", budget=100).training
    assert (training.accuracy, "mirroring" in training.method) == (1, True)


@slow
def test_a_stack_is_learned_from_the_values_of_formulas():
    model = spacetime.train("modular_brackets", supervision="answers", size=40)
    text = "(1-2*" * 60 + "3" + "+4)*2" * 60
    assert (model.training.method, model.run(text)) == ("a stack", str(eval(text) % 5))

"""A domain in the notation, against Python's, and through the model file."""

from itertools import product
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from zoo import ROOT

import spacetime
from spacetime import Array, Domain, Problem, SpacetimeError, Task, symbols
from spacetime.core.mutation import mutate
from spacetime.core.sampling import every_problem, random_problem

BUNDLED = "maze_path missing_duplicate modular_arithmetic modular_brackets solve_equation"
SOURCE = """
from spacetime import *
n, i = symbols("n i")
x, y, ones = Array("x", 2, n), Array("y", 2, n), Array("ones", int, n)
valid = Array("valid", 2, 1)
y[i] = y[i - 1] | x[i]
ones[i] = ones[i - 1] + x[i]
valid[0] = ones[n - 1] == 1
line = Layout("line", Box(n), x[i].at(i), y[i].at(i))
task = Task([x], [y], None, encodings=[line], domain=Domain(valid, "Just one 1."{}))
"""


@pytest.mark.parametrize("name", [*BUNDLED.split(), "stack_manipulation"])
def test_a_bundled_domain_is_written_as_its_python_has_it(name):
    task, rng, seen = spacetime.load_task(name), np.random.default_rng(1), set()
    signature, domain = task.signature, task.signature.domain
    for lengths in product(range(5 if name == "maze_path" else 12), repeat=len(signature.sizes)):
        sizes = dict(zip(signature.sizes, lengths, strict=True))
        if not (problems := every_problem(signature, sizes, 2000)):
            parents = np.array([random_problem(task, sizes, rng).flat for _ in range(30)])
            rows = np.vstack([parents, mutate(signature, sizes, parents, 300, rng)])
            problems = Problem.of_rows(signature, sizes, rows)
        expected = [domain.test(*(values.tolist() for values in p.inputs)) for p in problems]
        assert domain.verdicts(problems) == expected
        seen.update(expected)
    assert seen == {True, False}


def test_the_model_file_checks_it_with_no_task(cli):
    Path("step.py").write_text(SOURCE.format(""))
    assert cli("train", "step.py", "--learner", "exact", "--out", "m").code == 0
    assert cli("run", "m", "0010").out == "0011\n"
    for word in ("0110", "000", ""):
        result = cli("run", "m", word)
        assert result.code == 2
        assert "outside the task's domain: just one 1" in result.err


def test_a_saved_domain_still_opens(cli):
    fixture = ROOT / "tests/fixtures/format-3-domain.model"
    assert cli("run", fixture, "010").out == "011\n"
    assert "just one 1" in cli("run", fixture, "011").err


def test_a_test_that_differs_is_an_error(cli):
    Path("step.py").write_text(SOURCE.format(", test=any"))
    result = cli("train", "step.py", "--learner", "exact", "--out", "m")
    assert result.code == 2
    assert "recurrences refuse 11, and its test does not" in result.err


def test_a_domain_is_one_defined_bit():
    x, y = (Array(name, 2, symbols("n")) for name in "xy")
    with pytest.raises(SpacetimeError, match="one bit"):
        Domain(y)
    with pytest.raises(SpacetimeError, match="never defined"):
        Task([x], [y], list, domain=Array("valid", 2, 1))


def test_any_drawing_gets_a_shortest_path():
    model, rng = spacetime.train("shortest_path", learner="exact"), np.random.default_rng(0)
    for _ in range(60):
        maze = (rng.random((6, 7)) < 0.75).astype(int)
        start, goal = (divmod(int(k), 7) for k in rng.permutation(42)[:2])
        maze[start], maze[goal] = 2, 3
        passages = nx.grid_2d_graph(6, 7).subgraph(map(tuple, np.argwhere(maze).tolist()))
        path = passages.subgraph(
            map(tuple, np.argwhere(model.predict(maze, engine="unrolled")).tolist())
        )
        if nx.has_path(passages, start, goal):
            assert len(path) == nx.shortest_path_length(passages, start, goal) + 1
            assert nx.has_path(path, start, goal)
        else:
            assert len(path) == 0

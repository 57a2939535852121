"""Exports, run in the real bgolly and read back through their legends."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from zoo import TASKS, i, j, m, n

import spacetime
from spacetime import Array, Box, Layout, SpacetimeError, Task
from spacetime.core.notation.signatures import flatten
from spacetime.core.sampling import random_problem
from spacetime.files.golly import write_golly

needs_golly = pytest.mark.skipif(not shutil.which("bgolly"), reason="needs Golly's bgolly")


def read_pattern(text):
    rows, body = [[]], "".join(line for line in text.splitlines() if line[0] not in "#x")
    for count, block, letter in re.findall(r"(\d*)([p-y]?)([A-X.$bo])", body):
        if letter == "$":
            rows += [[] for _ in range(int(count or 1))]
        else:
            state = 24 * (ord(block or "o") - ord("o")) + ord(letter) - ord("A") + 1
            rows[-1] += [0 if letter == "." else state] * int(count or 1)
    return rows


def run_in_golly(pattern):
    pattern = Path(pattern)
    legend, end = json.loads(pattern.with_suffix(".json").read_text()), pattern.with_name("end.rle")
    command = ["bgolly", "-a", "RuleLoader", "-s", f"{pattern.parent}/", "-q", "-q"]
    subprocess.run([*command, "-m", str(legend["generations"]), "-o", end, pattern], check=True)
    grid = read_pattern(end.read_text())
    return [
        at["value"]
        if "value" in at
        else legend["states"][grid[at["row"]][at["column"]]][at["field"]]
        for places in legend["outputs"].values()
        for at in places
    ]


@needs_golly
def test_the_learned_binary_multiplier_multiplies_in_golly(cli, trained):
    spacetime.save_model(trained("binary_multiply"), "m")
    a, b = 0xDEADBEEF, 0xC0FFEE
    export = cli("export", "m", f"{a:b}", f"{b:b}", "--format", "golly", "--out", "golly", "--json")
    bits = run_in_golly(json.loads(export.out)["pattern"])
    assert sum(bit << place for place, bit in enumerate(bits)) == a * b


@needs_golly
@pytest.mark.parametrize(
    "name",
    ["add", "parity", "maze", "life", "cyclic", "subsequence", "mirrored_prefix", "prepared_grid"],
)
def test_golly_agrees_with_solve(trained, name, tmp_path):
    model = trained(name, "exact")
    sizes = dict(zip(model.signature.sizes, (11, 6), strict=False))
    problem = random_problem(model.task, sizes, np.random.default_rng(1))
    found = run_in_golly(write_golly(model, tmp_path, problem).pattern)
    assert found == flatten(model.task.answer(problem)).tolist()


@needs_golly
@pytest.mark.parametrize("wrap", [False, True, (True, False), (False, True)])
def test_a_layout_with_empty_margins(wrap, tmp_path):
    x, y = Array("x", 2, n, m), Array("y", 2, n, m)
    y[i, j] = x[i, j] ^ y[i - 1, j]
    placements = (array[i, j].at(i + 2, j + 3) for array in (x, y))
    layout = Layout("framed", Box(n + 3, m + 3, wrap=wrap), *placements)
    task = Task([x], [y], lambda x: np.cumsum(x, 0) % 2, encodings=[layout])
    problem = random_problem(task, {"n": 5, "m": 6}, np.random.default_rng(1))
    pattern = write_golly(spacetime.train(task, learner="exact"), tmp_path, problem).pattern
    assert run_in_golly(pattern) == flatten(task.answer(problem)).tolist()
    # The legend fits the starting pattern too.
    states = json.loads(Path(pattern).with_suffix(".json").read_text())["states"]
    start = [row for row in read_pattern(Path(pattern).read_text()) if any(row)]
    assert [[states[state]["x"] for state in row] for row in start] == problem.inputs[0].tolist()


def test_nothing_is_written_if_the_model_gives_no_answer(trained, tmp_path, monkeypatch):
    def refuse(*_):
        raise SpacetimeError("no answer")

    model = trained("parity", "exact")
    monkeypatch.setattr(type(model), "answers", refuse)
    with pytest.raises(SpacetimeError, match="no answer"):
        write_golly(model, tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("multiply", "256 states"),
        ("cube", "2 axes"),
        ("wide_majority", "radius of 1"),
        ("flood_then_count", "clock"),
    ],
)
def test_the_limit_that_is_passed_is_named(trained, name, limit, tmp_path):
    with pytest.raises(SpacetimeError, match=limit):
        write_golly(trained(name, "exact"), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_tasks_name_cannot_leave_the_folder_or_write_the_rule(tmp_path):
    task = TASKS["parity"]()
    task.name = "../x\n@TABLE"
    export = write_golly(spacetime.train(task, learner="exact"), tmp_path)
    assert Path(export.rule).parent == tmp_path
    assert "@TABLE" not in Path(export.rule).read_text()


@needs_golly
@pytest.mark.parametrize(
    ("name", "settings", "given", "answer"),
    [("sort", {"values": 2}, "1011010", "0001111"), ("maze", {}, "..#./#.#./...#", "110001001110")],
)
def test_a_learned_two_way_rule_settles_in_golly(name, settings, given, answer, tmp_path):
    model = spacetime.train(name, settings=settings, supervision="answers", size=6)
    pattern = spacetime.export(model, given, out=tmp_path).pattern
    assert "".join(map(str, run_in_golly(pattern))) == answer

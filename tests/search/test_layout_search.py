"""The layout search: what it finds from a function or a file, and what it says when it fails."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from zoo import ROOT, i, n

import spacetime
from spacetime import Array, Box, Layout, Task, load_task
from spacetime.analysis.fairness import check_fairness
from spacetime.layouts.proposals import proposed_layouts

BASICS = ROOT / "examples/functions/basics.py"
QUICK = {"options": {"distil": False, "attempts": 1}, "size": 7}


def write_rows(rows, path="rows.jsonl"):
    Path(path).write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def look_ahead(word):
    return "".join(max(word[k : k + 2]) for k in range(len(word)))


def twice(word):
    return word + word[::-1]


def without_runs(word):
    return re.sub(r"(.)\1+", r"\1", word)


def sparse(word) -> bool:
    return bool(re.fullmatch("(abc|cab)*", word))


@pytest.mark.parametrize("function", [look_ahead, twice, without_runs, sparse])
def test_a_function_is_learned_exactly_at_length(function):
    model = spacetime.train(function, settings={"symbols": "abc"}, **QUICK | {"size": 9})
    rng = np.random.default_rng(0)
    words = ["", "cababc" * 99, *("".join(rng.choice([*"abc"], k)) for k in (1, 2, 499, 500))]
    expected = [{True: "accept", False: "reject"}.get(y, y) for y in map(function, words)]
    assert (model.training.exact, [model.run(word) for word in words]) == (True, expected)


def test_merging_finds_the_fewest_states_and_the_direction_that_needs_them():
    model = spacetime.train(f"{BASICS}:luhn", **QUICK)
    assert max(len(register.array.alphabet) for register in model.substrate.registers) == 20
    assert model.run("79927398713") == "accept"


def test_a_named_layout_is_tried_with_its_verdict_at_the_other_end():
    x, y = Array("x", 2, n), Array("y", 2, 1)
    line = Layout("line", Box(n), x[i].at(i), y[0].at(n - 1))
    # Forwards this needs 64 states, and backwards 9.
    task = Task([x], [y], lambda x: x[-7:-6] == [1], encodings=[line], show="verdict")
    model = spacetime.train(task, stages=["merging-states"], **QUICK | {"size": 16})
    assert model.training.encoding == "line-answer-first"
    assert model.training.trials[0].offsets == [(1,)]
    assert model.training.exact


@pytest.mark.parametrize("name", ["multiply", "luhn"])
def test_the_candidates_are_fair(name):
    task = load_task(f"{BASICS}:{name}", **{"multiply": {"base": 2}}.get(name, {}))
    for layout in list(proposed_layouts(task, ()))[::3]:
        assert not check_fairness(task, layout).faults, layout


def test_a_counter_is_not_called_exact_and_the_nearest_layouts_are_listed(cli):
    Path("f.py").write_text("def more(w) -> bool:\n    return w.count('1') > w.count('0')\n")
    flags = "--set", "symbols=01", "--size", 8, "--stage", "merging-states"
    text = " ".join(cli("train", "f.py:more", "--out", "m", *flags).out.split())
    assert "NOT EXACT" in text
    assert "as where a count has to be kept" in text
    assert "--budget" not in text


def test_from_rows_to_a_model_that_the_function_confirms(cli):
    drawn = cli("sample", f"{BASICS}:add", "--size", 5, "--count", 4000).out
    Path("rows.jsonl").write_text(drawn)
    made = json.loads(cli("train", "rows.jsonl", "--out", "m", "--json").out)
    assert (made["exact"], made["questions"], made["longest"]["size"]) == (True, [], 5)
    assert made["chance"] < 0.01 < made["parameters"] < 100
    assert made["layout"].startswith('Layout("line", Box(maximum(n, m) + 1), a[i].at(i)')
    assert cli("run", "m", 10**700 - 1, 1).out == f"{10**700}\n"
    scored = cli("evaluate", "m", "--task", f"{BASICS}:add", "--sizes", 200, "--json").out
    assert json.loads(scored)["rows"][0]["exact"] == 1


def test_what_the_rows_leave_open_is_asked(cli):
    rows = spacetime.sample(f"{BASICS}:running_sum", size=6, count=3000)
    # No row has a 9 after a sum of 3.
    kept = [
        row for row in rows if ("3", "9") not in zip(row["result"], row["digits"][1:], strict=False)
    ]
    model = spacetime.train(write_rows(kept), options={"distil": False})
    assert model.training.questions == ["39"]


@pytest.mark.parametrize("learner", ["lstm", "sft"])
def test_a_baseline_trains_from_a_file_and_keeps_to_the_budget(learner, cli):
    path = write_rows(spacetime.sample(f"{BASICS}:squeeze", size=4, count=100))
    model = spacetime.train(path, learner=learner, options={"steps": 10**8, "width": 8}, budget=0.5)
    assert model.training.examples + model.training.held_out == 100


def test_a_search_that_is_interrupted_resumes_to_the_same_model(tmp_path):
    def majority(word) -> bool:
        return word.count("1") > word.count("0")

    how = {"settings": {"symbols": "01"}, "size": 5, "options": {"attempts": 2, "distil": False}}
    how |= {"stages": ["merging-states", "net"], "layouts": ["line-answer-last", "chart"]}
    stages = []

    def interrupt(what, done, total):
        if what == "training a net":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        spacetime.train(majority, checkpoint=tmp_path / "c", progress=interrupt, **how)
    note = lambda what, *_: stages.append(what)  # noqa: E731
    resumed = spacetime.train(majority, checkpoint=tmp_path / "c", progress=note, **how)
    assert stages[:2] == ["resuming from the checkpoint", "a net on chart"]
    assert resumed.training.trials == spacetime.train(majority, **how).training.trials


def test_analyze_and_discover_take_a_function_and_only_observe():
    def add(a: int, b: int, base: int = 2) -> int:
        return a + b

    report = spacetime.analyze(add)
    assert (report.verdict, report.evidence) == ("mirage", "observed")
    assert "step diameter 1, for a learned algorithm, tested to n=1,600" in report.notes[-1]
    assert spacetime.discover(f"{BASICS}:running_sum").layouts[0].diameter == 1
    report = spacetime.analyze(f"{BASICS}:divide_by_7")  # its line is the sequence itself
    assert (report.verdict, report.evidence) == ("local", "observed")

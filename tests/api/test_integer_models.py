"""A model with integer arrays, from training to every output."""

import re
from functools import cache
from math import inf
from pathlib import Path

import numpy as np
import pytest
from integer_tasks import TASKS
from PIL import Image
from zoo import ROOT

import spacetime
from spacetime import SpacetimeError
from spacetime.core.conversion import to_problem
from spacetime.core.notation.signatures import flatten
from spacetime.core.sampling import uniform_problem
from spacetime.core.scratchpads import problem_to_scratchpad, scratchpad_to_parts


@cache
def compiled(name):
    return spacetime.train(TASKS[name](), learner="exact")


def drawn(signature):
    rng = np.random.default_rng(0)
    return [uniform_problem(signature, signature.equal_sizes(n), rng) for n in (1, 2, 5, 5, 12)]


def flat(answers):
    return [flatten(answer).tolist() for answer in answers]


@pytest.mark.parametrize("name", TASKS)
def test_a_saved_model_gives_the_answers_of_solve(name, tmp_path):
    spacetime.save_model(compiled(name), tmp_path / "a.model")
    model, task = spacetime.load_model(tmp_path / "a.model"), TASKS[name]()
    problems = drawn(task.signature)
    assert flat(model.answers(problems)) == flat(map(task.answer, problems))


@pytest.mark.parametrize("name", TASKS)
def test_explain_writes_a_task_that_gives_the_answers_of_solve(name, tmp_path):
    spacetime.explain(compiled(name), out=tmp_path / "explained.py")
    explained, task = spacetime.load_task(tmp_path / "explained.py"), TASKS[name]()
    problems = drawn(task.signature)
    assert flat(map(explained.answer, problems)) == flat(map(task.answer, problems))


@pytest.mark.parametrize(
    "given",
    ["-inf,-3,12,4,inf", "-INF, \u22123 +12 4.0 \u221e", [-inf, -3, 12, 4, inf]],
)
def test_integers_and_inf_are_read_and_printed(given):
    assert compiled("running_maximum").run(given) == "-inf,-3,12,12,inf"


def test_a_large_integer_beside_inf_is_not_rounded():
    assert compiled("running_maximum").predict([2**61 + 1, inf]) == [2**61 + 1, inf]


@pytest.mark.parametrize(
    "given", ["1,2.5", "1,nan", f"1,{2**62 + 1}", [1, 2**70], [0.5], [2**62 + 1]]
)
def test_what_is_no_integer_in_range_is_refused(given):
    with pytest.raises(SpacetimeError, match=r"the integers|needs integers"):
        to_problem(TASKS["running_maximum"]().signature, [given])


def test_a_net_on_steps_is_told_what_will_work():
    with pytest.raises(SpacetimeError, match="--learner exact"):
        spacetime.train(TASKS["running_majority"]())


def test_golly_refuses_and_nothing_is_written(tmp_path):
    with pytest.raises(SpacetimeError, match=r"integer arrays.*format html"):
        spacetime.export(compiled("running_majority"), out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_run_is_drawn(tmp_path):
    spacetime.animate(compiled("distance_to_a_one"), "00100", out=tmp_path / "run.gif")
    with Image.open(tmp_path / "run.gif") as picture:
        assert picture.n_frames > 2


def test_run_takes_a_negative_number_for_an_input(cli):
    spacetime.save_model(compiled("running_maximum"), "a.model")
    assert cli("run", "a.model", "--engine", "unrolled", "-3,-5,4").out == "-3,-3,4\n"
    assert cli("run", "a.model", "-inf", "--inexact").out == "-inf\n"
    assert "No such option" in cli("run", "a.model", "-3", "--typo").err
    assert "requires an argument" in cli("run", "a.model", "-3", "--engine").err


def test_a_scratchpad_has_a_token_for_each_integer():
    task = TASKS["distance_to_a_one"]()
    line = problem_to_scratchpad(task, to_problem(task.signature, ["01"]))
    assert sorted(scratchpad_to_parts(task.signature, line)[1]) == ["0", "0", "1", "inf"]


def test_the_example_in_the_docs(cli):
    page = (ROOT / "docs/reference/notation.md").read_text()
    Path("since.py").write_text(re.search(r"```python\n(# since.py.*?)```", page, re.S)[1])
    cli("train", "since.py", "--learner", "exact", "--out", "since.model")
    assert cli("run", "since.model", "0010001").out in page

"""Every example runs, at a small size, and prints what it is there to show."""

import json
import runpy
import shlex
import subprocess
import sys

import numpy as np
import pytest
from zoo import ROOT

from spacetime import load_task
from spacetime.core.agreement import find_disagreement
from spacetime.core.sampling import mixed_problems

EXAMPLES = {
    "any_lattice": ("--only hops --seeds 1 --nodes 40", "1 of 1"),
    "arc": ("types", "100.0% of 1 test pairs"),
    "atlas": ("--only cycle_navigation --lengths 41 --seconds 0", "| local | line |"),
    "chain_of_thought": (
        "--learners icot --count 16 --size 2 --option steps=4 --option depth=1 --option heads=1",
        "dependencies missed",
    ),
    "chart_picture": ("--out chart.png", "Wrote chart.png"),
    "demo": ("--digits 300", "(observed): mirage"),
    "flare": ("--only first --count 300 --tests 20 --budget 20", "1 of 1 at 99.9%"),
    "from_answers": ("--groups lines --only parity --seeds 1", "proved"),
    "from_functions": ("--groups survey --only first", "1 of 1 exact"),
    "gallery": ("--only parity --out site", "index.html, with 1 task"),
    "languages": ("--languages anbn --sizes 16 --count 4", "proved"),
    "own_decoder": ("lengths --only reverse --masks local --seeds 1 --steps 2 --count 2", "at 200"),
    "own_tasks": ("--only subsequence", "100% of 20"),
    "paper_table": ("--seeds 1 --count 2 --sizes 16", "1 of 1 seeds"),
    "planted_faults": ("--only 13 --count 10", "1 named rightly"),
    "repertoire": ("--groups two_way --only sort", "rewriting"),
    "two_way": ("--only sort_2 --seeds 1", "1 of 1 exact"),
}


def test_none_is_left_out():
    """The one that downloads a model is run in tests/decoding/test_tokenizers.py."""
    assert {path.stem for path in ROOT.glob("examples/*.py")} == {*EXAMPLES, "pretrained"}


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("examples/hidden_states/*.py")), ids=lambda p: p.stem
)
def test_a_task_files_recurrences_agree_with_its_solve(path):
    task = load_task(path)
    problems = mixed_problems(task, task.signature.equal_sizes(12), 20, np.random.default_rng(0))
    assert find_disagreement(task, problems) is None


@pytest.fixture
def commands_in_process(cli, monkeypatch, capsys):
    """Run `python -m spacetime` here, since each new process would import torch."""
    start = subprocess.run

    def run(command, **how):
        if command[1:3] != ["-m", "spacetime"]:
            return start(command, **how)
        printed, result = capsys.readouterr().out, cli(*command[3:])
        print(printed, end="")
        assert result.code == 0, result.err
        return subprocess.CompletedProcess(command, 0, result.out)

    monkeypatch.setattr(subprocess, "run", run)


@pytest.mark.usefixtures("commands_in_process")
@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name, tmp_path, monkeypatch, capsys):
    flags, expected = EXAMPLES[name]
    pairs = [{"input": [[*[0] * k, k, 0]], "output": [[*[0] * k, 0, k]]} for k in range(1, 10)]
    (tmp_path / "types/move").mkdir(parents=True)
    (tmp_path / "types/move/0.json").write_text(json.dumps({"train": pairs[1:], "test": pairs[:1]}))
    monkeypatch.setattr(sys, "argv", [name, *shlex.split(flags)])
    monkeypatch.setattr(sys, "set_int_max_str_digits", lambda maxdigits: None)
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    assert expected in capsys.readouterr().out

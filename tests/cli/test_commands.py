import json
import random
import re
import signal
import subprocess
import sys
from decimal import Context, Decimal
from pathlib import Path

import pytest
from zoo import BUNDLED

from spacetime import save_model


@pytest.fixture
def multiplier(trained, tmp_path):
    save_model(trained("multiply", "exact"), tmp_path / "multiply.model")
    return tmp_path / "multiply.model"


def test_analyze_has_the_promised_keys(cli):
    document = json.loads(cli("analyze", "add", "--set", "base=2", "--sizes", "8,16", "--json").out)
    assert (document["verdict"], document["verdicts"]["one_shot"]) == ("mirage", "intrinsic")
    line, _ = document["encodings"]
    assert (line["name"], line["fair"], line["one_shot"]["formula"]) == (
        "sequence",
        True,
        "2*n - 1",
    )
    values = [(v["sizes"], v["diameter"], v["radius"]) for v in line["one_shot"]["values"]]
    assert values == [({"n": 8}, 15, 8), ({"n": 16}, 31, 16)]


def test_the_report_fits_a_screen_and_its_next_command_works(cli):
    *plain, hint = cli("analyze", "reverse").out.splitlines()
    assert len(plain) < 7
    assert "--verbose" in hint
    assert not re.search("diameter|baseline|fair|radius", " ".join(plain))
    lines = cli("analyze", "reverse", "--verbose").out.splitlines()
    verdict = next(k for k, line in enumerate(lines) if line.startswith("Next-symbol"))
    assert (verdict <= 24, len(lines) <= 34, max(map(len, lines)) <= 100) == (True, True, True)
    assert any("changes y[" in line for line in lines)
    assert cli(*plain[-1].removeprefix("Next: spacetime ").split()).code == 0
    assert cli("run", "reverse.model", "abca", "cc", "").out == "acba\ncc\n\n"


def test_train_run_and_evaluate(cli):
    training = json.loads(cli("train", "add", "--set", "base=16", "--out", "a/m", "--json").out)
    assert (training["supervision"], training["parameters"] > 0, training["seconds"] > 0) == (
        "steps",
        True,
        True,
    )
    assert cli("run", "a/m", "FF", "1").out == "100\n"
    (row,) = json.loads(cli("evaluate", "a/m", "--sizes", "40", "--count", "7", "--json").out)[
        "rows"
    ]
    assert (row["size"], row["count"], row["exact"], row["per_symbol"]) == (40, 7, 1, 1)


def test_list(cli):
    assert set(BUNDLED) <= {task["name"] for task in json.loads(cli("list", "--json").out)["tasks"]}


@pytest.mark.parametrize(
    "inputs", [["12", "34"], ["12*34"], ["12,34"], ["12", "*", "34"], ["012 34"]]
)
def test_run_reads_its_arguments(cli, multiplier, inputs):
    assert cli("run", multiplier, *inputs).out == "408\n"


@pytest.mark.parametrize(
    "contents",
    [b"12 34\n0 5\n", b"\xef\xbb\xbfa,b\r\n12,34\r\n\r\n,\r\n0,5", b'"12"\t"34"\r 0*5 \r'],
)
def test_run_reads_files_as_people_save_them(cli, multiplier, contents):
    Path("in.csv").write_bytes(contents)
    assert cli("run", multiplier, "--input", "in.csv").out == "408\n0\n"


def test_run_passes_pythons_limit_on_digits_without_torch(multiplier):
    rng = random.Random(0)
    a, b = ("7" + "".join(rng.choices("0123456789", k=count)) for count in (5000, 4400))
    command = [sys.executable, "-X", "importtime", "-m", "spacetime", "run", multiplier, a, b]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout.strip() == str(Context(prec=10_000).multiply(Decimal(a), Decimal(b)))
    assert " torch" not in result.stderr


def test_a_tasks_prints_and_control_characters_stay_out_of_the_way(cli):
    Path("t.py").write_text(
        "from zoo import *\nprint('hello')\ntask = load_task('parity', )\n"
        "task = Task(task.signature.inputs, task.signature.outputs, task.solve, encodings=["
        "Layout('[red]\\x1b[2J', Box(n + 1), *task.encodings[0].placements)])"
    )
    assert json.loads(cli("analyze", "t.py", "--json").out)["verdict"] == "local"
    text = cli("analyze", "t.py").out
    assert ("\x1b" in text, "[red]\\x1b[2J" in text) == (False, True)


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_train_leaves_the_old_model(multiplier, interruption):
    before = multiplier.read_bytes()
    command = [sys.executable, "-m", "spacetime", "train", "multiply", "--out", multiplier]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert "registers" in process.stderr.readline()
        process.send_signal(interruption)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert (multiplier.read_bytes(), list(multiplier.parent.iterdir())) == (before, [multiplier])


def test_new_writes_a_file_that_works_and_never_overwrites(cli):
    assert cli("new", "mine").code == 0
    assert json.loads(cli("analyze", "mine.py", "--json").out)["verdict"] == "mirage"
    assert "Exact" in cli("train", "mine.py", "--out", "m").out
    assert cli("run", "m", 1000, 1).out == "999\n"
    Path("mine.py").write_text("edited")
    assert [cli("new", name).code for name in ("mine", "mine.py", "")] == [2] * 3
    assert Path("mine.py").read_text() == "edited"


def test_a_header_picks_the_columns(cli):
    assert cli("train", "edit_distance", "--learner", "exact", "--out", "m").code == 0
    Path("in.csv").write_text("id,B,A\n7,ACG,A\n8,T,T\n")
    assert cli("run", "m", "--input", "in.csv").out == "1100\n00\n"
    Path("in.csv").write_text("id,B,A\n7,ACG\n")
    assert "in.csv:2: the header has 3 columns" in cli("run", "m", "--input", "in.csv").err

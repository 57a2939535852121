"""Bad input gets one message with the cause and the place, and exit status 2."""

from pathlib import Path

import pytest

from spacetime import save_model

GOOD = """\
from spacetime import *
n, i = symbols("n i")
x, y = Array("x", 2, n), Array("y", 2, n)
y[i] = y[i - 1] ^ x[i]
def solve(x):
    return [sum(x[: k + 1]) % 2 for k in range(len(x))]
line = Layout("line", Box(n), x[i].at(i), y[i].at(i))
task = Task([x], [y], solve, encodings=[line])
"""
EDITS = [
    ("^ x[i]", "^ ^ x[i]", "t.py:4: syntax error"),
    ("x[i].at(i)", "z[i].at(i)", "t.py:7: the file raised NameError"),
    ("task =", "job =", "t.py: the file defines no `task`"),
    ("task = Task", "task = 3 or Task", "t.py: `task` must be a Task"),
    (
        "y[i - 1]",
        "y[i - 1] ^ y[i + 1]",
        "t.py:4: the recurrences have a cycle at n=2: y[0] needs y[1]",
    ),
    ("y[i - 1] ^", "y[i - 1] +", "t.py:4: y[1] = 2 is out of range (0 to 1) on the input x=11"),
    ("y[i - 1] ^", "y[i - 1] |", "t.py:4: the recurrences disagree with solve on the input x=11"),
    (
        "range(len(x))",
        "range(len(x) + 1)",
        "t.py:5: solve returned [0, 0] on the input x=0: the wrong shape",
    ),
    ("return [", "[", "t.py:5: solve returned None"),
    ("% 2 for", "% x[k] for", "t.py:6: on the input x=0, solve raised ZeroDivisionError"),
    ("y[i - 1] ^ x[i]", "y[i - 1] if x[i] else 0", "t.py:4: `x[i]` has no truth value yet"),
    ("x[i].at(i)", "x[i].at(i, 0)", "t.py:7: x[i].at(i, 0) needs 1 coordinates"),
    ("Box(n)", "Box(n, n, n, n)", "t.py:7: a Box has 1 to 3 axes"),
    ("Box(n)", "Box(i)", "t.py:7: the lattice of line uses i"),
    ("[line]", "[line], hard=lambda n: [([5] * n,)]", "t.py:8: hard gave a bad input: the value 5"),
    ("[line]", "[line], sample=lambda n: 0", "t.py:8: sample raised TypeError"),
    ('"x", 2', '"x", 10**9', "t.py:3: too many values"),
]


def refused(result, message):
    errors = [line for line in result.err.splitlines() if line.startswith("error: ")]
    return (result.code, result.out, len(errors)) == (2, "", 1) and message in errors[0]


@pytest.mark.parametrize("command", [["analyze"], ["train", "--learner", "exact", "--out", "m"]])
@pytest.mark.parametrize(("old", "new", "message"), EDITS)
def test_a_fault_in_a_task_file(cli, command, old, new, message):
    Path("t.py").write_text(GOOD.replace(old, new))
    result = cli(*command, "t.py")
    assert refused(result, message), result.err
    assert not Path("m").exists()


def test_a_layout_that_leaves_an_input_out_is_reported_and_refused(cli):
    Path("t.py").write_text(GOOD.replace("x[i].at(i), ", ""))
    assert "line is unfair: it leaves out x[0]" in cli("analyze", "t.py").out
    assert refused(
        cli("train", "t.py", "--out", "m"), "t.py:7: no automaton can be built: line is unfair"
    )


def test_a_task_file_saved_on_windows(cli):
    Path("t.py").write_bytes(b"\xef\xbb\xbf" + GOOD.replace("\n", "\r\n").encode())
    assert cli("analyze", "t.py").out.startswith("t: local")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("analyze nowhere.py", "neither a file nor a bundled task (add, "),
        ("analyze multiply --set radix=2", "unknown setting 'radix'; it takes base"),
        ("analyze parity --set base=2", "unknown setting 'base'; it takes none"),
        ("analyze multiply --set base=two", "--set base=two: input should be a valid integer"),
        ("analyze multiply --set base", "key=value"),
        ("analyze multiply --sizes 8,x", "whole numbers"),
        ("analyze multiply --sizes 0", "sizes start at 1"),
        ("analyze multiply --sizes 1000000000", "the limit is 4,096"),
        ("train add --out m --option depth=3", "unknown option 'depth'; it takes"),
        ("train add --out m --option window=half", "'reads' or 'full'"),
        ("train add --out m --learner oracle", "neither a file nor a bundled learner"),
        ("train add --out m --device abacus", "'abacus' cannot be used"),
        ("train add --out .", "not a plain file"),
        ("train add --out add.py", "source code"),
        ("run missing 1 2", "missing: there is no such model file"),
        ("run in.txt 1 2", "not a model file"),
        ("run add.model", "give the inputs"),
        ("run add.model 1", "expected 2 inputs (a, b), and found 1"),
        ("run add.model 12 3x4", "'x', symbol 2 of '3x4', is outside the alphabet of b, 0 to 9"),
        ("run add.model 1 2 --engine steam", "the engine is one of"),
        ("run add.model --input in.txt", "in.txt:3: '.', symbol 2"),
        ("run add.model --input latin.txt", "latin.txt:1: this is not UTF-8"),
        ("run add.model --input missing", "cannot read missing"),
        ("evaluate add.model --sizes 10000000000", "the limit is 16,777,216"),
        ("evaluate add.model --sizes 4 --task parity", "but the model has inputs a[n]"),
    ],
)
def test_a_bad_argument(cli, trained, arguments, message):
    save_model(trained("add", "exact"), "add.model")
    Path("in.txt").write_text("1 2\n\n3.5 4\n")
    Path("latin.txt").write_text("1 \u00d7 2", "latin-1")
    result = cli(*arguments.split())
    assert refused(result, message), result.err

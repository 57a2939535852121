import ast
import re
from pathlib import Path

import pytest
from zoo import ROOT

import spacetime
from spacetime import SpacetimeError
from spacetime.core.system.flags import worded
from spacetime.core.system.notices import warn


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("replace it with --force", "replace it with force=True"),
        (
            "no size. --size goes with --supervision answers",
            'no size. size= goes with supervision="answers"',
        ),
        ("Choose another --encoding or --learner", "Choose another encoding= or learner="),
        ("it cannot honour --size 3", "it cannot honour size=3"),
        ("base has no default: give --set base=...", "base has no default: give base=..."),
        ("not tested (--task would test it)", "not tested (task= would test it)"),
    ],
)
def test_python_names_arguments(message, expected):
    assert str(SpacetimeError(message)) == expected
    with pytest.warns(UserWarning, match=re.escape(expected)):
        warn(message)


@pytest.mark.parametrize(
    "message",
    [
        "--force exists, and is not a page",
        "cannot write my --size 3/with --force.html",
        "'run with --net now' is outside the alphabet",
        "solve raised ValueError: call me with --force",
    ],
)
def test_a_users_text_is_left_alone(message):
    assert str(SpacetimeError(message)) == message


def messages(path):
    """Yield the file's strings, but for docstrings. A placeholder becomes x."""
    tree = ast.parse(path.read_text("utf-8"))
    passed = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            passed |= set(node.values)
            yield "".join(p.value if isinstance(p, ast.Constant) else "x" for p in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in passed:
            yield node.value


def test_every_flag_in_a_message_is_reworded():
    paths = [
        path for top in ("spacetime", "learners", "tasks") for path in (ROOT / top).rglob("*.py")
    ]
    texts = [text for path in paths if path.parent.name != "cli" for text in messages(path)]
    left = [text for text in texts if " " in text and re.search(r"(^|[ (])--[a-z]", worded(text))]
    only_for_commands = ("give the inputs, or --input", "Next: x --encoding")
    assert [text for text in left if not text.startswith(only_for_commands)] == []


def test_the_command_line_names_flags_and_results_name_arguments(cli):
    assert (
        cli("new", "t").code == cli("train", "t.py", "--learner", "exact", "--out", "m").code == 0
    )
    assert "(--task would" in cli("evaluate", "m", "--sizes", 2).out.replace("\n  ", " ")
    model = spacetime.load_model(Path("m"))
    model.training.agreement = None
    assert "(task= would test it)" in spacetime.verify(model).assumptions[0]

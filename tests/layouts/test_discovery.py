"""Every proposal is pasted into the task's own file, and analysed there."""

import json
import re
from pathlib import Path

import pytest
from zoo import ROOT

import spacetime
from spacetime.analysis.geometry import Geometry
from spacetime.analysis.one_shot.search import find_dependencies
from spacetime.analysis.one_shot.spread import Diameters

HEAD = """
from itertools import accumulate
from spacetime import Array, Box, Layout, Task, maximum, minimum, symbols, where
"""
LINE = HEAD + 'n = symbols("n")\n'
TABLE = (
    HEAD
    + """
n, m, r, c = symbols("n m r c")
first, second, t = Array("a", 2, n), Array("b", 2, m), Array("t", 3, n, m)
{definitions}
def solve(a, b):
    from collections import defaultdict
    t, n, m = defaultdict(int), len(a), len(b)
    for r, c in {order}:
        t[r, c] = {step}
    return {answer}
task = Task([first, second], [y], solve, encodings=[])
"""
)
FORWARD = "((r, c) for r in range(n) for c in range(m))"

RECURRENCES = {
    "corner": TABLE.format(
        definitions="t[r, c] = (t[r - 1, c] + t[r, c - 1] * second[c] + first[r]) % 3\n"
        'y = Array("y", 3, 1); y[0] = t[n - 1, m - 1]',
        order=FORWARD,
        step="(t[r - 1, c] + t[r, c - 1] * b[c] + a[r]) % 3",
        answer="t[n - 1, m - 1]",
    ),
    "backward, with one word mirrored": TABLE.format(
        definitions="given = first[n - 1 - r] * second[c - 1]\n"
        "t[r, c] = (t[r + 1, c + 1] + t[r, c + 2] + given) % 3\n"
        'y = Array("y", 3, m); y[c] = t[0, m - 1 - c]',
        order=f"reversed(list({FORWARD}))",
        step="(t[r + 1, c + 1] + t[r, c + 2] + a[n - 1 - r] * (c and b[c - 1])) % 3",
        answer="[t[0, m - 1 - c] for c in range(m)]",
    ),
    "a word along the diagonals": TABLE.format(
        definitions="t[r, c] = (t[r, c - 1] + first[r - c] * second[c]) % 3\n"
        'y = Array("y", 3, n); y[r] = t[r, m - 1]',
        order=FORWARD,
        step="(t[r, c - 1] + (r >= c and a[r - c]) * b[c]) % 3",
        answer="[t[r, m - 1] for r in range(n)]",
    ),
    "both ends at once": LINE
    + """
i = symbols("i"); x, y = Array("x", 2, n), Array("y", 2, n)
y[i] = x[i] & x[n - 1 - i]
task = Task([x], [y], lambda x: [a & b for a, b in zip(x, x[::-1])], encodings=[])
""",
}


def black_box(inputs, length, solve):
    arrays = ", ".join(f'({name} := Array("{name}", 3, {shape}))' for name, shape in inputs.items())
    return LINE + (
        f'y = Array("y", 3, {length})\n'
        f"task = Task([{arrays}], [y], lambda {', '.join(inputs)}: {solve}, encodings=[])"
    )


X, AB = {"x": "n"}, {"a": "n", "b": "n"}
BLACK_BOXES = {
    "reversal": (black_box(X, "n", "x[::-1]"), 0),
    "one operand reversed": (black_box(AB, "n", "[*map(max, a, b[::-1])]"), 0),
    "interleaving": (black_box(AB, "2 * n", "[v for p in zip(a, b) for v in p]"), 0),
    "halves compared": (black_box({"x": "2 * n"}, "n", "[*map(min, x, x[len(x) // 2 :])]"), 0),
    "rotation": (black_box(X, "n", "x[1:] + x[:1]"), 0),
    "outer product": (black_box(AB, "n, n", "[[u * v % 3 for v in b] for u in a]"), 0),
    "transposition": (black_box({"x": "n, n"}, "n, n", "[*zip(*x)]"), 0),
    "a key": (black_box({"x": "n", "k": "1"}, "n", "[(v + k[0]) % 3 for v in x]"), 0),
}


def cases(names, slow):
    return [pytest.param(name, marks=[pytest.mark.slow] * (name in slow)) for name in names]


LONG = {"multiply", "corner", "backward, with one word mirrored", "a word along the diagonals"}


def discovered(cli, text):
    Path("t.py").write_text(text)
    result = cli("discover", "t.py", "--json")
    assert result.code == 0, result.err
    return json.loads(result.out)["layouts"]


def pasted(text, layouts):
    sources = ", ".join(layout["source"] for layout in layouts)
    Path("pasted.py").write_text(text.replace("encodings=[]", f"encodings=[{sources}]"))
    return spacetime.load_task("pasted.py")


def without_layouts(name):
    text = (ROOT / "tasks" / f"{name}.py").read_text()
    return re.sub(r"encodings=\[.*\]", "encodings=[]", text)


@pytest.mark.parametrize(
    "name",
    cases(["multiply", "add", *RECURRENCES], slow=LONG),
)
def test_recurrences_get_layouts_that_train(cli, name):
    text = RECURRENCES.get(name) or without_layouts(name).replace("base: int = 10", "base: int = 2")
    text = text.replace("import Array, Task", "import Array, Box, Layout, Task")
    layouts = discovered(cli, text)
    ranks = [(layout["diameter"], layout["price"]["cells"]) for layout in layouts]
    assert (ranks, ranks[0][0] <= 2) == (sorted(ranks), True)
    task = pasted(text, layouts)
    for encoding in task.encodings:
        model = spacetime.train(task, learner="exact", encoding=encoding.name)
        assert spacetime.evaluate(model, [7], count=4, engine="ticks").rows[0].exact == 1


@pytest.mark.parametrize("name", cases(BLACK_BOXES, slow={"outer product"}))
def test_black_boxes_get_their_rearrangement(cli, name):
    text, diameter = BLACK_BOXES[name]
    layouts = discovered(cli, text)
    assert (layouts[0]["fair"], layouts[0]["one_shot"]["growth"]) == (True, "bounded")
    task, sizes = pasted(text, layouts[:1]), {"n": 9}
    diameters = Diameters(Geometry(task.signature, task.encodings[0], sizes))
    widest = diameters.widest(find_dependencies(task, sizes, 0.5).found)
    assert (diameters.counts.all(), widest.diameter, layouts[0]["diameter"]) == (
        True,
        *[diameter] * 2,
    )
    assert (name == "reversal") <= (layouts[0]["name"] == "folded")


def test_finding_nothing_is_not_called_a_proof(cli):
    hashed = "[pow(5, int(''.join(map(str, x)) or 0), 7 * len(x) + 1) % 3]"
    Path("t.py").write_text(black_box(X, "1", hashed))
    text = " ".join(cli("discover", "t.py", "--budget", 6).out.split())
    assert ("folding" in text, "no proof that none exists" in text) == (True, True)

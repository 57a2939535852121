"""`explain --latex`, whose output is compiled by pdflatex."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from zoo import i, in_place, n

import spacetime
from spacetime import Array, Box, Task, explain, lookup, maximum, minimum, where

NAMES = [r"\input{x} $a_b^c$ & 100% #1 ~", "größe 数\n!`", "}"]


def compiled(latex, folder):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    (folder / "rule.tex").write_text(latex, "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "rule.tex"]
    return subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode == 0


@pytest.mark.parametrize("name", ["multiply", "parity", "maze", "thermostat"])
def test_a_bundled_rule_compiles(name, trained, tmp_path):
    assert compiled(explain(trained(name, "exact"), latex=True).latex, tmp_path)


def test_the_multiplier_has_its_closed_form(trained):
    latex = explain(trained("multiply", "exact"), latex=True).latex
    assert r"\left(a[i] \cdot b[j] + s[i + 1, j - 1] + c[i - 1, j]\right) \bmod 10" in latex


def test_every_operation_compiles_and_names_stay_text(tmp_path):
    x, u, y = Array(NAMES[0], NAMES, n), Array(NAMES[1], 4, n), Array(NAMES[2], 4, n)
    u[i] = (x[i] * x[i] + 2 ** x[i] + (x[i] << 1) - (abs(x[i] - 2) >> 1) + (u[i - 1] > 1)) % 4
    mixed = minimum(u[i] & 1 | x[i] // 2, maximum(u[i] ^ 1, 1))
    y[i] = where(x[i] != 1, mixed, where(u[i], lookup([3, 1, 0, 2], u[i]), 0))
    task = Task([x], [y], None, encodings=in_place(Box(n), x, u, y))
    latex = explain(spacetime.train(task, learner="exact"), latex=True).latex
    assert r"\input" not in latex
    assert "größe" in latex
    assert compiled(latex, tmp_path)


def test_the_command_prints_it_and_writes_it(cli, trained):
    spacetime.save_model(trained("parity", "exact"), "m")
    assert json.loads(cli("explain", "m", "--json").out)["latex"] is None
    latex = json.loads(cli("explain", "m", "--latex", "--json").out)["latex"]
    assert cli("explain", "m", "--latex", "--out", "rule.tex").out == latex
    assert Path("rule.tex").read_text() == latex
    assert cli("explain", "m", "--latex", "--out", "rule.py").code == 2

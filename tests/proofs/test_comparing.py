"""A certificate is compared with a model's file, and a model with another or with a task."""

import hashlib
import json
from pathlib import Path

import pytest
from claim_mutants import QUICK, certificate, check, exact, has_ab, subject
from zoo import ROOT

import spacetime
from spacetime.proofs.checker.main import main

DOUBLE = """
from spacetime import Array, Box, Layout, Task, symbols

def task(show="number"):
    n, i = symbols("n i")
    a, r, c = Array("a", 10, n), Array("r", 10, n), Array("c", 2, n)
    c[i], r[i] = divmod(2 * a[i] + c[i - 1], 10)
    line = Layout("line", Box(n), a[i].at(i), r[i].at(i), c[i].at(i))
    return Task([a], [r], None, encodings=[line], show=show)
"""
VOCABULARY = """
from spacetime import Array, Box, Layout, Task, symbols

def task(last="yes"):
    n, i = symbols("n i")
    words = [f"token{k:02}" for k in range(24)]
    x, y = Array("x", 2, n), Array("y", words[:20] + [last] + words[20:], n)
    y[i] = 20 * x[i]
    return Task([x], [y], None, encodings=[Layout("line", Box(n), x[i].at(i), y[i].at(i))])
"""


def digest(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def compare(data, model, folder):
    """Return the checker's status, for a certificate that has been given the model's digest."""
    spacetime.save_model(model, folder / "m")
    (folder / "c.json").write_text(json.dumps(data | {"model": digest(folder / "m")}))
    return main([str(folder / "c.json"), "--model", str(folder / "m")])


@pytest.mark.parametrize("number", [1, 2])
def test_a_certificate_names_the_file_of_an_older_format(number, cli):
    path = ROOT / f"tests/fixtures/format-{number}.model"
    assert cli("verify", path, "--certificate", "proof").code == 0
    assert json.loads(Path("proof/certificate.json").read_text())["model"] == digest(path)
    assert "the rule stored in it is the certificate's" in check("proof", "--model", path).stdout


@pytest.mark.parametrize("name", [*QUICK, "unrolled"])
def test_each_kind_of_certificate_matches_its_models_file(name, tmp_path):
    assert compare(certificate(name), subject(name), tmp_path) == 0


def test_another_files_digest_does_not_make_it_the_certificates_rule(tmp_path, capsys):
    assert compare(certificate("forwards"), exact(has_ab(-1, states=(0, 2, 1))), tmp_path) == 1
    assert "has another value on some window" in capsys.readouterr().err
    assert compare(certificate("forwards"), subject("backwards"), tmp_path) == 1
    assert "has other ports" in capsys.readouterr().err


def test_a_pattern_is_held_to_the_files_letters(tmp_path, capsys):
    swapped = certificate("forwards") | {"letters": ["b", "a"], "pattern": ".*ba.*"}
    assert compare(swapped, subject("forwards"), tmp_path) == 1
    assert "has other letters" in capsys.readouterr().err


def test_both_models_of_an_equality_are_compared(cli):
    for name, states in (("first", (0, 1, 2)), ("second", (0, 2, 1))):
        spacetime.save_model(exact(has_ab(-1, states=states)), name)
    cli("verify", "first", "--same-as", "second", "--certificate", "proof")
    assert "not checked without --model" in check("proof").stdout
    assert check("proof", "--model", "first", "--same-as", "second").returncode == 0
    assert "has the SHA-256" in check("proof", "--model", "second").stderr
    assert check("proof", "--same-as", "first").returncode == 1


@pytest.mark.parametrize(
    ("source", "first", "second", "difference"),
    [
        (DOUBLE, "show=number", "show=symbols", "shown as symbols"),
        (VOCABULARY, "last=yes", "last=no", "'no' as symbol 21 of y"),
    ],
    ids=["styles", "words"],
)
def test_signatures_that_only_look_alike_are_not_the_same(source, first, second, difference, cli):
    Path("task.py").write_text(source)
    for setting in (first, second):
        cli("train", "task.py", "--set", setting, "--learner", "exact", "--out", setting)
    assert cli("verify", first, "--same-as", first).out.startswith("proved")
    refused = cli("verify", first, "--same-as", second)
    assert refused.code == 2
    assert difference in " ".join(refused.err.split())


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [(DOUBLE, '"number"', '"symbols"'), (VOCABULARY, '"yes"', '"no"')],
    ids=["styles", "words"],
)
def test_a_task_whose_signature_only_looks_alike_is_refused(source, old, new, cli):
    Path("task.py").write_text(source)
    Path("other.py").write_text(source.replace(old, new))
    cli("train", "task.py", "--learner", "exact", "--out", "m")
    assert cli("verify", "m", "--task", "task.py").out.startswith("proved")
    refused = cli("verify", "m", "--task", "other.py")
    assert refused.code == 2
    assert "but the model has" in " ".join(refused.err.split())

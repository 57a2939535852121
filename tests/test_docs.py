"""Follow each page from an empty folder. Every line that it shows must be printed."""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from zoo import ROOT

import spacetime


def untimed(line):
    return tuple(re.sub(r"[\d.]+ s\b", "", line).split())


@pytest.mark.parametrize(
    ("page", "heading"),
    [
        pytest.param("README.md", "", marks=pytest.mark.slow),
        ("docs/tutorial.md", ""),
        ("docs/reference/notation.md", ""),
        ("docs/how-to/extending.md", "## A learner of your own"),
        pytest.param("docs/how-to/lattices.md", "", marks=pytest.mark.slow),
        pytest.param("docs/how-to/own-model.md", "", marks=pytest.mark.slow),
    ],
)
def test_following(page, heading, cli):
    """A block of Python goes in the file that its first line names, or else in the last one."""
    whole, task = (ROOT / page).read_text(), None
    blocks = re.findall(r"```(\w+)\n(.*?)```", whole[whole.index(heading) :], re.S)
    assert {kind for kind, _ in blocks} & {"console", "pycon"}
    for kind, text in blocks:
        if kind == "python":
            task = named[1] if (named := re.match(r"# (\w+\.py)", text)) else task
            with Path(task).open("a") as file:
                file.write(text)
        elif kind == "console":
            for command, *shown in map(str.splitlines, text.split("$ spacetime ")[1:]):
                command, _, saved = command.partition(" > ")
                result = cli(*shlex.split(command))
                if saved:
                    Path(saved).write_text(result.out)
                printed = set(map(untimed, result.out.splitlines()))
                assert (result.code, set(map(untimed, shown)) - printed) == (0, set())
        elif kind == "pycon":
            test, faults = doctest.DocTestParser().get_doctest(text, {}, "tutorial", "", 0), []
            assert not doctest.DocTestRunner().run(test, out=faults.append).failed, faults


@pytest.mark.slow
def test_the_torch_loop_learns_to_multiply(capsys):
    page = (ROOT / "docs/how-to/extending.md").read_text()
    source = re.search(r"```python\n# loop.py\n(.*?)```", page, re.S)[1]
    assert source.count("\n") <= 20
    exec(source, {})
    assert capsys.readouterr().out == "tensor(1.)\n"


@pytest.mark.slow
def test_the_site_builds_with_every_public_name(tmp_path):
    pytest.importorskip("mkdocstrings")
    command = [sys.executable, "-m", "mkdocs", "build", "--site-dir", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)
    text = (tmp_path / "reference/api.html").read_text()
    assert [name for name in spacetime.__all__ if f'id="spacetime.{name}"' not in text] == []


def test_the_site_has_every_page():
    listed = re.findall(r"[\w/-]+\.md", (ROOT / "mkdocs.yml").read_text())
    assert {ROOT / "docs" / name for name in listed} == set(ROOT.glob("docs/**/*.md"))


def test_every_link_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                titles = re.findall(r"^#+ (.*)", re.sub("['`.,:?]", "", target.read_text()), re.M)
                assert anchor in [title.lower().replace(" ", "-") for title in titles], page.name

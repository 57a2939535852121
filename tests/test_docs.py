"""Follow each page from an empty folder. Every line that it shows must be printed."""

import doctest
import re
import shlex
from pathlib import Path

import pytest
from zoo import ROOT


def untimed(line):
    return tuple(re.sub(r"[\d.]+ s\b", "", line).split())


@pytest.mark.parametrize(
    ("page", "heading"),
    [
        pytest.param("README.md", "", marks=pytest.mark.slow),
        ("README.md", "## If you know the algorithm"),
        ("docs/tutorial.md", ""),
        ("docs/learners.md", ""),
        pytest.param("docs/lattices.md", "", marks=pytest.mark.slow),
        pytest.param("docs/graphs.md", "", marks=pytest.mark.slow),
        ("docs/search.md", ""),
        pytest.param("docs/diagnosing.md", "", marks=pytest.mark.slow),
    ],
)
def test_following(page, heading, cli):
    """A block of Python goes in the file that its first line names, or else in the last one."""
    whole, task = (ROOT / page).read_text(), "gru.py"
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


def test_every_link_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / name
            assert target.exists(), (page.name, name)
            if anchor:
                titles = re.findall(r"^#+ (.*)", re.sub("['`]", "", target.read_text()), re.M)
                assert anchor in [title.lower().replace(" ", "-") for title in titles], page.name

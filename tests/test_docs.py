"""Follow each page from an empty file. Every line that it shows must be printed."""

import doctest
import re
import shlex
from pathlib import Path

import pytest
from zoo import ROOT


def untimed(line):
    return tuple(re.sub(r"[\d.]+ s\b", "", line).split())


@pytest.mark.parametrize(
    ("page", "task"),
    [("README.md", "times.py"), ("docs/tutorial.md", "greater.py"), ("docs/learners.md", "gru.py")],
)
def test_following(page, task, cli):
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.S)
    assert {"python", "console"} <= {kind for kind, _ in blocks}
    for kind, text in blocks:
        if kind == "python":
            with Path(task).open("a") as file:
                file.write(text)
        elif kind == "console":
            for command, *shown in map(str.splitlines, text.split("$ spacetime ")[1:]):
                result = cli(*shlex.split(command))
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
                titles = re.findall(r"^#+ (.*)", target.read_text().replace("'", ""), re.M)
                assert anchor in [title.lower().replace(" ", "-") for title in titles], page.name

"""The public names: their docstrings, and the types that they mention."""

import ast
import doctest
import re
import subprocess
import sys
from pathlib import Path
from typing import TypeVar

import public_names
import pytest
from zoo import ROOT

import spacetime

MODULES = public_names.public_modules()
NAMES = {module: public_names.importable(module) for module in MODULES}
ENTRIES = [(m, entry) for m in MODULES for entry in public_names.entries(m, NAMES[m])]
EXAMPLES = {
    f"{entry.name}.{part.name}": (module, part.doc)
    for module, entry in ENTRIES
    for part in (entry, *entry.members)
    if ">>>" in part.doc
}


def mentioned(node):
    """Yield the names in an annotation, quoted or not."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield from mentioned(ast.parse(node.value))
    elif isinstance(node, ast.Name):
        yield node.id
    elif not (isinstance(node, ast.Subscript) and ast.unparse(node.value) == "Literal"):
        for child in ast.iter_child_nodes(node):
            yield from mentioned(child)


def own_types(entry):
    """Return the names in the entry's annotations that spacetime defines."""
    node, tree = entry.node, public_names.syntax(entry.module)
    parts = [node, *ast.walk(node.args)] if isinstance(node, ast.FunctionDef) else [node]
    notes = [getattr(part, key, None) for part in parts for key in ("annotation", "returns")]
    ours = set(public_names.definitions(tree.body, entry.module))
    for line in ast.walk(tree):
        if isinstance(line, ast.ImportFrom) and line.module.startswith("spacetime"):
            ours |= {alias.asname or alias.name for alias in line.names}
    names = {name for note in filter(None, notes) for name in mentioned(note)} & ours
    return {name for name in names if not isinstance(getattr(entry.module, name, 0), TypeVar)}


def test_no_public_signature_mentions_a_private_type():
    private = []
    for module, entry in ENTRIES:
        homes = [spacetime, *(m for m in MODULES if "nn" in module.__name__ and "nn" in m.__name__)]
        homes.append(sys.modules["spacetime.search"])
        if hasattr(getattr(module, entry.name), "model_fields"):
            homes.append(spacetime.results)
        for part in (entry, *entry.members):
            for name in own_types(part):
                exported = [getattr(home, name) for home in homes if name in NAMES[home]]
                if not any(getattr(part.module, name, each) is each for each in exported):
                    private.append(f"{name}, in {entry.name}.{part.name}")
    assert private == [], "; ".join(private)


@pytest.mark.parametrize("module", ["spacetime", "spacetime.nn", "spacetime.results"])
def test_only_what_the_manual_uses_is_exported(module):
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
    text = "\n".join(page.read_text("utf-8") for page in pages)
    code = " ".join(re.findall(r"```.*?```|`[^`\n]+`", text, re.S))
    assert set(sys.modules[module].__all__) - set(re.findall(r"\w+", code)) == set()


def test_every_public_name_has_a_docstring():
    # The records within results are described by their fields.
    named = [entry for module, entry in ENTRIES if module is not spacetime.results]
    assert [entry.name for entry in named if not entry.doc] == []


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (module, doc), faults = EXAMPLES[name], []
    scope = {key: getattr(home, key) for home in (spacetime, module) for key in home.__all__}
    test = doctest.DocTestParser().get_doctest(doc, scope | {"Path": Path}, name, "", 0)
    assert not doctest.DocTestRunner().run(test, out=faults.append).failed, "".join(faults)


def test_slow_libraries_are_imported_only_when_needed():
    slow = "{'torch', 'matplotlib', 'networkx', 'numba', 'jinja2', 'cloudpickle'}"
    script = (
        f"import sys, spacetime; print({slow} & set(sys.modules));"
        "spacetime.train('parity', learner='exact').run(['10', '11']);"
        "from spacetime import *; print('torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("set()\nFalse\n", "")

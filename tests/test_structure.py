"""Rules for the source that no linter has."""

import ast
from collections import Counter

from zoo import ROOT

FOLDERS = ("spacetime", "learners", "tasks", "encodings")
NODES = [
    (path.relative_to(ROOT), node)
    for folder in FOLDERS
    for path in (ROOT / folder).rglob("*.py")
    for node in ast.walk(ast.parse(path.read_bytes()))
]


def test_one_class_name_has_one_meaning():
    names = Counter(node.name.lstrip("_") for _, node in NODES if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_nothing_private_of_torch_is_called():
    chains = [ast.unparse(node) for _, node in NODES if isinstance(node, ast.Attribute)]
    assert [chain for chain in chains if chain.startswith("torch.") and "._" in chain] == []


def test_the_framework_imports_no_task_and_no_learner():
    plugins = ("spacetime.tasks", "spacetime.learners")
    imports = [(path, node.module) for path, node in NODES if isinstance(node, ast.ImportFrom)]
    assert [
        p for p, name in imports if p.parts[0] == "spacetime" and name.startswith(plugins)
    ] == []

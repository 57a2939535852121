"""Where the package and its plug-in folders are."""

from pathlib import Path

PACKAGE = Path(__file__).parents[2]
PLUGINS = PACKAGE if (PACKAGE / "tasks" / "__init__.py").is_file() else PACKAGE.parent
"""The folder that holds `tasks/`, `encodings/` and `learners/`.

An installed package has them inside it, and a checkout has them beside it.
"""

"""Warnings: things that a user should know, and that do not stop the work."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from spacetime.core.system.folders import PACKAGE


class SpacetimeWarning(UserWarning):
    """The category of spacetime's own warnings."""


def warn(message: str) -> None:
    warnings.warn(message, SpacetimeWarning, stacklevel=2)


@contextmanager
def printing_warnings() -> Iterator[None]:
    """Print each of the package's warnings once, as one line on standard error."""
    show_usually, shown = warnings.showwarning, set[str]()

    def show(message: Warning | str, category: type[Warning], filename: str, *rest: Any) -> None:
        is_from_here = category is UserWarning and PACKAGE in Path(filename).parents
        if not (is_from_here or issubclass(category, SpacetimeWarning)):
            show_usually(message, category, filename, *rest)
        elif (text := " ".join(str(message).split())) not in shown:
            shown.add(text)
            line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
            with suppress(OSError):
                print(f"warning: {line}", file=sys.stderr)

    with warnings.catch_warnings(action="always", category=SpacetimeWarning):
        warnings.showwarning = show  # type: ignore[assignment]
        yield

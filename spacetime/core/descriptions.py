"""What a task says about itself, for a reader of its pages."""

from collections.abc import Mapping

from pydantic import BaseModel

from spacetime.core.errors import SpacetimeError


class Description(BaseModel):
    """The `summary` from its docstring, its `language` as a grammar or a pattern, and `legend`."""

    summary: str = ""
    language: str = ""
    legend: dict[str, str] = {}
    """The meanings of arrays and of symbols, by their names."""


def checked_legend(legend: object) -> dict[str, str]:
    is_text = isinstance(legend, Mapping) and all(
        isinstance(part, str) for part in (*legend, *legend.values())
    )
    if not is_text:
        raise SpacetimeError(f'legend is a dict such as {{"#": "wall"}}, not `{legend}`')
    return dict(legend)  # type: ignore[call-overload, no-any-return]


def first_paragraph(docstring: str | None) -> str:
    return " ".join((docstring or "").strip().partition("\n\n")[0].split())

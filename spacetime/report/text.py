"""Plain text for a terminal."""

import textwrap
from collections.abc import Sequence

from spacetime.core.types import Sizes, describe_sizes

WIDTH = 100


def printable(text: str) -> str:
    """Return the text with control characters escaped, since a terminal would obey them."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def paragraph(text: str, indent: int = 0) -> list[str]:
    first, rest = " " * indent, " " * (indent + 2)
    return textwrap.wrap(
        text, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )


def short_sizes(sizes: Sizes) -> str:
    values = set(sizes.values())
    return "=".join([*sizes, str(*values)]) if len(values) == 1 else describe_sizes(sizes)


def plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def percent(share: float) -> str:
    """Return a percentage, rounded down so that only a perfect score shows as 100%."""
    return f"{int(share * 1000 + 1e-9) / 10:.1f}%"

"""What `analyze` says of the next-symbol radius."""

from spacetime.analysis.next_symbol.radius import NextSymbol
from spacetime.analysis.reports import Report
from spacetime.report.text import short_sizes

ORDERS = {"up": "from the first cell up", "down": "from the last cell down"}


def next_symbol_lines(report: Report) -> list[str]:
    measured = [(e.name, e.next_symbol) for e in report.encodings if e.next_symbol]
    lines = [f"  On {name}: {_finding(found)}." for name, found in measured]
    for name, found in measured[-1:]:
        if witness := found.orders[found.order].witness:
            lines.append(f"     On {name}, {witness}")
    title = "Next-symbol radius: how far a decoder must look, at inputs and at what it has written."
    return [title, *lines] if lines else []


def _finding(found: NextSymbol) -> str:
    known = f"observed up to {short_sizes(found.up_to)}" if found.up_to else "not measured"
    if found.growth == "bounded":
        known = f"proved bounded, and {known}" if found.evidence == "proved" else known
        return f"{found.radius}, writing {ORDERS[found.order]} ({known})"
    return f"{'grows in either order' if found.growth == 'grows' else 'undetermined'} ({known})"

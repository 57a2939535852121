"""What `analyze` says to someone with a decoder of their own."""

from spacetime.analysis.next_symbol.radius import NextSymbol
from spacetime.analysis.pipeline import EncodingReport, Report
from spacetime.report.text import paragraph, short_sizes

_ORDERS = {"up": "from the first cell up", "down": "from the last cell down"}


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
        return f"{found.radius}, writing {_ORDERS[found.order]} ({known})"
    return f"{'grows in either order' if found.growth == 'grows' else 'undetermined'} ({known})"


def decoder_advice(report: Report) -> list[str]:
    """Return what a decoder should write, and the lines of Python that give it that."""
    if report.subject is None or not any(e.next_symbol for e in report.encodings):
        return []
    fair, how = [e for e in report.encodings if e.fair], ""
    if direct := [e for e in fair if e.next_symbol and e.next_symbol.radius is not None]:
        best = min(direct, key=_radius)
        assert best.next_symbol is not None
        order = _ORDERS[best.next_symbol.order]
        advice = f"It can write the answer directly on {best.name}, {order}."
        how = "" if report.searches_layout else f", encoding={best.name!r}"
    else:
        has_steps = not report.searches_layout and any(e.step for e in fair)
        source = "the recurrences" if has_steps else "a rule that is learned from answers"
        advice = f"No bounded radius was found, so it needs a scratchpad, from {source}."
    settings = f", settings={report.settings!r}" if report.settings else ""
    return [
        *paragraph(f"For your own Transformer: {advice}"),
        "    from spacetime.nn import Format",
        f"    form = Format({report.source or report.task!r}{how}{settings})",
        "    loss = net(**form.batch(size=8, count=64, seed=step)).loss  # then form.wrap(net)",
    ]


def _radius(encoding: EncodingReport) -> int:
    return (encoding.next_symbol and encoding.next_symbol.radius) or 0

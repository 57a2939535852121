"""What `discover` prints, and how Jupyter shows its result."""

from spacetime.layouts.discovering import Discovery, Proposal
from spacetime.report.analysis import encoding_rows, how_known
from spacetime.report.pages import card, display
from spacetime.report.text import paragraph, plural, table

_DOUBT = "That is no proof that none exists."
_ADVICE = "Next: paste one into the task's encodings. It needs Box and Layout from spacetime."


def discovery_to_text(found: Discovery) -> str:
    if found.layouts:
        lines = [f"{_headline(found)}, by diameter and then by cells.", ""]
        lines += table(encoding_rows(found.layouts))
        lines += [line for layout in found.layouts for line in ("", _source(layout))]
        lines += ["", *paragraph(_searched(found)), _ADVICE]
    else:
        lines = paragraph(f"{_headline(found)}. {_searched(found)} {_DOUBT}")
    return "\n".join([*lines, *(line for note in found.notes for line in paragraph(note))])


def _headline(found: Discovery) -> str:
    if not found.layouts:
        return f"{found.task}: no fair and local layout was found"
    return f"{found.task}: {plural(len(found.layouts), 'fair and local layout')}"


def _searched(found: Discovery) -> str:
    return f"It tried {plural(found.tried, 'layout')}: {'; and '.join(found.searched)}."


def _source(layout: Proposal) -> str:
    step = layout.step if layout.step and layout.step.placed else None
    kind, known = "Step" if step else "One-shot", how_known(step or layout.one_shot)
    return f"# {kind} diameter {layout.diameter}: {known}.\n{layout.source}"


def _to_html(found: Discovery) -> str:
    return card(
        _headline(found),
        ("table", found.layouts and encoding_rows(found.layouts)),
        *(("code", _source(layout)) for layout in found.layouts),
        ("text", [_searched(found), _ADVICE if found.layouts else _DOUBT, *found.notes]),
    )


display(Discovery, _headline, _to_html)

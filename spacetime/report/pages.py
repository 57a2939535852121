"""Self-contained HTML, for a file or for Jupyter. The templates escape every user's text."""

from functools import cache
from typing import TYPE_CHECKING, Any

from spacetime.analysis.pipeline import Report
from spacetime.core.space.layouts import Layout
from spacetime.core.system.display import to_html
from spacetime.report.analysis import encoding_rows, headline, reasons
from spacetime.report.diagrams import layout_to_diagram, measures_to_chart, task_to_diagrams
from spacetime.report.text import printable, short_sizes

if TYPE_CHECKING:
    import jinja2


@cache
def _templates() -> "jinja2.Environment":
    import jinja2  # most commands never need it

    return jinja2.Environment(
        loader=jinja2.PackageLoader("spacetime.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )


def render(template: str, **values: Any) -> str:
    return _templates().get_template(f"{template}.html").render(values)


def page(title: str, template: str, **values: Any) -> bytes:
    return render("page", title=title, body=f"{template}.html", **values).encode()


def report_to_page(report: Report) -> bytes:
    return page(f"{report.task}: {report.verdict}", "report", **_parts(report))


@to_html.register
def _(report: Report) -> str:
    return render("report", **_parts(report))


@to_html.register
def _(layout: Layout) -> str:
    sizes, diagram = layout_to_diagram(layout)
    return render("layout", sizes=short_sizes(sizes), diagram=diagram)


def _parts(report: Report) -> dict[str, Any]:
    sizes, diagrams = task_to_diagrams(report.subject) if report.subject else ({}, [])
    charts = [measures_to_chart("One-shot diameter", [e.one_shot for e in report.encodings])]
    if steps := [e.step for e in report.encodings if e.step]:
        charts.append(measures_to_chart("Step diameter", steps))
    labels = (label for diagram in diagrams for cell in diagram.cells for label in cell)
    return {
        "headline": headline(report).rsplit(". ", 1),
        "rows": encoding_rows(report.encodings),
        "reasons": reasons(report),
        "charts": charts,
        "sizes": short_sizes(sizes),
        "diagrams": diagrams,
        "outputs": sorted({label.output for label in labels if label.output is not None}),
    }

"""What `export` prints, and how Jupyter shows its result."""

from spacetime.files.golly import Export
from spacetime.report.pages import card, display


def export_to_text(written: Export) -> str:
    return (
        f"Wrote {written.rule}, {written.pattern} and {written.legend}: {written.states} states.\n"
        f"After {written.generations} generations, {written.input} gives {written.answer}."
    )


def _to_html(written: Export) -> str:
    return card("Files for Golly", ("text", export_to_text(written).splitlines()))


display(Export, lambda written: f"{written.rule}: {written.states} states", _to_html)

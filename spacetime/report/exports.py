"""What `export` prints, and how Jupyter shows its result."""

from spacetime.files.golly import Export
from spacetime.report.pages import card, display
from spacetime.report.runs.player import ExportedPage


def export_to_text(written: Export | ExportedPage) -> str:
    if isinstance(written, ExportedPage):
        is_unchecked = written.status == "unchecked"
        advice = "\nTo check it, name its task, or give a claim." if is_unchecked else ""
        return (
            f"Wrote {written.page}, which runs offline. The model is {written.status}.\n"
            f"It opens on {written.input}, which gives {written.answer}.{advice}"
        )
    return (
        f"Wrote {written.rule}, {written.pattern} and {written.legend}: {written.states} states.\n"
        f"After {written.generations} generations, {written.input} gives {written.answer}."
    )


def _to_html(written: Export | ExportedPage) -> str:
    title = "Files for Golly" if isinstance(written, Export) else "A page that runs the model"
    return card(title, ("text", export_to_text(written).splitlines()))


display(Export, lambda written: f"{written.rule}: {written.states} states", _to_html)
display(ExportedPage, lambda written: f"{written.page}: {written.status}", _to_html)

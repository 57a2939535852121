"""Self-contained HTML, for a file or for Jupyter. The templates escape all of a user's text."""

from base64 import b64encode
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeVar

from spacetime.report.text import printable

if TYPE_CHECKING:
    import jinja2

_Shown = TypeVar("_Shown")
_FOLDER = Path(__file__).parent


@cache
def _templates() -> "jinja2.Environment":
    import jinja2  # most commands never need it
    from markupsafe import Markup

    made = jinja2.Environment(
        loader=jinja2.PackageLoader("spacetime.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    # Style sheets and scripts are copied as they are, since their braces are not Jinja's.
    made.globals["asset"] = lambda name: Markup((_FOLDER / name).read_text("utf-8"))
    return made


def render(template: str, **values: Any) -> str:
    return _templates().get_template(f"{template}.html").render(values)


def page(title: str, template: str, digest: str = "", **values: Any) -> bytes:
    """Return a whole page. `digest` says which model it is of."""
    return render("page", title=title, digest=digest, body=f"{template}.html", **values).encode()


def card(title: str, *blocks: tuple[str, Any]) -> str:
    """Return a heading over the blocks that are not empty. `card.html` lists their kinds."""
    return render("card", title=title, blocks=[block for block in blocks if block[1]])


def plots(write: Callable[[Path], object]) -> list[tuple[str, Any]]:
    """Return a block for each picture that `write` leaves in a folder."""
    with TemporaryDirectory() as name:
        write(Path(name))
        paths = sorted(Path(name).glob("*.png"))
        return [("plot", (path.stem, b64encode(path.read_bytes()).decode())) for path in paths]


def display(
    kind: type[_Shown],
    summary: Callable[[_Shown], str] | None,
    html: Callable[[_Shown], str],
    text: Callable[[_Shown], str] | None = None,
) -> None:
    """Give a class its picture in Jupyter and, from `summary`, a one-line `repr`.

    `print` shows that line too, unless `text` is given.

    This is done from outside, since the layers that define these classes cannot import this one.
    """

    methods = {"_repr_html_": html}
    if summary:
        methods["__repr__"] = methods["__str__"] = lambda thing: printable(
            f"<{kind.__name__} {summary(thing)}>"
        )
    if text:
        methods["__str__"] = text
    for name, method in methods.items():
        setattr(kind, name, method)

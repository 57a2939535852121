"""The arguments that several commands share, and their parsing."""

from typing import Annotated

from typer import Argument, Option

from spacetime.core.errors import SpacetimeError
from spacetime.files.keywords import Unparsed

_TASK = "A function as file.py:name, a file of examples, a task file, or a bundled task's name."
TaskName = Annotated[str, Argument(metavar="TASK", help=_TASK)]
ModelFile = Annotated[str, Argument(metavar="MODEL", help="A file written by train.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="K=V", help="A setting, such as base=2 or symbols=abc."),
]
Options = Annotated[
    list[str] | None, Option("--option", metavar="K=V", help="An option for the learner.")
]
TrainingSize = Annotated[int | None, Option(min=1, help="The largest size to train on.")]
Folder = Annotated[str, Option(metavar="DIR", help="The folder to write.")]
Inputs = Annotated[list[str] | None, Argument(metavar="INPUT...")]
InputFile = Annotated[
    str | None, Option("--input", metavar="FILE", help="One problem a line; - is stdin.")
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document.")]
Force = Annotated[bool, Option("--force", help="Replace files that spacetime did not write, too.")]
Seed = Annotated[int, Option(min=0)]
Device = Annotated[str, Option(help="A torch device, such as cpu or cuda.")]
EngineName = Annotated[
    str, Option("--engine", help="auto, ticks, sweep, compiled, events or unrolled.")
]
UseNet = Annotated[bool, Option("--net", help="Run the net itself, not its projected rule.")]
OwnTask = Annotated[
    str | None, Option("--task", help="The task, function or examples to compare with.")
]
OwnLearner = Annotated[
    str | None, Option("--learner", help="The file of a learner that is not bundled.")
]


def pairs(texts: list[str] | None, flag: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts or ():
        key, equals, value = text.partition("=")
        if not key or not equals:
            raise SpacetimeError(f"{flag} takes key=value, not {text!r}")
        found[key] = Unparsed(value)
    return found


def size_list(text: str | None) -> list[int]:
    try:
        return [int(part) for part in (text or "").replace(",", " ").split()]
    except ValueError:
        raise SpacetimeError(f"--sizes takes whole numbers such as 16,64, not {text!r}") from None

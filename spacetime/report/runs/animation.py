"""Write one run of an automaton, as a GIF or as a page."""

from pathlib import Path
from typing import Any

from spacetime.automata.history import record_history
from spacetime.core.errors import SpacetimeError, shorten
from spacetime.core.notation.signatures import Problem
from spacetime.core.system.overwriting import prepare_output
from spacetime.core.types import describe_sizes
from spacetime.graphs.models import GraphModel
from spacetime.report.files import ANIMATION, PAGE, write_file
from spacetime.report.runs.gifs import history_to_gif
from spacetime.report.runs.panels import lies_on_chart, substrate_to_panels
from spacetime.report.runs.player import model_to_play, play_to_page
from spacetime.studies.explanation.guessing import model_to_algorithm
from spacetime.training.models import AutomatonModel, Model

_SPELT = 30
"""The most symbols of a picture that a caption spells out."""


def write_animation(
    model: Model, problem: Any, path: str, *, net: bool = False, force: bool = False
) -> None:
    if (kind := Path(path).suffix.lower()) not in (".gif", ".html", ".htm"):
        raise SpacetimeError(f"an animation is a .gif or an .html file, and not {path}")
    if not isinstance(model, AutomatonModel | GraphModel):
        raise SpacetimeError(
            f"only an automaton has ticks, and {model.training.learner} makes none"
        )
    if kind != ".gif":
        play = model_to_play(model, problem, net=net)
        prepare_output(path, PAGE, force=force)
        write_file(path, play_to_page(play))
    elif isinstance(model, GraphModel):
        raise SpacetimeError("a GIF shows a box of cells, and not a graph. Write an .html")
    else:
        _write_gif(model, problem, path, net=net, force=force)


def _write_gif(
    model: AutomatonModel, problem: Problem, path: str, *, net: bool, force: bool
) -> None:
    substrate, signature = model.substrate, model.signature
    if (layout := substrate.encoding) and len(layout.shape(problem.sizes)) > 2:
        raise SpacetimeError(f"{layout.name} has 3 axes, and a GIF shows 1 or 2. Write an .html")
    prepare_output(path, ANIMATION, force=force)
    (answer,) = model.answers([problem], net=net)
    if not (layers := record_history(substrate, model.running_rule(net=net), problem)):
        raise SpacetimeError("this problem has no cell to show")
    algorithm = model_to_algorithm(model)[0] if model.rule else None
    panels = substrate_to_panels(substrate, algorithm, layers)
    given = signature.describe(signature.inputs, problem.inputs)
    notes = [f"{given} gives {shorten(signature.answer_text(answer))}"]
    if problem.flat.size > _SPELT and any(len(array.shape) > 1 for array in signature.inputs):
        notes = [f"{model.origin.name} at {describe_sizes(problem.sizes)}"]
    if lies_on_chart(substrate):
        notes.append("Row i and column j stand for the symbols from i up to j.")
    write_file(path, history_to_gif(layers, panels, notes))

"""Give a loaded model its task, which holds the code that a model file cannot."""

import copy
from dataclasses import replace

from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.domains import Domain
from spacetime.core.space.wires import wires_of, wiring_digest
from spacetime.core.system.notices import warn
from spacetime.files.plugins import TaskSource, configured_task, is_bundled
from spacetime.graphs.models import GraphModel
from spacetime.problems.calling import FunctionSolve
from spacetime.problems.equations import as_equation
from spacetime.training.models import AutomatonModel, Model, Network


def attach_task(model: Model, task: TaskSource | None = None) -> None:
    """Give the model its task: the one named, or else the bundled one that it was trained on."""
    origin = model.origin
    if task is None:
        if not model.task and origin.recipe and is_bundled("task", origin.recipe[0]):
            try:
                attach_task(model, configured_task(*origin.recipe))
            except SpacetimeError as error:
                warn(
                    f"going on without the task {origin.name}, which cannot be made again: "
                    f"{error.cause}"
                )
        return
    task = configured_task(task, origin.settings, model.signature)
    if isinstance(model, GraphModel):
        ours = model.rule.signature
        if not (task.graph and task.graph.signature.is_like(ours)):
            theirs = task.graph.signature.outline() if task.graph else "no graph"
            raise SpacetimeError(
                f"the task {task.name} takes {theirs}; the model takes {ours.outline()}"
            )
        model.task = task
        return
    if model.training.examples:
        task = as_equation(task, model.signature)
    if difference := task.signature.difference(model.signature):
        raise SpacetimeError(
            "the task {} has {}, but the model has {}".format(task.name, *difference)
        )
    if isinstance(model, Network) and model.encoding_name and not model.encoding:
        model.encoding = task.encoding(model.encoding_name)
    if isinstance(model, AutomatonModel) and model.substrate.encoding is None:
        encoding = task.encoding(model.substrate.encoding_name)
        if wires := wires_of(program := model.substrate.program):
            wires.bind(encoding)
            if wiring_digest(program) != wires.digest:
                wires.bind(None)
                cause = f"{encoding.name} has changed since the model was saved. Train it again"
                raise SpacetimeError(cause, encoding.line)
            encoding = wires.placing(*(register.array for register in program.registers))
        model.substrate = replace(model.substrate, encoding=encoding)
    if origin.has_domain and isinstance(solve := task.total_solve, FunctionSolve):
        task.signature.domain = solve.domain
    model.signature = copy.copy(model.signature)  # it may be a bundled task's own
    stored = model.signature.domain if isinstance(model.signature.domain, Domain) else None
    model.task, model.signature.domain = task, task.signature.domain or stored

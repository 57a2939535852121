"""The commands that start from a task."""

import json
import shlex
from typing import Annotated

from typer import Option

from spacetime.analysis.reports import BUDGET
from spacetime.api import tasks as api
from spacetime.api.arguments import DISCOVERY_BUDGET
from spacetime.cli import arguments as args
from spacetime.cli.output import emit, working
from spacetime.core.errors import SpacetimeError
from spacetime.files.inputs import given_problems
from spacetime.files.plugins import bundled, load_task
from spacetime.files.starter import write_starter
from spacetime.graphs.models import GraphModel
from spacetime.report.analysis import report_to_text
from spacetime.report.models import training_to_text
from spacetime.report.text import table
from spacetime.training.models import AutomatonModel


def analyze(
    task: args.TaskName,
    settings: args.Settings = None,
    model: Annotated[
        str | None,
        Option("--model", metavar="MODEL", help="An exact model, whose rule is the algorithm."),
    ] = None,
    sizes: Annotated[str | None, Option(help="The sizes to report, such as 8,16,32.")] = None,
    budget: Annotated[float, Option(help="Seconds for the whole analysis.")] = BUDGET,
    html: Annotated[str | None, Option(metavar="FILE", help="Write the report as a page.")] = None,
    verbose: Annotated[bool, Option("--verbose", "-v", help="Print every measurement.")] = False,
    force: args.Force = False,
    as_json: args.AsJson = False,
) -> None:
    """Say whether the task's long range is a mirage of its layout."""
    given, shown = args.pairs(settings, "--set"), args.size_list(sizes)
    with working():
        report = api.analyze(
            task, settings=given, model=model, sizes=shown, budget=budget, html=html, force=force
        )
    emit(report.model_dump(mode="json"), report_to_text(report, verbose=verbose), as_json=as_json)


def train(
    task: args.TaskName,
    out: Annotated[str, Option(metavar="MODEL", help="The model file to write.")],
    settings: args.Settings = None,
    encoding: Annotated[str | None, Option(help="By default, a local one is found.")] = None,
    stages: Annotated[
        list[str] | None,
        Option("--stage", metavar="NAME", help="Search with only this stage. It may be repeated."),
    ] = None,
    learner: Annotated[str, Option(help="A bundled learner, or a file.")] = "nca",
    options: args.Options = None,
    supervision: Annotated[
        str | None, Option(help="steps or answers. By default, steps if there are any to show.")
    ] = None,
    size: args.TrainingSize = None,
    budget: Annotated[float | None, Option(help="Seconds. A layout search has 600.")] = None,
    seed: args.Seed = 0,
    device: args.Device = "cpu",
    force: args.Force = False,
    as_json: args.AsJson = False,
) -> None:
    """Train a model: by default, an automaton on a local encoding."""
    with working(patience=0) as progress:
        model = api.train(
            task,
            out=out,
            settings=args.pairs(settings, "--set"),
            learner=learner,
            options=args.pairs(options, "--option"),
            encoding=encoding,
            stages=stages or (),
            supervision=supervision,
            size=size,
            budget=budget,
            seed=seed,
            device=device,
            force=force,
            progress=progress,
        )
    document = model.training.model_dump(mode="json") | {"model": out}
    if isinstance(model, AutomatonModel):
        document["registers"] = [register.name for register in model.substrate.registers]
        document["offsets"], document["neighbours"] = model.substrate.offsets, model.substrate.links
    elif isinstance(model, GraphModel):
        document["registers"] = [register.name for register in model.rule.registers]
    emit(document, training_to_text(model, out), as_json=as_json)


def discover(
    task: args.TaskName,
    settings: args.Settings = None,
    budget: Annotated[float, Option(help="Seconds for the whole search.")] = DISCOVERY_BUDGET,
    as_json: args.AsJson = False,
) -> None:
    """Propose layouts on which the task is local."""
    from spacetime.api import discovering  # imports networkx
    from spacetime.report.discovery import discovery_to_text

    with working() as progress:
        found = discovering.discover(
            task, settings=args.pairs(settings, "--set"), budget=budget, progress=progress
        )
    emit(found.model_dump(mode="json"), discovery_to_text(found), as_json=as_json)


def new(name: str, as_json: args.AsJson = False) -> None:
    """Write a task file to start from."""
    path = write_starter(name)
    text = f"Wrote {path}. Next: {shlex.join(['spacetime', 'analyze', path])}"
    emit({"file": path}, text, as_json=as_json)


def scratchpad(
    task: args.TaskName,
    inputs: args.Inputs = None,
    file: args.InputFile = None,
    settings: args.Settings = None,
    as_json: args.AsJson = False,
) -> None:
    """Print each problem with its chain of thought and its answer."""
    with working():
        loaded = load_task(task, **args.pairs(settings, "--set"))
        lines = api.scratchpad(loaded, given_problems(loaded.signature, inputs, file))
    emit({"lines": lines}, "\n".join(lines), as_json=as_json)


def sample(
    task: args.TaskName,
    size: Annotated[int, Option(min=1, help="The largest. Every smaller size is drawn too.")],
    count: Annotated[int, Option(min=1, help="How many rows.")],
    settings: args.Settings = None,
    seed: args.Seed = 0,
    tokens: Annotated[
        bool, Option("--tokens", help="Print tokens, position ids and a mask, for a decoder.")
    ] = False,
    encoding: Annotated[str | None, Option(help="With --tokens, the layout to follow.")] = None,
    as_json: args.AsJson = False,
) -> None:
    """Print answered problems as JSON lines, which train reads back."""
    given = args.pairs(settings, "--set")
    if encoding is not None and not tokens:
        raise SpacetimeError("--encoding goes with --tokens")
    with working() as progress:
        if tokens:
            from spacetime.api.formats import Format  # imports torch

            form = Format(task, encoding=encoding, settings=given)
            size_known = {"vocabulary_size": form.vocabulary_size}
            rows = [row | size_known for row in form.records(size, count, seed)]
        else:
            rows = api.sample(
                task, size=size, count=count, settings=given, seed=seed, progress=progress
            )
    emit({"examples": rows}, "" if as_json else "\n".join(map(json.dumps, rows)), as_json=as_json)


def list_bundled(as_json: args.AsJson = False) -> None:
    """List the bundled tasks and learners."""
    found = {f"{kind}s": bundled(kind) for kind in ("task", "learner")}
    lines = [
        line
        for kind, entries in found.items()
        for line in [f"{kind}:", *table([["", *entry] for entry in entries.items()])]
    ]
    document = {
        kind: [{"name": name, "summary": summary} for name, summary in entries.items()]
        for kind, entries in found.items()
    }
    emit(document, "\n".join(lines), as_json=as_json)

"""The commands that start from a task."""

import shlex
import time
from pathlib import Path
from typing import Annotated

from typer import Option

from spacetime.analysis import pipeline
from spacetime.cli import arguments as args
from spacetime.cli.output import emit, working
from spacetime.cli.targets import protect_sources
from spacetime.core.scratchpads import problem_to_scratchpad
from spacetime.core.system.overwriting import prepare_output
from spacetime.files.inputs import read_problems
from spacetime.files.plugins import bundled, configured_learner, is_bundled
from spacetime.files.starter import write_starter
from spacetime.files.writing import MODEL, save_model
from spacetime.report.analysis import report_to_text
from spacetime.report.files import PAGE, write_file
from spacetime.report.models import training_to_text
from spacetime.report.pages import report_to_page
from spacetime.report.text import table
from spacetime.supervision.checkpoints import discard_checkpoint
from spacetime.training.models import Automaton, Network
from spacetime.training.pipeline import choose_supervision, has_training_size, task_to_model
from spacetime.training.sources import named_files, source_files


def analyze(
    task: args.TaskName,
    settings: args.Settings = None,
    sizes: Annotated[str | None, Option(help="The sizes to report, such as 8,16,32.")] = None,
    budget: Annotated[float, Option(help="Seconds for solve and the proofs.")] = pipeline.BUDGET,
    html: Annotated[str | None, Option(metavar="FILE", help="Write the report as a page.")] = None,
    force: args.Force = False,
    as_json: args.AsJson = False,
) -> None:
    """Say whether the task's long range is a mirage of its layout."""
    with working():
        loaded, shown = args.task_from(task, settings), args.size_list(sizes)
        if html is not None:
            protect_sources(html, "--html", [task, *named_files(loaded.settings).values()])
            prepare_output(html, PAGE, force=force)
        report = pipeline.analyze(loaded, sizes=shown, budget=budget)
        if html is not None:
            write_file(html, report_to_page(report))
    flags = [word for setting in settings or () for word in ("--set", setting)]
    command = shlex.join(["spacetime", "train", task, *flags, "--out", f"{loaded.name}.model"])
    text = report_to_text(report, command, with_values=bool(shown))
    emit(report.model_dump(mode="json"), text, as_json=as_json)


def train(
    task: args.TaskName,
    out: Annotated[str, Option(metavar="MODEL", help="The model file to write.")],
    settings: args.Settings = None,
    encoding: Annotated[str | None, Option(help="By default, the first local one.")] = None,
    learner: Annotated[str, Option(help="A bundled learner, or a file.")] = "nca",
    options: args.Options = None,
    supervision: Annotated[
        str | None, Option(help="steps or answers. By default, steps if there are any to show.")
    ] = None,
    size: args.TrainingSize = None,
    seed: args.Seed = 0,
    device: args.Device = "cpu",
    force: args.Force = False,
    as_json: args.AsJson = False,
) -> None:
    """Train a model: by default, an automaton on a local encoding."""
    with working(patience=0) as progress:
        loaded = args.task_from(task, settings)
        given = args.pairs(options, "--option")
        chosen = configured_learner(learner, given, as_text=True)
        named = {"task": task, "learner": learner}
        own = [name for kind, name in named.items() if not is_bundled(kind, name)]
        sources = source_files(own, given)
        read: list[str | Path] = [
            *sources,
            *named_files(loaded.settings).values(),
            *named_files(given).values(),
        ]
        protect_sources(out, "--out", read)
        prepare_output(out, MODEL, force=force)
        checkpoint = None
        if has_training_size(chosen, choose_supervision(loaded, chosen, supervision)):
            protect_sources(checkpoint := f"{out}.checkpoint", "--out", read)
        start = time.perf_counter()
        model = task_to_model(
            loaded,
            chosen,
            encoding=encoding,
            supervision=supervision,
            size=size,
            seed=seed,
            device=device,
            checkpoint=checkpoint,
            force=force,
            sources=sources,
            progress=progress,
        )
        seconds = time.perf_counter() - start
        save_model(model, out, force=force)
        if checkpoint:
            discard_checkpoint(checkpoint)
    document = model.training.model_dump(mode="json") | {"seconds": seconds, "model": out}
    if isinstance(model, Network):
        document["encoding"] = model.encoding_name
    if isinstance(model, Automaton):
        document["encoding"] = model.substrate.encoding_name
        document["registers"] = [register.name for register in model.substrate.registers]
        document["offsets"] = model.substrate.offsets
    emit(document, training_to_text(model, seconds, out), as_json=as_json)


def discover(
    task: args.TaskName, settings: args.Settings = None, as_json: args.AsJson = False
) -> None:
    """Propose layouts on which the task is local."""
    from spacetime.discovery.pipeline import discover_layouts  # imports networkx
    from spacetime.report.discovery import discovery_to_text

    with working() as progress:
        found = discover_layouts(args.task_from(task, settings), progress)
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
        loaded = args.task_from(task, settings)
        problems = read_problems(loaded.signature, inputs, file)
        lines = [problem_to_scratchpad(loaded, problem) for problem in problems]
    emit({"lines": lines}, "\n".join(lines), as_json=as_json)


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

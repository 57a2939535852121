"""The commands that start from a model."""

from typing import Annotated, Any

from typer import Argument, Exit, Option

from spacetime.api import models as api
from spacetime.cli import arguments as args
from spacetime.cli.output import emit, working
from spacetime.core.system.overwriting import protect_sources
from spacetime.files.graphs.inputs import given_graph_problem
from spacetime.files.inputs import arguments_to_problems, given_problems
from spacetime.files.loading import load_model
from spacetime.graphs.models import GraphModel
from spacetime.report.models import evaluation_to_text, verification_to_text
from spacetime.training.models import Model

_Inexact = Annotated[bool, Option("--inexact", help="Answer even if the model is not exact.")]


def run(
    model: args.ModelFile,
    inputs: args.Inputs = None,
    file: args.InputFile = None,
    engine: args.EngineName = "auto",
    animate: Annotated[
        str | None, Option(metavar="FILE", help="Write the run as a .gif or an .html page.")
    ] = None,
    inexact: _Inexact = False,
    net: args.UseNet = False,
    device: args.Device = "cpu",
    task: args.OwnTask = None,
    learner: args.OwnLearner = None,
    force: args.Force = False,
    as_json: args.AsJson = False,
) -> None:
    """Print the model's answers, one a line."""
    with working() as progress:
        loaded = load_model(model, task=task, learner=learner)
        problems: list[Any]
        document: dict[str, Any] = {"status": loaded.status}
        if isinstance(loaded, GraphModel):
            problem, document["nodes"] = given_graph_problem(loaded.rule.signature, inputs, file)
            problems = [problem]
        else:
            problems = given_problems(loaded.signature, inputs, file)
        if animate is not None:
            protect_sources(animate, [model, file, task, learner])
            api.animate(loaded, problems, out=animate, net=net, inexact=inexact, force=force)
        how: dict[str, Any] = {"engine": engine, "net": net, "device": device, "progress": progress}
        lines = _answer_lines(loaded, problems, inexact, how)
    emit({"answers": lines} | document, "\n".join(lines), as_json=as_json)


def _answer_lines(
    model: Model, problems: list[Any], inexact: bool, how: dict[str, Any]
) -> list[str]:
    if isinstance(model, GraphModel):
        return model.run_batch(problems, inexact=inexact, **how)
    model.check_answerable(problems, inexact=inexact)
    return list(map(model.signature.answer_text, model.answers(problems, **how)))


def evaluate(
    model: args.ModelFile,
    sizes: Annotated[str | None, Option(help="Such as 16,64. A file's rows need none.")] = None,
    count: Annotated[int, Option(min=1, help="Random problems at each size.")] = 100,
    task: args.OwnTask = None,
    seed: args.Seed = 0,
    engine: args.EngineName = "auto",
    net: args.UseNet = False,
    device: args.Device = "cpu",
    learner: args.OwnLearner = None,
    as_json: args.AsJson = False,
) -> None:
    """Score the model on random and adversarial problems."""
    with working() as progress:
        loaded = load_model(model, task=task, learner=learner)
        how: dict[str, Any] = {"engine": engine, "net": net, "device": device, "progress": progress}
        evaluation = api.evaluate(loaded, args.size_list(sizes), count=count, seed=seed, **how)
    emit(evaluation.model_dump(mode="json"), evaluation_to_text(evaluation), as_json=as_json)


def verify(
    model: args.ModelFile,
    task: args.OwnTask = None,
    learner: args.OwnLearner = None,
    claim: Annotated[str | None, Option(help='An equation, such as "p == a * b".')] = None,
    claim_regex: Annotated[
        str | None, Option(metavar="PATTERN", help="The words that it should accept.")
    ] = None,
    same_as: Annotated[str | None, Option(metavar="MODEL", help="Another model.")] = None,
    certificate: Annotated[
        str | None, Option(metavar="DIR", help="Write the proof there, with its checker.")
    ] = None,
    force: args.Force = False,
    as_json: args.AsJson = False,
) -> None:
    """Prove the model right at every size, or find an input on which it is wrong."""
    with working() as progress:
        loaded = load_model(model, task=task, learner=learner)
        verification = api.verify(
            loaded,
            loaded.task,
            claim=claim,
            claim_regex=claim_regex,
            same_as=same_as,
            certificate=certificate,
            force=force,
            progress=progress,
        )
    emit(verification.model_dump(mode="json"), verification_to_text(verification), as_json=as_json)
    raise Exit(int(verification.status == "refuted"))


def explain(
    model: args.ModelFile,
    out: Annotated[str | None, Option(metavar="FILE", help="Write it to a file.")] = None,
    latex: Annotated[bool, Option("--latex", help="Give it as a LaTeX document.")] = False,
    task: args.OwnTask = None,
    force: args.Force = False,
    as_json: args.AsJson = False,
) -> None:
    """Print the learned algorithm as a task file."""
    from spacetime.api import explaining

    with working():
        found = explaining.explain(model, out=out, latex=latex, task=task, force=force)
    text = found.latex or found.source
    emit(found.model_dump(mode="json"), text.rstrip("\n"), as_json=as_json)


def export(
    model: args.ModelFile,
    out: args.Folder,
    inputs: Annotated[
        list[str] | None, Argument(metavar="INPUT...", help="By default, a random problem.")
    ] = None,
    kind: Annotated[str, Option("--format", help="golly, or html.")] = "golly",
    task: args.OwnTask = None,
    claim: Annotated[str | None, Option(help="For html, an equation to verify.")] = None,
    inexact: _Inexact = False,
    force: args.Force = False,
    as_json: args.AsJson = False,
) -> None:
    """Write the rule for Golly, or as a page that runs it."""
    from spacetime.api import exporting
    from spacetime.report.exports import export_to_text

    with working():
        loaded = load_model(model, task=task)
        problems: list[Any] = []
        if inputs and isinstance(loaded, GraphModel):
            problems = [given_graph_problem(loaded.rule.signature, inputs)[0]]
        elif inputs:
            problems = [arguments_to_problems(loaded.signature, inputs)]
        written = exporting.export(
            loaded, *problems, out=out, format=kind, claim=claim, inexact=inexact, force=force
        )
    emit(written.model_dump(mode="json"), export_to_text(written), as_json=as_json)

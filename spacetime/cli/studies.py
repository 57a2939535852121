"""The commands that leave a folder of tables and plots."""

from pathlib import Path
from typing import Annotated

from typer import Option

from spacetime.cli import arguments as args
from spacetime.cli.output import emit, working
from spacetime.files.loading import attach_task, load_model


def compare(
    task: args.TaskName,
    out: args.Folder,
    learners: Annotated[
        str, Option(help="Names or files, with any options: nca,transformer:depth=4,mine.py.")
    ] = "",
    seeds: Annotated[int, Option(min=1, help="How many.")] = 1,
    settings: args.Settings = None,
    options: args.Options = None,
    preset: Annotated[str, Option(help="cpu or paper: the learners and sizes by default.")] = "cpu",
    supervision: Annotated[str | None, Option(help="For the learners that have a choice.")] = None,
    size: args.TrainingSize = None,
    sizes: Annotated[str | None, Option(help="The sizes to score, such as 6,12,60.")] = None,
    count: Annotated[int, Option(min=1, max=100_000, help="Problems at each size.")] = 200,
    workers: Annotated[int | None, Option(min=1, help="By default, one for each core.")] = None,
    cluster: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")] = None,
    device: args.Device = "cpu",
    force: args.Force = False,
    as_json: args.AsJson = False,
) -> None:
    """Train several learners on the same problems, and score them against length."""
    from spacetime.comparison.pipeline import compare_learners
    from spacetime.comparison.planning import Request
    from spacetime.report.comparison import (
        check_comparison_folder,
        comparison_to_text,
        write_comparison,
    )

    request = Request(
        task,
        args.pairs(settings, "--set"),
        [name.strip() for name in learners.split(",") if name.strip()],
        args.pairs(options, "--option"),
        *(preset, supervision, size, args.size_list(sizes), seeds, count, device),
    )
    with working(patience=0) as progress:
        check_comparison_folder(Path(out), force=force)
        comparison = compare_learners(
            request, Path(out), cluster=cluster, workers=workers, progress=progress
        )
        files = write_comparison(comparison, Path(out))
    document = comparison.model_dump(mode="json") | {"files": files}
    emit(document, comparison_to_text(comparison, files), as_json=as_json)


def inspect(
    model: args.ModelFile,
    out: args.Folder,
    size: Annotated[int | None, Option(min=1, help="By default, the training size.")] = None,
    count: Annotated[int, Option(help="Problems to look at.")] = 1000,
    task: args.OwnTask = None,
    learner: args.OwnLearner = None,
    force: args.Force = False,
    as_json: args.AsJson = False,
) -> None:
    """Leave plots and tables of what the model learned."""
    from spacetime.inspection.pipeline import inspect_model
    from spacetime.report.inspection import (
        inspection_to_text,
        prepare_inspection_folder,
        write_inspection,
    )

    with working() as progress:
        attach_task(loaded := load_model(model, task=task, learner=learner))
        prepare_inspection_folder(Path(out), force=force)
        found = inspect_model(loaded, size, count, progress)
        files = write_inspection(found, Path(out))
    document = found.model_dump(mode="json") | {"files": files}
    emit(document, inspection_to_text(found, Path(out)), as_json=as_json)

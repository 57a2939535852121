"""What to do after `analyze`: which layout to train on, and what to give a Transformer."""

import shlex
from dataclasses import dataclass, replace

from spacetime.analysis.reports import EncodingReport, Report
from spacetime.report.decoders import ORDERS

_BATCH_SIZES = {False: 6, True: 4}


@dataclass(frozen=True)
class Advice:
    sentence: str
    code: str = ""
    check: str = ""
    """What to run after `code`, to prove or to score the model."""


def training_advice(report: Report) -> Advice:
    advice = _next_step(report)
    return replace(advice, check=_check(report)) if advice.code or report.has_model else advice


def _check(report: Report) -> str:
    command = "evaluate" if report.has_rows else "verify"
    if report.source is None or (report.has_model and not report.model_file):
        task = "task" if report.source is None else repr(report.source)
        return f"spacetime.{command}(model, task={task})"
    model = report.model_file or f"{report.task}.model"
    return shlex.join(["spacetime", command, model, "--task", report.source])


def _next_step(report: Report) -> Advice:
    if report.agreement and report.agreement.disagreement:
        return Advice("Correct the recurrences, or solve, so that they agree on that input.")
    steps = [(e, e.step) for e in report.encodings if e.step]
    local = [(e, step) for e, step in steps if e.fair and step.growth == "bounded"]
    if report.has_model:
        return Advice("Run the model on long inputs.")
    if report.searches_layout and not steps and report.verdict == "undetermined":
        sentence = "Train an automaton, which searches for longer, and then analyze its rule."
        return Advice(sentence, f"{_command(report)}\n{_command_with_model(report)}")
    if report.searches_layout:
        found = f" A quick search chose {local[-1][0].name}." if local else ""
        return Advice(
            f"Train an automaton, which searches for its layout.{found}", _command(report)
        )
    if ready := [e.name for e, step in local if step.fits_adjacency]:
        sentence = f"Train an automaton on the layout {ready[0]}, where every step is local."
        return Advice(sentence, _command(report, ready[0]))
    direct = [e.name for e in report.encodings if e.fair and e.one_shot.growth == "bounded"]
    if direct and not steps:
        sentence = f"Train an automaton on the layout {direct[0]}, from the task's answers."
        return Advice(sentence, _command(report, direct[0]))
    if local:
        advice = f"Give {local[0][0].name} adjacency=Moore({local[0][1].radius}), and train on it"
    elif not steps and report.verdict == "undetermined":
        advice = (
            "Run discover, give sample= or hard= inputs, or define the outputs by recurrences to "
            "measure steps, or train on answers alone"
        )
    elif not steps:
        advice = "Define the outputs by recurrences to measure steps, or train on answers alone"
    elif any(not step.placed for _, step in steps):
        advice = "Run discover, or add a Layout that puts every working array beside what it reads"
    else:
        advice = "Add a fair Layout that puts the two ends of the witness side by side"
    if report.verdict == "undetermined" and steps and steps[0][1].growth == "undetermined":
        advice += "; a baseline that places its working arrays can be judged exactly"
    return Advice(f"{advice}.")


def _command(report: Report, layout: str | None = None) -> str:
    # No net can be shown every window of a step on integers, so those steps are compiled.
    is_compiled = _has_integer_steps(report) and not report.is_learned
    if report.source is None:  # the task is a Python object
        chosen = f", encoding={layout!r}" if layout else ""
        chosen += ", learner='exact'" if is_compiled else ""
        return f"model = spacetime.train(task{chosen}{_settings(report)})"
    flags = [
        word for name, value in report.settings.items() for word in ("--set", f"{name}={value}")
    ]
    flags += ["--out", f"{report.task}.model", *(["--encoding", layout] if layout else [])]
    flags += ["--learner", "exact"] if is_compiled else []
    return shlex.join(["spacetime", "train", report.source, *flags])


def _has_integer_steps(report: Report) -> bool:
    program = report.subject and report.subject.program
    return program is not None and not program.is_finite


def _command_with_model(report: Report) -> str:
    if report.source is None:
        return "report = spacetime.analyze(task, model=model)"
    return shlex.join(["spacetime", "analyze", report.source, "--model", f"{report.task}.model"])


def _settings(report: Report) -> str:
    return f", settings={report.settings!r}" if report.settings else ""


def decoder_advice(report: Report) -> Advice | None:
    """Return what a decoder should write, and the lines of Python that give it that."""
    if report.subject is None or not any(e.next_symbol for e in report.encodings):
        return None
    if _has_integer_steps(report) or not report.subject.signature.is_finite:
        return None  # an integer has no token
    fair, how = [e for e in report.encodings if e.fair], ""
    local = [e for e in fair if e.next_symbol and e.next_symbol.radius is not None]
    if direct := [e for e in local if e.fairness.degree is None]:  # a map gets a scratchpad
        best = min(direct, key=_radius)
        assert best.next_symbol is not None
        advice = (
            f"It can write the answer directly on {best.name}, {ORDERS[best.next_symbol.order]}."
        )
        is_chosen = report.searches_layout or report.is_learned
        how = "" if is_chosen else f", encoding={best.name!r}"
    else:
        has_steps = not report.is_learned and any(e.step for e in fair)
        source = "the recurrences" if has_steps else "a rule that is learned from answers"
        why = "No bounded next-symbol radius was found" + " at constant offsets" * bool(local)
        advice = f"{why}, so it must first write its working out, as a scratchpad. "
        advice += f"That comes from {source}."
    task = repr(report.source) if report.source else "task"
    is_picture = any(len(array.shape) > 1 for array in report.subject.signature.inputs)
    lines = [
        "from spacetime.nn import Format",
        f"form = Format({task}{how}{_settings(report)})",
        f"batch = form.batch(size={_BATCH_SIZES[is_picture]}, count=8, seed=0)",
    ]
    return Advice(advice, "\n".join(lines))


def _radius(layout: EncodingReport) -> int:
    return (layout.next_symbol and layout.next_symbol.radius) or 0

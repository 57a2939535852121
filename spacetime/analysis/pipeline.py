"""The whole analysis: check the task, measure both diameters on every encoding, and judge."""

import copy
from collections.abc import Sequence
from itertools import compress

from pydantic import BaseModel, Field, InstanceOf

from spacetime.analysis.fairness import Fairness, check_fairness
from spacetime.analysis.growth import Evidence
from spacetime.analysis.measures import Measure, StepMeasure
from spacetime.analysis.mirage import Judgement, Measured, Verdict, judge, overall
from spacetime.analysis.next_symbol.radius import NextSymbol, measure_next_symbol, note_proofs
from spacetime.analysis.one_shot.diameter import (
    FanIn,
    OneShot,
    measure_one_shot,
    require_analysable,
)
from spacetime.analysis.price import Price, price_of
from spacetime.analysis.step.diameter import measure_step
from spacetime.core.agreement import Agreement, check_agreement, find_disagreement
from spacetime.core.errors import SpacetimeError
from spacetime.core.system.budget import Budget
from spacetime.core.system.flags import worded
from spacetime.core.tasks import Task

BUDGET = 30.0


class EncodingReport(BaseModel):
    """What was measured on one encoding."""

    name: str
    fair: bool
    fairness: Fairness
    one_shot: Measure
    step: StepMeasure | None
    next_symbol: NextSymbol | None = None
    price: Price
    solves_task: bool
    """Whether every output is only a copy of an input in the same cell."""


class Verdicts(BaseModel):
    one_shot: Verdict
    step: Verdict | None


class Judgements(BaseModel):
    one_shot: Judgement
    step: Judgement | None


class Report(BaseModel):
    """The result of `analyze`: the `verdict`, and the diameters on each of the `encodings`."""

    task: str
    verdict: Verdict
    evidence: Evidence | None
    verdicts: Verdicts
    judgements: Judgements
    encodings: list[EncodingReport]
    fan_in: FanIn | None
    partial: bool
    """Whether the time budget ran out."""
    notes: list[str]
    assumptions: list[str] = []
    """What the step verdict, and any one-shot bound `from_recurrences`, take to be true."""
    agreement: Agreement | None = None
    subject: InstanceOf[Task] | None = Field(default=None, exclude=True, repr=False)
    """The task itself, for pictures."""
    searches_layout: bool = Field(default=False, exclude=True, repr=False)
    """Whether the encodings were chosen for a black box, as `train` would do again."""
    source: str | None = Field(default=None, exclude=True, repr=False)
    settings: dict[str, object] = Field(default={}, exclude=True, repr=False)
    """How the task was named, for advice that can be pasted."""
    summary: str = Field(default="", exclude=True, repr=False)
    """The first line of the task's docstring."""
    has_chosen_sizes: bool = Field(default=False, exclude=True, repr=False)


def analyze(task: Task, *, sizes: Sequence[int] = (), budget: float = BUDGET) -> Report:
    """Report both diameters, at `sizes` if given, spending at most `budget` seconds in `solve`
    and in proofs.

    Growth is always judged on a series of sizes of its own, whatever `sizes` holds.
    """
    validate(task, sizes, budget)
    clock = Budget(budget)
    return make_report(task, check_agreement(task, clock, 0.5), clock, sizes, for_decoders=True)


def make_report(
    task: Task,
    agreement: Agreement,
    clock: Budget,
    sizes: Sequence[int] = (),
    *,
    for_decoders: bool = False,
) -> Report:
    """`analyze`, for a task whose recurrences have already been tested against `solve`."""
    program, encodings = task.program, list(task.encodings)
    fairness = [check_fairness(task, encoding, clock) for encoding in encodings]
    steps = [measure_step(program, e, sizes, clock) if program else None for e in encodings]
    one_shot = _one_shot(task, steps, agreement, clock, sizes)
    is_trusted = _is_trusted(agreement)
    found = measure_next_symbol(task, encodings, clock) if for_decoders else []
    for one, measure, step in zip(found, one_shot.measures, steps, strict=False):
        note_proofs(task, one, measure, step if is_trusted else None)
    radii: Sequence[NextSymbol | None] = found or [None] * len(encodings)
    notes = [f"{warning[0].upper()}{warning[1:]}." for warning in agreement.warnings]
    if task.signature.domain:
        notes.append("One-shot witnesses come from every input, in the task's domain or not.")
    if clock.ran_out:
        note = f"Partial report: the budget of {clock.seconds:g} s ran out. Raise it with --budget."
        notes.append(worded(note))

    def measured(measures: Sequence[Measure | None]) -> list[Measured]:
        rows = zip(encodings, measures, fairness, strict=True)
        return [Measured(e.name, measure, fair) for e, measure, fair in rows if measure]

    by_one_shot = judge(measured(one_shot.measures), one_shot.fan_in)
    by_step = judge(measured(steps)) if program else None
    if by_step and not is_trusted:
        by_step.verdict, by_step.evidence = "undetermined", None
    final = overall(by_one_shot, None if agreement.disagreement else by_step)
    assumptions = []
    if program and is_trusted:
        assumptions.append(f"the recurrences agree with solve, as tested on {agreement.extent}")
    is_wiring = program is not None and not program.registers
    return Report(
        task=task.name,
        verdict=final.verdict,
        evidence=final.evidence,
        verdicts=Verdicts(one_shot=by_one_shot.verdict, step=by_step.verdict if by_step else None),
        judgements=Judgements(one_shot=by_one_shot, step=by_step),
        encodings=[
            EncodingReport(
                name=encoding.name,
                fair=not fair.faults,
                fairness=fair,
                one_shot=measure,
                step=step,
                next_symbol=radius,
                price=price_of(task, encoding),
                solves_task=copies or (is_wiring and step is not None and step.radius == 0),
            )
            for encoding, fair, measure, step, radius, copies in zip(
                encodings,
                fairness,
                one_shot.measures,
                steps,
                radii,
                one_shot.only_copies,
                strict=True,
            )
        ],
        fan_in=one_shot.fan_in,
        partial=clock.ran_out,
        notes=notes,
        assumptions=assumptions,
        agreement=agreement if program else None,
        subject=task,
    )


def _is_trusted(agreement: Agreement) -> bool:
    """Whether the recurrences were tested well enough for a verdict to lean on them."""
    is_shallow = agreement.stalled_at is not None and max([0, *agreement.largest.values()]) < 3
    return not (agreement.disagreement or agreement.unreached or is_shallow)


def _one_shot(
    task: Task,
    steps: Sequence[StepMeasure | None],
    agreement: Agreement,
    clock: Budget,
    sizes: Sequence[int],
) -> OneShot:
    """Measure the one-shot diameters, using the dataflow's bound unless `solve` contradicts it."""
    program, encodings = task.program, list(task.encodings)
    if program is None or agreement.disagreement:
        box = copy.copy(task)
        box.program = None
        return measure_one_shot(box, encodings, [False] * len(encodings), clock, sizes)
    has_fixed_steps = (
        program.uses_previous and program.steps is not None and not program.steps.symbols
    )
    is_shallow = program.is_layered and (has_fixed_steps or not program.uses_previous)
    bounded = [is_shallow and step is not None and step.bound is not None for step in steps]
    one_shot = measure_one_shot(task, encodings, bounded, clock, sizes)
    with clock.spending():
        suspects = list(filter(task.signature.admits, one_shot.unexplained))
        agreement.disagreement = find_disagreement(task, suspects, clock)
    if agreement.disagreement:
        return _one_shot(task, steps, agreement, clock, sizes)
    for measure in compress(one_shot.measures, bounded):
        if _is_trusted(agreement):
            # A bound that grows with `steps` says nothing of solve beyond the sizes tested.
            measure.growth, measure.note, measure.from_recurrences = "bounded", None, True
            measure.evidence = "observed" if has_fixed_steps else "proved"
        else:
            measure.growth, measure.note = "undetermined", "only untested recurrences bound it"
    return one_shot


def require_sizes(task: Task) -> None:
    if not task.signature.sizes:
        raise SpacetimeError(
            f"no input of {task.name} has a size in its shape, so nothing can grow"
        )


def validate(task: Task, sizes: Sequence[int], budget: float) -> None:
    require_sizes(task)
    if not budget > 0:
        raise SpacetimeError(f"the budget must be a positive number of seconds, not {budget}")
    for size in sizes:
        if size < 1:
            raise SpacetimeError(f"sizes start at 1, and {size} was asked for")
        require_analysable(task, size)

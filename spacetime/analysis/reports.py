"""The whole analysis: check the task, measure both diameters on every encoding, and judge."""

import copy
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field, InstanceOf

from spacetime.analysis.fairness import Fairness
from spacetime.analysis.growth import Evidence
from spacetime.analysis.magnitudes import explaining_overflow
from spacetime.analysis.measures import Measure, StepMeasure
from spacetime.analysis.mirage import Finding, Judgement, Verdict, overall
from spacetime.analysis.next_symbol.radius import NextSymbol, measure_next_symbol, note_proofs
from spacetime.analysis.one_shot.diameter import FanIn, require_analysable
from spacetime.analysis.price import Price, price_of
from spacetime.analysis.survey import Survey, Surveyed
from spacetime.core.agreement import Agreement, check_agreement
from spacetime.core.descriptions import Description
from spacetime.core.errors import SpacetimeError
from spacetime.core.space.encodings import Encoding
from spacetime.core.system.budget import Budget
from spacetime.core.tasks import Task

BUDGET = 30.0
BLANKS = (
    "An answer's symbols are counted with its blanks closed up. A step may leave a blank in its "
    "cell, and closing up is no step."
)
_UNSEEN = "The search for dependence failed: no input was seen to change the answer."


class EncodingReport(BaseModel):
    """What was measured on one encoding."""

    name: str
    fair: bool | None
    """None if time ran out before it was checked, or if the check could not tell."""
    fairness: Fairness
    one_shot: Measure
    step: StepMeasure | None
    next_symbol: NextSymbol | None = None
    price: Price
    solves_task: bool
    """Whether every output is only a copy of an input in the same cell."""


class Verdicts(BaseModel):
    one_shot: Finding
    step: Finding | None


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
    failures: list[str] = []
    """The searches that found nothing, each as a sentence."""
    notes: list[str]
    assumptions: list[str] = []
    """What the step verdict, and any one-shot bound `from_recurrences`, take to be true."""
    agreement: Agreement | None = None
    subject: InstanceOf[Task] | None = Field(default=None, exclude=True, repr=False)
    """The task itself, for pictures."""
    trusts_dataflow: bool = Field(default=False, exclude=True, repr=False)
    """Whether an input that the recurrences do not read is taken not to change the answer."""
    is_learned: bool = Field(default=False, exclude=True, repr=False)
    """Whether the steps are those of a learned rule."""
    has_model: bool = Field(default=False, exclude=True, repr=False)
    """Whether the user gave the model of that rule."""
    model_file: str = Field(default="", exclude=True, repr=False)
    has_rows: bool = Field(default=False, exclude=True, repr=False)
    """Whether the task is a file of examples."""
    searches_layout: bool = Field(default=False, exclude=True, repr=False)
    """Whether the encodings were chosen for a black box, as `train` would do again."""
    source: str | None = Field(default=None, exclude=True, repr=False)
    settings: dict[str, object] = Field(default={}, exclude=True, repr=False)
    """How the task was named, for advice that can be pasted."""
    description: Description = Field(default=Description(), exclude=True, repr=False)
    graph_rule: Any = Field(default=None, exclude=True, repr=False)
    """For a task on graphs, the rule that was taken as its algorithm."""
    has_chosen_sizes: bool = Field(default=False, exclude=True, repr=False)


def analyze(task: Task, *, sizes: Sequence[int] = (), budget: float = BUDGET) -> Report:
    """Report both diameters, at `sizes` if given, within `budget` seconds.

    Growth is always judged on a series of sizes of its own, whatever `sizes` holds.
    """
    validate(task, sizes, budget)
    clock = Budget(budget)
    with explaining_overflow(task.program):
        agreement = check_agreement(task, clock, 0.4)
        return make_report(task, agreement, clock, sizes, for_decoders=True)


def make_report(
    task: Task,
    agreement: Agreement,
    clock: Budget,
    sizes: Sequence[int] = (),
    *,
    for_decoders: bool = False,
    is_learned: bool = False,
    spares: Sequence[Encoding] = (),
) -> Report:
    """Return the report on a task whose recurrences have already been tested against `solve`.

    Learned recurrences give the step diameter, but do not bound what `solve` depends on. `spares`
    are further encodings for the one-shot diameter, listed only if the verdict rests on one.
    """
    survey = Survey(task, agreement, clock, sizes, is_learned=is_learned, spares=spares)
    by_one_shot, by_step = survey.judgements()
    verdict, evidence = overall([*filter(None, (by_step, by_one_shot))], is_open=survey.is_open)
    task = copy.copy(task)
    rows = survey.cited(by_one_shot, by_step)
    task.encodings = tuple(row.encoding for row in rows)
    encodings = [_encoding_report(task, row) for row in rows]
    if for_decoders:
        radii = measure_next_symbol(task, task.encodings, clock, survey.one_shot)
        for own, radius in zip(encodings, radii, strict=True):
            note_proofs(task, radius, own.one_shot, own.step if survey.trusts_dataflow else None)
            own.next_symbol = radius
    assumptions = []
    if task.program and survey.trusts_steps:
        who = "the learned rule agrees" if is_learned else "the recurrences agree"
        tested = f", as tested on {agreement.extent}" if agreement.count else ""
        assumptions.append(f"{who} with solve{tested}")
    return Report(
        task=task.name,
        verdict=verdict,
        evidence=evidence,
        verdicts=Verdicts(one_shot=by_one_shot.verdict, step=by_step.verdict if by_step else None),
        judgements=Judgements(one_shot=by_one_shot, step=by_step),
        encodings=encodings,
        fan_in=survey.one_shot.fan_in,
        partial=clock.ran_out,
        failures=[] if survey.one_shot.saw_dependence else [_UNSEEN],
        notes=_notes(task, agreement),
        assumptions=assumptions,
        agreement=agreement if task.program else None,
        subject=task,
        is_learned=is_learned,
        trusts_dataflow=survey.trusts_dataflow,
    )


def _encoding_report(task: Task, row: Surveyed) -> EncodingReport:
    program = task.program
    is_wiring = program is not None and not (program.registers or task.signature.has_blanks)
    return EncodingReport(
        name=row.encoding.name,
        fair=row.fairness.is_fair,
        fairness=row.fairness,
        one_shot=row.one_shot,
        step=row.step,
        price=price_of(task, row.encoding),
        solves_task=row.only_copies
        or (is_wiring and row.step is not None and row.step.radius == 0),
    )


def _notes(task: Task, agreement: Agreement) -> list[str]:
    notes = [f"{warning[0].upper()}{warning[1:]}." for warning in agreement.warnings]
    if task.signature.domain:
        notes.append("One-shot witnesses come from every input, in the task's domain or not.")
    if task.signature.has_blanks:
        notes.append(BLANKS)
    return notes


def require_budget(budget: float) -> None:
    if not budget > 0:
        raise SpacetimeError(f"the budget must be a positive number of seconds, not {budget}")


def require_sizes(task: Task) -> None:
    if not task.signature.sizes:
        raise SpacetimeError(
            f"no input of {task.name} has a size in its shape, so nothing can grow"
        )


def validate(task: Task, sizes: Sequence[int], budget: float) -> None:
    require_sizes(task)
    require_budget(budget)
    for size in sizes:
        if size < 1:
            raise SpacetimeError(f"sizes start at 1, and {size} was asked for")
        require_analysable(task, size)

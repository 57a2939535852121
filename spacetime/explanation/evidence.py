"""A rule that is learned from a black box, as evidence about its steps."""

import copy
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from spacetime.analysis.pipeline import Report, analyze
from spacetime.analysis.probes import rays
from spacetime.core.errors import SpacetimeError
from spacetime.core.examples import scale
from spacetime.core.sampling import mixed_problems
from spacetime.core.space.lattices import Box
from spacetime.core.space.layouts import Layout
from spacetime.core.system.budget import Budget
from spacetime.core.tasks import Task
from spacetime.core.types import Progress, quiet
from spacetime.encodings.sequence import sequence
from spacetime.explanation.pipeline import model_to_algorithm
from spacetime.layouts.discovering import Proposal
from spacetime.layouts.proposals import with_layouts
from spacetime.supervision.learners import Learner
from spacetime.training.models import Model
from spacetime.training.pipeline import task_to_model
from spacetime.training.scoring import mark, true_answers

_LONG, _LONG_SECONDS = 1600, 5.0
_NO_LAYOUT = "The task has no layouts. `spacetime discover` proposes some for its recurrences."
_NOT_LEARNED = (
    "No rule was learned in the time, so there are no steps to measure. `spacetime train` searches "
    "for longer, and `spacetime explain` writes what it learns as a task to analyze."
)


@dataclass(frozen=True)
class Learned:
    model: Model
    task: Task
    """The black box's `solve`, with the rule for its recurrences."""
    tested: str


def learn_steps(
    task: Task, learner: Learner, budget: float, progress: Progress = quiet
) -> Learned | None:
    """Return a rule that the layout search finds, unless some answer is seen to differ from it."""
    try:
        model = task_to_model(task, learner, budget=budget, progress=progress)
    except SpacetimeError:  # the measurements that follow report any fault of the task's
        return None
    training = model.training
    if not training.exact or training.questions or (task.examples and not training.held_out):
        return None
    made = copy.copy(model_to_algorithm(model)[0].task)
    made.name, size = task.name, max((training.sizes or {}).values(), default=1)
    size = training.longest.size if training.longest else size
    if task.examples:
        size = max([size, *(scale(batch.sizes) for batch in task.examples.held_out)])
        return Learned(model, made, f"tested on {training.held_out:,} held-out rows, to n={size:,}")
    made.solve = task.total_solve
    if len(made.encodings[0].shape(task.signature.equal_sizes(1))) == 1:
        with suppress(SpacetimeError), Budget(_LONG_SECONDS).spending():
            sizes = task.signature.equal_sizes(_LONG)
            problems = mixed_problems(task, sizes, 24, np.random.default_rng(0))
            if mark(model, problems, true_answers(model, problems)).score.exact < 1:
                return None
            size = _LONG
    return Learned(model, made, f"tested to n={size:,}")


def _baseline(task: Task) -> Layout:
    """Return the sequence, with the working arrays of any layout that differs only in those."""
    signature = task.signature
    plain = sequence(signature.inputs, signature.outputs)

    def cells(layout: Layout) -> list[object]:
        every = (ray.at(scale) for ray in rays(signature) for scale in (2, 3, 8))
        return [layout.copies(a, sizes).cells.tolist() for sizes in every for a in signature.arrays]

    for own in task.encodings if task.program else ():
        is_open = isinstance(own.lattice, Box) and not any(own.lattice.wrap)
        if isinstance(own, Layout) and is_open and cells(own) == cells(plain):
            return Layout(plain.name, own.spacetime, *own.placements)
    return plain


def analyze_bare(task: Task, learned: Learned | None, sizes: list[int], budget: float) -> Report:
    """Report on a task that has no encodings: on a sequence, and on the likeliest layouts."""
    if learned is None and task.examples:
        raise SpacetimeError(
            f"{task.name} is a file of examples, so only a rule learned from it can be measured, "
            "and no exact one was found. `spacetime train` says what came nearest"
        )
    made = copy.copy(learned.task if learned else with_layouts(task, None))
    made.encodings = (_baseline(made), *made.encodings)
    report = analyze(made, sizes=sizes, budget=budget)
    report.searches_layout = task.program is None
    if learned is None:
        report.notes.append(_NO_LAYOUT if task.program else _NOT_LEARNED)
        return report
    # What is proved of the learned rule is only observed of the task.
    report.evidence = report.evidence and "observed"
    for judged in filter(None, (report.judgements.one_shot, report.judgements.step)):
        judged.evidence = judged.evidence and "observed"
    for encoding in report.encodings:
        if encoding.one_shot.from_recurrences:
            encoding.one_shot.evidence = "observed"
    layout = report.encodings[-1]
    if layout.step and layout.step.bound is not None:
        claim = f"On {layout.name}: step diameter {layout.step.bound}, for a learned algorithm"
        report.notes.append(f"{claim}, {learned.tested}.")
    if task.examples:
        report.assumptions = [f"the learned rule is the one behind the rows, as {learned.tested}"]
        report.notes.append("A file answers no new input, so both measures are of that rule.")
    return report


def learned_proposal(task: Task, learned: Learned, budget: float) -> tuple[Proposal, str] | None:
    """Return the learned rule's layout as one of `discover`'s, and how it is known."""
    report = analyze_bare(task, learned, [], budget)
    found, source = report.encodings[-1], learned.model.training.layout
    if not (found.fair and found.step and found.step.bound is not None and source):
        return None
    note = next(note for note in report.notes if learned.tested in note)
    return Proposal(**dict(found), source=source, diameter=found.step.bound), note

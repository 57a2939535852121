"""Analyse a black box, taking a rule that was learned from it as its algorithm."""

import copy

from spacetime.analysis.probes import rays
from spacetime.analysis.reports import Report, analyze, make_report
from spacetime.core.errors import SpacetimeError
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.layouts import Layout
from spacetime.core.system.budget import Budget
from spacetime.core.tasks import Task
from spacetime.encodings.sequence import sequence
from spacetime.layouts.discovering import Proposal
from spacetime.layouts.proposals import with_layouts
from spacetime.studies.explanation.learned import Learned, NotLearned

_NO_LAYOUT = "The task has no layouts. `spacetime discover` proposes some for its recurrences."


def analyze_bare(task: Task, failure: NotLearned | None, sizes: list[int], budget: float) -> Report:
    """Report on a task with no learned rule. If it has no encodings, it is given the likeliest."""
    if failure and task.examples:
        raise SpacetimeError(
            f"{task.name} is a file of examples, so only a rule learned from it can be measured, "
            "and no exact one was found. `spacetime train` says what came nearest"
        )
    made = copy.copy(task)
    made.encodings = _layouts(task)
    report = analyze(made, sizes=sizes, budget=budget)
    report.searches_layout = task.program is None and not task.encodings
    if failure:
        report.failures.insert(0, failure.why)
        report.partial |= failure.is_late
    elif not task.encodings:
        report.notes.append(_NO_LAYOUT)
    return report


def analyze_learned(task: Task, learned: Learned, sizes: list[int], budget: float) -> Report:
    """Report on the task, with a learned rule for its algorithm."""
    made, (own,) = copy.copy(learned.task), learned.task.encodings
    baseline, *spares = (
        layout.of_only(made.signature.arrays) if isinstance(layout, Layout) else layout
        for layout in _layouts(task)
    )
    if is_same := _has_same_cells(made, baseline, own):
        assert isinstance(own, Layout)
        baseline = Layout(baseline.name, own.spacetime, *own.placements)
    made.encodings = (baseline,) if is_same and own.name == baseline.name else (baseline, own)
    if own.name == baseline.name and not is_same:
        made.encodings = (baseline, own := copy.copy(own))
        own.name += "-learned"
    # The layouts that would be measured with no rule, so that finding one reverses no verdict.
    spares = [layout for layout in spares if not _has_same_cells(made, layout, own)]
    report = make_report(
        made,
        learned.agreement,
        Budget(budget),
        sizes,
        for_decoders=True,
        is_learned=True,
        spares=spares,
    )
    report.searches_layout = not task.encodings
    layout = report.encodings[len(made.encodings) - 1]
    if layout.step and layout.step.bound is not None:
        claim = f"On {layout.name}: step diameter {layout.step.bound}, for a learned algorithm"
        report.notes.append(f"{claim}, {learned.tested}.")
    if task.examples:
        report.assumptions = [f"the learned rule is the one behind the rows, as {learned.tested}"]
        report.notes.append("A file answers no new input, so both measures are of that rule.")
    return report


def _layouts(task: Task) -> tuple[Encoding, ...]:
    """Return the task's encodings or, if it has none, a sequence and the likeliest others."""
    plain = sequence(task.signature.inputs, task.signature.outputs)
    return task.encodings or (plain, *with_layouts(task, None).encodings)


def _has_same_cells(task: Task, first: Encoding, second: Encoding) -> bool:
    """Return whether two layouts on open boxes put the inputs and outputs in the same cells."""
    signature = task.signature

    def cells(layout: Encoding) -> list[object]:
        every = (ray.at(scale) for ray in rays(signature) for scale in (2, 3, 8))
        return [layout.copies(a, sizes).cells.tolist() for sizes in every for a in signature.arrays]

    are_open = all(isinstance(e, Layout) and e.spacetime.is_open_box for e in (first, second))
    return are_open and cells(first) == cells(second)


def learned_proposal(learned: Learned, budget: float) -> tuple[Proposal, str] | None:
    """Return the learned rule's layout as one of `discover`'s, and how it is known."""
    report = make_report(learned.task, learned.agreement, Budget(budget), is_learned=True)
    found, source = report.encodings[0], learned.model.training.layout
    if not (found.fair and found.step and found.step.bound is not None and source):
        return None
    if report.failures:  # a rule that never saw an answer change is no evidence
        return None
    note = f"On {found.name}: step diameter {found.step.bound}, for a learned algorithm"
    proposal = Proposal(**dict(found), source=source, diameter=found.step.bound)
    return proposal, f"{note}, {learned.tested}."

"""The verdict in plain words, and how the two diameters fit together."""

from spacetime.analysis.mirage import Judgement
from spacetime.analysis.reports import Report
from spacetime.analysis.variants import short_answers

MEANINGS = {
    "mirage": "The long range comes from the layout, not from the task.",
    "local": "There is no long range to remove: the usual layout is local already.",
    "undetermined": "The evidence does not decide it.",
}


def title(report: Report) -> str:
    return f"{report.task}: {report.verdict}" + (f" ({report.evidence})" if report.evidence else "")


def setbacks(report: Report) -> list[str]:
    """Return the sentences that say what failed or ran out of time, to follow the verdict."""
    late = ["Time ran out, so this report is partial."] if report.partial else []
    return [*report.failures, *late]


def is_judged_by_steps(report: Report) -> bool:
    step = report.judgements.step
    return bool(step and (step.verdict, step.evidence) == (report.verdict, report.evidence))


def _local_layout(report: Report, judgement: Judgement) -> str:
    """Name the layout on which a local measure is bounded, and how it differs from the baseline."""
    first, name = report.encodings[0].name, judgement.conditions.grows_on_baseline.encoding
    if name == first:
        return first
    is_short = report.subject and short_answers(report.subject.signature)
    how = "with the answer read elsewhere" if is_short else "up to a shift or a mirror"
    return f"{name} ({first}, {how})"


def plain_reason(report: Report) -> str:
    """Return why the verdict is what it is, and how that is known, in everyday words."""
    if report.verdict == "undetermined":
        return reconciliation(report)
    by_steps, first = is_judged_by_steps(report), report.encodings[0].name
    judged = (by_steps and report.judgements.step) or report.judgements.one_shot
    algorithm = "a learned algorithm" if report.is_learned else "the algorithm"
    needs = f"each step of {algorithm} reads" if by_steps else "each output depends on"
    if report.verdict == "local":
        reason = f"In the layout {_local_layout(report, judged)}, {needs} only symbols near it."
    else:
        reason = (
            f"In the layout {first}, the symbols that {needs} lie ever farther apart as the input "
            f"grows. In the layout {judged.conditions.fair.encoding}, they stay close together."
        )
    if report.evidence != "proved":
        return f"{reason} That was seen at the sizes that were tried, and is not proved."
    tested = ", if the algorithm computes the task, which was tested" * bool(report.assumptions)
    return f"{reason} That is proved for every size{tested}."


def reconciliation(report: Report) -> str:
    """Return one sentence that gives both measures, whose verdicts may seem to disagree."""
    first, judged = report.encodings[0].name, report.judgements
    if judged.one_shot.verdict == "local":
        first = _local_layout(report, judged.one_shot)
    rival = judged.one_shot.conditions.fair.encoding
    one_shot = {
        "intrinsic": "An output symbol can depend on ever more of the input, whatever the layout",
        "mirage": f"An output symbol depends on inputs that lie ever farther apart on {first} and "
        f"side by side on {rival}",
        "local": f"On {first}, an output symbol depends only on inputs near it",
        "undetermined": "Whether some layout puts every output near all that it depends on is open",
    }[judged.one_shot.verdict]
    if judged.step is None:
        return f"{one_shot}; there is no algorithm to measure, so local steps are not ruled out."
    joint = "and" if judged.one_shot.verdict in ("mirage", "local") else "but"
    rival = judged.step.conditions.fair.encoding
    first = report.encodings[0].name
    if judged.step.verdict == "mirage":
        return (
            f"{one_shot}, {joint} on {rival} the algorithm gets there by steps that each touch "
            f"only nearby cells, while on {first} its steps reach ever farther."
        )
    if judged.step.verdict == "local":
        first = _local_layout(report, judged.step)
        return (
            f"{one_shot}, {joint} on {first} each step of the algorithm touches only nearby cells."
        )
    if judged.step.conditions.fair.holds and judged.one_shot.verdict != "local":
        return (
            f"{one_shot}, {joint} on {rival} each step of the algorithm touches only nearby cells; "
            f"whether it could on {first} is open."
        )
    return f"{one_shot}; of this algorithm's steps, neither a mirage nor locality was shown."

"""The report of `analyze`: a row for each layout, the verdicts with reasons, and what next."""

from collections.abc import Sequence

from spacetime.analysis.measures import Measure, StepMeasure, Value, show_cell
from spacetime.analysis.mirage import Judgement
from spacetime.analysis.reports import EncodingReport, Report
from spacetime.report.advice import decoder_advice, training_advice
from spacetime.report.decoders import next_symbol_lines
from spacetime.report.text import paragraph, plural, short_sizes, table
from spacetime.report.verdicts import (
    MEANINGS,
    is_judged_by_steps,
    plain_reason,
    reconciliation,
    setbacks,
    title,
)

_FAIR = {True: "yes", False: "NO", None: "?"}


def report_to_text(report: Report, *, verbose: bool = False) -> str:
    """Return the verdict, the reason and the next step. `verbose` adds every measurement."""
    lines = [*paragraph(headline(report)), *paragraph(" ".join(setbacks(report)))]
    lines += _measurements(report) if verbose else _summary_lines(report)
    advice = training_advice(report)
    commands = advice.code.splitlines() + advice.check.splitlines() * (verbose or report.has_model)
    if commands:
        lines += [f"{'Then' if k else 'Next'}: {line}" for k, line in enumerate(commands)]
    else:
        lines += paragraph(f"Next: {advice.sentence[0].lower()}{advice.sentence[1:]}")
    return "\n".join(lines if verbose else [*lines, "For the measurements, add --verbose."])


def _summary_lines(report: Report) -> list[str]:
    lines = paragraph(f"Why: {plain_reason(report)}")
    is_doubted = report.agreement and report.agreement.warnings
    if report.verdict == "undetermined" or report.partial or is_doubted:
        unfair = (f"{e.name} is unfair: {f}." for e in report.encodings for f in e.fairness.faults)
        lines += [line for note in (*unfair, *report.notes) for line in paragraph(note)]
    return lines + (["", *table(value_rows(report)), ""] if report.has_chosen_sizes else [])


def _measurements(report: Report) -> list[str]:
    lines = [
        *paragraph(reconciliation(report)),
        "",
        *table(encoding_rows(report.encodings)),
        "(First row: the baseline. r: the farthest read. Formulas are fitted, with equal sizes.)",
        *(["", *table(value_rows(report))] if report.has_chosen_sizes else []),
        "",
    ]
    for reason in reasons(report):
        lines += paragraph(reason.lstrip(), len(reason) - len(reason.lstrip()))
    lines.append("")
    if own := decoder_advice(report):
        lines += paragraph(f"For your own Transformer: {own.sentence}")
        lines += [f"    {line}" for line in own.code.splitlines()]
    return lines


def headline(report: Report) -> str:
    return f"{title(report)}. {MEANINGS[report.verdict]}"


def encoding_rows(encodings: Sequence[EncodingReport]) -> list[list[str]]:
    sizes = short_sizes(encodings[0].price.sizes)
    header = ["layout", "fair", "one-shot diameter", "step diameter", f"price at {sizes}"]
    return [header, *map(_row, encodings)]


def reasons(report: Report) -> list[str]:
    """Return the checks of each measure. The one that gives the verdict comes first."""
    one_shot = [
        "One-shot diameter: the span of the cells that one output symbol depends on.",
        *_explain(report, report.judgements.one_shot, "one_shot"),
    ]
    step = ["Step diameter: the span of the cells that one step of this algorithm touches."]
    if report.judgements.step:
        step += _explain(report, report.judgements.step, "step")
    else:
        step.append("  Not measured: the task has no recurrences, so it is a black box.")
    lines = step + one_shot if is_judged_by_steps(report) else one_shot + step
    lines += next_symbol_lines(report)
    lines += [*(note for e in report.encodings for note in _remarks(e)), *report.notes]
    if report.assumptions:
        lines.append(f"Assumed: {'; '.join(report.assumptions)}.")
    return lines


def _row(encoding: EncodingReport) -> list[str]:
    price = encoding.price
    ticks = [] if price.steps is None else [plural(price.steps, "tick")]
    width = plural(price.bits_per_cell, "bit")
    if price.integers_per_cell:
        width = plural(price.integers_per_cell, "integer")
        width = "O(log n) bits" if encoding.fairness.uncrowded.holds else width
    cost = [plural(price.cells, "cell"), *ticks, f"{width}/cell"]
    measures = [_summary(encoding.one_shot), _summary(encoding.step)]
    return [encoding.name, _FAIR[encoding.fair], *measures, ", ".join(cost)]


def value_rows(report: Report) -> list[list[str]]:
    """Return the diameters at the sizes that were asked for."""
    columns = {
        f"{e.name} {kind}": {short_sizes(value.sizes): value for value in measure.values}
        for e in report.encodings
        for kind, measure in (("one-shot", e.one_shot), ("step", e.step))
        if measure
    }

    def entry(value: Value | None) -> str:
        if value is None:
            return "-"
        return f"{'' if value.exact else '>='}{value.diameter} (r {value.radius})"

    sizes = dict.fromkeys(size for column in columns.values() for size in column)
    rows = [[size, *(entry(column.get(size)) for column in columns.values())] for size in sizes]
    return [["sizes", *columns], *rows]


def _summary(measure: Measure | None) -> str:
    if measure is None:
        return "-"
    if measure.growth == "undetermined" or measure.largest is None:
        return measure.growth
    is_bound = isinstance(measure, StepMeasure) and not measure.placed
    if measure.growth == "grows":
        value, at_least = measure.largest, ">=" if is_bound else ""
        diameter, radius = (measure.formula, measure.radius_formula)
        if diameter is None or diameter.isdigit():  # it may grow only where the sizes differ
            size = "{}={}".format(*max(value.sizes.items(), key=lambda pair: pair[1]))
            return f"grows: {at_least if value.exact else '>='}{value.diameter} at {size}"
        if is_bound or radius is None:
            return f"grows: {at_least}{_tight(diameter)}"
        return f"grows: {_tight(diameter)} (r {_tight(radius)})"
    widest = measure.largest.diameter if measure.bound is None else measure.bound
    farthest = measure.radius if isinstance(measure, StepMeasure) else None
    seen = max(value.radius for value in [measure.largest, *measure.values])
    return f"{widest} (r {seen if farthest is None else farthest})"


def _tight(formula: str) -> str:
    return formula.replace(" ", "")


def how_known(measure: Measure) -> str:
    """Return a measure's growth in words, with whether that is proved or observed."""
    reach = f"up to {short_sizes(measure.up_to)}" if measure.up_to else "at no size"
    if measure.growth == "undetermined":
        return f"undetermined, measured {reach}" + (f" ({measure.note})" if measure.note else "")
    if measure.from_recurrences and measure.evidence == "proved":
        return "bounded, proved from the recurrences"
    if measure.from_recurrences:
        return "bounded by the recurrences' fixed number of steps, as far as they were tested"
    if measure.partial:
        return f"growing {reach}, where time ran out"
    if measure.evidence == "proved":
        return f"{measure.growth}, proved for all sizes"
    return f"{'grows, observed' if measure.growth == 'grows' else 'no growth seen'} {reach}"


def _explain(report: Report, judgement: Judgement, kind: str) -> list[str]:
    measures: dict[str | None, Measure] = {
        e.name: measure for e in report.encodings if (measure := getattr(e, kind))
    }
    baseline, conditions = report.encodings[0], judgement.conditions
    evidence = f" ({judgement.evidence})" if judgement.evidence else ""
    scope = " for this algorithm" if kind == "step" else ""
    found = f"By this measure: {judgement.verdict}{scope}{evidence}."
    if kind == "step" and report.agreement and report.agreement.disagreement:
        return [f"  {found} The recurrences differ from solve, so they are set aside."]
    witness = []
    if (value := measures[baseline.name].example) and conditions.grows_on_baseline.holds:
        witness = [f"     At {short_sizes(value.sizes)}, {value.witness}"]
    if judgement.verdict == "intrinsic" and (fan_in := report.fan_in):
        why = (
            "One output depends on ever more inputs "
            f"({fan_in.count} at {short_sizes(fan_in.sizes)})"
            f", so this grows on every fair layout. On {baseline.name}, for example:"
        )
        return [f"  {found} {why}", *witness]
    cited = conditions.grows_on_baseline.encoding
    first = f"{cited}: {how_known(measures[cited])}"
    if judgement.verdict == "local":
        return [f"  {found} On {first}."]
    if kind == "step" and judgement.verdict != "mirage" and all(c.holds for _, c in conditions):
        why = "These steps grow on the baseline, but they were not shown to be needed by solve."
        return [f"  {found} {why}"]
    rival = next((e for e in report.encodings if e.name == conditions.fair.encoding), None)
    elsewhere, fair = "none of the others is", "there is none to check"
    if rival:
        elsewhere = f"{rival.name}: {how_known(measures[rival.name])}"
        fair = (
            "; ".join(dict.fromkeys(c.detail for c in rival.fairness.checks if not c.holds))
            or "nothing left out, polynomial size, few symbols a cell"
        )
    elif doubts := [name for name in [*measures][1:] if measures[name].growth == "undetermined"]:
        elsewhere = f"{doubts[0]}: {how_known(measures[doubts[0]])}"
    return [
        f"  {found} A mirage needs three things:",
        _condition("1. It grows on the baseline", conditions.grows_on_baseline.holds, first),
        *witness,
        _condition(
            "2. It is bounded on another layout", conditions.bounded_elsewhere.holds, elsewhere
        ),
        _condition("3. That layout is fair", conditions.fair.holds, fair),
    ]


def _condition(claim: str, holds: bool, detail: str) -> str:
    return f"  {claim}: {'yes' if holds else 'no'} ({detail})."


def _remarks(encoding: EncodingReport) -> list[str]:
    name, step = encoding.name, encoding.step
    remarks = [f"{name} is unfair: {fault}." for fault in encoding.fairness.faults]
    price, uncrowded = encoding.price, encoding.fairness.uncrowded
    if price.integers_per_cell and uncrowded.holds is None:
        remarks.append(f"{name} may be unfair, so no verdict rests on it: {uncrowded.detail}.")
    elif price.integers_per_cell and price.steps is not None and uncrowded.holds:
        remarks.append(
            f"On {name}, a cell holds {plural(price.bits_per_cell, 'bit')} and "
            f"{plural(price.integers_per_cell, 'integer')}, proved polynomial in the sizes and "
            "the inputs' magnitude."
        )
    if encoding.solves_task:
        remarks.append(f"{name} solves the task by itself: each output is a copy within its cell.")
    elif step and step.growth == "bounded":
        needs = ", ".join(map(show_cell, step.out_of_reach[:8]))
        fit = (
            f"its adjacency lacks the offsets {needs}" if needs else "every read fits the adjacency"
        )
        if encoding.price.markers:
            fit += f"; cells are marked where {', '.join(encoding.price.markers)}"
        remarks.append(f"On {name}, {fit}.")
    return remarks

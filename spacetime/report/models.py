"""What `train`, `evaluate` and `verify` print."""

from collections.abc import Mapping

from spacetime.analysis.measures import show_cell
from spacetime.core.errors import shorten
from spacetime.core.space.wires import wires_of
from spacetime.core.types import describe_sizes
from spacetime.graphs.models import GraphModel
from spacetime.report.search import search_lines
from spacetime.report.text import paragraph, percent, plural, table
from spacetime.training.judges import Judge
from spacetime.training.models import AutomatonModel, Model, Network
from spacetime.training.records import Challenge, Refused, Training, training_size
from spacetime.training.scoring import Evaluation
from spacetime.training.verification import Verification

HEADLINES = {
    "proved": "proved: the model's answers equal the recurrences' at every size.",
    "tested": "tested: no proof was found, and no wrong answer either.",
    "refuted": "refuted: the model gives a wrong answer.",
}


def training_to_text(model: Model, path: str) -> str:
    lines = (line for sentence in training_sentences(model) for line in paragraph(sentence))
    return "\n".join([*lines, *search_lines(model), f"Saved to {path}."])


def training_sentences(model: Model) -> list[str]:
    training = model.training
    parameters = plural(training.parameters, "parameter")
    is_learned = training.parameters_before_distilling is not None or isinstance(model, GraphModel)
    if is_learned and not model.weights:
        parameters = "a rule with no net"
    elif training.parameters_before_distilling is not None:
        parameters += f" after distilling and {training.parameters_before_distilling:,} before"
    attempts = f", {plural(training.attempts, 'attempt')}" if training.attempts else ""
    method = f", by {training.method}" if training.method else ""
    seconds = "" if training.seconds is None else f", {training.seconds:.1f} s"
    return [
        *([training.fields.describe()] if training.fields else []),
        *template_sentences(model),
        *([_refused(training.refused, model)] if training.refused else []),
        _outline(model),
        f"{training.learner}: {parameters}, supervised on {supervision_text(training)}"
        f"{method}, seed {training.seed}{attempts}{seconds}.",
        _fit(model),
    ]


def template_sentences(model: Model) -> list[str]:
    """Return what is done to a text before and after the automaton runs, if anything is."""
    if isinstance(model, Judge):
        return [model.template.describe(), model.describe()]
    return [model.signature.template.describe()] if model.signature.template else []


def _refused(refused: Refused, model: Model) -> str:
    check = "The model cannot tell such inputs, so run needs --task."
    if isinstance(model, GraphModel) and (features := model.rule.signature.refused):
        check = f"Those were just the graphs with {' or '.join(features)}, which run refuses."
    return (
        f"{refused.count:,} of {plural(refused.calls, 'input')} were outside the function's "
        f"domain, and were left out. For one, {refused.example}. {check}"
    )


def supervision_text(training: Training) -> str:
    sizes = f" up to size {training_size(training)}" if training.sizes else ""
    if words := training.counterexamples:
        sizes += f" and {plural(len(words), 'counterexample')} from verify"
    return with_hints(training.supervision + sizes, training.hints)


def with_hints(supervision: str, hints: Mapping[str, object]) -> str:
    given = ", ".join(f"{name}={value}" for name, value in hints.items())
    return f"{supervision}, with the hint {given}" if hints else supervision


def _outline(model: Model) -> str:
    if isinstance(model, Judge):
        return _outline(model.automaton)
    if isinstance(model, Network):
        return f"{model.origin.name} on {model.encoding_name or 'a line of tokens'}."
    if isinstance(model, GraphModel):
        own = [register.name for register in model.rule.registers]
        listed = f" ({', '.join(own)})" if own else ""
        return f"{model.origin.name} on its graph: {plural(len(own), 'register')}{listed}."
    assert isinstance(model, AutomatonModel)
    substrate = model.substrate
    names = [register.name for register in substrate.registers]
    registers = ", ".join(names) if len(names) <= 8 else f"{', '.join(names[:6])} and more"
    reads = f"the offsets {', '.join(map(show_cell, substrate.offsets))}"
    if substrate.encoding and substrate.encoding.spacetime.is_mapped:
        reads = f"the neighbours {', '.join(map(str, substrate.links))}".rstrip() + " of its map"
    automaton = f"{plural(len(names), 'register')} ({registers}), reading {reads}"
    outline = f"{model.origin.name} on {substrate.encoding_name}: "
    outline += f"{automaton}." if names else "no register."
    if wires_of(substrate.program):
        outline += " That layout is Python, which no model file holds, so run needs --task."
    return outline


def _fit(model: Model) -> str:
    training, windows = model.training, plural(model.training.windows, "window")
    doubt = _doubt(training.challenge)
    if training.accuracy is not None:
        share = percent(training.accuracy)
        score = f"{share} right on {plural(training.held_out or 0, 'held-out problem')}"
        is_file = bool(training.examples)
        score = score.replace("problem", "row") if is_file else f"{score} of the training size"
        if training.chance is not None:
            score += f", where chance is {percent(training.chance)}"
        if not training.held_out:
            score = f"{share} right on problems that it was trained on; none is left to hold out"
        longest = training.longest
        if longest and not longest.chance == longest.exact == 1:  # a constant would do as well
            which = (
                f"the {longest.count:,} longest" if is_file else plural(longest.count, "problem")
            )
            score += f"; and {percent(longest.exact)} on {which}, of size {longest.size:,}"
            score += " and up" if is_file else ""
            score += f", where chance is {percent(longest.chance)}"
        if training.exact:
            return f"Exact so far: {score}. {_passed(training)}"
        if training.suspects:
            count = plural(len(training.suspects), "suspect row")
            return f"Right on all but {count}. With those counted as wrong: {score}."
        if doubt:
            return f"NOT EXACT: {doubt}. Otherwise: {score}."
        if is_file or training.accuracy == 1:
            return f"NOT EXACT: {score}."
        return f"NOT EXACT, even on the sizes that it was trained on: {score}."
    if isinstance(model, GraphModel):
        return f"NOT EXACT: {doubt}." if doubt else f"Exact so far. {_passed(training)}"
    if training.wrong_windows:
        wrong = f"wrong or uncertain on {training.wrong_windows:,} of {windows}"
        return f"NOT EXACT: {wrong}, so answers may be wrong."
    if doubt:
        return f"NOT EXACT: right on all {windows} of the recurrences, but {doubt}."
    if not training.exact:
        return f"NOT EXACT: right on all {windows} of the recurrences, but those differ from solve."
    if isinstance(model, AutomatonModel) and not model.substrate.registers:
        return "Exact: the layout alone solves the task."
    return f"Exact: right on all {windows} of the recurrences."


def _doubt(found: Challenge | None) -> str | None:
    """Return why the search for counterexamples leaves a model inexact, if it does."""
    if found is None or found.counterexample is None:
        return found.obstacle if found else None
    given, answer, expected = (
        shorten(text or "''") for text in (found.counterexample, found.answer, found.expected)
    )
    return f"on the input {given} it answers {answer}, and the right answer is {expected}"


def _passed(training: Training) -> str:
    if training.examples:
        return "No row is answered wrongly."
    if training.challenge is None:
        return "It was saved without a search for counterexamples, which verify makes."
    count, largest = training.challenge.count, describe_sizes(training.challenge.largest)
    return f"A search for counterexamples found none in {count:,} inputs, up to {largest}."


def evaluation_to_text(evaluation: Evaluation) -> str:
    return "\n".join([*table(evaluation_rows(evaluation)), *paragraph(evaluation_note(evaluation))])


def evaluation_rows(evaluation: Evaluation) -> list[list[str]]:
    beside = ["chance"] if evaluation.truth == "examples" else ["adversarial", "exact"]
    rows = [["size", "problems", "exact", "per symbol", *beside]]
    for row in evaluation.rows:
        rows.append([str(row.size), str(row.count), percent(row.exact), percent(row.per_symbol)])
        if row.adversarial:
            rows[-1] += [str(row.adversarial.count), percent(row.adversarial.exact)]
        else:
            rows[-1].append(percent(row.chance or 0))
    if any(row.unreadable for row in evaluation.rows):
        counts = ["unreadable", *(str(row.unreadable) for row in evaluation.rows)]
        rows = [[*line, count] for line, count in zip(rows, counts, strict=True)]
    if any(row.members or row.non_members for row in evaluation.rows):
        rows[0] += ["members", "non-members", ""]
        for line, row in zip(rows[1:], evaluation.rows, strict=True):
            classes = (row.members, row.non_members)
            line += [f"{percent(s.exact)} of {s.count}" if s else "-" for s in classes]
            line.append(row.note or "")
    return rows


def _how_supervised(how: str) -> str:
    is_known = how != "unknown"
    return f"The model was supervised on {how}." if is_known else "How it was trained is not known."


def evaluation_note(evaluation: Evaluation) -> str:
    truth = "the task's solve"
    if evaluation.truth == "examples":
        count = sum(row.count for row in evaluation.rows)
        share = percent(sum(row.exact * row.count for row in evaluation.rows) / count)
        truth = f"{plural(count, 'example')}, of which {share} are answered exactly"
    elif evaluation.truth == "recurrences":
        truth = "the model's stored recurrences (--task, or task= in Python, would use solve)"
    return f"Observed against {truth}. {_how_supervised(evaluation.supervision)}"


def headline(verification: Verification) -> str:
    if verification.claim is None:
        return HEADLINES[verification.status]
    return {
        "proved": f"proved: {verification.claim}, at every size.",
        "tested": f"tested: no proof was found that {verification.claim}, and no counterexample.",
        "refuted": f"refuted: it is not so that {verification.claim}.",
    }[verification.status]


def verification_to_text(verification: Verification) -> str:
    lines = paragraph(headline(verification))
    lines += [f"  {line}" for line in table(counterexample_rows(verification))]
    for title, facts in verification_facts(verification).items():
        lines += [f"{title}:", *(line for fact in facts for line in paragraph(f"- {fact}", 2))]
    return "\n".join([*lines, verification_note(verification)])


def counterexample_rows(verification: Verification) -> list[list[str]]:
    if verification.counterexample is None:
        return []
    return [
        ["input", verification.counterexample],
        ["answer", verification.answer or ""],
        ["expected", verification.expected or ""],
    ]


def verification_facts(verification: Verification) -> dict[str, list[str]]:
    lists = {
        "Why there is no proof": verification.obstacles,
        f"The worst of {verification.wrong_count:,} wrong windows": verification.wrong_windows,
        "Covered": verification.covered,
        "Assumed": verification.assumptions,
    }
    return {title: facts for title, facts in lists.items() if facts}


def verification_note(verification: Verification) -> str:
    how = with_hints(verification.supervision, verification.hints)
    path = verification.certificate or ""
    wrote = path and f" Wrote {path}{' and check.py' if path.endswith('.json') else ''}."
    return f"{_how_supervised(how)}{wrote}"

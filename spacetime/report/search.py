"""What `train` prints of a layout search: the winner, or what came nearest and what to try."""

from spacetime.analysis.measures import show_cell
from spacetime.core.errors import shorten
from spacetime.graphs.models import GraphModel
from spacetime.report.text import paragraph, percent, plural, table
from spacetime.supervision.predictors import GROWS, RARELY_WRONG, SHORT_ONLY, Trial
from spacetime.training.models import Model
from spacetime.training.records import Training

_SHOWN, _SUSPECTS, _FEW_SYMBOLS = 5, 10, 3


def search_lines(model: Model) -> list[str]:
    training, lines = model.training, []
    is_found = training.exact or bool(training.suspects)
    if training.layout:
        count = plural(len(training.trials), "layout")
        lines += [
            f"The {'best' if is_found else 'nearest'} of {count}:",
            f"  {training.layout}",
        ]
    is_open = training.examples and training.trials and training.trials[0].right == 1
    if training.questions or (is_open and not is_found):
        lines += paragraph("The examples do not decide the rule: more than one fits them all.")
    if training.questions:
        lines += [
            "Answers to these inputs would help most:",
            *(f"  {q}" for q in training.questions),
        ]
    if isinstance(model, GraphModel) and not is_found:
        is_late = training.ending == "budget"
        lines += paragraph(
            "The budget ran out. Raise it with --budget (budget= in Python)."
            if is_late
            else "No rule fits that has up to two hidden registers, each one reduction over a "
            "node's edges. If you know recurrences, write them with spacetime.GraphLattice."
        )
    if training.suspects:
        lines += _suspect_lines(training)
    elif training.pattern:
        cause = f"The rows that it gets wrong are not taken for wrong labels: {training.pattern}."
        lines += paragraph(f"{cause} They may follow a rule of their own.")
    if training.trials and not is_found:
        lines += [f"  {line}" for line in table([_HEADINGS, *map(_row, training.trials[:_SHOWN])])]
        lines += [line for advice in _advice(model) for line in paragraph(f"- {advice}")]
    return lines


def _suspect_lines(training: Training) -> list[str]:
    shown = zip(training.suspects[:_SUSPECTS], training.corrections, strict=False)
    rows = [["line", "the rule's answer"], *([str(line), shorten(text)] for line, text in shown)]
    more = len(training.suspects) - _SUSPECTS
    return [
        *paragraph(
            "The rule and these exceptions describe the file more briefly than any other rule that "
            "was found, and the exceptions show no pattern. They are probably wrong labels, but "
            "the rows alone cannot rule out a second rule that the search missed:"
        ),
        *(f"  {line}" for line in table(rows)),
        *([f"  and {more:,} more, which --json lists"] if more > 0 else []),
    ]


_HEADINGS = ["layout", "reads", "by", "right in training", ""]


def _row(trial: Trial) -> list[str]:
    offsets = " ".join(map(show_cell, trial.offsets)) or "-"
    right = "-" if trial.right is None else percent(trial.right)
    return [trial.layout, offsets, trial.method or "-", right, trial.note or ""]


def _advice(model: Model) -> list[str]:
    """Return what to try next. Each piece follows from something that the search measured."""
    training, nearest, found = model.training, model.training.trials[0], []
    notes = {trial.note for trial in training.trials}
    if training.examples:
        if nearest.right == 1:
            found.append("Add rows, above all short ones: a rule is read off those.")
        letters = [array.alphabet.letters for array in model.signature.arrays]
        if all(isinstance(text, str) and text.rstrip("_").isdecimal() for text in letters):
            found.append(
                "If the fields are numbers, say so with --set show=number (settings= in Python)."
            )
        if training.pattern:
            found.append("Add rows like those that it gets wrong, so that their rule can be found.")
    elif GROWS in notes:
        found.append(
            "Each longer input needed more states, as where a count has to be kept. If the count "
            "has a bound, train past it with a larger --size (size= in Python)."
        )
    elif nearest.note == SHORT_ONLY:
        found.append(
            "The function does something new on longer inputs. Try a larger --size (size= in "
            "Python)."
        )
    elif nearest.note == RARELY_WRONG:
        found.append("A rule fits all but some rare inputs, such as the one above.")
    if training.ending == "budget":
        found.append(
            "The budget ended before the search did. Give it a longer --budget (budget= in Python)."
        )
    elif training.ending == "attempts":
        found.append(
            "The attempts ran out with nets still to try. Allow more with the option attempts=N."
        )
    elif training.ending == "exhausted":
        found.append("Every stage has had its turn on every layout, so more time will not help.")
    symbols = max(len(a.alphabet) if a.alphabet.is_finite else 0 for a in model.signature.inputs)
    if not training.examples and nearest.right != 1 and symbols > _FEW_SYMBOLS:
        found.append(
            f"An input has {symbols} symbols. Fewer are easier: set base, symbols or values."
        )
    return [*found, "If you know a layout that suits it, write that in a task file."]

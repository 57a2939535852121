"""What `train` prints of a layout search: the winner, or what came nearest and what to try."""

from spacetime.analysis.measures import show_cell
from spacetime.report.text import paragraph, percent, plural, table
from spacetime.supervision.predictors import Trial
from spacetime.training.models import Model

_SHOWN = 5


def search_lines(model: Model) -> list[str]:
    training, lines = model.training, []
    if training.layout:
        count = plural(len(training.trials), "layout")
        lines += [
            f"The {'best' if training.exact else 'nearest'} of {count}:",
            f"  {training.layout}",
        ]
    is_open = training.examples and training.trials and training.trials[0].right == 1
    if training.questions or (is_open and not training.exact):
        lines += paragraph("The examples do not settle the rule: more than one fits them all.")
    if training.questions:
        lines += [
            "Answers to these inputs would help most:",
            *(f"  {q}" for q in training.questions),
        ]
    if training.trials and not training.exact:
        lines += [f"  {line}" for line in table([_HEADINGS, *map(_row, training.trials[:_SHOWN])])]
        lines += [line for advice in _advice(model) for line in paragraph(f"- {advice}")]
    return lines


_HEADINGS = ["layout", "reads", "by", "right in training", ""]


def _row(trial: Trial) -> list[str]:
    offsets = " ".join(map(show_cell, trial.offsets)) or "-"
    right = "-" if trial.right is None else percent(trial.right)
    return [trial.layout, offsets, trial.method or "-", right, trial.note or ""]


def _advice(model: Model) -> list[str]:
    training, signature = model.training, model.signature
    nearest, found = training.trials[0], []
    if training.examples:
        found.append("Add rows, above all short ones: a rule is read off those.")
        letters = [array.alphabet.letters for array in signature.arrays]
        if all(isinstance(text, str) and text.rstrip("_").isdecimal() for text in letters):
            found.append("If the fields are numbers, say so with --set show=number.")
        if nearest.right is not None and nearest.right < 1:
            found.append("Check the rows: one wrong answer rules out an exact table.")
    elif nearest.right == 1:
        found.append(
            "The rule fits short inputs only, as where a count has to be kept. If the count has a "
            "bound, try a larger --size."
        )
    if nearest.right != 1:
        found.append(
            "Search for longer with --budget and with --option attempts=N, or try --seed 1."
        )
    if not training.examples:
        found.append("Fewer symbols are easier: try --set base=2, or --set symbols=01.")
    return [*found, "If you know a layout that suits it, write that in a task file."]

"""The algorithm that a report is about, and what each name in it stands for."""

from spacetime.analysis.reports import Report
from spacetime.core.notation.signatures import Signature
from spacetime.graphs.source import rule_statements
from spacetime.studies.explanation.source import SourceWriter

_NOTATION = {
    "where(": "where(c, x, y) is x if c holds, and otherwise y.",
    "divmod(": "divmod(x, y) is the quotient and the remainder.",
    "lookup(": "lookup(table, x) is an entry of a fixed table.",
    ".previous[": "x.previous is x at the tick before, which is 0 at first.",
    ".there": "x.there is x at the other end of an edge.",
    "graph.define(": "graph.define(x, step) gives each node's x by that step, until none changes.",
    "graph.minimum(": "graph.minimum is the least over a node's edges.",
    "graph.maximum(": "graph.maximum is the greatest over a node's edges.",
    "graph.sum(": "graph.sum is the sum over a node's edges.",
    "graph.task(": "graph.task names the answer.",
    "~": "~ is not.",
    " & ": "& is and.",
    " | ": "| is or.",
    " ^ ": "^ is exclusive or.",
}
_AXES = {1: ["length"], 2: ["height", "width"], 3: ["depth", "height", "width"]}


def size_meanings(report: Report, signature: Signature) -> list[str]:
    """Return a clause for each size, such as "n is the length of a"."""
    if report.subject and report.subject.graph:
        return ["n is the number of nodes"]
    found: dict[str, list[str]] = {}
    for array in signature.inputs:
        for length, axis in zip(array.shape, _AXES.get(len(array.shape), ()), strict=False):
            noun = "number of digits" if signature.styles[array.name] == "number" else axis
            if length.symbols:
                found.setdefault(str(length), []).append(f"the {noun} of {array.name}")
    return [f"{length} is {' and '.join(meanings)}" for length, meanings in found.items()]


def recurrences(report: Report) -> tuple[list[str], list[str]]:
    """Return the algorithm's statements, and sentences that define their terms."""
    task, terms = report.subject, []
    if report.graph_rule:
        lines = list(rule_statements(report.graph_rule).values())
    elif task and task.program and all(r.array.definition for r in task.program.recurrences):
        writer, legend = SourceWriter(task), report.description.legend
        lines = list(dict.fromkeys(writer.statements().values()))
        indices = writer.indices[: max(len(array.shape) for array in task.arrays)]
        terms = [f"Each line holds for every {' and '.join(indices)}, counted from 0."] * bool(
            indices
        )
        terms.append("An element outside its array is 0.")
        own = task.signature.arrays if report.is_learned else task.arrays
        terms += [f"{writer.arrays[a.name]}: {legend[a.name]}." for a in own if a.name in legend]
    else:
        return [], []
    return lines, terms + [text for mark, text in _NOTATION.items() if mark in "".join(lines)]

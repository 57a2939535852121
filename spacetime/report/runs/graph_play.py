"""A rule on graphs, for its page."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, final

import numpy as np

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.expressions import Apply, Const, Expr, Symbol
from spacetime.graphs.families import GraphSampler
from spacetime.graphs.models import GraphModel
from spacetime.graphs.problems import GraphProblem
from spacetime.graphs.rules import THERE, Over
from spacetime.graphs.source import rule_statements, spelling
from spacetime.report.runs.panels import Panel
from spacetime.report.runs.plays import OFFERED, InputBox, Play
from spacetime.studies.explanation.guessing import graph_rule_to_explanation

_NODES, _DRAWS, _EXAMPLES = 8, 400, 24
_RESULT = "the result"
"""A name that no register has, since theirs are identifiers."""
_HINTS = {
    "graph": "the number of nodes, and then the edges, with any weights: 3:0-1,1-2=5",
    "node": "a node",
    "number": "an integer",
    "values": "an integer for each node, with commas between",
}


@final
class GraphPlay(Play):
    model: GraphModel

    def __init__(self, model: GraphModel, problem: GraphProblem | None) -> None:
        model.check_graphs([], inexact=True)  # the domain must be at hand
        self.model, self._signature = model, model.rule.signature
        problem = problem or max(islice(self._admitted(), _EXAMPLES), key=self._interest)
        size = problem.graph.count * (len(model.rule.formulas) + 4) + len(problem.graph.tails)
        limits.require(size, limits.PLAYED_ELEMENTS, "elements on a page")
        self.texts, self.line = problem.texts(self._signature), problem.line(self._signature)
        self.answer = model.answer_text(model.graph_answers([problem])[0])
        self.source = graph_rule_to_explanation(model).source
        refused = " or ".join(self._signature.refused)
        self.domain_text = refused and f"any graph but one with {refused}"

    def _admitted(self) -> Iterator[GraphProblem]:
        sampler, is_any = GraphSampler(self._signature, np.random.default_rng(0)), False
        for turn in range(_DRAWS):
            with suppress(SpacetimeError):
                self.model.check_graphs([drawn := sampler.problem(_NODES - turn % 3)], inexact=True)
                self.model.graph_answers([drawn])
                is_any = True
                yield drawn
        if not is_any:
            raise SpacetimeError("no graph in the task's domain could be drawn. Give one as INPUT")

    def _interest(self, problem: GraphProblem) -> tuple[int, ...]:
        """Prefer a graph that is easy to draw, and whose nodes have different answers."""
        graph, (answer,) = problem.graph, self.model.graph_answers([problem])
        is_plain = graph.count <= len(graph.tails) + 1 <= 1.6 * graph.count
        return is_plain and not graph.has("loops"), len(set(answer.tolist())), len(graph.tails)

    def data(self) -> dict[str, Any]:
        rule, is_verdict = self.model.rule, self._signature.answer == "verdict"
        registers = [
            {"name": r.name, "step": _to_data(r.step), "first": _to_data(r.start)}
            | {"is_recursive": r.is_recursive}
            for r in rule.registers
        ]
        result: dict[str, Any] = {"name": _RESULT, "style": "symbols"}
        if is_verdict:
            result |= {"style": "verdict", "values": [0, 2, 1]}
        answer = ["<", 0, _to_data(rule.answer)] if is_verdict else _to_data(rule.answer)
        written = {"registers": registers, "answer": answer, "outputs": [result]}
        facts = {"signature": self._signature.model_dump(), "reads_weights": rule.reads_weights}
        return {"rule": written | facts, "recorded": None}

    def panels(self, legend: Mapping[str, str]) -> list[Panel]:
        rule, signature = self.model.rule, self._signature
        names, statements = spelling(rule), rule_statements(rule)

        def panel(name: str, label: str, role: Any, meaning: str) -> Panel:
            is_verdict = role == "output" and signature.answer == "verdict"
            return Panel(
                name=name,
                label=label,
                variable=names.get(name, label).removeprefix("graph."),
                role=role,
                style="verdict" if is_verdict else "symbols",
                texts=["reject", "accept"] * is_verdict,
                shades=[0, 1] * is_verdict,
                statement=statements.get(None if role == "output" else name),
                is_telling=True,
                meaning=meaning,
            )

        marked, listed = signature.names("node"), signature.names("values")
        return [
            panel("node", signature.names("graph")[0], "input", "each node's number"),
            *(panel(name, name, "input", "1 at the marked node") for name in marked),
            *(panel(name, name, "input", "") for name in listed),
            *(panel(r.name, r.name, "working", "") for r in rule.registers),
            panel(_RESULT, "result", "output", ""),
        ]

    def fields(self, legend: Mapping[str, str]) -> list[InputBox]:
        return [InputBox(name, _HINTS[kind]) for name, kind in self._signature.parameters]

    def offered(self) -> list[list[str]] | None:
        if not self.model.origin.has_domain:
            return None
        others = (drawn.texts(self._signature) for drawn in islice(self._admitted(), OFFERED - 1))
        return list(map(list, dict.fromkeys(map(tuple, [self.texts, *others]))))


def _to_data(expr: Expr) -> Any:
    if isinstance(expr, Over):
        return ["over", expr.reduction, expr.over, _to_data(expr.term)]
    if isinstance(expr, Symbol):
        return ["name", expr.name.removesuffix(THERE), expr.name.endswith(THERE)]
    if isinstance(expr, Const):
        return expr.value
    assert isinstance(expr, Apply)
    return [expr.name, *map(_to_data, expr.args)]

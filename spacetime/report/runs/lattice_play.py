"""An automaton on a box of cells, for its page."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, final

import numpy as np

from spacetime.automata.history import record_steps
from spacetime.core import limits
from spacetime.core.conversion import problem_to_line
from spacetime.core.domain_agreement import check_domain
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.domains import Domain
from spacetime.core.notation.signatures import Answer, Problem
from spacetime.core.notation.styles import characters
from spacetime.core.space.wires import wires_of
from spacetime.core.tasks import Task
from spacetime.problems.functions import is_partial
from spacetime.report.illustration import admitted_problems, example_problem
from spacetime.report.runs.panels import Panel, lies_on_chart, substrate_to_panels
from spacetime.report.runs.plays import OFFERED, InputBox, Play
from spacetime.report.runs.rule_data import layout_to_data, program_to_data
from spacetime.studies.explanation.guessing import algorithm_to_explanation, model_to_algorithm
from spacetime.training.models import AutomatonModel, Model, require_rule


@final
class LatticePlay(Play):
    """With `net`, the page plays the values that the net gave on this one problem."""

    model: AutomatonModel

    def __init__(self, model: Model, problem: Problem | None, *, net: bool) -> None:
        if not (isinstance(model, AutomatonModel) and problem):
            require_rule(model, "it has none to export")
        assert isinstance(model, AutomatonModel)
        if wires_of(model.substrate.program):
            raise SpacetimeError(
                "a page runs only layouts of formulas, and this one exists only as Python. "
                "`run --animate FILE.gif` draws a run of it"
            )
        model.check_answerable([], inexact=True)  # the domain must be at hand
        self.model, signature = model, model.signature
        self._task = model.task or Task.stand_in(signature)
        if model.task:
            check_domain(model.task)
        else:
            self._task.signature.domain = signature.domain
        self._problem = problem = problem or example_problem(self._task, self._answer_or_zeros)[0]
        self._program = model.rule.program if model.rule else model.substrate.program
        elements = self._program.element_count(problem.sizes)
        limits.require(elements, limits.PLAYED_ELEMENTS, "elements on a page")
        self.texts, self.line = self._typed(problem), problem_to_line(signature, problem)
        self.answer = signature.answer_text(model.answers([problem], net=net)[0])
        self.domain_text, self._rule = signature.domain_text, model.running_rule(net=net)
        if is_partial(self._task):
            self.domain_text = "the inputs on which the function raises no error"
        self._algorithm = self.source = None
        if model.rule:
            self._algorithm, is_checked = model_to_algorithm(model)
            self.source = algorithm_to_explanation(model, self._algorithm, is_checked).source

    def _answer_or_zeros(self, problem: Problem) -> Answer:
        """Return the model's answer or, if it has none, a 0, so that another example is chosen."""
        with suppress(SpacetimeError):
            return self.model.answers([problem], engine="unrolled")[0]
        return (np.zeros(1, np.int64),)

    def _typed(self, problem: Problem) -> list[str]:
        signature = self.model.signature
        return signature.texts(signature.inputs, problem.inputs, pad=True)

    def data(self) -> dict[str, Any]:
        model, rule, recorded = self.model, program_to_data(self._program), None
        if self._rule is not model.rule:
            recorded = record_steps(model.substrate, self._rule, self._problem).tolist()
            rule["registers"] = [register | {"body": 0} for register in rule["registers"]]
        domain, check = model.signature.domain, model.range_check
        return {
            "rule": rule,
            "recorded": recorded,
            "layout": layout_to_data(model.substrate, self._problem.sizes),
            "is_chart": lies_on_chart(model.substrate),
            "range_check": check and program_to_data(check.rule.program),
            "domain": {"rule": program_to_data(domain.program), "text": self.domain_text}
            if isinstance(domain, Domain)
            else None,
            "unanswered": [] if model.training.examples else model.origin.unanswered,
            "takes_inf": model.training.supervision != "answers",
        }

    def panels(self, legend: Mapping[str, str]) -> list[Panel]:
        if self.model.training.supervision != "steps":  # its registers are not the task's
            own = {array.name for array in self.model.signature.arrays}
            legend = {name: meaning for name, meaning in legend.items() if name in own}
        return substrate_to_panels(self.model.substrate, self._algorithm, legend=legend)

    def fields(self, legend: Mapping[str, str]) -> list[InputBox]:
        boxes = []
        for array in self.model.signature.inputs:
            style = self.model.signature.styles[array.name]
            symbols, hint = characters(array, style), f"symbols: {array.alphabet}"
            if symbols is None:
                hint = f"{array.alphabet}, with commas between"
            elif style == "number":
                hint = f"a number in base {len(symbols)}"
            elif legend.keys() >= symbols.keys():
                hint = ", ".join(f"{symbol} {legend[symbol]}" for symbol in symbols)
            boxes.append(InputBox(array.name, hint, len(array.shape) > 1))
        return boxes

    def offered(self) -> list[list[str]] | None:
        domain = self.model.signature.domain
        if self._rule is not self.model.rule:
            return [self.texts]
        if domain is None or isinstance(domain, Domain):
            return None
        problems = [self._problem, *admitted_problems(self._task, OFFERED - 1)]
        return list(map(list, dict.fromkeys(tuple(self._typed(p)) for p in problems)))

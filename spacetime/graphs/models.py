"""A rule on graphs as a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, final

import numpy as np

from spacetime.core.errors import OutsideDomainError, SpacetimeError
from spacetime.core.notation.integers import to_lists
from spacetime.core.notation.signatures import unflatten
from spacetime.core.tasks import Task
from spacetime.core.types import Ints, Progress, Sizes
from spacetime.graphs.arguments import to_graph_problem
from spacetime.graphs.matrices import arrays_to_problem
from spacetime.graphs.problems import GraphBatch, GraphProblem
from spacetime.graphs.rules import GraphRule
from spacetime.graphs.tasks import GraphTask
from spacetime.supervision.learners import Learner, ProblemLearner
from spacetime.training.models import ANYWAY, Model, check_exact, exact_status

ENCODING = "graph"


def learns_on_the_graph(task: Task, learner: Learner) -> bool:
    """Return whether the learner makes a rule on the graph. Any other is given the matrix."""
    makes_rules = learner.takes_stages or "answers" not in learner.supervisions
    return task.graph is not None and makes_rules and not isinstance(learner, ProblemLearner)


@final
@dataclass(eq=False, kw_only=True, repr=False)
class GraphModel(Model):
    """It takes a graph where other models take an array. Its `signature` is of the matrix."""

    rule: GraphRule

    def __post_init__(self) -> None:
        self.training.encoding = ENCODING

    @property
    def status(self) -> Literal["exact", "not exact", "untested"]:
        return exact_status(self.training)

    @property
    def no_rule(self) -> str:
        return "this model's lattice is the graph that it is given, and not a box of cells"

    @property
    def graph_task(self) -> GraphTask | None:
        return self.task.graph if self.task else None

    def _check_status(self, inexact: bool) -> None:
        check_exact(self, inexact=inexact)

    def check_graphs(self, problems: Sequence[GraphProblem], *, inexact: bool = False) -> None:
        """Raise if a user must not be given the answers to these problems, as `run` does."""
        signature, name, task = self.rule.signature, self.origin.name, self.graph_task
        if self.origin.has_domain and task is None:
            raise SpacetimeError(
                f"{name} is defined only on some graphs, and this model cannot tell which, since a "
                "model file holds no code. Name the task with --task (load_model's task= in Python)"
            )
        for problem in problems:
            for feature in filter(problem.graph.has, signature.refused):
                raise SpacetimeError(f"{name} has no answer to a graph with {feature}, as this is")
            if self.origin.has_domain and task:
                try:
                    task.result(problem)
                except OutsideDomainError as error:
                    raise SpacetimeError(f"this is outside the domain: {error.call}") from None
            if not inexact:
                self._check_tested(problem)
        self._check_status(inexact)

    def _check_tested(self, problem: GraphProblem) -> None:
        signature = self.rule.signature
        values = [np.ravel(problem.given[name]) for name in signature.names("number", "values")]
        for setting, least, found in (
            ("weights", signature.least_weight, [problem.graph.weights]),
            ("values", signature.least_value, values),
        ):
            if least is not None and any((some < least).any() for some in found):
                raise SpacetimeError(
                    f"the model was never tested on {setting} below {least}. Train it with "
                    f"--set {setting}=all. {ANYWAY}"
                )

    def graph_answers(
        self, problems: Sequence[GraphProblem], engine: str = "auto", device: str = "cpu", **_: Any
    ) -> list[Ints]:
        """Return each problem's answer, right or wrong."""
        from spacetime.graphs.engine import GraphEngine  # imports numba

        if engine not in ("auto", "events") or device != "cpu":
            raise SpacetimeError("a rule on a graph has one engine, events, which runs on the CPU")
        batches = (GraphBatch(self.rule.signature, [problem]) for problem in problems)
        return [GraphEngine(batch).answers(self.rule) for batch in batches]

    def answer_text(self, answer: Ints) -> str:
        if self.rule.signature.answer == "verdict":
            return self.signature.answer_text((answer.clip(0, 1),))
        return ",".join(map(str, to_lists(answer)))

    def _outputs(
        self, sizes: Sizes, inputs: Ints, engine: str, net: bool, device: str, progress: Progress
    ) -> Ints:
        arrays = (unflatten(row, self.signature.inputs, sizes) for row in inputs)
        problems = [arrays_to_problem(self.rule.signature, some) for some in arrays]
        return np.array(self.graph_answers(problems, engine, device))

    def _checked(self, rows: Iterable[Any], inexact: bool, how: dict[str, Any]) -> list[Ints]:
        problems = [to_graph_problem(self.rule.signature, row) for row in rows]
        self.check_graphs(problems, inexact=inexact)
        return self.graph_answers(problems, **how)

    def _rows(self, batches: Sequence[Any]) -> Iterable[Any]:
        """Return the problems in a batch for each input, or in one batch of rows."""
        if not all(isinstance(batch, list | tuple) for batch in batches):
            raise SpacetimeError("a batch of graphs is a list")
        if len(batches) == 1:
            return (row if isinstance(row, tuple) else (row,) for row in batches[0])
        if len(set(map(len, batches))) > 1:
            raise SpacetimeError("the batches differ in length")
        return zip(*batches, strict=True)

    def run(self, *inputs: object, inexact: bool = False, **how: Any) -> Any:
        return self.answer_text(*self._checked([inputs], inexact, how))

    def predict(self, *inputs: object, inexact: bool = False, **how: Any) -> Any:
        return to_lists(*self._checked([inputs], inexact, how))

    def run_batch(self, *batches: object, inexact: bool = False, **how: Any) -> list[str]:
        return list(map(self.answer_text, self._checked(self._rows(batches), inexact, how)))

    def predict_batch(self, *batches: object, inexact: bool = False, **how: Any) -> list[Any]:
        return list(map(to_lists, self._checked(self._rows(batches), inexact, how)))

"""The mirage paper's recipe as written: a continuous automaton, trained on answers."""

from dataclasses import dataclass, fields, replace
from typing import Any

from torch import Tensor

from spacetime import (
    Batch,
    Encoding,
    LearnedAutomaton,
    Predictor,
    ProblemSet,
    Rule,
    Signature,
    SpacetimeError,
    Substrate,
    Task,
    Weights,
)
from spacetime.nn import (
    Automaton,
    CellMap,
    Ingredients,
    LatticeLearner,
    RoundedRule,
    Schedule,
    encoding_with_most_axes,
    load_module,
)


@dataclass
class Relaxed(Ingredients, LatticeLearner):
    """The paper names neither the squashing, which is tanh here, nor the hidden width."""

    steps: int = 4000
    rate: float = 1e-3
    decay: float = 0.0
    sweep: bool = False
    """Whether each cell is computed once, from earlier ones, in place of all at every tick."""
    curriculum: float = 0.0
    """The share of the steps over which the largest size rises from 2 to the training size."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.validate()
        if not 0 <= self.curriculum <= 1:
            raise SpacetimeError(f"curriculum is a share from 0 to 1, not {self.curriculum}")

    def layout(self, task: Task) -> Encoding:
        return encoding_with_most_axes(task)

    def check(self, task: Task, cell_map: CellMap) -> None:
        if task.steps is not None:
            raise SpacetimeError(
                f"{self.name} sets its own number of ticks, so it cannot honour "
                f"steps={task.steps} of {task.name}. Choose another learner"
            )

    def net(self, task: Task, cell_map: CellMap, offsets: Any = None) -> Automaton:
        ingredients = {field.name: getattr(self, field.name) for field in fields(Ingredients)}
        ticks: Any = "sweep" if self.sweep else None
        return Automaton(task, cell_map.encoding, ticks=ticks, offsets=offsets, **ingredients)

    def problems(self, problem_set: ProblemSet, step: int) -> Batch:
        if step < self.curriculum * self.steps and not problem_set.examples:
            risen = 2 + int((problem_set.size - 1) * step / (self.curriculum * self.steps))
            problem_set = replace(problem_set, size=min(risen, problem_set.size))
        return super().problems(problem_set, step)

    def schedule(self) -> Schedule:
        return Schedule(self.steps, self.rate, floor=1.0, decay=self.decay)

    def loss(self, errors: Tensor) -> Tensor:
        return errors.sum()

    def fit_problems(self, problem_set: ProblemSet) -> Any:
        net = super().fit_problems(problem_set)
        assert isinstance(net, Automaton)
        if not RoundedRule.suits(net):
            return net
        rule = RoundedRule(net)
        count = sum(weight.size for weight in rule.weights().values())
        return LearnedAutomaton(rule.substrate(problem_set), rule, count, 1, is_exact=True)

    def _loaded(
        self, signature: Signature, encoding: Encoding | None, structure: Any, weights: Weights
    ) -> Automaton:
        if encoding is None:
            raise SpacetimeError("the net has no layout")
        task, cell_map = Task.stand_in(signature), CellMap(signature, encoding)
        if (filters := weights.get("body.depthwise.weight")) is not None:
            # Files of formats 1 and 2 hold a filter in the shape of its window.
            weights = weights | {"body.depthwise.weight": filters.reshape(len(filters), 1, -1)}
        return load_module(lambda: self.net(task, cell_map, structure.get("offsets")), weights)

    def load_predictor(
        self, signature: Signature, encoding: Encoding | None, structure: Any, weights: Weights
    ) -> Predictor:
        return (
            self._loaded(signature, encoding, structure, weights).load_structure(structure).eval()
        )

    def load_rule(self, substrate: Substrate, structure: Any, weights: Weights) -> Rule:
        signature = substrate.program.signature
        return RoundedRule(self._loaded(signature, substrate.encoding, structure, weights))


learner = Relaxed

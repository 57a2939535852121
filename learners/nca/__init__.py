"""A neural cellular automaton: one small net for each register, shared by every cell."""

from dataclasses import dataclass
from typing import Any, Literal

from spacetime import (
    LearnedAutomaton,
    Learner,
    ProblemSet,
    Rule,
    SpacetimeError,
    Substrate,
    TransitionSet,
)
from spacetime.learners.nca.growing import grow_rule
from spacetime.learners.nca.rule import NeuralRule

_ATTEMPTS, _SEARCH_ATTEMPTS = 7, 13


@dataclass
class NCA(Learner):
    window: Literal["reads", "full"] = "reads"
    """`full` shows each net every register of every adjacent cell, to learn which to ignore."""
    max_parameters: int | None = None
    """A register's net grows until it is exact, or until it would pass this."""
    attempts: int | None = None
    """From answers: how many starts to make before settling for the best so far."""
    offsets: list[list[int]] | None = None
    """From answers, a hint: the neighbours to read, such as [(-1, 0), (1, -1)]."""
    distil: bool = True
    """From answers: whether to fit a small net to the table. If not, the model is the table."""

    supervisions = ("steps", "answers")
    options_for_answers = ("attempts", "offsets")

    def __post_init__(self) -> None:
        if self.window not in ("reads", "full"):
            raise SpacetimeError(f"window is reads or full, not {self.window!r}")
        for name in ("attempts", "max_parameters"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise SpacetimeError(f"{name} must be at least 1, not {value}")

    @property
    def hints(self) -> dict[str, Any]:
        return {} if self.offsets is None else {"offsets": list(map(list, self.offsets))}

    def fit(self, transitions: TransitionSet) -> Rule:
        for name in self.options_for_answers:
            if getattr(self, name) is not None:
                raise SpacetimeError(f"the option {name} goes with supervision on answers")
        return self._grow(transitions, is_least=False)

    def _grow(self, transitions: TransitionSet, *, is_least: bool = True) -> Rule:
        context = transitions.unread_neighbours() if self.window == "full" else {}
        return grow_rule(transitions, context, self.max_parameters, is_least=is_least)

    def fit_problems(self, problem_set: ProblemSet) -> LearnedAutomaton:
        from spacetime.learners.nca.answers.recipe import learn_automaton  # imports numba

        hint = None if self.offsets is None else list(map(tuple, self.offsets))
        attempts = self.attempts or (_SEARCH_ATTEMPTS if problem_set.searches_layout else _ATTEMPTS)
        return learn_automaton(problem_set, hint, attempts, self._grow if self.distil else None)

    def load_rule(self, substrate: Substrate, structure: Any, weights: dict[str, Any]) -> Rule:
        return NeuralRule.restored(substrate, structure, weights)


learner = NCA

"""A neural cellular automaton: one small net for each register, shared by every cell."""

from dataclasses import dataclass
from functools import partial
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

_ATTEMPTS, _SEARCH_ATTEMPTS = 7, 13
_DISTILLING_SHARE = 0.5
"""Of the time that is left. The rest is for testing the result."""


@dataclass
class NCA(Learner):
    window: Literal["reads", "full"] = "reads"
    """`full` shows each net every register of every adjacent cell, to learn which to ignore."""
    max_parameters: int | None = None
    """A register's net grows until it is exact, or until it would pass this."""
    attempts: int | None = None
    """From answers: how many starts to make before giving the best so far."""
    offsets: list[list[int]] | None = None
    """From answers, a hint: the neighbours to read, such as [(-1, 0), (1, -1)]."""
    distil: bool = True
    """From answers: whether to fit a small net to the table. If not, the model is the table."""

    supervisions = ("steps", "answers")
    options_for_answers = ("attempts", "offsets")
    takes_stages = True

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
        from spacetime.learners.nca.growing import grow_rule  # imports torch

        context = transitions.unread_neighbours() if self.window == "full" else {}
        return grow_rule(transitions, context, self.max_parameters, is_least=is_least)

    def fit_problems(self, problem_set: ProblemSet) -> LearnedAutomaton:
        # These import numba and isl, which supervision on steps can do without.
        from spacetime.learners.stages import chosen_stages
        from spacetime.search import Search

        hint = None if self.offsets is None else list(map(tuple, self.offsets))
        attempts = self.attempts or (_SEARCH_ATTEMPTS if problem_set.searches_layout else _ATTEMPTS)
        distil = partial(self._distilled, problem_set) if self.distil else None
        return Search(problem_set, chosen_stages(problem_set.stages), attempts, hint, distil).run()

    def _distilled(self, problem_set: ProblemSet, substrate: Substrate) -> Rule | None:
        """Return nets that are fitted to the substrate's tables, or None if time runs out."""
        how = problem_set.seed, problem_set.device, problem_set.progress
        with problem_set.spending(_DISTILLING_SHARE * problem_set.seconds_left):
            return self._grow(TransitionSet(substrate, *how))
        return None

    def load_rule(self, substrate: Substrate, structure: Any, weights: dict[str, Any]) -> Rule:
        from spacetime.learners.nca.rule import NeuralRule  # imports torch

        return NeuralRule.restored(substrate, structure, weights)


learner = NCA

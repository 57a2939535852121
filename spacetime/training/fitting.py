"""Let a learner fit its training data, and test the model that comes of it."""

import time
from dataclasses import replace
from math import inf
from typing import Any

from spacetime.automata.rules import Rule
from spacetime.automata.substrates import Substrate
from spacetime.core.conversion import problem_to_line
from spacetime.core.errors import SpacetimeError, defining_line
from spacetime.core.examples import Batch, batch_problems
from spacetime.core.sampling import is_held_out
from spacetime.core.space.layouts import Layout
from spacetime.core.system.calls import limiting_calls
from spacetime.core.system.notices import warn
from spacetime.core.tasks import Task
from spacetime.layouts.source import layout_to_source
from spacetime.problems.calling import FunctionSolve, Refusals
from spacetime.supervision.learners import Learner, training_method
from spacetime.supervision.predictors import LearnedAutomaton, Predictor
from spacetime.supervision.problem_sets import ProblemSet
from spacetime.supervision.transitions import TransitionSet
from spacetime.training.assembly import predictor_to_model, rule_to_model
from spacetime.training.exactness import Challenged, challenge, with_near_misses
from spacetime.training.held_out import score_longer, score_trained
from spacetime.training.known_answers import KnownAnswers
from spacetime.training.models import AutomatonModel, Model
from spacetime.training.records import Refused
from spacetime.training.seen import SeenProblems
from spacetime.training.suspects import note_suspects

_GRACE = 0.1
"""The share of the budget by which the last tests of a model may pass it."""
_ONE_HELD_OUT_ANSWER = "the held-out rows all have one answer, so a constant would score as well"


def fit_transitions(
    task: Task, learner: Learner, transitions: TransitionSet, facts: dict[str, Any]
) -> Model:
    rule = (fit := training_method(learner, "fit"))(transitions)
    if not isinstance(rule, Rule):
        raise SpacetimeError("fit must return a Rule", defining_line(fit))
    model = rule_to_model(task, learner, transitions.substrate, rule, facts)
    if model.training.exact and task.has_own_solve:
        found = challenge(model, inf, transitions.progress, is_proved=True)
        model.training.challenge, model.training.exact = found.record, found.is_exact
    return model


class _Referee:
    """Challenges what a learner makes, and remembers the last result, to spare a second search."""

    def __init__(
        self, task: Task, learner: Learner, problem_set: ProblemSet, facts: dict[str, Any]
    ) -> None:
        self.task, self.learner, self.facts = task, learner, facts
        self.progress = problem_set.progress
        self._end = problem_set.deadline + _GRACE * problem_set.seconds_left
        self._last: tuple[object, Challenged] | None = None
        self._known = KnownAnswers()

    @property
    def seconds_left(self) -> float:
        return self._end - time.monotonic()

    def _challenge(self, model: Model, *, is_proved: bool) -> Challenged:
        seconds = self.seconds_left
        return challenge(model, seconds, self.progress, is_proved=is_proved, known=self._known)

    def judge(self, model: Model, rule: object) -> Challenged:
        if self._last is None or self._last[0] is not rule:
            is_proved = False
            if self.task.grammar:
                from spacetime.training.goals import against_grammar  # few runs need the provers

                is_proved = not against_grammar(model, self.task).obstacles
            found = self._challenge(model, is_proved=is_proved)
            self._last = rule, found
        return self._last[1]

    def refute(self, substrate: Substrate, rule: Rule, *, is_brief: bool) -> Batch | None:
        """Return a counterexample to learn from, or None.

        A file of examples never gives one, since that might be a held-out row.
        """
        if self.task.examples:
            return None
        model = rule_to_model(self.task, self.learner, substrate, rule, self.facts)
        found = self._challenge(model, is_proved=True) if is_brief else self.judge(model, rule)
        return found.wrong and with_near_misses(self.task, found.wrong)


def fit_problems(
    task: Task, learner: Learner, problem_set: ProblemSet, facts: dict[str, Any]
) -> Model:
    if problem_set.checkpoint.is_resumed:
        problem_set.progress("resuming from the checkpoint", 0, 1)
    seen = SeenProblems(problem_set.checkpoint)
    refusals = (
        solve.function.refusals
        if isinstance(solve := task.total_solve, FunctionSolve)
        else Refusals()
    )
    before = replace(refusals)
    problem_set.task.on_answers = seen.add
    facts = facts | {"sizes": task.signature.equal_sizes(problem_set.size)}
    referee = _Referee(task, learner, problem_set, facts)
    problem_set = replace(problem_set, refute=referee.refute)
    with limiting_calls():
        made = (fit := training_method(learner, "fit_problems"))(problem_set)
    model: Model
    if isinstance(made, LearnedAutomaton):
        facts["parameters_before_distilling"] = made.parameters_before_distilling
        facts |= {"attempts": made.attempts, "method": made.method, "ending": made.ending}
        if made.note:
            warn(f"the rule is {made.note}")
        model = rule_to_model(task, learner, made.substrate, made.net, facts)
        model.training.trials = list(made.trials) if problem_set.searches_layout else []
        model.training.questions = [problem_to_line(task.signature, p) for p in made.questions]
        wrong = (next(batch_problems(task.signature, batch)) for batch in made.counterexamples)
        model.training.counterexamples = [problem_to_line(task.signature, p) for p in wrong]
        if isinstance(layout := made.substrate.encoding, Layout) and problem_set.searches_layout:
            model.training.layout = layout_to_source(task, layout.of_only(task.signature.arrays))
        own = (e for e in task.encodings if e.name == made.substrate.encoding_name)
        model.placement = next(own, None) if task.program else None
        is_exact = made.is_exact and model.training.exact
    elif isinstance(made, Predictor):
        model, is_exact = predictor_to_model(task, learner, made, facts), True
    else:
        raise SpacetimeError(f"{fit.__name__} must return a Predictor", defining_line(fit))
    # A learner that holds problems out asks about them too, but only to watch its progress.
    is_seen = (lambda inputs: ~is_held_out(inputs)) if learner.holds_out else seen.holds
    with limiting_calls():
        fits = score_trained(model, problem_set, is_seen)
        if fits:
            found = referee.judge(model, made.net if isinstance(made, LearnedAutomaton) else made)
            if found.is_exact and model.training.chance == 1:
                found.record.obstacle = _ONE_HELD_OUT_ANSWER
            model.training.challenge, fits = found.record, found.is_exact
        fits &= score_longer(model, problem_set, referee.seconds_left)
    model.training.exact = is_exact and fits
    if task.examples and isinstance(made, LearnedAutomaton) and not model.training.exact:
        model.training.pattern = made.pattern
        if made.allows_suspects and isinstance(model, AutomatonModel):
            note_suspects(model, task.examples)
    if refusals.example:  # the last tests may have been the first to meet one
        count, calls = refusals.count - before.count, refusals.calls - before.calls
        model.training.refused = Refused(count=count, calls=calls, example=refusals.example)
        model.origin.has_domain = True
    return model

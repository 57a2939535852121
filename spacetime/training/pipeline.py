"""From a task to a model: check it, let the learner learn, and project what it made."""

import copy
import time
from collections.abc import Sequence
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any

from spacetime.analysis.magnitudes import explaining_overflow
from spacetime.automata.engines.choice import check_device
from spacetime.automata.generation import task_to_substrate
from spacetime.automata.rules import Rule
from spacetime.automata.substrates import Substrate
from spacetime.core import limits
from spacetime.core.agreement import require_agreement
from spacetime.core.conversion import problem_to_line
from spacetime.core.errors import SpacetimeError, blame, defining_line
from spacetime.core.examples import Batch, batch_problems, scale
from spacetime.core.sampling import is_held_out
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.layouts import Layout
from spacetime.core.system.budget import check_budgets
from spacetime.core.system.calls import limiting_calls
from spacetime.core.system.notices import warn
from spacetime.core.system.overwriting import prepare_output
from spacetime.core.tasks import Task
from spacetime.core.types import Progress, quiet
from spacetime.layouts.source import layout_to_source
from spacetime.problems.calling import FunctionSolve, Refusals
from spacetime.problems.functions import require_drawable, require_quick
from spacetime.supervision.checkpoints import CHECKPOINT, Checkpoint
from spacetime.supervision.learners import Learner, ProblemLearner, training_method
from spacetime.supervision.predictors import LearnedAutomaton, Predictor
from spacetime.supervision.problem_sets import ProblemSet
from spacetime.supervision.transitions import TransitionSet
from spacetime.training.exactness import Challenged, challenge, with_near_misses
from spacetime.training.held_out import score_longer, score_trained
from spacetime.training.models import Model, Refused
from spacetime.training.records import predictor_to_model, rule_to_model
from spacetime.training.seen import SeenProblems
from spacetime.training.sources import code_digest, fingerprint, input_digests

SEARCH_BUDGET = 600.0
_GRACE = 0.1
"""The share of the budget by which the last tests of a model may pass it."""
_ONE_HELD_OUT_ANSWER = "the held-out rows all have one answer, so a constant would score as well"


def task_to_model(
    task: Task,
    learner: Learner,
    *,
    encoding: str | None = None,
    stages: Sequence[Any] = (),
    layouts: Sequence[Encoding] = (),
    supervision: str | None = None,
    size: int | None = None,
    budget: float | None = None,
    seed: int = 0,
    device: str = "cpu",
    checkpoint: str | Path | None = None,
    force: bool = False,
    sources: Sequence[str] = (),
    progress: Progress = quiet,
) -> Model:
    """Return a trained model. The caller deletes the checkpoint, once the model is written.

    `sources` are the files that the task and the learner were loaded from. With `force`, the
    checkpoint may replace a file of another kind.
    """
    start, supervision = time.perf_counter(), choose_supervision(task, learner, supervision)
    if not 0 <= seed < 2**63:
        raise SpacetimeError(f"the seed is a number from 0 to 2**63 - 1, not {seed}")
    check_device(device)
    if budget is not None and not budget > 0:
        raise SpacetimeError(f"the budget must be a positive number of seconds, not {budget}")
    if (stages or layouts) and not (learner.takes_stages and supervision == "answers"):
        raise SpacetimeError(
            f"stages and layouts steer a search from answers, and {learner.name} makes none when "
            f"it is supervised on {supervision}. Leave them out, or train nca on answers"
        )
    if layouts and encoding is not None:
        raise SpacetimeError("give either an encoding or layouts to search, and not both")
    if has_training_size(learner, supervision) and not learner.takes_stages:
        task = task.for_tokens(f"the learner {learner.name}")
    searches = bool(layouts) or (encoding is None and task.program is None)
    deadline = time.monotonic() + (
        budget or (SEARCH_BUDGET if searches and not task.encodings else inf)
    )
    if encoding is not None:
        from spacetime.layouts.proposals import with_layouts  # imports networkx

        (task := with_layouts(task, encoding)).encoding(encoding)
    if checkpoint and has_training_size(learner, supervision):
        prepare_output(checkpoint, CHECKPOINT, force=force)
    if task.steps is not None and task.program is None:
        raise SpacetimeError(
            f"{task.name} states steps={task.steps}, but has no recurrences to run for that long, "
            "and no learner can keep to it. Leave steps out"
        )
    facts: dict[str, Any] = {"supervision": supervision, "seed": seed}
    if supervision == "steps":
        with explaining_overflow(task.program):
            facts["agreement"] = agreement = require_agreement(task)
        for warning in agreement.warnings:
            warn(warning)
    try:
        if has_training_size(learner, supervision):
            size = usual_training_size(task, learner) if size is None else size
            check_training_size(task, size)
            require_drawable(task, size)
            if searches and not task.encodings and not task.examples:
                require_quick(task, size)
            shown = task.black_box() if supervision == "answers" else copy.copy(task)
            saved = Checkpoint()
            if checkpoint:
                how = learner.name, learner.options, learner.hints, encoding, supervision, seed
                chosen = [[getattr(s, "name", s) for s in stages], list(map(repr, layouts))]
                key = fingerprint(task, size, (*how, chosen), code_digest(task, learner, sources))
                saved = Checkpoint(checkpoint, key, input_digests(task, learner, sources))
            problem_set = ProblemSet(
                *(shown, size, encoding, seed, device, _in_budget(progress)),
                *(saved, deadline, searches),
                admits=task.signature.admits,
                stages=stages,
                layouts=[_on_arrays(layout, shown) for layout in layouts],
            )
            model = _from_problems(task, learner, problem_set, facts)
        elif size is not None:
            raise SpacetimeError("windows have no size. A size goes with supervision on answers")
        elif budget is not None:
            raise SpacetimeError("windows need no search. A budget needs supervision on answers")
        else:
            transitions = TransitionSet(task_to_substrate(task, encoding), seed, device, progress)
            model = _from_transitions(task, learner, transitions, facts)
    except SpacetimeError as error:
        if error.place or type(learner).__module__.startswith("spacetime."):
            raise
        raise blame(error, f"the learner {learner.name}") from error
    except Exception as error:
        raise blame(error, f"the learner {learner.name}") from error
    model.training.seconds = time.perf_counter() - start
    return model


def _on_arrays(encoding: Encoding, task: Task) -> Encoding:
    return encoding.of_only(task.signature.arrays) if isinstance(encoding, Layout) else encoding


def _in_budget(progress: Progress) -> Progress:
    """Return progress that checks the budget too, since only the main thread has an alarm."""

    def checked(what: str, done: int, total: int) -> None:
        check_budgets()
        progress(what, done, total)

    return checked


def choose_supervision(task: Task, learner: Learner, asked: str | None) -> str:
    if asked is None:
        is_blind = task.program is None and "answers" in learner.supervisions
        return "answers" if is_blind else learner.supervisions[0]
    if asked not in learner.supervisions:
        known = " or ".join(learner.supervisions)
        raise SpacetimeError(f"{learner.name} is supervised on {known}, and not on {asked!r}")
    return asked


def has_training_size(learner: Learner, supervision: str) -> bool:
    return supervision == "answers" or isinstance(learner, ProblemLearner)


def usual_training_size(task: Task, learner: Learner) -> int:
    """Return the learner's choice or, for a file, a size that takes in all the rows that it can."""
    if task.examples is None:
        return learner.training_size(task.signature)
    signature, scales = task.signature, {scale(batch.sizes) for batch in task.examples.training}
    counts = {n: signature.symbol_count(signature.equal_sizes(n)) for n in scales}
    if not scales:
        raise SpacetimeError(f"{task.name} has no row to train on")
    return max((n for n in scales if counts[n] <= limits.TRAINED_SYMBOLS), default=min(scales))


def check_training_size(task: Task, size: int) -> None:
    if size < 1:
        raise SpacetimeError(f"the training size must be at least 1, not {size}")
    symbols = task.signature.symbol_count(task.signature.equal_sizes(size))
    limits.require(symbols, limits.TRAINED_SYMBOLS, f"symbols in a training problem of size {size}")


def _from_transitions(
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

    @property
    def seconds_left(self) -> float:
        return self._end - time.monotonic()

    def judge(self, model: Model, rule: object) -> Challenged:
        if self._last is None or self._last[0] is not rule:
            is_proved = False
            if self.task.grammar:
                from spacetime.training.goals import against_grammar  # few runs need the provers

                is_proved = not against_grammar(model, self.task).obstacles
            found = challenge(model, self.seconds_left, self.progress, is_proved=is_proved)
            self._last = rule, found
        return self._last[1]

    def refute(self, substrate: Substrate, rule: Rule, *, is_brief: bool) -> Batch | None:
        """Return a counterexample to learn from. A file's may be a held-out row, so it has none."""
        if self.task.examples:
            return None
        model = rule_to_model(self.task, self.learner, substrate, rule, self.facts)
        if is_brief:
            found = challenge(model, self.seconds_left, self.progress, is_proved=True)
        else:
            found = self.judge(model, rule)
        return found.wrong and with_near_misses(self.task, found.wrong)


def _from_problems(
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
    if refusals.example:  # the last tests may have been the first to meet one
        count, calls = refusals.count - before.count, refusals.calls - before.calls
        model.training.refused = Refused(count=count, calls=calls, example=refusals.example)
        model.origin.has_domain = True
    return model

"""From a task on graphs to a model: by the formula search, or from the task's own recurrences."""

import time
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python

from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.expressions import Const
from spacetime.core.system.budget import Budget
from spacetime.core.system.calls import limiting_calls
from spacetime.core.tasks import Task
from spacetime.core.types import Progress, quiet
from spacetime.graphs.challenge import Answered, GraphChallenge, Oracle, first_wrong, rule_answers
from spacetime.graphs.families import GraphSampler
from spacetime.graphs.models import ENCODING, GraphModel
from spacetime.graphs.rules import GraphRule
from spacetime.graphs.search.loop import GraphSearch
from spacetime.graphs.tasks import GraphTask
from spacetime.supervision.learners import Learner
from spacetime.training.exactness import ONE_ANSWER, OUT_OF_TIME
from spacetime.training.records import Challenge, Origin, Refused, Training
from spacetime.training.trainer import SEARCH_BUDGET

_SIZE, _LARGEST_SIZE, _HELD_OUT = 16, 200, 200


def graph_task_to_model(
    task: Task,
    learner: Learner,
    *,
    supervision: str | None = None,
    size: int | None = None,
    budget: float | None = None,
    seed: int = 0,
    progress: Progress = quiet,
    **others: Any,
) -> GraphModel:
    """Return the model. Recurrences are taken as they stand, unless it is to learn from answers."""
    own, start, size = task.graph, time.perf_counter(), size or _SIZE
    if (
        others.get("encoding") not in (None, ENCODING)
        or others.get("stages")
        or others.get("layouts")
    ):
        raise SpacetimeError(
            f"{task.name} has its graph for a lattice, so choose no layout or stage"
        )
    if budget is not None and not budget > 0:
        raise SpacetimeError(f"the budget must be a positive number of seconds, not {budget}")
    limits.require(size, _LARGEST_SIZE, "nodes in a graph to train on")
    is_given = supervision == "steps" or not learner.takes_stages
    if is_given and own.recurrences is None:
        raise SpacetimeError(f"{task.name} has no recurrences, so train it on answers, by default")
    is_given |= own.recurrences is not None and supervision is None
    oracle, clock = Oracle(own), Budget(budget or SEARCH_BUDGET)
    search = GraphSearch(oracle, size, seed, progress)
    with limiting_calls(), clock.spending():
        if is_given:
            search.best = own.recurrences
            search.wrong = search.challenge.counterexample(own.recurrences)
        else:
            search.run()
    rule = search.best or GraphRule(own.signature, (), Const(0))
    training = Training(
        learner=learner.name,
        options={},
        supervision="steps" if is_given else "answers",
        seed=seed,
        parameters=0,
        versions={name: version(name) for name in ("computational-spacetime", "networkx")},
    )
    model = _model(task, rule, training, oracle)
    training.challenge = _record(model, search, is_late=clock.ran_out)
    training.exact = training.challenge.counterexample is training.challenge.obstacle is None
    if not is_given:
        training.sizes, training.method = {"n": size}, "formulas on the graph"
        training.ending = "found" if training.exact else "budget" if clock.ran_out else "exhausted"
        learned = (each.problem.line(own.signature) for each in search.counterexamples)
        training.counterexamples = list(learned)
        with limiting_calls():
            _score(model, own, size)
    training.seconds = time.perf_counter() - start
    return model


def _model(task: Task, rule: GraphRule, training: Training, oracle: Oracle) -> GraphModel:
    features = oracle.refused_features()
    if oracle.refused:
        count, calls = len(oracle.refused), len(oracle.refused) + len(oracle.accepted)
        training.refused = Refused(count=count, calls=calls, example=oracle.refusal)
    origin = {"name": task.name, "recipe": task.recipe, "settings": task.settings}
    return GraphModel(
        origin=Origin(
            **to_jsonable_python(origin, fallback=repr),
            description=task.description,
            has_domain=features is None,
        ),
        training=training,
        signature=task.signature,
        recurrences=None,
        weights={},
        structure=None,
        task=task,
        rule=replace(rule, signature=rule.signature.model_copy(update={"refused": features or []})),
    )


def refutation(model: GraphModel, wrong: Answered) -> dict[str, str]:
    """Return the fields that describe a counterexample."""
    (own,) = rule_answers(model.rule, [wrong.problem])
    return {
        "counterexample": wrong.problem.line(model.rule.signature),
        "answer": "an error" if own is None else model.answer_text(own),
        "expected": model.answer_text(wrong.answer),
    }


def has_one_answer(challenge: GraphChallenge) -> bool:
    return (
        len({value for each in challenge.passed for value in np.unique(each.answer).tolist()}) < 2
    )


def _record(model: GraphModel, search: GraphSearch, *, is_late: bool) -> Challenge:
    if search.best is None and search.training:  # the model is then a constant
        search.wrong = first_wrong(model.rule, sorted(search.training, key=lambda e: len(e.answer)))
    if search.wrong:
        return Challenge.model_validate(refutation(model, search.wrong))
    if search.best is None:
        why = (
            "the budget ended before a rule was found" if is_late else "no rule that was tried fits"
        )
        return Challenge(obstacle=why)
    tried = search.challenge.passed
    largest = max((each.problem.graph.count for each in tried), default=0)
    obstacle = OUT_OF_TIME if is_late else ONE_ANSWER if has_one_answer(search.challenge) else None
    return Challenge(count=len(tried), largest={"n": largest}, obstacle=obstacle)


def _score(model: GraphModel, task: GraphTask, size: int) -> None:
    """Enter the share of right answers to fresh graphs of the training size."""
    training = model.training
    sampler = GraphSampler(task.signature, np.random.default_rng([training.seed, 1]))
    fresh = Oracle(task).answered([sampler.problem(size) for _ in range(_HELD_OUT)])
    answers = rule_answers(model.rule, [each.problem for each in fresh]) if fresh else []
    right = [np.array_equal(each.answer, own) for each, own in zip(fresh, answers, strict=True)]  # type: ignore[arg-type]
    training.accuracy, training.held_out = sum(right) / max(len(right), 1), len(right)
    training.exact &= all(right)

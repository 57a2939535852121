"""From a task to a model: check it, let the learner learn, and project what it made."""

import copy
import hashlib
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_jsonable_python

from spacetime.automata.engines.choice import check_device
from spacetime.automata.generation import task_to_substrate
from spacetime.automata.rules import Rule
from spacetime.automata.substrates import Substrate
from spacetime.core import limits
from spacetime.core.agreement import require_agreement
from spacetime.core.empty_inputs import unanswered_zeros
from spacetime.core.errors import SpacetimeError, blame, defining_line
from spacetime.core.sampling import is_held_out
from spacetime.core.space.layouts import Layout
from spacetime.core.system.calls import limiting_calls
from spacetime.core.system.notices import warn
from spacetime.core.system.overwriting import prepare_output
from spacetime.core.tasks import Task
from spacetime.core.types import Progress, quiet
from spacetime.supervision.checkpoints import CHECKPOINT, Checkpoint
from spacetime.supervision.learners import Learner, ProblemLearner, training_method
from spacetime.supervision.predictors import LearnedAutomaton, Predictor
from spacetime.supervision.problem_sets import ProblemSet
from spacetime.supervision.transitions import TransitionSet
from spacetime.training.models import Automaton, Model, Network, Origin, Training
from spacetime.training.projection import check_fit, project, sees_only_its_ports
from spacetime.training.scoring import score_training_size
from spacetime.training.seen import SeenProblems
from spacetime.training.sources import code_digest, input_digests


def task_to_model(
    task: Task,
    learner: Learner,
    *,
    encoding: str | None = None,
    supervision: str | None = None,
    size: int | None = None,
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
    if encoding is not None:
        task.encoding(encoding)
    if checkpoint and has_training_size(learner, supervision):
        prepare_output(checkpoint, CHECKPOINT, force=force)
    if task.steps is not None and task.program is None:
        raise SpacetimeError(
            f"{task.name} states steps={task.steps}, but has no recurrences to run for that long, "
            "and no learner can keep to it. Leave steps out"
        )
    facts: dict[str, Any] = {"supervision": supervision, "seed": seed}
    if supervision == "steps":
        facts["agreement"] = agreement = require_agreement(task)
        for warning in agreement.warnings:
            warn(warning)
    try:
        if not has_training_size(learner, supervision):
            if size is not None:
                raise SpacetimeError("windows have no size. --size goes with --supervision answers")
            transitions = TransitionSet(task_to_substrate(task, encoding), seed, device, progress)
            rule = (fit := training_method(learner, "fit"))(transitions)
            if not isinstance(rule, Rule):
                raise SpacetimeError("fit must return a Rule", defining_line(fit))
            return _timed(_automaton(task, learner, transitions.substrate, rule, facts), start)
        shown = task.black_box() if supervision == "answers" else copy.copy(task)
        size = learner.training_size(task.signature) if size is None else size
        check_training_size(task, size)
        problem_set = ProblemSet(shown, size, encoding, seed, device, progress)
        if checkpoint:
            code, inputs = (
                code_digest(task, learner, sources),
                input_digests(task, learner, sources),
            )
            options = learner.options, learner.hints
            key = fingerprint(task, size, learner.name, options, encoding, supervision, seed, code)
            problem_set = replace(problem_set, checkpoint=Checkpoint(checkpoint, key, inputs))
        if problem_set.checkpoint.is_resumed:
            progress("resuming from the checkpoint", 0, 1)
        return _timed(_studied(task, learner, problem_set, facts), start)
    except SpacetimeError as error:
        if error.place or type(learner).__module__.startswith("spacetime."):
            raise
        raise blame(error, f"the learner {learner.name}") from error
    except Exception as error:
        raise blame(error, f"the learner {learner.name}") from error


def _timed(model: Model, start: float) -> Model:
    model.training.seconds = time.perf_counter() - start
    return model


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


def fingerprint(task: Task, size: int, *facts: object) -> str:
    """Return a digest of the facts, and of the task's layouts, recurrences and some answers."""
    problem_set = ProblemSet(task, size)
    with limiting_calls():
        batches = [problem_set.batch(step, 16) for step in range(8)]
    parts = [
        task.name,
        task.settings,
        [e if isinstance(e, Layout) else e.name for e in task.encodings],
        size,
        facts,
    ]
    parts += [(b.inputs.tolist(), b.outputs.tolist()) for b in batches]
    parts += [
        (r.name, list(map(str, r.ports)), r.body)
        for r in (task.program.recurrences if task.program else ())
    ]
    return hashlib.sha256(repr([parts, version("computational-spacetime")]).encode()).hexdigest()


def check_training_size(task: Task, size: int) -> None:
    if size < 1:
        raise SpacetimeError(f"the training size must be at least 1, not {size}")
    symbols = task.signature.symbol_count(task.signature.equal_sizes(size))
    limits.require(symbols, limits.TRAINED_SYMBOLS, f"symbols in a training problem of size {size}")


def _studied(task: Task, learner: Learner, problem_set: ProblemSet, facts: dict[str, Any]) -> Model:
    seen = SeenProblems(problem_set.checkpoint)
    problem_set.task.on_answers = seen.add
    with limiting_calls():
        made = (fit := training_method(learner, "fit_problems"))(problem_set)
    facts = facts | {"sizes": task.signature.equal_sizes(problem_set.size)}
    model: Model
    if isinstance(made, LearnedAutomaton):
        facts["parameters_before_distilling"] = made.parameters_before_distilling
        facts["attempts"] = made.attempts
        model = _automaton(task, learner, made.substrate, made.net, facts)
        model.placement = task.encoding(made.substrate.encoding_name) if task.program else None
        is_exact = made.is_settled and model.training.exact
    elif isinstance(made, Predictor):
        model, is_exact = _network(task, learner, made, facts), True
    else:
        raise SpacetimeError(f"{fit.__name__} must return a Predictor", defining_line(fit))
    rng = np.random.default_rng([problem_set.seed, 1])
    # A learner that holds problems out asks about them too, but only to watch its progress.
    is_seen = (lambda inputs: ~is_held_out(inputs)) if learner.holds_out else seen.holds
    with limiting_calls():
        anywhere, unseen = score_training_size(
            model, problem_set.size, is_seen, rng, device=problem_set.device
        )
    training = model.training
    training.accuracy, training.held_out = (unseen or anywhere).exact, unseen.count if unseen else 0
    training.exact = is_exact and anywhere.exact == training.accuracy == 1
    return model


def _automaton(
    task: Task, learner: Learner, substrate: Substrate, net: Rule, facts: dict[str, Any]
) -> Automaton:
    program = substrate.program
    fit, rule = check_fit(program, net), project(program, net)
    is_exact = not fit.wrong and not ("agreement" in facts and facts["agreement"].disagreement)
    facts = facts | {"windows": fit.windows, "wrong_windows": fit.wrong, "exact": is_exact}
    return Automaton(
        **_record(task, learner, net, facts),
        substrate=replace(substrate, program=rule.program),
        rule=rule if not fit.wrong or sees_only_its_ports(program, net) else None,
        restore_net=lambda: net,
    )


def _network(task: Task, learner: Learner, net: Predictor, facts: dict[str, Any]) -> Network:
    return Network(
        **_record(task, learner, net, facts),
        encoding_name=net.encoding.name if net.encoding else None,
        encoding=net.encoding,
        restore_net=lambda: net,
    )


def _record(
    task: Task, learner: Learner, net: Rule | Predictor, facts: dict[str, Any]
) -> dict[str, Any]:
    """The fields that every kind of model has."""
    weights = net.weights()
    libraries = ["computational-spacetime", "numpy"]
    if weights and "torch" in sys.modules:
        libraries.append("torch")
    # A torch module's buffers are saved with its weights, but are not parameters.
    buffers = dict(net.named_buffers()) if hasattr(net, "named_buffers") else {}
    origin = {"name": task.name, "recipe": task.recipe, "settings": task.settings}
    with limiting_calls():
        unanswered = unanswered_zeros(task)
    return {
        "origin": Origin(
            **to_jsonable_python(origin, fallback=repr),
            has_domain=task.signature.domain is not None,
            unanswered=unanswered,
        ),
        "training": Training(
            learner=learner.name,
            options=learner.options,
            hints=learner.hints,
            holds_out=learner.holds_out,
            parameters=sum(w.size for name, w in weights.items() if name not in buffers),
            versions={name: version(name) for name in libraries},
            **facts,
        ),
        "signature": task.signature,
        "recurrences": task.program,
        "weights": weights,
        "structure": net.structure(),
        "task": task,
    }

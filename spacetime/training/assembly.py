"""Make a model of what a learner returned, with the record of how it was trained."""

import sys
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from pydantic_core import to_jsonable_python

from spacetime.automata.rules import Rule
from spacetime.automata.substrates import Substrate
from spacetime.core.empty_inputs import unanswered_zeros
from spacetime.core.system.calls import limiting_calls
from spacetime.core.tasks import Task
from spacetime.supervision.learners import Learner
from spacetime.supervision.predictors import Predictor
from spacetime.training.models import AutomatonModel, Network
from spacetime.training.projection import check_fit, project, sees_only_its_ports
from spacetime.training.records import Origin, Training


def rule_to_model(
    task: Task, learner: Learner, substrate: Substrate, net: Rule, facts: dict[str, Any]
) -> AutomatonModel:
    program = substrate.program
    fit, rule = check_fit(program, net), project(program, net)
    is_exact = not fit.wrong and not ("agreement" in facts and facts["agreement"].disagreement)
    facts = facts | {"windows": fit.windows, "wrong_windows": fit.wrong, "exact": is_exact}
    return AutomatonModel(
        **_record(task, learner, net, facts),
        substrate=replace(substrate, program=rule.program),
        rule=rule if not fit.wrong or sees_only_its_ports(program, net) else None,
        restore_net=lambda: net,
    )


def predictor_to_model(
    task: Task, learner: Learner, net: Predictor, facts: dict[str, Any]
) -> Network:
    return Network(
        **_record(task, learner, net, facts),
        encoding_name=net.encoding.name if net.encoding else None,
        encoding=net.encoding,
        restore_net=lambda: net,
    )


def _record(
    task: Task, learner: Learner, net: Rule | Predictor, facts: dict[str, Any]
) -> dict[str, Any]:
    """Return the fields that every kind of model has."""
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
            description=task.description,
            has_domain=task.signature.domain is not None,
            unanswered=unanswered,
        ),
        "training": Training(
            learner=learner.name,
            options=learner.options,
            hints=learner.hints,
            holds_out=learner.holds_out,
            parameters=sum(w.size for name, w in weights.items() if name not in buffers),
            fields=task.examples.fields if task.examples else None,
            template=template.word.text if (template := task.signature.template) else None,
            versions={name: version(name) for name in libraries},
            **facts,
        ),
        "signature": task.signature,
        "recurrences": task.program,
        "weights": weights,
        "structure": net.structure(),
        "task": task,
    }

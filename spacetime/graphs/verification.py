"""Verify a rule on graphs against its function, against recurrences, or against another rule."""

from spacetime.core.errors import SpacetimeError
from spacetime.core.system.budget import Budget
from spacetime.core.system.calls import limiting_calls
from spacetime.graphs.challenge import GraphChallenge, Oracle
from spacetime.graphs.models import GraphModel
from spacetime.graphs.proofs import prove_steps_agree
from spacetime.graphs.scoring import require_graph_task
from spacetime.graphs.tasks import GraphTask
from spacetime.graphs.training import refutation
from spacetime.proofs.provers import Proof
from spacetime.training.counterexamples import SECONDS
from spacetime.training.models import Model
from spacetime.training.verification import Verification, to_verification


def verify_on_graphs(model: GraphModel, other: Model | None = None) -> Verification:
    signature, claim = model.rule.signature, None
    if other is None:
        task = require_graph_task(model)
    elif isinstance(other, GraphModel) and other.rule.signature.is_like(signature):
        task, claim = GraphTask(signature, None, recurrences=other.rule), "the two models agree"
    else:
        raise SpacetimeError(f"one model takes {signature.outline()}, and the other does not")
    challenge, wrong = GraphChallenge(Oracle(task), signature), None
    with limiting_calls(), Budget(2 * SECONDS).spending():
        wrong = challenge.counterexample(model.rule)
    if wrong:
        return to_verification(model, claim, Proof(), [], refutation(model, wrong))
    if not challenge.passed:
        raise SpacetimeError("the model could not be tried on any graph")
    largest = max(each.problem.graph.count for each in challenge.passed)
    tried = f"{len(challenge.passed):,} graphs, of up to {largest:,} nodes, were answered correctly"
    proof = Proof(obstacles=["the task is a black box, with no recurrences"])
    if task.recurrences:
        proof = prove_steps_agree(model.rule, task.recurrences)
    if task.function and task.recurrences:
        proof.assumptions.append(
            "the recurrences agree with solve: that was tested, and not proved"
        )
    return to_verification(model, claim, proof, [tried])

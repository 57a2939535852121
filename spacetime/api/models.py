"""The functions that start from a model."""

import copy
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from spacetime.api.arguments import as_answerable, as_count, as_model, as_sizes
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.signatures import Problem
from spacetime.core.system.notices import warn
from spacetime.core.system.overwriting import protect_sources
from spacetime.core.tasks import Task
from spacetime.core.types import Progress, quiet
from spacetime.files.attaching import attach_task
from spacetime.files.plugins import TaskSource
from spacetime.files.writing import model_digest
from spacetime.graphs.models import GraphModel
from spacetime.problems.equations import as_equation
from spacetime.proofs.certificates.issuing import check_folder, write_certificate
from spacetime.training.claimed import verify_claim, verify_pattern, verify_same
from spacetime.training.models import Model, Network
from spacetime.training.scoring import Evaluation, score_model
from spacetime.training.verification import Verification, verify_with_own_claim


def evaluate(
    model: Model | str | Path,
    sizes: Iterable[int] = (),
    *,
    count: int = 100,
    seed: int = 0,
    task: TaskSource | None = None,
    **how: Any,
) -> Evaluation:
    """Score `count` random problems at each size, and adversarial ones beside them.

    If `task` is a file of examples, every row is scored, and `sizes` may be left out.
    It takes the keywords of `Model.run` too.

    >>> evaluate(train("parity", learner="exact"), [4, 32], count=10)
    <Evaluation exact: 100.0% at 4, 100.0% at 32>
    """
    attach_task(model := as_model(model, task))
    count, seed = as_count("the count", count), as_count("the seed", seed, 0)
    if isinstance(model, GraphModel):
        from spacetime.graphs.scoring import score_on_graphs  # imports numba

        return score_on_graphs(model, as_sizes(sizes), count, seed, how.get("progress", quiet))
    return score_model(model, as_sizes(sizes), count=count, seed=seed, **how)


def verify(
    model: Model | str | Path,
    task: TaskSource | None = None,
    *,
    claim: str | None = None,
    claim_regex: str | None = None,
    same_as: Model | str | Path | None = None,
    certificate: str | Path | None = None,
    force: bool = False,
    progress: Progress = quiet,
) -> Verification:
    """Prove the model right at every size, or find an input on which it is wrong.

    It is held to the recurrences that it stores, or to those of `task` if one is given, and to
    the task's own claim. In their place, give one of: a `claim` on numbers, such as "p == a * b";
    a `claim_regex` that matches the words to accept; or a model that it is the `same_as`.
    `certificate` names a folder for the proof and its checker.

    A net from `Format.wrap` is run on every window that can occur under its local mask.

    >>> verify(train("parity", learner="exact")).status
    'proved'
    """
    attach_task(model := as_model(model, task))
    if sum(given is not None for given in (claim, claim_regex, same_as)) > 1:
        raise SpacetimeError("verify takes only one of a claim, a pattern and another model")
    if not (isinstance(claim, str | None) and isinstance(claim_regex, str | None)):
        raise SpacetimeError("a claim and a pattern are text")
    if certificate is not None:
        check_folder(certificate, force=force)
    other = None if same_as is None else as_model(same_as, None)

    def verified(own: Model) -> Verification:
        if isinstance(own, GraphModel):
            from spacetime.graphs.verification import verify_on_graphs  # imports numba

            if claim or claim_regex:
                raise SpacetimeError(
                    "a rule on graphs is held to a task or a model, and to no claim"
                )
            return verify_on_graphs(own, other)
        if claim is not None:
            return verify_claim(own, claim, progress)
        if claim_regex is not None:
            return verify_pattern(own, claim_regex, progress)
        if other is not None:
            return verify_same(own, other, progress)
        given, certifies = None if task is None else own.task, certificate is not None
        return verify_with_own_claim(own, given, progress, certifies=certifies)

    found = _by_windows(model, verified, progress) or verified(model)
    if certificate is not None and found.evidence:
        found.certificate = write_certificate(found.evidence, certificate, model_digest(model))
    elif certificate is not None:
        warn(f"no certificate was written to {certificate}")
    return found


def _by_windows(
    model: Model, verified: Callable[[Model], Verification], progress: Progress
) -> Verification | None:
    """Return the result for a decoder that `Format` has wrapped, or None for any other model."""
    if not (isinstance(model, Network) and model.task):
        return None
    from spacetime.decoding.greedy import GreedyDecoder  # these import torch, as a net has
    from spacetime.decoding.proving.verifying import verify_decoder

    if not isinstance(decoder := model.net, GreedyDecoder):
        return None
    model = copy.copy(model)
    assert model.task is not None
    model.task = as_equation(copy.copy(model.task), model.signature)
    return verify_decoder(model, decoder, verified, progress)


def animate(
    model: Model | str | Path,
    *inputs: object,
    out: str | Path,
    net: bool = False,
    inexact: bool = False,
    task: TaskSource | None = None,
    force: bool = False,
) -> None:
    """Write an automaton's run on one problem as a `.gif`, or as an `.html` page that plays it.

    The run shows the answer, so the problem is refused wherever `run` would refuse it, and
    `inexact` is as for `run`.

    >>> animate(train("parity", learner="exact"), "1011", out="run.gif")
    """
    from spacetime.report.runs.animation import write_animation  # imports matplotlib

    protect_sources(out, [source for source in (model, task) if isinstance(source, str | Path)])
    model = as_model(model, task)
    problem = as_answerable(model, inputs, "an animation shows", inexact=inexact)
    write_animation(model, problem, str(out), net=net, force=force)


def read_problems(subject: Model | Task, path: str | Path) -> list[Problem]:
    r"""Return the problems in a text file or a table, as a batch for this model or task.

    >>> _ = Path("words.txt").write_text("1011\n11\n")
    >>> model = train("parity", learner="exact")
    >>> model.run_batch(read_problems(model, "words.txt"))
    ['accept', 'reject']
    """
    from spacetime.files.inputs import file_to_problems  # most scripts never need it

    if not isinstance(subject, Model | Task):
        raise SpacetimeError("read_problems takes a Model or a Task, and then the file")
    if isinstance(subject, GraphModel):
        raise SpacetimeError("predict takes a graph, so read the file with networkx")
    return file_to_problems(subject.signature, str(path))

"""Verify a model against its task. The result is `proved`, `refuted` or `tested`."""

from typing import Any, Literal

from pydantic import BaseModel, Field, JsonValue

from spacetime.core.agreement import Agreement
from spacetime.core.empty_inputs import answered_zeros, unanswered_zeros
from spacetime.core.errors import SpacetimeError
from spacetime.core.system.budget import Budget
from spacetime.core.tasks import Task
from spacetime.core.types import Progress, quiet
from spacetime.proofs.claims.parsing import parse_claim
from spacetime.proofs.equality.by_certificate import certify_equal
from spacetime.proofs.provers import Proof
from spacetime.training.counterexamples import SECONDS, CounterexampleSearch
from spacetime.training.goals import (
    NET_MAY_DIFFER,
    against_claim,
    against_grammar,
    against_recurrences,
    on_tables,
)
from spacetime.training.models import Model


class Verification(BaseModel):
    """The result of `verify`: a `status`, with what it rests on."""

    status: Literal["proved", "tested", "refuted"]
    counterexample: str | None = None
    """A line for `run`."""
    answer: str | None = None
    expected: str | None = None
    obstacles: list[str] = []
    covered: list[str] = []
    assumptions: list[str] = []
    supervision: str
    hints: dict[str, JsonValue] = {}
    claim: str | None = None
    """What the status is about, if that is not the recurrences or `solve`."""
    certificate: str | None = None
    """The file that was written."""
    windows: int = 0
    """For a decoder: on how many windows it was run, and on how many of them it is wrong."""
    wrong_count: int = 0
    wrong_windows: list[str] = []
    """The worst of those, in words."""
    weak_windows: Any = Field(default=None, exclude=True, repr=False)
    """The wrong and the nearly wrong windows, for `Format.oversample`."""
    evidence: Any = Field(default=None, exclude=True, repr=False)
    """The certificate itself, for `verify` to write."""


def to_verification(
    model: Model,
    claim: str | None,
    proof: Proof,
    tried: list[str],
    refutation: dict[str, str] | None = None,
) -> Verification:
    """Return the result of a proof and a search. `tried` says what the model was run on."""
    how = {"supervision": model.training.supervision, "hints": model.training.hints}
    facts: dict[str, object] = {"claim": claim, **how}
    if refutation:
        facts |= {"status": "refuted", **refutation}
    elif proof.obstacles:
        facts |= {"status": "tested", "obstacles": proof.obstacles, "covered": tried}
    else:
        facts |= {"status": "proved", "covered": proof.covered + tried}
        if template := model.signature.template:
            proof.assumptions.append(
                f'the text is parted by "{template.word.text}" and its parts are read in plain '
                "Python, outside the automaton and the proof"
            )
        facts |= {"assumptions": proof.assumptions, "evidence": proof.certificate}
    return Verification.model_validate(facts)


def tested_too(
    model: Model, claim: str, proof: Proof, search: CounterexampleSearch
) -> Verification:
    """Return a proof's result, after a search for a wrong answer.

    A proved model is searched too, since no prover runs it as `run` does.
    """
    search.try_suspects(proof.suspects)
    search.search(model.origin.unanswered, is_proved=not proof.obstacles)
    if not (search.refutation or search.tested.count):
        raise SpacetimeError("the model could not be tried on any input")
    tried = [f"it held on {search.tested.extent}"]
    return to_verification(model, claim, proof, tried, search.refutation)


def verify_with_own_claim(
    model: Model, given: Task | None, progress: Progress = quiet, *, certifies: bool = False
) -> Verification:
    """Verify the model against its task's grammar, recurrences and claim, whichever it has."""
    parsing = None
    if model.task and model.task.grammar and model.training.supervision == "answers":
        parsing = against_grammar(model, model.task)
    if parsing and not parsing.obstacles:
        search = CounterexampleSearch(model, None, Budget(SECONDS), progress)
        return tested_too(model, "it accepts just the words of the grammar", parsing, search)
    found, text = _verify_recurrences(model, given, progress), model.task and model.task.claim
    if found.status == "tested" and parsing:
        found.obstacles = parsing.obstacles
    if found.status != "refuted" and text:
        own = against_claim(model, claim := parse_claim(text, model.signature))
        # A claim may leave some output open, and says nothing of a net that differs from its table.
        is_whole = found.status == "proved" or len(model.signature.outputs) == 1
        if own.certificate and is_whole and NET_MAY_DIFFER not in own.assumptions:
            return to_verification(model, claim.text, own, found.covered)
        found.covered += [f"the claim {text} is not proved, since {why}" for why in own.obstacles]
    recurrences = given.program if given else model.recurrences
    if certifies and found.status == "proved" and recurrences and not found.evidence:
        has_empty = bool(answered_zeros(model.signature, model.origin.unanswered))
        own = on_tables(
            model, lambda p: certify_equal(p, recurrences, "the recurrences'", has_empty=has_empty)
        )
        found.evidence = own.certificate
        found.covered += [f"there is no certificate, since {why}" for why in own.obstacles]
    return found


def _verify_recurrences(model: Model, given: Task | None, progress: Progress) -> Verification:
    """Compare the model with the recurrences of the task `given`, or else those it stores."""
    task, clock = model.task, Budget(SECONDS)
    recurrences = given.program if given else model.recurrences
    if task is None and recurrences is None:
        raise SpacetimeError(
            "there is nothing to compare this model with: it holds no recurrences. "
            "Name its task, function or examples with --task (task= in Python), "
            "or give it a claim to prove"
        )
    unanswered = model.origin.unanswered
    with clock.spending(0.2):
        unanswered = unanswered_zeros(task) if task and not task.examples else unanswered
    if not model.training.examples:  # `run` refuses these, so none can be a counterexample
        unanswered = list(dict.fromkeys([*unanswered, *model.origin.unanswered]))
    proof = against_recurrences(model, recurrences, given, unanswered)

    # A proof is tested too: it says nothing of `solve`.
    search = CounterexampleSearch(model, recurrences, clock, progress)
    search.try_suspects(proof.suspects)
    search.search(unanswered, is_proved=not proof.obstacles)
    if search.refutation:
        return to_verification(model, None, proof, [], search.refutation)
    tested = search.tested if task else model.training.agreement
    proof.obstacles += search.undefined
    if not proof.obstacles and tested and (tested.unreached or tested.disagreement):
        proof.obstacles += tested.warnings
    if not search.tested.count and (task or proof.obstacles):
        cause = search.undefined[0] if search.undefined else "time ran out. Does solve loop?"
        raise SpacetimeError(f"the model could not be tried on any input: {cause}")
    proof.assumptions.insert(0, _agreement_assumed(model, tested))
    tried = [f"{search.tested.extent}, were answered correctly"] if search.tested.count else []
    return to_verification(model, None, proof, tried)


def _agreement_assumed(model: Model, tested: Agreement | None) -> str:
    if model.task and not model.task.has_own_solve:
        return "the recurrences are right: the task has no solve to test them against"
    tests = "not tested here (--task, or task= in Python, would test it)"
    if tested:
        tests = f"tested {'' if model.task else 'before training '}on {tested.extent}"
    return f"the recurrences agree with solve: that was {tests}, and is not proved"

"""`proved`, `refuted` or `tested`: what can be said of a model at every size."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, Field, JsonValue

from spacetime.automata.engines.fronts import find_fronts
from spacetime.core.agreement import Agreement
from spacetime.core.empty_inputs import (
    Zeros,
    answered_zeros,
    empties_a_number,
    every_zeros,
    unanswered_zeros,
)
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.programs import Program
from spacetime.core.system.budget import Budget
from spacetime.core.tasks import Task
from spacetime.core.types import Progress, quiet
from spacetime.proofs.by_windows import ProofAttempt
from spacetime.proofs.claims.certificates import certify_equal
from spacetime.proofs.claims.parsing import parse_claim
from spacetime.proofs.method import prove_equal
from spacetime.supervision.learners import NoNetError
from spacetime.training.claimed import (
    NET_MAY_DIFFER,
    Finding,
    against_claim,
    against_grammar,
    certified,
    searched,
)
from spacetime.training.counterexamples import SECONDS, CounterexampleSearch
from spacetime.training.models import Automaton, Model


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
    evidence: Any = Field(default=None, exclude=True, repr=False)
    """The certificate itself, for `verify` to write."""


def finding_to_verification(model: Model, found: Finding) -> Verification:
    how = {"supervision": model.training.supervision, "hints": model.training.hints}
    facts: dict[str, object] = {"claim": found.statement, **how}
    tried = [f"it held on {found.tried}"] if found.tried else []
    if found.refutation:
        facts |= {"status": "refuted", **found.refutation}
    elif found.obstacles:
        facts |= {"status": "tested", "obstacles": found.obstacles, "covered": tried}
    else:
        covered = [found.argument]
        if found.certificate:
            covered = [f"the checker accepts a certificate that {found.certificate.theorem}"]
        facts |= {"status": "proved", "covered": covered + tried, "evidence": found.certificate}
        facts["assumptions"] = found.assumptions
    return Verification.model_validate(facts)


def verify_with_own_claim(
    model: Model, given: Task | None, progress: Progress = quiet, *, certifies: bool = False
) -> Verification:
    """`verify_model`, strengthened by a proof of the task's own claim if it has one."""
    parsing = None
    if model.task and model.task.grammar and model.training.supervision == "answers":
        parsing = against_grammar(model, model.task)
    if parsing and not parsing.obstacles:
        search = CounterexampleSearch(model, None, Budget(SECONDS), progress)
        return finding_to_verification(model, searched(parsing, search))
    found, text = verify_model(model, given, progress), model.task and model.task.claim
    if found.status == "tested" and parsing:
        found.obstacles = parsing.obstacles
    if found.status != "refuted" and text:
        own = against_claim(model, parse_claim(text, model.signature), progress, searches=False)
        # A claim may leave some output open, and says nothing of a net that differs from its table.
        is_whole = found.status == "proved" or len(model.signature.outputs) == 1
        if own.certificate and is_whole and NET_MAY_DIFFER not in own.assumptions:
            stronger = finding_to_verification(model, own)
            stronger.covered += found.covered
            return stronger
        found.covered += [f"the claim {text} is not proved, since {why}" for why in own.obstacles]
    recurrences = given.program if given else model.recurrences
    if certifies and found.status == "proved" and recurrences:
        has_empty = bool(answered_zeros(model.signature, model.origin.unanswered))
        own = certified(
            model,
            "",
            lambda p: certify_equal(p, recurrences, "the recurrences'", has_empty=has_empty),
        )
        found.evidence = own.certificate
        found.covered += [f"there is no certificate, since {why}" for why in own.obstacles]
    return found


def verify_model(model: Model, given: Task | None, progress: Progress = quiet) -> Verification:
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
    proof, covered, assumptions = _prove(model, recurrences, given, unanswered)

    # A proof is tested too: it says nothing of `solve`.
    search = CounterexampleSearch(model, recurrences, clock, progress)
    search.search(unanswered, is_proved=not proof.obstacles)
    how = {"supervision": model.training.supervision, "hints": model.training.hints}
    if search.refutation:
        return Verification.model_validate({"status": "refuted"} | search.refutation | how)
    tested = search.tested if task else model.training.agreement
    obstacles = proof.obstacles + search.undefined
    if not obstacles and tested and (tested.unreached or tested.disagreement):
        obstacles += tested.warnings
    if not search.tested.count and (task or obstacles):
        cause = search.undefined[0] if search.undefined else "time ran out. Does solve loop?"
        raise SpacetimeError(f"the model could not be tried on any input: {cause}")
    tried = [f"{search.tested.extent}, were answered correctly"] if search.tested.count else []
    if obstacles:
        found = {"status": "tested", "obstacles": obstacles, "covered": tried}
    else:
        assumptions.insert(0, _agreement_assumed(model, tested))
        found = {"status": "proved", "covered": covered + tried, "assumptions": assumptions}
    return Verification.model_validate(found | how)


def _agreement_assumed(model: Model, tested: Agreement | None) -> str:
    if model.task and not model.task.has_own_solve:
        return "the recurrences are right: the task has no solve to test them against"
    tests = "not tested here (--task, or task= in Python, would test it)"
    if tested:
        tests = f"tested {'' if model.task else 'before training '}on {tested.extent}"
    return f"the recurrences agree with solve: that was {tests}, and is not proved"


def _prove(
    model: Model, recurrences: Program | None, given: Task | None, unanswered: Sequence[Zeros]
) -> tuple[ProofAttempt, list[str], list[str]]:
    """The attempt at a proof, with what it covers and what it assumes."""
    if not isinstance(model, Automaton):
        return ProofAttempt(obstacles=["the model has no discrete state to reason about"]), [], []
    if recurrences is None:
        return ProofAttempt(obstacles=["the task is a black box, with no recurrences"]), [], []
    net, assumptions, substrate, signature = None, [], model.substrate, model.signature
    try:
        net = model.net if model.weights else None
    except NoNetError as error:
        assumptions.append(f"only the projected rule is run, for {error.cause}")
    named = [e for e in given.encodings if e.name == substrate.encoding_name] if given else []
    empty = answered_zeros(signature, unanswered)
    proof = prove_equal(recurrences, [*named, model.placement][0], substrate, net, empty)
    if model.rule is None and net is None:
        proof.obstacles.append("the net is not at hand, and no table stands for it")
    if any(empties_a_number(signature, zeros) for zeros in every_zeros(signature)):
        assumptions.append("a number has at least one digit")
    for zeros in unanswered:
        where = " and ".join(f"{name}=0" for name in zeros)
        assumptions.append(f"no input has {where}, where the task defines no answer")
    if proof.pairs is None and not _has_an_order(recurrences):
        assumptions.append("the recurrences have no cycle at any size: that was only tested")
    return proof, _covered(proof, has_net=net is not None, has_empty=bool(empty)), assumptions


def _has_an_order(program: Program) -> bool:
    """Whether one order of computing suits every size, which rules out a cycle."""
    if program.is_layered:
        return True
    fronts = find_fronts(program, program.signature.equal_sizes(1))
    stages = (fronts.stages.before, fronts.stages.after) if fronts else ()
    return bool(stages) and all(replace(program, registers=some).is_layered for some in stages)


def _covered(proof: ProofAttempt, *, has_net: bool, has_empty: bool) -> list[str]:
    rules = "the projected rule and the net give" if has_net else "the rule gives"
    facts = [
        "the reads, the readout and the number of steps are those of the recurrences; edges and "
        "the start read 0, which every window allows; each step is given the ticks that it needs",
        f"{rules} the recurrences' value on {proof.windows:,} windows",
    ]
    if proof.method == "ticks":
        facts = [
            f"both run for the same number of ticks, and after each the outputs agree on all "
            f"{proof.pairs:,} pairs of learned and reference states that a cell can have"
        ]
    elif proof.method == "fixed points":
        facts = [
            "both reach a fixed point within their ticks, and the outputs agree on all "
            f"{proof.pairs:,} pairs of learned and reference states that a cell can end with",
            "the answer is the same in whatever order the cells take their steps, after the first",
        ]
    elif proof.pairs is not None:
        facts = [
            f"{proof.pairs:,} pairs of learned and reference states are closed under a step "
            "of every kind of cell, at the edges too, and every readout agrees on them",
            f"they reach {proof.windows:,} windows of the learned rule",
        ]
    if proof.unreachable:
        facts.append(f"the other {proof.unreachable:,} windows can never occur")
    facts.append("no value ever leaves its array's range")
    if has_empty:
        facts.append("the empty input is among the sizes")
    if has_net:
        facts.append("neither rounding nor any value of an unread neighbour can sway the net")
    return facts

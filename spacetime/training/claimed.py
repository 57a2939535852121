"""Verify a model against something other than its task: a claim, a pattern or another model."""

import copy
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from spacetime.automata.rules import as_tables
from spacetime.automata.windows import every_window
from spacetime.core.conversion import problem_to_line
from spacetime.core.empty_inputs import answered_zeros
from spacetime.core.errors import SpacetimeError, UndefinedError
from spacetime.core.notation.programs import Program
from spacetime.core.notation.signatures import Problem, flatten
from spacetime.core.numerals import digits_to_number
from spacetime.core.system.budget import Budget
from spacetime.core.tasks import Task
from spacetime.core.types import Ints, Progress
from spacetime.grammar.membership import Parser
from spacetime.proofs.claims.certificates import (
    Certificate,
    certify_claim,
    certify_equal,
    certify_pattern,
)
from spacetime.proofs.claims.exporting import NoCertificateError
from spacetime.proofs.claims.grammars import prove_grammar
from spacetime.proofs.claims.parsing import Claim
from spacetime.proofs.claims.words import claimed_language, shortest_difference
from spacetime.proofs.method import prove_equal
from spacetime.supervision.learners import NoNetError
from spacetime.training.counterexamples import CounterexampleSearch
from spacetime.training.models import Automaton, Model

SECONDS = 30.0
NET_MAY_DIFFER = "the tables are run, as by default: the net may differ from them"


@dataclass
class Finding:
    """What became of one statement about a model."""

    statement: str
    certificate: Certificate | None = None
    obstacles: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    refutation: dict[str, str] | None = None
    tried: str | None = None
    argument: str = "every pair of states that can occur agrees on the answer"
    """What a proof with no certificate showed."""


def certified(model: Model, statement: str, certify: Callable[[Program], Certificate]) -> Finding:
    """Return the finding of the checker alone, which is about the model's tables."""
    if not isinstance(model, Automaton) or model.rule is None:
        return Finding(statement, obstacles=["the model has no discrete state to reason about"])
    if model.range_check:
        return Finding(statement, obstacles=list(model.range_check.doubts.values()))
    try:
        found = Finding(statement, certify(as_tables(model.rule).program))
    except NoCertificateError as error:
        return Finding(statement, obstacles=[str(error)])
    if model.weights and not _is_its_table(model):
        found.assumptions.append(NET_MAY_DIFFER)
    return found


def _is_its_table(model: Automaton) -> bool:
    assert model.rule is not None
    with suppress(NoNetError):
        pairs = ((r, every_window(r)) for r in model.substrate.registers)
        return all(
            (
                (model.net.decide_alone(r, w) == model.rule.decide_alone(r, w))
                & model.net.is_certain(r, w)
            ).all()
            for r, w in pairs
        )
    return False


def searched(found: Finding, search: CounterexampleSearch) -> Finding:
    """A proof is tested too, since the checker does not run the model as `run` does."""
    search.search(search.model.origin.unanswered, is_proved=not found.obstacles)
    found.refutation, found.tried = search.refutation, search.tested.extent
    if not (search.refutation or search.tested.count):
        raise SpacetimeError("the model could not be tried on any input")
    return found


class _SearchAgainst(CounterexampleSearch):
    """Takes the true answers from a function, and only the inputs from the model's task."""

    def __init__(
        self, model: Model, truths: Callable[[list[Problem]], list[Ints]], progress: Progress
    ) -> None:
        own, model = model.task, copy.copy(model)
        model.task, self.truths = Task.stand_in(model.signature), truths
        if own and not own.examples:
            model.task.sample, model.task.hard = own.sample, own.hard
        super().__init__(model, None, Budget(SECONDS), progress)

    def _truths(self, problems: list[Problem], inputs: Ints) -> Ints:
        return np.stack(self.truths(problems))


class _ClaimSearch(_SearchAgainst):
    claim: Claim

    def _compare(self, problems: list[Problem], truths: Ints) -> None:
        signature = self.model.signature
        try:
            answers = self.model.answers(problems)
        except UndefinedError as error:
            line = problem_to_line(signature, problems[error.problem])
            self.refutation = {"counterexample": line, "answer": f"an error: {error.cause}"}
            return
        for problem, answer in zip(problems, answers, strict=True):
            pairs = zip(signature.arrays, (*problem.inputs, *answer), strict=True)
            numbers = {
                array.name: digits_to_number(digits.ravel().tolist(), len(array.alphabet))
                for array, digits in pairs
                if signature.styles[array.name] == "number"
            }
            left, right = self.claim.sides({**problem.sizes, **numbers})
            if left != right:
                short = max(abs(left), abs(right)) < 10**60
                self.refutation = {
                    "counterexample": problem_to_line(signature, problem),
                    "answer": signature.answer_text(answer),
                    "expected": self.claim.text
                    + (f", but the sides are {left} and {right}" if short else ""),
                }
                return
        self.tested.add(problems)


def against_claim(
    model: Model, claim: Claim, progress: Progress, *, searches: bool = True
) -> Finding:
    found = certified(model, claim.text, lambda program: certify_claim(program, claim))
    found.assumptions.append("a number has at least one digit")
    search = _ClaimSearch(model, lambda problems: [np.zeros(0, np.int64)] * len(problems), progress)
    search.claim = claim
    return searched(found, search) if searches else found


def against_pattern(model: Model, pattern: str, progress: Progress) -> Finding:
    signature, language = model.signature, claimed_language(pattern, model.signature)
    (word,), unanswered = signature.inputs, model.origin.unanswered

    def certify(program: Program) -> Certificate:
        return certify_pattern(program, pattern, language.alphabet, has_empty=not unanswered)

    def answers(words: Ints) -> Ints:
        sizes = signature.equal_sizes(words.shape[1])
        if unanswered and not words.size:
            return np.array([language.accepts([])])
        return np.concatenate([a[0] for a in model.answers([Problem(sizes, (w,)) for w in words])])

    def truth(problem: Problem) -> Ints:
        return np.array([language.accepts(word.alphabet.codes(problem.flat).tolist())], np.int64)

    found = certified(model, f"it accepts just the words that match {pattern}", certify)
    found.assumptions += ["the word is not empty"] if unanswered else []
    search = _SearchAgainst(model, lambda problems: list(map(truth, problems)), progress)
    if found.obstacles and isinstance(model, Automaton):
        codes = shortest_difference(language, model.substrate.program, answers)
        if codes is not None:
            problem = Problem(signature.equal_sizes(len(codes)), (word.alphabet.decoded(codes),))
            search._compare([problem], truth(problem)[None])
    return searched(found, search)


def against_grammar(model: Model, task: Task) -> Finding:
    """Look only for a proof. The empty word is run, and no other."""
    found = Finding("it accepts just the words of the grammar")
    if not isinstance(model, Automaton) or model.rule is None or model.range_check:
        return replace(found, obstacles=["the model has no exact rule to reason about"])
    try:
        found.argument = prove_grammar(as_tables(model.rule).program, task.grammar)
    except NoCertificateError as error:
        return replace(found, obstacles=[str(error)])
    if model.predict([]) != [int(Parser(task.grammar).accepts([]))]:
        found.obstacles.append("the empty word is answered wrongly")
    if model.weights and not _is_its_table(model):
        found.assumptions.append(NET_MAY_DIFFER)
    return found


def against_model(model: Model, other: Model, progress: Progress) -> Finding:
    if difference := model.signature.difference(other.signature):
        raise SpacetimeError(f"one model has {difference[0]}, and the other has {difference[1]}")
    statement = "it gives the same answers as the other model"
    found = Finding(statement, obstacles=["the other model has no exact rule to reason about"])
    empty = answered_zeros(model.signature, [*model.origin.unanswered, *other.origin.unanswered])
    if isinstance(other, Automaton) and other.rule is not None and not other.range_check:
        theirs = replace(as_tables(other.rule).program, signature=model.signature)
        found = certified(
            model,
            statement,
            lambda own: certify_equal(own, theirs, "the other's", has_empty=bool(empty)),
        )
        if (
            found.obstacles
            and isinstance(model, Automaton)
            and model.rule
            and not model.range_check
        ):
            # The other provers cover more layouts, but leave no certificate.
            theirs = other.substrate.program
            proof = prove_equal(theirs, other.substrate.encoding, model.substrate, None, empty)
            found.obstacles = proof.obstacles
    found.assumptions += [] if empty else ["no input is empty"]
    search = _SearchAgainst(model, lambda some: list(map(flatten, other.answers(some))), progress)
    return searched(found, search)

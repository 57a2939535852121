"""Verify a model against something other than its task: a claim, a pattern or another model."""

import copy
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from spacetime.automata.rules import as_tables
from spacetime.core.conversion import problem_to_line
from spacetime.core.empty_inputs import answered_zeros
from spacetime.core.errors import SpacetimeError, UndefinedError
from spacetime.core.notation.programs import Program
from spacetime.core.notation.signatures import Problem, flatten
from spacetime.core.numerals import digits_to_number
from spacetime.core.system.budget import Budget
from spacetime.core.tasks import Task
from spacetime.core.types import Ints, Progress
from spacetime.proofs.claims.parsing import Claim, parse_claim
from spacetime.proofs.claims.patterns import certify_pattern, claimed_language, shortest_difference
from spacetime.proofs.equality.by_certificate import certify_equal
from spacetime.proofs.equality.choice import prove_equal
from spacetime.proofs.equality.goal import Equality
from spacetime.proofs.provers import Proof
from spacetime.training.counterexamples import SECONDS, CounterexampleSearch
from spacetime.training.goals import against_claim, has_integers, on_integers, on_tables
from spacetime.training.judges import Judge
from spacetime.training.models import AutomatonModel, Model
from spacetime.training.verification import Verification, tested_too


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


def verify_claim(model: Model, text: str, progress: Progress) -> Verification:
    if isinstance(model, Judge):
        return _verify_judges_claim(model, text, progress)
    claim = parse_claim(text, model.signature)
    search = _ClaimSearch(model, lambda problems: [np.zeros(0, np.int64)] * len(problems), progress)
    search.claim = claim
    return tested_too(model, claim.text, against_claim(model, claim), search)


def _verify_judges_claim(judge: Judge, text: str, progress: Progress) -> Verification:
    """Verify a claim on the automaton, and say that it is of that and not of the whole word."""
    found = verify_claim(judge.automaton, text, progress)
    found.claim = f"the automaton that is run on a word's parts has {found.claim}"
    if found.status == "proved":
        found.covered.append(judge.describe().rstrip("."))
    elif found.counterexample is not None:  # as a word, which `run` can be given
        found.counterexample += found.answer or ""
    return found


def verify_pattern(model: Model, pattern: str, progress: Progress) -> Verification:
    signature, language = model.signature, claimed_language(pattern, model.signature)
    (word,), unanswered = signature.inputs, model.origin.unanswered

    def certify(program: Program) -> Proof:
        return certify_pattern(program, pattern, language.alphabet, has_empty=not unanswered)

    def answers(words: Ints) -> Ints:
        sizes = signature.equal_sizes(words.shape[1])
        if unanswered and not words.size:
            return np.array([language.accepts([])])
        return np.concatenate([a[0] for a in model.answers([Problem(sizes, (w,)) for w in words])])

    def truth(problem: Problem) -> Ints:
        return np.array([language.accepts(word.alphabet.codes(problem.flat).tolist())], np.int64)

    proof = on_tables(model, certify)
    proof.assumptions += ["the word is not empty"] if unanswered else []
    search = _SearchAgainst(model, lambda problems: list(map(truth, problems)), progress)
    if proof.obstacles and isinstance(model, AutomatonModel):
        codes = shortest_difference(language, model.substrate.program, answers)
        if codes is not None:
            problem = Problem(signature.equal_sizes(len(codes)), (word.alphabet.decoded(codes),))
            search._compare([problem], truth(problem)[None])
    return tested_too(model, f"it accepts just the words that match {pattern}", proof, search)


def verify_same(model: Model, other: Model, progress: Progress) -> Verification:
    if difference := model.signature.difference(other.signature):
        raise SpacetimeError(f"one model has {difference[0]}, and the other has {difference[1]}")
    empty = answered_zeros(model.signature, [*model.origin.unanswered, *other.origin.unanswered])

    def prove(own: Program) -> Proof:
        assert isinstance(model, AutomatonModel)
        assert isinstance(other, AutomatonModel)
        assert other.rule is not None
        tables = replace(as_tables(other.rule).program, signature=model.signature)
        proof = certify_equal(own, tables, "the other's", has_empty=bool(empty))
        if not proof.obstacles:
            return proof
        theirs = other.substrate  # the other provers cover more, but leave no certificate
        return prove_equal(Equality(theirs.program, theirs.encoding, model.substrate, None, empty))

    if not isinstance(other, AutomatonModel) or other.rule is None or other.range_check:
        proof = Proof(obstacles=["the other model has no exact rule to reason about"])
    elif has_integers(model) or has_integers(other):
        proof = on_integers(model, other.rule.program, empty)
    else:
        proof = on_tables(model, prove)
    proof.assumptions += [] if empty else ["no input is empty"]
    search = _SearchAgainst(model, lambda some: list(map(flatten, other.answers(some))), progress)
    return tested_too(model, "it gives the same answers as the other model", proof, search)

"""Turn a model into a goal for the provers, which know only programs and nets."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from spacetime.automata.rules import as_tables
from spacetime.automata.splitting import split_wide_registers
from spacetime.core.conversion import to_problem
from spacetime.core.empty_inputs import (
    Zeros,
    answered_zeros,
    empties_a_number,
    every_zeros,
    size_condition,
)
from spacetime.core.notation.programs import Program
from spacetime.core.space.wires import wires_of
from spacetime.core.tasks import Task
from spacetime.grammar.membership import Parser
from spacetime.proofs.claims.grammars import prove_grammar
from spacetime.proofs.claims.numbers import certify_claim
from spacetime.proofs.claims.parsing import Claim
from spacetime.proofs.equality.by_solver import IntegerEquality, prove_on_integers
from spacetime.proofs.equality.choice import prove_equal
from spacetime.proofs.equality.goal import Equality
from spacetime.proofs.nets import net_is_its_tables
from spacetime.proofs.provers import NOT_FINITE, Proof
from spacetime.proofs.ranges import overflows
from spacetime.supervision.learners import NoNetError
from spacetime.training.judges import Judge
from spacetime.training.models import AutomatonModel, Model

NET_MAY_DIFFER = "the tables are run, as by default: the net may differ from them"
_NO_STATE = "the model has no discrete state to reason about"
_ONLY_PYTHON = "the layout exists only as Python, so nothing is known of its cells at every size"
_HAS_A_DIGIT = "a number has at least one digit"


def _without_state(model: Model) -> Proof:
    return Proof(obstacles=[model.no_rule if isinstance(model, Judge) else _NO_STATE])


def on_tables(model: Model, prove: Callable[[Program], Proof]) -> Proof:
    """Call `prove` on the model's tables. If its net may differ, the proof assumes that."""
    if not isinstance(model, AutomatonModel) or model.rule is None:
        return _without_state(model)
    if wires_of(model.rule.program):
        return Proof(obstacles=[_ONLY_PYTHON])
    if not model.rule.program.is_finite:
        return Proof(obstacles=[NOT_FINITE])
    if model.range_check:  # a value out of range would stop the run, whatever the tables say
        sizes = size_condition(model.signature, [(), *every_zeros(model.signature)])
        if doubts := overflows(split_wide_registers(model.range_check.recurrences), sizes):
            return Proof(obstacles=list(doubts.values()))
    proof = prove(as_tables(model.rule).program)
    if model.weights and not proof.obstacles:
        with suppress(NoNetError):
            if net_is_its_tables(model.net, model.rule):
                return proof
        proof.assumptions.append(NET_MAY_DIFFER)
    return proof


def has_integers(model: Model) -> bool:
    return isinstance(model, AutomatonModel) and not model.substrate.program.is_finite


def on_integers(model: Model, reference: Program, empty: Sequence[Zeros]) -> Proof:
    """Try to prove the model equal to a program, when one of the two has integer arrays."""

    def prove(program: Program) -> Proof:
        return prove_on_integers(IntegerEquality(program, reference, empty))

    if wires_of(reference):
        return Proof(obstacles=[_ONLY_PYTHON])
    if not (isinstance(model, AutomatonModel) and model.rule and has_integers(model)):
        return on_tables(model, prove)
    if wires_of(model.rule.program):
        return Proof(obstacles=[_ONLY_PYTHON])
    proof = prove(model.rule.program)
    proof.assumptions += [NET_MAY_DIFFER] if model.weights else []
    return proof


def against_claim(model: Model, claim: Claim) -> Proof:
    proof = on_tables(model, lambda program: certify_claim(program, claim))
    proof.assumptions.append(_HAS_A_DIGIT)
    return proof


def _answers_the_empty_word(model: Model, task: Task) -> bool:
    ((verdict,),) = model.answers([to_problem(model.signature, [[]])])
    return bool(verdict.item()) == Parser(task.grammar).accepts([])


def against_grammar(model: Model, task: Task) -> Proof:
    """Try to prove that the model accepts just the words of the task's grammar.

    The prover leaves out the empty word, so the model is run on that.
    """
    proof = on_tables(model, lambda program: prove_grammar(program, task.grammar))
    if not proof.obstacles and not _answers_the_empty_word(model, task):
        proof.obstacles.append("the empty word is answered wrongly")
    return proof


def against_recurrences(
    model: Model, recurrences: Program | None, given: Task | None, unanswered: Sequence[Zeros]
) -> Proof:
    """Try to prove the model equal to the recurrences.

    `given` is the task that they come from, if they are not the model's own.
    """
    if not isinstance(model, AutomatonModel):
        return _without_state(model)
    if recurrences is None:
        return Proof(obstacles=["the task is a black box, with no recurrences"])
    if wires_of(model.substrate.program) or wires_of(recurrences):
        return Proof(obstacles=[_ONLY_PYTHON])
    net, assumptions, substrate, signature = None, [], model.substrate, model.signature
    try:
        net = model.net if model.weights else None
    except NoNetError as error:
        assumptions.append(f"only the projected rule is run, for {error.cause}")
    if any(empties_a_number(signature, zeros) for zeros in every_zeros(signature)):
        assumptions.append(_HAS_A_DIGIT)
    for zeros in unanswered:
        where = " and ".join(f"{name}=0" for name in zeros)
        assumptions.append(f"no input has {where}, where the task defines no answer")
    named = [e for e in given.encodings if e.name == substrate.encoding_name] if given else []
    placement, empty = [*named, model.placement][0], answered_zeros(signature, unanswered)
    if has_integers(model) or not recurrences.is_finite:
        proof = on_integers(model, recurrences, empty)
    else:
        proof = prove_equal(Equality(recurrences, placement, substrate, net, empty))
    if model.rule is None and net is None:
        proof.obstacles.append("the net is not at hand, and no table stands for it")
    proof.assumptions[:0] = assumptions
    return proof

"""Explain a model: guess at formulas, and keep the first guess that is proved equal to its rule."""

from collections.abc import Iterator
from contextlib import suppress

from pydantic import BaseModel

from spacetime.automata.rules import ExactRule
from spacetime.automata.substrates import Substrate
from spacetime.core.empty_inputs import answered_zeros
from spacetime.core.errors import SpacetimeError
from spacetime.graphs.models import GraphModel
from spacetime.graphs.source import rule_to_source
from spacetime.proofs.equality.choice import prove_equal
from spacetime.proofs.equality.goal import Equality
from spacetime.studies.explanation.algorithms import (
    Algorithm,
    bodies_to_algorithm,
    program_to_algorithm,
    tables_to_algorithm,
)
from spacetime.studies.explanation.formulas import candidate_bodies
from spacetime.studies.explanation.source import SourceWriter, comment_lines
from spacetime.training.models import AutomatonModel, Model, require_rule
from spacetime.training.records import training_size


class Explanation(BaseModel):
    """The result of `explain`: the `source` of a task file."""

    source: str
    closed_form: bool
    """Whether formulas alone state the algorithm, with no table."""
    latex: str | None = None
    """The same algorithm as a LaTeX document, if that was asked for."""


def algorithm_to_explanation(
    model: Model, algorithm: Algorithm, is_checked: bool, *, latex: bool = False
) -> Explanation:
    writer, training = SourceWriter(algorithm.task, model.task), model.training
    sizes = f" up to size {training_size(training)}" if training.sizes else ""
    comments = [f"{model.origin.name}, as learned from {training.supervision}{sizes}."]
    if is_checked:
        comments.append("These recurrences equal the model's rule on every window that can occur.")
    else:
        comments.append("These are the model's own formulas and tables.")
    if isinstance(model, AutomatonModel) and model.substrate.program.must_settle:
        comments.append("It runs until nothing changes; steps is only a limit.")
    if not training.exact:
        comments.append("The model is NOT EXACT, so neither is this.")
    found = Explanation(source=writer.source(comments), closed_form=not writer.tables)
    if latex:
        from spacetime.studies.explanation.latex import LatexWriter  # imports sympy

        found.latex = LatexWriter(algorithm.task).document(comments)
    return found


def graph_rule_to_explanation(model: GraphModel, *, latex: bool = False) -> Explanation:
    training = model.training
    sizes = f" on graphs of up to {training_size(training)} nodes" if training.sizes else ""
    comments = [f"{model.origin.name}, as learned from {training.supervision}{sizes}."]
    if any(register.is_recursive for register in model.rule.registers):
        comments.append("Each register runs until nothing changes, and then the next begins.")
    if not training.exact:
        comments.append("The model is NOT EXACT, so neither is this.")
    head = [line for comment in comments for line in comment_lines(comment)]
    found = Explanation(source="\n".join([*head, "", rule_to_source(model.rule)]), closed_form=True)
    if latex:
        from spacetime.studies.explanation.latex import graph_rule_to_latex  # imports sympy

        found.latex = graph_rule_to_latex(model.rule, comments)
    return found


def model_to_algorithm(model: Model) -> tuple[Algorithm, bool]:
    """Return the plainest form of the model's rule, and whether it needed a proof."""
    substrate, rule = require_rule(model, "there is no algorithm to print")
    empty = answered_zeros(model.signature, model.origin.unanswered)
    if not rule.program.is_finite:
        return program_to_algorithm(rule.program, substrate), False
    if model.training.supervision == "steps":
        own = model.recurrences
        if own and not prove_equal(Equality(own, None, substrate, None, empty)).obstacles:
            return program_to_algorithm(own, substrate), True
        return tables_to_algorithm(substrate), False
    if rule.tables.keys() < rule.registers.keys():  # it was learned as formulas
        return program_to_algorithm(substrate.program, substrate), False
    for guess in _guesses(substrate, rule):
        program, layouts = guess.task.program, guess.task.encodings
        assert program is not None
        goal = Equality(program, next(iter(layouts), None), substrate, None, empty)
        if not prove_equal(goal).obstacles:
            return guess, True
    return tables_to_algorithm(substrate), False


def _guesses(substrate: Substrate, rule: ExactRule) -> Iterator[Algorithm]:
    has_one_window = len({str(list(map(str, r.ports))) for r in substrate.registers}) == 1
    for bodies in candidate_bodies(rule) if has_one_window else ():
        for is_bold in (True, False):
            with suppress(SpacetimeError):
                yield bodies_to_algorithm(substrate, bodies, is_bold=is_bold)

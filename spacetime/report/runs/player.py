"""The page on which a reader runs an automaton, and watches it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from spacetime.automata.golly.formats import rule_name
from spacetime.automata.history import Layer
from spacetime.core import limits
from spacetime.core.conversion import problem_to_line
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.signatures import Problem
from spacetime.core.space.wires import wires_of
from spacetime.core.system.overwriting import prepare_output
from spacetime.core.tasks import Task
from spacetime.core.types import quiet
from spacetime.files.attaching import attach_task
from spacetime.report import models
from spacetime.report.files import PAGE, write_file
from spacetime.report.illustration import example_problem
from spacetime.report.pages import page
from spacetime.report.runs.panels import lies_on_chart, substrate_to_panels
from spacetime.report.runs.rule_data import history_to_data, layout_to_data, program_to_data
from spacetime.studies.explanation.guessing import algorithm_to_explanation, model_to_algorithm
from spacetime.training.claimed import verify_claim
from spacetime.training.models import Automaton, Model, require_rule
from spacetime.training.verification import Verification, verify_with_own_claim


class ExportedPage(BaseModel):
    """The result of `export` as HTML: the `page`, the model's `status`, and its first problem."""

    page: str
    status: Literal["proved", "tested", "refuted", "unchecked"]
    """That of `verify`, or `unchecked` if there is nothing to compare the model with."""
    input: str
    answer: str


def require_playable(model: Automaton) -> None:
    if wires_of(model.substrate.program):
        raise SpacetimeError(
            "a page runs only layouts of formulas, and this one exists only as Python. "
            "`run --animate FILE.gif` draws a run of it"
        )
    if not model.substrate.program.is_finite:
        raise SpacetimeError(
            "a page runs only rules with finitely many values, and this one has integer arrays. "
            "`run --animate FILE.gif` draws a run of it, and `explain` prints its recurrences"
        )


def write_player(
    model: Model, folder: Path, problem: Problem | None, claim: str | None, *, force: bool
) -> ExportedPage:
    require_rule(model, "it has none to export")
    assert isinstance(model, Automaton)
    require_playable(model)
    prepare_output(path := folder / f"{rule_name(model.origin.name)}.html", PAGE, force=force)
    attach_task(model)
    if problem is None:
        task = model.task or Task.stand_in(model.signature)
        problem, _ = example_problem(task, lambda drawn: _answer_or_zeros(model, drawn))
    answer, found = model.signature.answer_text(model.answers([problem])[0]), None
    if claim is not None:
        found = verify_claim(model, claim, quiet)
    elif model.task or model.recurrences:
        found = verify_with_own_claim(model, None)
    return ExportedPage(
        page=write_file(path, model_to_page(model, problem, found)),
        status=found.status if found else "unchecked",
        input=problem_to_line(model.signature, problem),
        answer=answer,
    )


def _answer_or_zeros(model: Model, problem: Problem) -> Any:
    """Return the model's answer or, if it has none, a 0, so that another example is chosen."""
    with suppress(SpacetimeError):
        return model.answers([problem])[0]
    return (np.zeros(1, np.int64),)


def model_to_page(
    model: Automaton,
    problem: Problem,
    verification: Verification | None = None,
    recorded: Sequence[Layer] = (),
) -> bytes:
    """Return the page that runs the model. Given a `recorded` run, it only plays that."""
    substrate, signature, algorithm, source = model.substrate, model.signature, None, None
    program = model.rule.program if model.rule else substrate.program
    limits.require(
        program.element_count(problem.sizes), limits.PLAYED_ELEMENTS, "elements on a page"
    )
    if model.rule:
        algorithm, is_checked = model_to_algorithm(model)
        source = algorithm_to_explanation(model, algorithm, is_checked).source
    rule, check = program_to_data(program), model.range_check
    for register in rule["registers"] if recorded else ():
        register["body"] = 0
    data = {
        "rule": rule,
        "range_check": check and program_to_data(check.rule.program),
        "layout": layout_to_data(substrate, problem.sizes),
        "panels": list(map(asdict, substrate_to_panels(substrate, algorithm))),
        "is_chart": lies_on_chart(substrate),
        "texts": signature.texts(signature.inputs, problem.inputs, pad=True),
        "recorded": history_to_data(recorded) or None,
        "limits": {"elements": limits.PLAYED_ELEMENTS, "updates": limits.PLAYED_UPDATES},
    }
    proof = verification and {
        "status": verification.status,
        "headline": models.headline(verification).partition(": ")[2],
        "counterexample": models.counterexample_rows(verification),
        "facts": models.verification_facts(verification),
    }
    return page(
        f"{model.origin.name} on {substrate.encoding_name}",
        "player",
        data=data,
        inputs=signature.inputs,
        training=model.training,
        supervision=models.supervision_text(model.training),
        parting=signature.template,
        has_domain=model.origin.has_domain,
        proof=proof,
        source=source,
    )

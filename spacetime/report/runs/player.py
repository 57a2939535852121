"""The page on which a reader runs an automaton, and watches it."""

from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from spacetime.automata.golly.formats import rule_name
from spacetime.core import limits
from spacetime.core.system.notices import warn
from spacetime.core.system.overwriting import first_bytes, prepare_output
from spacetime.core.types import quiet
from spacetime.files.attaching import attach_task
from spacetime.files.writing import model_digest
from spacetime.graphs.models import GraphModel
from spacetime.report import models
from spacetime.report.files import PAGE, write_file
from spacetime.report.pages import page
from spacetime.report.runs.graph_play import GraphPlay
from spacetime.report.runs.lattice_play import LatticePlay
from spacetime.report.runs.plays import Play
from spacetime.training.claimed import verify_claim
from spacetime.training.models import Model
from spacetime.training.verification import Verification, verify_with_own_claim


class ExportedPage(BaseModel):
    """The result of `export` as HTML: the `page`, the model's `status`, and its first problem."""

    page: str
    status: Literal["proved", "tested", "refuted", "unchecked"]
    """That of `verify`, or `unchecked` if there is nothing to compare the model with."""
    input: str
    answer: str


def model_to_play(model: Model, problem: Any, *, net: bool = False) -> Play:
    """Return what a page needs. Without a problem, one is chosen."""
    if isinstance(model, GraphModel):
        return GraphPlay(model, problem)
    return LatticePlay(model, problem, net=net)


def write_player(
    model: Model, folder: Path, problem: Any, claim: str | None, *, force: bool
) -> ExportedPage:
    attach_task(model)
    play = model_to_play(model, problem)
    prepare_output(path := _page_path(model, folder, force=force), PAGE, force=force)
    found = _verified(model, claim)
    return ExportedPage(
        page=write_file(path, play_to_page(play, found)),
        status=found.status if found else "unchecked",
        input=play.line,
        answer=play.answer,
    )


def _page_path(model: Model, folder: Path, *, force: bool) -> Path:
    """Return the first name that no other model's page has."""
    name, digest = rule_name(model.origin.name), model_digest(model).encode()
    first = folder / f"{name}.html"
    paths = (folder / f"{name}-{number}.html" if number > 1 else first for number in count(1))
    path = next(p for p in paths if force or not PAGE.matches(p) or digest in first_bytes(p))
    if path != first:
        warn(f"{first} is another model's page, so it is kept. To replace it, use --force")
    return path


def _verified(model: Model, claim: str | None) -> Verification | None:
    if isinstance(model, GraphModel):
        from spacetime.graphs.verification import verify_on_graphs  # imports numba

        return verify_on_graphs(model) if model.task else None
    if claim is not None:
        return verify_claim(model, claim, quiet)
    return verify_with_own_claim(model, None) if model.task or model.recurrences else None


def play_to_page(play: Play, verification: Verification | None = None) -> bytes:
    model = play.model
    description = model.task.description if model.task else model.origin.description
    if not description.summary:  # the task may be a file of rows, or what `explain` wrote
        description = model.origin.description
    data = play.data() | {
        "panels": list(map(asdict, play.panels(description.legend))),
        "texts": play.texts,
        "offered": play.offered(),
        "legend": description.legend,
        "limits": {"elements": limits.PLAYED_ELEMENTS, "updates": limits.PLAYED_UPDATES},
    }
    proof = verification and {
        "status": verification.status,
        "headline": models.headline(verification).partition(": ")[2],
        "counterexample": models.counterexample_rows(verification),
        "facts": models.verification_facts(verification),
    }
    is_refuted = verification is not None and verification.status == "refuted"
    return page(
        f"{model.origin.name} on {model.training.encoding}",
        "player",
        digest=model_digest(model),
        data=data,
        description=description,
        fields=play.fields(description.legend),
        domain=play.domain_text,
        training=model.training,
        may_be_wrong=is_refuted or not model.training.exact,
        supervision=models.supervision_text(model.training),
        parting=model.signature.template,
        proof=proof,
        source=play.source,
    )

"""The report as a page: the task, the verdict, why, and what to do."""

import copy
from contextlib import suppress
from dataclasses import asdict
from typing import Any

import numpy as np

from spacetime.analysis.one_shot.search import complete_dependencies, find_dependencies
from spacetime.analysis.reports import BLANKS, Report
from spacetime.core.errors import SpacetimeError
from spacetime.core.notation.signatures import symbol_name
from spacetime.core.system.budget import Budget
from spacetime.core.system.calls import limiting_calls
from spacetime.core.tasks import Task
from spacetime.report import verdicts
from spacetime.report.advice import decoder_advice, training_advice
from spacetime.report.analysis import encoding_rows, reasons, value_rows
from spacetime.report.evidence.diagrams import drawn_sizes
from spacetime.report.evidence.next_symbols import every_answer
from spacetime.report.evidence.picks import Picker
from spacetime.report.evidence.plots import report_to_plots
from spacetime.report.evidence.terms import recurrences, size_meanings
from spacetime.report.evidence.witnesses import (
    Shown,
    shown_pair,
    shown_problem,
    with_grids,
    witness_pair,
)
from spacetime.report.illustration import example_problem
from spacetime.report.pages import page, render
from spacetime.report.text import short_sizes

PAGE_SECONDS = 8.0
"""The most that a page spends on the witnesses that it draws."""


def report_to_page(report: Report, seconds: float = PAGE_SECONDS) -> bytes:
    return page(f"{report.task}: {report.verdict}", "report", **_parts(report, seconds))


def report_to_html(report: Report) -> str:
    return render("report", **_parts(report, PAGE_SECONDS))


def _parts(report: Report, seconds: float) -> dict[str, Any]:
    task, clock, example, evidence = report.subject, Budget(seconds), None, None
    if task and task.graph:
        with limiting_calls(), clock.spending():
            example, evidence = _graph_parts(report, task)
    elif task:
        with suppress(SpacetimeError), clock.spending(0.2):
            example = _example(task)
        with clock.spending():
            evidence = _evidence(report, task, seconds / 4)
    statements, terms = recurrences(report)
    return {
        "report": report,
        "sizes": task and size_meanings(report, task.signature),
        "statements": statements,
        "terms": terms,
        "plots": task and report_to_plots(report, task),
        "heading": verdicts.title(report),
        "meaning": verdicts.MEANINGS[report.verdict],
        "reconciliation": verdicts.reconciliation(report),
        "measure": "step" if verdicts.is_judged_by_steps(report) else "one_shot",
        "example": example,
        "evidence": evidence,
        "setbacks": verdicts.setbacks(report),
        "blanks": BLANKS,
        "rows": encoding_rows(report.encodings),
        "values": report.has_chosen_sizes and value_rows(report),
        "reasons": [
            (
                len(line) - len(line.lstrip()),
                with_grids(task.signature, line) if task else [(line, "")],
            )
            for line in reasons(report)
        ],
        "training": training_advice(report),
        "decoder": decoder_advice(report),
    }


def _example(task: Task) -> Shown:
    problem, answer = example_problem(task, task.answer)
    return shown_problem(task.signature, (*problem.inputs, *answer), pad=False)


def _graph_parts(report: Report, task: Task) -> tuple[Shown, dict[str, Any]]:
    from spacetime.report.evidence.graphs import graph_evidence, graph_example  # imports numba

    return graph_example(task.graph), graph_evidence(report, task.graph)


def _evidence(report: Report, task: Task, seconds: float) -> dict[str, Any]:
    """Return what the diagrams show. Each search for witnesses has up to these seconds."""
    sizes, signature = drawn_sizes(task), task.signature
    box = copy.copy(task)
    box.program = None
    found = find_dependencies(task if report.trusts_dataflow else box, sizes, seconds)
    complete_dependencies(found, seconds)
    task = box if report.agreement and report.agreement.disagreement else task
    each = seconds / 2 / max(len(task.encodings), 1)
    pickers = [Picker(task, layout, found, each) for layout in task.encodings]
    layouts, listed = [], every_answer(task, sizes, seconds)
    for picker, own in zip(pickers, report.encodings, strict=True):
        order = own.next_symbol.order if own.next_symbol else None
        picks = picker.picks(order, listed, has_steps=bool(task.program and own.step))
        layouts.append(
            {kind: [(k, asdict(p)) for k, p in some.items()] for kind, some in picks.items()}
        )
    witnesses = [
        (
            symbol_name(signature.outputs, output, sizes),
            symbol_name(signature.inputs, position, sizes),
            shown_pair(task, sizes, witness_pair(found, output, position)),
        )
        for output, position in np.argwhere(found.found).tolist()
    ]
    return {
        "sizes": short_sizes(sizes),
        "diagrams": [picker.diagram for picker in pickers],
        "is_complete": found.is_complete,
        "data": {"layouts": layouts, "witnesses": witnesses},
    }

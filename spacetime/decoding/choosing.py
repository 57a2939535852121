"""Choose a layout for a decoder, and whether it writes the answer alone or a scratchpad."""

import copy
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

from spacetime.analysis.fairness import check_fairness
from spacetime.analysis.next_symbol.radius import NextSymbol, measure_next_symbol
from spacetime.automata.generation import task_to_substrate
from spacetime.core.agreement import require_agreement
from spacetime.core.errors import SpacetimeError
from spacetime.core.space.encodings import Encoding
from spacetime.core.system.budget import Budget
from spacetime.core.system.notices import warn
from spacetime.core.tasks import Task
from spacetime.decoding.scratchpads import ScratchpadWriter
from spacetime.decoding.scripts import AnswerWriter, ScriptWriter
from spacetime.layouts.proposals import layout_rounds, with_layouts
from spacetime.problems.functions import is_partial
from spacetime.studies.explanation.guessing import model_to_algorithm
from spacetime.training.goals import has_integers
from spacetime.training.models import Model, require_rule

_SECONDS, _WIDEST, _MOST_LAYOUTS = 60.0, 8, 12
_PROBE, _HEAVY = 4, 64
"""Past this many written symbols for each input, at this size, a smaller rule is looked for."""


def choose_writer(
    task: Task,
    encoding: str | None,
    scratchpad: bool | Model | None,
    digits: int,
    learn: Callable[[float | None], Model],
) -> ScriptWriter:
    """Return the writer. `learn` gives a rule from the task's answers, within a budget."""
    if isinstance(scratchpad, Model):
        return _from_model(task, scratchpad, digits)
    # A file, or a function that raises, cannot answer every input, so its rule is measured.
    is_total = task.examples is None and not is_partial(task)
    scratchpad = scratchpad if task.signature.is_finite else True
    if not scratchpad and is_total:
        measured = _measured(task, encoding)
        # Under a map no positions tell a whole window apart, but they can a rule's few reads.
        direct = (
            pair for pair in measured if scratchpad is False or not pair[0].spacetime.is_mapped
        )
        local = [(e, found) for e, found in direct if found.radius is not None]
        if local or (measured and scratchpad is False):
            layout, found = (
                min(local, key=lambda pair: pair[1].radius or 0) if local else measured[-1]
            )
            return AnswerWriter(
                task, layout, found.order, _WIDEST if found.radius is None else found.radius
            )
    if task.program is not None:
        for warning in require_agreement(task).warnings:
            warn(warning)
        layout = task.encoding(task_to_substrate(task, encoding).encoding_name)
        own = ScratchpadWriter(task, layout, task.program, None, digits)
        if encoding is None and _symbols_an_input(own) > _HEAVY:
            with suppress(SpacetimeError):  # no stage may suit the task's layouts
                if (model := learn(_SECONDS)).training.exact:
                    return min(own, _from_model(task, model, digits), key=_symbols_an_input)
        return own
    model = learn(None)
    if not (is_total or scratchpad) and not has_integers(model):
        rule = model_to_algorithm(model)[0].task
        (found,) = measure_next_symbol(rule, rule.encodings, Budget(_SECONDS))
        if found.radius is not None or scratchpad is False:
            radius = _WIDEST if found.radius is None else found.radius
            return AnswerWriter(task, rule.encodings[0], found.order, radius)
    return _from_model(task, model, digits)


def _symbols_an_input(writer: ScratchpadWriter) -> float:
    sizes = writer.signature.equal_sizes(_PROBE)
    return len(writer.script(sizes).reads) / writer.signature.symbol_count(sizes)


def _measured(task: Task, named: str | None) -> list[tuple[Encoding, NextSymbol]]:
    """Return the fair layouts with their radii: the task's own, or the search's likeliest."""
    if named is not None:
        rounds = [[with_layouts(task, named).encoding(named)]]
    elif task.encodings:
        rounds = [[e for e in task.encodings if not check_fairness(task, e).faults]]
    else:
        rounds = [[*some[:_MOST_LAYOUTS]] for some in islice(layout_rounds(task), 2)]
    found: list[tuple[Encoding, NextSymbol]] = []
    for layouts in rounds:
        if not any(measure.radius is not None for _, measure in found):
            found += zip(layouts, measure_next_symbol(task, layouts, Budget(_SECONDS)), strict=True)
    return found


def _from_model(task: Task, model: Model, digits: int) -> ScratchpadWriter:
    substrate, rule = require_rule(model, "it has no registers for a scratchpad")
    if substrate.encoding is None:
        raise SpacetimeError(
            f"{substrate.encoding_name} exists only as Python. Load it with its task"
        )
    if not model.training.exact:
        warn("the scratchpad comes from a rule that is NOT EXACT, so some of its answers are wrong")
    own = copy.copy(task)
    own.signature = model.signature
    return ScratchpadWriter(own, substrate.encoding, rule.program, model, digits)

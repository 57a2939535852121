"""Decide whether the rows that a learned rule gets wrong are wrong labels, and list them."""

from collections.abc import Sequence

import numpy as np

from spacetime.challenge.exceptions import log_chance, pattern_of_exceptions, repeated_exception
from spacetime.core.errors import UndefinedError
from spacetime.core.examples import (
    Batch,
    Examples,
    batch_problems,
    distinct_rows,
    row_count,
    select,
)
from spacetime.core.types import Bools, Ints
from spacetime.training.models import AutomatonModel

_SLICE, _MANY_ROWS = 50_000, 1000
_UNLIKELY, _UNLIKELY_AT_FIRST = 0.001, 0.05
"""Chances below which the held-out rows are wrong too often. The second is for a rule that fits
all its training rows, since nothing else then suggests that the file has wrong labels."""
_FAILS_HELD_OUT = "too many of them are among the held-out rows"


def note_suspects(model: AutomatonModel, examples: Examples) -> None:
    """Enter the suspects in the model's record, or else the pattern that clears them."""
    training, seen = model.training, len(examples.training)
    distinct = [*examples.training, *examples.held_out]
    try:
        marks = [_is_wrong(model, batch) for batch in distinct]
        scored = [_is_wrong(model, batch) for batch in examples.scored]
    except UndefinedError:
        return
    wrong, held_wrong = _count(marks), _count(marks[seen:])
    if wrong:
        rows, held = row_count(distinct), row_count(examples.held_out)
        is_first = wrong == held_wrong
        if is_first and (training.questions or rows < _MANY_ROWS):
            return
        training.pattern = pattern_of_exceptions(model.signature, distinct, marks)
        training.pattern = training.pattern or repeated_exception(*_copies(examples.scored, scored))
        chance = np.exp(log_chance(rows, wrong, np.array(held), np.array(held_wrong)))
        if chance < (_UNLIKELY_AT_FIRST if is_first else _UNLIKELY):
            training.pattern = training.pattern or _FAILS_HELD_OUT
        if training.pattern:
            return
    found = list[tuple[int, str]]()
    for batch, numbers, is_wrong in zip(examples.scored, examples.row_numbers, scored, strict=True):
        answers = model.answers(list(batch_problems(model.signature, select(batch, is_wrong))))
        texts = map(model.signature.answer_text, answers)
        found += zip(numbers[is_wrong].tolist(), texts, strict=True)
    found.sort()
    training.suspects = [examples.line(number) for number, _ in found]
    training.corrections = [text for _, text in found]


def _count(marks: Sequence[Bools]) -> int:
    return sum(map(np.count_nonzero, marks))


def _copies(batches: Sequence[Batch], marks: Sequence[Bools]) -> tuple[Ints, Ints]:
    """Return how many rows have each distinct input, and how many of those are marked."""
    groups = [distinct_rows(batch.inputs)[1] for batch in batches]
    marked = np.concatenate(list(map(np.bincount, groups, marks))).astype(np.int64)
    return np.concatenate(list(map(np.bincount, groups))), marked


def _is_wrong(model: AutomatonModel, batch: Batch) -> Bools:
    parts = (batch.inputs[start : start + _SLICE] for start in range(0, len(batch.inputs), _SLICE))
    outputs = np.vstack([model.outputs(batch.sizes, part.astype(np.int64)) for part in parts])
    return np.asarray((outputs != batch.outputs).any(1))

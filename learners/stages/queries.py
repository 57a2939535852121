"""Automaton inference by asking a function questions, with or without a stack.

What is learned goes on a line if it is finite. With a stack it goes on a chart, as a trellis, or on
a grid whose second axis holds the stack.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from spacetime import Batch, SpacetimeError, lookup, where
from spacetime.learners.stages.frames import Frames, learn_frames
from spacetime.learners.stages.tables.hypotheses import TableHypothesis
from spacetime.learners.stages.tables.table import Table
from spacetime.search import (
    AutomatonWriter,
    CellularSpace,
    Hypothesis,
    Pushdown,
    Stage,
    Sweep,
    Trellis,
)

_LEFT, _BELOW = (0, -1), (1, 0)
_MOST_SYMBOLS, _PROBE = 32, 4
_NO_WORD = f"questions need a function from a word of at most {_MOST_SYMBOLS} letters to one symbol"


class Queries(Stage):
    """Finds the states that only rare words reach, of which merging sees too few."""

    name = "asking questions"

    def cost(self, space: CellularSpace) -> float | str:
        if not _can_ask(space):
            return _NO_WORD
        word = list(range(_PROBE))
        is_line = _holds(space, (_PROBE + 1,), [*word, -1], _PROBE) and space.allows((-1,))
        return 0.8 if is_line else "the word does not lie on a line that ends with its answer"

    def fit(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> Hypothesis | str:
        if (frames := learn_frames(space.problem_set, problems, has_brackets=False)) is None:
            return "the questions lead to ever more states"
        values = np.zeros((space.symbol_count, len(frames.moves), 2), np.int16)
        values[:-1, :, 0], values[-1, :, 1] = frames.moves.T, frames.answers
        known = np.zeros(values.shape, bool)
        known[:-1, :, 0] = known[-1, :, 1] = True
        return TableHypothesis(Table(Sweep(space, [(-1,)]), values), problems, known=known)


class Stack(Stage):
    name = "a stack"

    def cost(self, space: CellularSpace) -> float | str:
        if not _can_ask(space):
            return _NO_WORD
        return (
            0.25
            if _is_chart(space) or _has_a_stack(space)
            else "the layout has no room for a stack"
        )

    def problem_count(self, space: CellularSpace) -> int:
        return 8000

    def fit(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> Hypothesis | str:
        if (frames := learn_frames(space.problem_set, problems, has_brackets=True)) is None:
            return "no brackets and few states explain the answers"
        return (
            _on_a_chart(space, frames, problems) if _is_chart(space) else _on_a_stack(space, frames)
        )


def _can_ask(space: CellularSpace) -> bool:
    word, *others = space.signature.inputs
    is_word = not others and [*map(str, word.shape)] == [*space.signature.sizes]
    is_small = len(word.shape) == 1 and len(word.alphabet) <= _MOST_SYMBOLS
    return is_word and is_small and space.has_one_answer and not space.problem_set.examples


def _holds(space: CellularSpace, shape: tuple[int, ...], inputs: list[int], answer: int) -> bool:
    """Return whether a short word lies like this, and its answer is read from this cell."""
    cells = space.at(space.signature.equal_sizes(_PROBE))
    found = cells.shape, cells.inputs.ravel().tolist(), np.flatnonzero(cells.outputs >= 0).tolist()
    return found == (shape, inputs, [answer]) and not any(space.wrap)


def _is_chart(space: CellularSpace) -> bool:
    """Return whether cell (i, i) has symbol i, and the top right corner has the answer."""
    diagonal = (np.diag([*range(1, _PROBE + 1), 0]) - 1).ravel().tolist()
    is_placed = _holds(space, (_PROBE + 1, _PROBE + 1), diagonal, _PROBE)
    return is_placed and space.allows(_LEFT) and space.allows(_BELOW)


def _has_a_stack(space: CellularSpace) -> bool:
    """Return whether row i has symbol i throughout, and the last row starts with the answer."""
    rows = np.arange(_PROBE).repeat(_PROBE).tolist()
    is_placed = _holds(space, (_PROBE, _PROBE), rows, _PROBE * (_PROBE - 1))
    return is_placed and all(space.allows((-1, step)) for step in (-1, 0, 1))


def _on_a_stack(space: CellularSpace, frames: Frames) -> Hypothesis:
    writer, symbols, closing = AutomatonWriter(space), range(space.symbol_count), frames.closing
    stack, symbol = writer.register("stack", len(frames.moves)), writer.symbols[writer.cell]
    above, own, under = (writer.beside(stack, (-1, step)) for step in (-1, 0, 1))
    pushes = lookup([s in frames.opening for s in symbols], symbol)
    pops = lookup([closing.index(s) + 1 if s in closing else 0 for s in symbols], symbol)
    popped = lookup(frames.returns, pops - 1, under, own)
    top = where(pops, popped, lookup(frames.moves, own, symbol))
    rest = where(pushes, above, where(pops, under, own))
    stack[writer.cell] = where(writer.cell[1] == 0, top, rest)
    return Hypothesis(writer.substrate(lookup(frames.answers, stack[writer.cell])))


def _on_a_chart(
    space: CellularSpace, frames: Frames, problems: Sequence[Batch]
) -> Hypothesis | str:
    try:
        table = _table(_pushdown(frames).trellis(), Sweep(space, [_LEFT, _BELOW]))
    except SpacetimeError:
        return "the stack automaton has too many states for a chart"
    known = np.zeros(table.values.shape, bool)
    known[space.blank, 1:, 1:, :2] = known[space.blank, 1:, 0] = known[:, 0, 0, :2] = True
    return TableHypothesis(table, problems, known=known)


def _pushdown(frames: Frames) -> Pushdown:
    """A span does not know which bracket it is inside, so it has a state for each, and for none."""
    moves, returns, opening = frames.moves.tolist(), frames.returns.tolist(), frames.opening

    def close(states: Any, first: int, inside: Any, last: int) -> tuple[int, ...]:
        table, top = returns[frames.closing.index(last)], inside[1 + opening.index(first)]
        return tuple(table[state][top] for state in states)

    return Pushdown(
        len(moves[0]),
        opening,
        frames.closing,
        start=(0, *(moves[0][bracket] for bracket in opening)),
        move=lambda states, symbol: tuple(moves[state][symbol] for state in states),
        close=close,
        answer=lambda states: frames.answers[states[0]],
        unbalanced=frames.answers[moves[0][opening[0]]],
    )


def _table(trellis: Trellis, sweep: Sweep) -> Table:
    """Message 0 is kept for the cells that no symbol reaches, such as those past the word's end."""
    rights, ups, _ = trellis.moves.shape
    values = np.zeros((sweep.space.symbol_count, rights + 1, ups + 1, 3), np.int16)
    values[: len(trellis.leaves), 0, 0, :2] = trellis.leaves + 1
    values[sweep.space.blank, 1:, 1:, :2] = trellis.moves + 1
    values[sweep.space.blank, 1:, 0, 2] = trellis.answers
    return Table(sweep, values)

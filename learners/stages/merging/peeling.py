"""Learn a sweep on a grid by merging states along one line after another.

Suppose that every cell computes an answer, as those on the edge do, and sends it to the next line.
Then only the message along the line is hidden, and a line is a chain whose symbols include the
answers that it receives. A problem of one line shows that chain. What is learned from it gives the
first line's answers in a problem of two, which shows the second line's chain, and so on.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from spacetime import Batch, Ints
from spacetime.learners.stages.merging.prefix_trees import UNSURE, Words, merge_states
from spacetime.learners.stages.tables.hypotheses import TableHypothesis, refined
from spacetime.learners.stages.tables.table import Table
from spacetime.search import CellularSpace, LaidOut, Stage, Sweep, kernel, thinned

_STATES, _MOST_SYMBOLS, _MOST_SWEEPS, _ROUNDS = 32, 20_000, 24, 8
_PROMISING, _WORTH_REPAIRING, _SCORED, _MOST_MISSES = 0.9, 0.3, 2000, 6
_CELLS = (40_000, 1_000_000)
"""How many are laid out to rule a choice out, and how many to learn from."""


class Peeling(Stage):
    name = "merging states by lines"

    def cost(self, space: CellularSpace) -> float | str:
        if space.axes == 1 or len(space.output_slots) != 1 or space.signature.has_blanks:
            return "lines are peeled from a grid that has at most one output symbol in a cell"
        if not space.wide_sweeps:
            return "no sweep takes each input to the outputs that it moves"
        return 3.0 if space.chains else 0.6

    def problem_count(self, space: CellularSpace) -> int:
        return 32_000

    def fit(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> TableHypothesis | str:
        best: tuple[float, Table] | None = None
        misses = 0
        for peeler in _peelers(space, *(_shortest(space, problems, k, rng) for k in _CELLS)):
            if (table := peeler.table()) is None:
                continue
            wrong = table.wrong_share(thinned(problems, _SCORED, rng))
            best = (wrong, table) if best is None or wrong < best[0] else best
            if wrong > _WORTH_REPAIRING and (misses := misses + 1) == _MOST_MISSES:
                break
            if best[0] < _WORTH_REPAIRING:
                return TableHypothesis(refined(best[1], problems, rng), problems)
        if best is None:
            return "the answers of one line do not decide those of the next"
        return TableHypothesis(best[1], problems)


def _shortest(
    space: CellularSpace, problems: Sequence[Batch], cells: int, rng: np.random.Generator
) -> list[Batch]:
    """Return the problems with the fewest cells, up to about this many cells in all."""
    found = []
    for batch in sorted(problems, key=lambda batch: len(space.at(batch.sizes).inputs)):
        if (room := cells // len(space.at(batch.sizes).inputs)) > 0:
            found += thinned([batch], room, rng)
            cells -= len(found[-1].inputs) * len(space.at(batch.sizes).inputs)
    return found


def _peelers(
    space: CellularSpace, sample: Sequence[Batch], problems: Sequence[Batch]
) -> Iterator["_Peeler"]:
    """Yield each choice of sweep and hidden offset that a sample of the problems allows."""
    for number, sweep in enumerate(sweeps := space.wide_sweeps[:_MOST_SWEEPS]):
        space.problem_set.progress("merging states by lines", number, len(sweeps))
        if (
            space.symbol_count * (space.answer_count + 1) ** (len(sweep.offsets) - 1)
            > _MOST_SYMBOLS
        ):
            continue
        some = sweep.lay_out(sample)
        for hidden, shift in product(range(len(sweep.offsets)), (0, 1)):
            if _Peeler(sweep, some, hidden, shift).table() is not None:
                yield _Peeler(sweep, sweep.lay_out(problems), hidden, shift)


class _Peeler:
    def __init__(self, sweep: Sweep, cells: LaidOut, hidden: int, shift: int) -> None:
        """An answer is sent as its code plus `shift`. With 0, the outside looks like code 0."""
        self.sweep, self.cells, self.hidden, self.shift = sweep, cells, hidden, shift
        self.values = sweep.space.answer_count + shift
        self.previous = cells.neighbours[:, hidden].copy()
        self.senders = np.ascontiguousarray(np.delete(cells.neighbours, hidden, 1))
        self.received = self.values ** self.senders.shape[1]
        self.contexts = sweep.contexts[hidden].repeat(self.received)

    def table(self) -> Table | None:
        """Return the table, or None if the lines that come to be known contradict each other."""
        machine: Ints = np.full((len(self.contexts), 1, 2), UNSURE, np.int16)
        known = 0
        for _ in range(_ROUNDS):
            words = self._known_words(machine)
            if _PROMISING * len(words.symbols) <= known:
                break
            known = len(words.symbols)
            merged = merge_states(words, _STATES, is_cautious=True)
            if merged is None:
                return None
            machine = merged
        merged = merge_states(words, _STATES)
        return None if merged is None or merged.shape[1] == _STATES else self._as_table(merged)

    def _known_words(self, machine: Ints) -> Words:
        """Return the cells whose received answers are known, as are those of the cells before."""
        cells, targets = self.cells, self.cells.targets
        how = self.previous, self.senders, self.values, self.shift
        symbols = _extended_symbols(machine, cells.symbols, targets[:, 0].copy(), *how)
        place = np.append(np.cumsum(is_known := symbols >= 0) - 1, -1).astype(np.int32)
        quiescent = self.sweep.quiescent_symbol
        return Words(
            symbols[is_known],
            place[self.previous[is_known]],
            targets[is_known],
            self.contexts,
            None if quiescent is None else quiescent * self.received,
        )

    def _as_table(self, machine: Ints) -> Table:
        others = self.senders.shape[1]
        values = machine.reshape(-1, *[self.values] * others, *machine.shape[1:])
        state, answer = np.moveaxis(np.moveaxis(values, -2, 1 + self.hidden), -1, 0)
        sent = [state if k == self.hidden else answer + self.shift for k in range(others + 1)]
        table = Table(self.sweep, np.ascontiguousarray(np.stack([*sent, answer], -1)))
        if table.fixed_row >= 0:
            table.rows[table.fixed_row, : others + 1] = 0
        return table


@kernel()
def _extended_symbols(
    machine: Any, symbols: Any, targets: Any, previous: Any, senders: Any, values: int, shift: int
) -> Any:
    """Return each cell's symbol together with the answers that it receives, or -1 if unknown."""
    extended = np.full(len(symbols), -1, np.int32)
    states, answers = np.full(len(symbols), UNSURE, np.int32), targets.copy()
    for cell in range(len(symbols)):
        symbol, state, is_known = symbols[cell], 0, True
        if previous[cell] >= 0:
            state, is_known = states[previous[cell]], extended[previous[cell]] >= 0
        for sender in senders[cell]:
            is_known &= sender < 0 or answers[sender] != UNSURE
            symbol = symbol * values + (0 if sender < 0 else answers[sender] + shift)
        if is_known:
            extended[cell] = symbol
            if state != UNSURE:
                states[cell] = machine[symbol, state, 0]
                if targets[cell] < 0:
                    answers[cell] = machine[symbol, state, 1]
    return extended

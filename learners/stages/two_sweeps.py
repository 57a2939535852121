"""Two sweeps along a line, one from each end: a bimachine (Schützenberger, 1961).

A cell's answer follows from its symbol and the state that each sweep brings. Only the sweeps'
tables are searched, by annealing, for the states under which the answers are the most predictable.
"""

from collections.abc import Sequence
from itertools import permutations
from typing import Any

import numpy as np

from spacetime import Batch, Ints, Substrate, lookup
from spacetime.learners.stages.costs import two_way_cost
from spacetime.search import (
    AutomatonWriter,
    CellularSpace,
    Hypothesis,
    Stage,
    kernel,
)

_STATES = (3, 4, 4, 6, 5, 8, 6, 4, 8, 6)
"""The states of each sweep, for one start after another."""
_HEATS, _PATIENCE, _PRIOR, _HOPELESS, _MOST_CELLS = (3.0, 2.0, 1.0), 3, 0.3, 25.0, 120_000
_PROMISING = 0.6
"""After three starts, the search goes on only if it has cut the errors to this share."""


class TwoSweeps(Stage):
    name = "two sweeps"

    def cost(self, space: CellularSpace) -> float | str:
        if space.axes > 1 or any(space.wrap) or not (space.allows((1,)) and space.allows((-1,))):
            return "two sweeps need a line with two ends, on which a cell may read both ways"
        return two_way_cost(space, 3.0)

    def problem_count(self, space: CellularSpace) -> int:
        return min(150 * space.symbol_count, 20_000) + 1000

    def fit(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> Hypothesis | str:
        cells = space.lay_out(problems)
        start = cells.start[: np.searchsorted(cells.start, _MOST_CELLS, "right")]
        # A cell with a symbol of its own parts the problems, and sends state 0 both ways.
        symbols, answers = (
            np.insert(values[: start[-1]], start, between)
            for values, between in ((cells.symbols, space.symbol_count), (space.answers(cells), -1))
        )
        best = plain = _Bimachine(
            space, symbols, answers, np.zeros((2, 1, space.symbol_count), np.int64)
        )
        for number, states in enumerate(_STATES):
            if not best.errors or (number >= 3 and best.errors > _PROMISING * plain.errors):
                break
            machine = _Bimachine(
                space, symbols, answers, rng.integers(states, size=(2, states, space.symbol_count))
            )
            machine.anneal(_HEATS, rng)
            best = machine if machine.errors < best.errors else best
        return Hypothesis((best if best.errors else _merged(best, rng)).written())


class _Bimachine:
    def __init__(self, space: CellularSpace, symbols: Ints, answers: Ints, moves: Ints) -> None:
        """`moves` is (sweeps, states, symbols). The first sweep runs up the line."""
        self.space, self.symbols, self.answers = space, symbols, answers
        self.moves = np.pad(moves, ((0, 0), (0, 0), (0, 1)))
        self.states = _states(self.moves, symbols)
        shape = (space.symbol_count + 1, moves.shape[1], moves.shape[1], space.answer_count + 1)
        self.counts = np.zeros(shape, np.int64)  # the last answer's place has the total
        seen = np.vstack([symbols, self.states, answers])[:, answers >= 0]
        np.add.at(self.counts, tuple(seen), 1)
        self.counts[..., -1] = self.counts.sum(-1)

    @property
    def errors(self) -> int:
        return int((self.counts[..., -1] - self.counts[..., :-1].max(-1)).sum())

    def anneal(self, heats: Sequence[float], rng: np.random.Generator) -> None:
        """Try other values in every entry, at each heat and then until the errors stop falling."""
        who = np.argsort(self.symbols, kind="stable")
        first = np.searchsorted(self.symbols[who], np.arange(self.space.symbol_count + 1))
        tallies = np.arange(len(self.symbols) + 1)
        logs = np.log([tallies + _PRIOR, tallies + _PRIOR * self.space.answer_count])
        heats, fewest, idle = list(heats), np.inf, 0
        while self.errors and idle < _PATIENCE:
            self.space.problem_set.progress("two sweeps", 0, 1)
            trials = rng.permutation(
                np.argwhere(np.ones((*self.moves[..., 1:].shape, len(self.moves[0]))))
            )
            slack = rng.exponential(heats.pop(0) if heats else 0.5, len(trials))
            line = self.symbols, self.answers, self.states, self.counts, logs
            _try_moves(self.moves, *line, first, who, trials, slack)
            idle = 0 if heats or self.errors < 0.97 * fewest else idle + 1
            fewest = min(fewest, self.errors)

    def written(self) -> Substrate:
        writer, brought, kept = AutomatonWriter(self.space), [], []
        symbol = writer.symbols[writer.cell]
        for moves, states, name, step in zip(
            self.moves, self.states, ("up", "down"), (-1, 1), strict=True
        ):
            kept.append(used := np.unique(states))
            table = np.where(np.isin(moves, used), np.searchsorted(used, moves), 0)[used, :-1]
            if len(used) > 1:
                register = writer.register(name, len(used))
                brought.append(writer.beside(register, (step,)))
                register[writer.cell] = lookup(table, brought[-1], symbol)
        counts = self.counts[np.ix_(np.arange(self.space.symbol_count), *kept)][..., :-1]
        # What was never seen follows the commonest answer of its symbol.
        table = (counts + counts.sum((1, 2), keepdims=True) / (counts.sum() + 1)).argmax(-1)
        table = table.reshape(len(table), *(len(used) for used in kept if len(used) > 1))
        return writer.substrate(lookup(table, symbol, *brought))


def _merged(machine: _Bimachine, rng: np.random.Generator) -> _Bimachine:
    """Let states give way to others while no answer is wrong. Duplicates hide untried entries."""
    for side in (0, 1, 0):
        for gone, kept in permutations(range(len(machine.moves[0]))[::-1], 2):
            if gone and {gone, kept} <= set(np.unique(machine.states[side]).tolist()):
                moves, seen = machine.moves.copy(), np.zeros(machine.moves[0].shape, np.int64)
                np.add.at(seen, (machine.states[side], machine.symbols), 1)
                moves[side, kept] = np.where(seen[gone] > seen[kept], *moves[side, [gone, kept]])
                moves[side][moves[side] == gone] = kept
                other = _Bimachine(machine.space, machine.symbols, machine.answers, moves[..., :-1])
                if other.errors < 0.01 * len(machine.symbols):
                    other.anneal((), rng)
                is_gone = gone not in other.states[side]
                machine = other if is_gone and not other.errors else machine
    return machine


@kernel()
def _states(moves: Any, symbols: Any) -> Any:
    """Return the state that each sweep brings to each cell."""
    states, last = np.zeros((2, len(symbols)), np.int64), len(symbols) - 1
    for k in range(last):
        states[0, k + 1] = moves[0, states[0, k], symbols[k]]
        states[1, last - k - 1] = moves[1, states[1, last - k], symbols[last - k]]
    return states


@kernel()
def _try_moves(
    moves: Any,
    symbols: Any,
    answers: Any,
    states: Any,
    counts: Any,
    logs: Any,
    first: Any,
    who: Any,
    trials: Any,
    slack: Any,
) -> None:
    """Set each trial's entry, and set it back if the answers' surprise rises by over its slack."""
    total = counts.shape[-1] - 1
    for number in range(len(trials)):
        side, state, symbol, value = trials[number]
        before, step, rise = moves[side, state, symbol], 1 - 2 * side, 0.0
        begin, count, is_used = first[symbol], first[symbol + 1] - first[symbol], False
        for is_undoing in range(2 * (value != before)):
            if is_undoing and is_used and rise < slack[number]:
                break
            moves[side, state, symbol] = before if is_undoing else value
            for k in range(count):
                cell = who[begin + (count - 1 - k if side else k)]
                if states[side, cell] != state:
                    continue
                is_used = True
                while moves[side, states[side, cell], symbols[cell]] != states[side, cell + step]:
                    new = moves[side, states[side, cell], symbols[cell]]
                    cell += step
                    x, y = symbols[cell], answers[cell]
                    for change in (-1, 1):
                        if y >= 0:
                            up, down = states[0, cell], states[1, cell]
                            own, every = counts[x, up, down, y], counts[x, up, down, total]
                            rise += change * (
                                logs[1, every - (change < 0)] - logs[0, own - (change < 0)]
                            )
                            counts[x, up, down, y], counts[x, up, down, total] = (
                                own + change,
                                every + change,
                            )
                        states[side, cell] = new
                    if cell in (0, len(symbols) - 1):
                        break
                if not is_undoing and rise > slack[number] + _HOPELESS:
                    break

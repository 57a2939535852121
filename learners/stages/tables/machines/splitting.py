"""Propose new states for a machine, where its wrong words gather."""

import math
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from spacetime import Floats, Ints
from spacetime.learners.stages.tables.machines.machine import MealyMachine
from spacetime.learners.stages.tables.table import problems_by_key

_TRIED_SPLITS, _SURPRISING = 16, 1.0


def splits(machine: MealyMachine) -> Iterator[MealyMachine]:
    """Yield machines with a copy of one state, which only the start or one suspect move enters.

    The last copies a whole path, since a rare prefix gains nothing until it is all told apart.
    """
    new = len(machine)
    for entry in [None, *_suspect_moves(machine)] if machine.wrong else []:
        state = 0 if entry is None else machine.moves.flat[entry]
        own = machine.moves[state]
        moves = np.vstack([machine.moves, np.where(own == state, new, own)])
        if entry is not None:
            moves.flat[entry] = new
        yield MealyMachine(machine.words, moves).starting_at(new if entry is None else 0)
    if prefix := _suspect_prefix(machine):
        yield _unrolled(machine, prefix)


def _suspect_moves(machine: MealyMachine) -> list[int]:
    """Return the entries that the wrong words use most beyond their share, if that is no chance."""
    words, count = machine.words, machine.moves.size
    first, who = problems_by_key(machine.entries, count, words.start, np.arange(len(words)))
    having = np.diff(first)
    failing = np.bincount(np.repeat(np.arange(count), having), machine.is_wrong[who], count)
    surprise = _surprise(machine, failing, having)
    surprise[machine.visits.ravel() == 0] = 0
    return [e for e in np.argsort(-surprise)[:_TRIED_SPLITS].tolist() if surprise[e] > _SURPRISING]


def _surprise(machine: MealyMachine, failing: Floats | Ints, having: Ints) -> Floats:
    """Return, in nats, how unlikely it is that so many of so few words are wrong by chance."""
    expected = having * machine.is_wrong.mean() + 1e-9
    excess = (failing - expected).clip(0)
    return np.asarray(failing * np.log(np.maximum(failing / expected, 1)) - excess)


def _suspect_prefix(machine: MealyMachine) -> list[int]:
    """Return the symbols that wrong words start with, if that would pay for a state for each."""
    words, cost = machine.words, machine.state_bits.mean() * math.log(2)
    some, lengths = np.arange(len(words)), np.diff(words.start)
    prefix, gains = list[int](), [0.0]
    while machine.is_wrong[some := some[lengths[some] > len(prefix)]].sum() > 1:
        symbols = words.symbols[words.start[some] + len(prefix)]
        surprise = _surprise(
            machine, np.bincount(symbols, machine.is_wrong[some]), np.bincount(symbols)
        )
        prefix.append(int(surprise.argmax()))
        gains.append(surprise.max() - cost * len(prefix))
        some = some[symbols == prefix[-1]]
    return prefix[: np.argmax(gains)]


def _unrolled(machine: MealyMachine, prefix: list[int]) -> MealyMachine:
    """Return the same function, with a new state for each place in the prefix."""
    new = len(machine)
    path = list(accumulate(prefix, lambda state, symbol: machine.moves[state, symbol], initial=0))
    moves = np.vstack([machine.moves, machine.moves[path]])
    moves[new + np.arange(len(prefix)), prefix] = new + 1 + np.arange(len(prefix))
    return MealyMachine(machine.words, moves).starting_at(new)

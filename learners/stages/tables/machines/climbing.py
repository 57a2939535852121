"""Local search on a machine: redirect one move, merge two states, or split one.

A change is first tried on the words that it affects, with the outputs held still. Most changes are
refused after a few words, as in Wald's sequential test.
"""

import math
from typing import Any

import numpy as np

from spacetime import Floats, Ints
from spacetime.learners.stages.tables.machines.machine import MealyMachine
from spacetime.learners.stages.tables.machines.splitting import splits
from spacetime.learners.stages.tables.table import problems_by_key
from spacetime.search import kernel

_MARGIN, _LEAST_GAIN = 20.0, 1.0
"""In bits: how far a change may fall behind before it is refused, and what it has to gain."""
_SCREENED, _CONFIRMED, _MOST_REDIRECTED, _ROUNDS, _HOPELESS = 48, 2, 60, 6, 0.85
_MOST_SPLITS = 24


def polished(machine: MealyMachine, rng: np.random.Generator) -> MealyMachine:
    """Repair and merge in turn, while the description gets shorter."""
    best = machine = machine.trimmed()
    unexplained = _word_losses(MealyMachine.with_one_state(machine.words)).sum()
    if _word_losses(machine).sum() > _HOPELESS * unexplained:
        return machine
    for _ in range(_ROUNDS):
        machine = merged(repaired(machine, rng), rng)
        machine = min(map(machine.starting_at, range(len(machine))), key=_bits).trimmed()
        if machine.bits >= best.bits:
            break
        best = machine
    return best


def repaired(machine: MealyMachine, rng: np.random.Generator) -> MealyMachine:
    """Redirect one move after another, while that makes the answers likelier."""
    words, order = machine.words, rng.permutation(len(machine.words))
    is_free = np.ones(machine.moves.size, bool)
    if (quiescent := words.sweep.quiescent_symbol) is not None:
        is_free[quiescent] = False
    # The commonest moves go first, since the others are judged through them.
    waiting = np.argsort(-machine.visits.ravel(), kind="stable")
    waiting = waiting[is_free[waiting]]
    for _ in range(_MOST_REDIRECTED if machine.wrong else 0):
        moves, given = machine.moves.copy(), (_word_losses(machine), machine.is_wrong)
        users = problems_by_key(machine.entries, moves.size, words.start, order)
        if (place := _redirect(moves, *_trial(machine), *given, *users, waiting)) < 0:
            break
        machine, waiting = MealyMachine(words, moves), np.roll(waiting, -place - 1)
    return machine.trimmed()


def grown(machine: MealyMachine, rng: np.random.Generator) -> MealyMachine:
    """Split a state and repair the machine, while that shortens the description."""
    for _ in range(_MOST_SPLITS):
        tried = (repaired(split, rng) for split in splits(machine))
        if not (found := next((some for some in tried if some.bits < machine.bits), None)):
            break
        machine = polished(found, rng)
    return machine


def regularised(machine: MealyMachine) -> MealyMachine:
    """Where the words leave a move open, choose the one that is most like the other moves."""
    words, moves, trial = machine.words, machine.moves.copy(), _trial(machine)
    first, who = problems_by_key(machine.entries, moves.size, words.start, np.arange(len(words)))
    now = _word_losses(machine)
    for entry in np.argsort(machine.visits.ravel(), kind="stable").tolist():
        state, symbol = divmod(entry, words.symbol_count)
        own, some = moves[state, symbol], who[first[entry] : first[entry + 1]]
        alike = _likeness(moves, state, symbol)
        for other in np.argsort(-alike)[: np.count_nonzero(alike > alike[own])]:
            moves[state, symbol] = other
            if _change(moves, *trial, now, np.inf, some, _MARGIN) <= _LEAST_GAIN:
                break
            moves[state, symbol] = own
    found = MealyMachine(words, moves).trimmed()
    return found if found.wrong <= machine.wrong else machine


def _likeness(moves: Ints, state: int, symbol: int) -> Ints:
    """Return, for each target, how many other states speak for it: by going there, or by looping.

    They all do if the state itself goes there on every other symbol.
    """
    others, rest = np.delete(np.arange(len(moves)), state), np.delete(moves[state], symbol)
    alike = np.bincount(moves[others, symbol], minlength=len(moves))
    alike[state] += np.count_nonzero(moves[others, symbol] == others)
    if len(rest) > 1 and (rest == rest[0]).all():
        alike[rest[0]] += len(moves)
    return alike


def merged(machine: MealyMachine, rng: np.random.Generator) -> MealyMachine:
    """Merge each state with another, the rarest first, if that shortens the description."""
    words, order = machine.words, rng.permutation(len(machine.words))
    # A wrong problem costs no more than this, however many of its symbols are wrong.
    most = words.answer_bits + math.log2(words.problem_count) + 2
    waiting = np.argsort(machine.visits.sum(1), kind="stable").tolist()
    while waiting:
        states = machine.entries // words.symbol_count
        first, who = problems_by_key(states, len(machine), words.start, order)
        now, before = np.minimum(_word_losses(machine), most), machine
        while waiting and machine is before:
            if not machine.is_reached[state := waiting.pop(0)]:
                continue
            some, limit = who[first[state] : first[state + 1]], machine.state_bits[state] + _MARGIN
            given = now, most, some, limit, _uses(machine), state
            changes = _merge_losses(machine.moves.copy(), *_trial(machine), *given)
            changes[~machine.is_reached] = np.inf
            # Of states that do equally well, the commonest is the likeliest.
            others = np.lexsort((-machine.visits.sum(1), changes.round()))[:_CONFIRMED]
            tried = (_joined(machine, state, other) for other in others if changes[other] <= limit)
            machine = next((found for found in tried if found.bits < before.bits), before)
    return machine.trimmed()


def _bits(machine: MealyMachine) -> float:
    return machine.bits


def _trial(machine: MealyMachine) -> tuple[Floats, Ints, Ints, Ints]:
    """Return what the kernels need to run words, besides the moves."""
    return machine.losses.copy(), machine.words.start, machine.words.symbols, machine.words.targets


def _word_losses(machine: MealyMachine) -> Floats:
    cells, slots, codes = machine.words.reads
    losses = machine.losses[machine.entries[cells], slots, codes]
    return np.bincount(machine.words.owners[cells], losses, len(machine.words))  # type: ignore[return-value]


def _uses(machine: MealyMachine) -> Ints:
    return np.asarray(machine.visits + machine.votes.sum((2, 3)))


def _joined(machine: MealyMachine, state: int, other: int) -> MealyMachine:
    """Return the machine with two states made one, which takes the commoner move on each symbol."""
    kept, dropped = sorted((state, other))
    is_own = machine.visits[state] > machine.visits[other]
    moves = machine.moves.copy()
    moves[kept] = np.where(is_own, moves[state], moves[other])
    return MealyMachine(machine.words, np.where(moves == dropped, kept, moves))


@kernel(inline="always")
def _loss(moves: Any, losses: Any, start: Any, symbols: Any, targets: Any, word: int) -> float:
    # numba checks signed indices for negative values, which is slow.
    state, total = np.uint32(0), 0.0
    for cell in range(np.uint64(start[word]), np.uint64(start[word + 1])):
        symbol = np.uint32(symbols[cell])
        for slot in range(targets.shape[1]):
            if targets[cell, slot] >= 0:
                total += losses[state * moves.shape[1] + symbol, slot, targets[cell, slot]]
        state = np.uint32(moves[state, symbol])
    return total


@kernel()
def _change(
    moves: Any,
    losses: Any,
    start: Any,
    symbols: Any,
    targets: Any,
    now: Any,
    most: float,
    some: Any,
    limit: float,
) -> float:
    """Return the bits that some words lose, each capped at `most`. It stops past `limit`."""
    total = 0.0
    for word in some:
        total += min(_loss(moves, losses, start, symbols, targets, word), most) - now[word]
        if total > limit:
            break
    return total


@kernel()
def _redirect(
    moves: Any,
    losses: Any,
    start: Any,
    symbols: Any,
    targets: Any,
    now: Any,
    is_wrong: Any,
    first: Any,
    who: Any,
    waiting: Any,
) -> int:
    """Improve the first of the waiting entries that can be, and return its place, or -1."""
    failing = np.empty(_SCREENED, np.int64)
    for place, entry in enumerate(waiting):
        some, count = who[first[entry] : first[entry + 1]], 0
        for word in some:
            if is_wrong[word] and count < _SCREENED:
                failing[count], count = word, count + 1
        state, symbol = divmod(entry, moves.shape[1])
        best = own = moves[state, symbol]
        least = -_LEAST_GAIN
        for other in range(len(moves) if count else 0):
            moves[state, symbol] = other
            given = moves, losses, start, symbols, targets, now, np.inf
            if other != own and _change(*given, failing[:count], np.inf) < -_LEAST_GAIN:
                change = _change(*given, some, _MARGIN)
                if change < least:
                    best, least = other, change
        moves[state, symbol] = best
        if best != own:
            return place
    return -1


@kernel()
def _merge_losses(
    moves: Any,
    losses: Any,
    start: Any,
    symbols: Any,
    targets: Any,
    now: Any,
    most: float,
    some: Any,
    limit: float,
    uses: Any,
    state: int,
) -> Any:
    """Return the bits that some words lose if the state acts as each other state does."""
    changes, width = np.full(len(moves), np.inf), moves.shape[1]
    own_moves, own_losses = moves.copy(), losses.copy()
    for other in range(len(moves)):
        for symbol in range(width):
            source = other if uses[other, symbol] else state
            moves[state, symbol] = own_moves[source, symbol]
            for slot in range(losses.shape[1]):
                for code in range(losses.shape[2]):
                    loss = own_losses[source * width + symbol, slot, code]
                    losses[state * width + symbol, slot, code] = loss
        if other != state:
            changes[other] = _change(moves, losses, start, symbols, targets, now, most, some, limit)
    return changes

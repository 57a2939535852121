"""State merging, for a sweep with one offset: every prefix gets a state, and states are merged.

Descent seldom finds a group such as a pentagon's, whose outputs say little of the state. On a
chain, the problems themselves tell states apart. This is the evidence-driven merging of Lang,
Pearlmutter and Price (1998).
"""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from spacetime.learners.nca.answers.data.sweeps import Sweep, SweptProblems
from spacetime.learners.nca.answers.tables import Table

_MOST_STATES, _MOST_CELLS = 64, 3_000_000


@dataclass(eq=False, slots=True)
class _State:
    weight: int = 0
    moves: dict[int, "_State"] = field(default_factory=dict)
    outputs: dict[tuple[int, int], int] = field(default_factory=dict)
    """By symbol and output slot."""


def merge_prefixes(sweep: Sweep, swept: SweptProblems) -> Table | None:
    """Return the merged table, or None if the problems need too many states."""
    machines = {}
    for context, root in _trees(sweep, swept).items():
        if (states := _merged(root)) is None:
            return None
        machines[context] = states
    shape = sweep.cell_map.symbol_count, max(map(len, machines.values())), 1 + swept.target.shape[1]
    values = np.zeros(shape, np.int16)
    for states in machines.values():
        for number, state in enumerate(states):
            for symbol, following in state.moves.items():
                values[symbol, number, 0] = states.index(following)
            for (symbol, slot), code in state.outputs.items():
                values[symbol, number, 1 + slot] = code
    return Table(sweep, values)


def _trees(sweep: Sweep, swept: SweptProblems) -> dict[int, _State]:
    """Return a prefix tree for each context. Its root is the state that comes from outside."""
    (contexts,), roots = sweep.contexts.tolist(), dict[int, _State]()
    if sweep.quiescent_symbol is not None:
        root = roots[contexts[sweep.quiescent_symbol]] = _State()
        root.moves[sweep.quiescent_symbol] = root
    start = swept.start[swept.start <= _MOST_CELLS].tolist()
    symbols, sources, targets = (part[: start[-1]].tolist() for part in swept[1:])
    for begin, end in pairwise(start):
        received: list[_State] = []
        for cell in range(begin, end):
            if (source := sources[cell][0]) < 0:
                state = roots.setdefault(contexts[symbols[cell]], _State())
            else:
                moves, symbol = received[source].moves, symbols[begin + source]
                state = moves.get(symbol) or moves.setdefault(symbol, _State())
            state.weight += 1
            received.append(state)
            for slot, code in enumerate(targets[cell]):
                if code >= 0:
                    state.outputs[symbols[cell], slot] = code
    return roots


def _merged(root: _State) -> list[_State] | None:
    """Merge each prefix, commonest first, with the state that agrees most. Return those left."""
    kept = [root]
    while len(kept) <= _MOST_STATES:
        fringe = [(s, symbol) for s in kept for symbol, to in s.moves.items() if to not in kept]
        if not fringe:
            return kept
        parent, symbol = max(fringe, key=lambda edge: edge[0].moves[edge[1]].weight)
        prefix = parent.moves[symbol]
        evidence = [_fold(parent, symbol, prefix, state, keep=False) for state in kept]
        if max(evidence) < 0:
            kept.append(prefix)
        else:
            _fold(parent, symbol, prefix, kept[int(np.argmax(evidence))], keep=True)
    return None


def _fold(parent: _State, symbol: int, prefix: _State, state: _State, *, keep: bool) -> int:
    """Lay the prefix's subtree over the state. Count the outputs that agree, or -1 if any clash."""
    parent.moves[symbol], pending, agreed = state, [(prefix, state)], 0
    moves, outputs = list[tuple[_State, int]](), list[tuple[_State, tuple[int, int]]]()
    for source, target in pending:
        target.weight += source.weight * keep
        for key, code in source.outputs.items():
            if key not in target.outputs:
                target.outputs[key] = code
                outputs.append((target, key))
            elif agreed >= 0:
                agreed = agreed + 1 if target.outputs[key] == code else -1
        if agreed < 0:
            break
        for letter, following in source.moves.items():
            if letter in target.moves:
                pending.append((following, target.moves[letter]))
            else:
                target.moves[letter] = following
                moves.append((target, letter))
    if not keep:
        for target, letter in moves:
            del target.moves[letter]
        for target, key in outputs:
            del target.outputs[key]
        parent.moves[symbol] = prefix
    return agreed

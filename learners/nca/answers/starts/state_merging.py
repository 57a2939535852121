"""State merging, for a sweep with at most one offset: each prefix is a state, and states merge.

On such a chain the problems themselves tell states apart, and what is left is as small as they
allow. This is the evidence-driven merging of Lang, Pearlmutter and Price (1998).
"""

from typing import Any

import numpy as np

from spacetime import Ints
from spacetime.learners.nca.answers.data.sweeps import Sweep, SweptProblems
from spacetime.learners.nca.answers.tables import Table
from spacetime.nn.automata import kernel

# A record for each edge of the prefix tree, which stands for the prefix that it leads to as well.
_SYMBOL, _CHILD, _SIBLING, _STATE, _WEIGHT, _OUTPUTS = range(6)
_NONE = -1


def merge_states(
    sweep: Sweep, swept: SweptProblems, most_states: int, *, is_rival: bool = False
) -> Table | None:
    """Return the merged table, or None if one prefix has two outputs, which no states can mend.

    If the states run out, it is wrong on some problems. A rival breaks every tie in the evidence
    the other way.
    """
    offsets, symbols, slots = len(sweep.offsets), sweep.cell_map.symbol_count, swept.target.shape[1]
    contexts = sweep.contexts[0] if offsets else np.zeros(symbols, np.int64)
    source = swept.source[:, 0].copy() if offsets else np.full(len(swept.symbol), _NONE, np.int32)
    quiescent = _NONE if sweep.quiescent_symbol is None else sweep.quiescent_symbol
    edges = _tree(swept.start, swept.symbol, source, swept.target, contexts, quiescent)
    if not len(edges):
        return None
    # Agreeing on a rare output says more than agreeing on a common one.
    known = edges[:, _OUTPUTS:] + 1
    counts = np.array([np.bincount(slot, minlength=known.max() + 2)[1:] for slot in known.T])
    evidence = np.log((counts.sum(1, keepdims=True) + 2) / (counts + 1))
    memory = np.append(edges, np.zeros(most_states * symbols, np.int32))
    values = np.zeros((symbols, most_states, 1 + slots), np.int16)
    for root in range(contexts.max() + 1):
        moves = memory[edges.size :].reshape(most_states, symbols)
        _merge(memory, edges.size, symbols, evidence, root, is_rival)
        _write(values, moves, memory[: edges.size].reshape(edges.shape))
    values = values[:, : values[..., 0].max() + 1]
    values = values if offsets else values[:, 0, 1:]
    return Table(sweep, np.ascontiguousarray(values))


def _write(values: Ints, moves: Ints, edges: Ints) -> None:
    """Enter a machine in the table, with its states in the order of their shortest prefixes."""
    numbers = {0: 0}
    for state in (order := [0]):
        for symbol in np.flatnonzero(moves[state] != _NONE).tolist():
            edge = edges[moves[state, symbol]]
            if (following := max(int(edge[_STATE]), 0)) not in numbers:
                numbers[following] = len(order)
                order.append(following)
            values[symbol, numbers[state]] = numbers[following], *edge[_OUTPUTS:].clip(0)


@kernel()
def _tree(start: Any, symbol: Any, source: Any, target: Any, contexts: Any, quiescent: int) -> Any:
    """Return the edges, or none on a clash. The first are roots, one for each context."""
    count = contexts.max() + 1
    edges = np.full((len(symbol) + count + 1, _OUTPUTS + target.shape[1]), _NONE, np.int32)
    reached = np.zeros(len(symbol), np.int32)
    if quiescent != _NONE:
        edges[count, _SYMBOL], edges[count, _STATE] = quiescent, 0
        edges[contexts[quiescent], _CHILD] = count
        count += 1
    for problem in range(len(start) - 1):
        for cell in range(start[problem], start[problem + 1]):
            root = contexts[symbol[cell]]
            parent = root if source[cell] == _NONE else reached[start[problem] + source[cell]]
            edge = edges[parent, _CHILD]
            while edge != _NONE and edges[edge, _SYMBOL] != symbol[cell]:
                edge = edges[edge, _SIBLING]
            if edge == _NONE:
                edge, count = count, count + 1
                edges[edge, _SYMBOL], edges[edge, _WEIGHT] = symbol[cell], 0
                edges[edge, _SIBLING], edges[parent, _CHILD] = edges[parent, _CHILD], edge
            edges[edge, _WEIGHT] += 1
            for slot in range(target.shape[1]):
                code, known = target[cell, slot], edges[edge, _OUTPUTS + slot]
                if code != _NONE and known != _NONE and code != known:
                    return edges[:0]
                edges[edge, _OUTPUTS + slot] = max(code, known)
            reached[cell] = root if edges[edge, _STATE] == 0 else edge
    return edges[:count]


@kernel()
def _merge(memory: Any, moves: int, symbols: int, evidence: Any, root: int, is_rival: bool) -> None:
    """Merge the commonest open prefix with the state that agrees most, or else make it a state.

    `memory` has the edges and, from `moves` on, each state's edge for each symbol.
    """
    width, most = _OUTPUTS + len(evidence), (len(memory) - moves) // symbols
    log, pairs = np.empty((moves, 2), np.int32), np.empty((moves // width + 1, 2), np.int32)
    memory[moves:], states, prefix, parent = _NONE, 0, root, 0
    while prefix != _NONE:
        best, strongest = _NONE, -1.0
        for state in range(states):
            agreed = _fold(memory, moves, symbols, evidence, prefix, state, log, pairs, False)
            # A tie goes to the prefix's own parent, as in a state that is never left.
            is_tied = agreed >= max(strongest - 1e-9, 0)
            if agreed > strongest + 1e-9 or (is_tied and (state == parent) != is_rival):
                best, strongest = state, agreed
        if best != _NONE:
            _fold(memory, moves, symbols, evidence, prefix, best, log, pairs, True)
        elif states == most:
            return
        else:
            memory[prefix * width + _STATE], child = states, memory[prefix * width + _CHILD]
            while child != _NONE:
                memory[moves + states * symbols + memory[child * width + _SYMBOL]] = child
                child = memory[child * width + _SIBLING]
            states += 1
        prefix, heaviest = _NONE, -1
        for move, edge in enumerate(memory[moves : moves + states * symbols]):
            is_open = edge != _NONE and memory[edge * width + _STATE] == _NONE
            if is_open and memory[edge * width + _WEIGHT] > heaviest:
                prefix, parent, heaviest = edge, move // symbols, memory[edge * width + _WEIGHT]


@kernel(inline="always")
def _put(memory: Any, log: Any, changes: int, place: int, value: int) -> int:
    log[changes, 0], log[changes, 1], memory[place] = place, memory[place], value
    return changes + 1


@kernel()
def _fold(
    memory: Any,
    moves: int,
    symbols: int,
    evidence: Any,
    prefix: int,
    state: int,
    log: Any,
    pairs: Any,
    keeps: bool,
) -> float:
    """Lay the prefix's subtree over the state. Return the evidence for it, or -1 on a clash."""
    width = _OUTPUTS + len(evidence)
    changes, agreed = _put(memory, log, 0, prefix * width + _STATE, state), 0.0
    pairs[0, 0], pairs[0, 1], done, count = prefix, prefix, 0, 1
    while done < count and agreed >= 0:
        child, into = memory[pairs[done, 0] * width + _CHILD], pairs[done, 1] * width
        done += 1
        while child != _NONE and agreed >= 0:
            own, symbol = child * width, memory[child * width + _SYMBOL]
            following, head = memory[own + _SIBLING], into + _CHILD
            if memory[into + _STATE] != _NONE:
                head = moves + memory[into + _STATE] * symbols + symbol
            twin = memory[head]
            while twin != _NONE and memory[twin * width + _SYMBOL] != symbol:
                twin = memory[twin * width + _SIBLING]
            if twin == _NONE:
                changes = _put(memory, log, changes, own + _SIBLING, memory[head])
                changes = _put(memory, log, changes, head, child)
            else:
                memory[twin * width + _WEIGHT] += memory[own + _WEIGHT] * keeps
                pairs[count, 0], pairs[count, 1], count = child, twin, count + 1
                for slot in range(len(evidence)):
                    code, place = memory[own + _OUTPUTS + slot], twin * width + _OUTPUTS + slot
                    if code != _NONE and memory[place] == _NONE:
                        changes = _put(memory, log, changes, place, code)
                    elif code != _NONE and agreed >= 0:
                        agreed = agreed + evidence[slot, code] if memory[place] == code else -1.0
            child = following
    for change in range(0 if keeps else changes):
        memory[log[changes - 1 - change, 0]] = log[changes - 1 - change, 1]
    return agreed

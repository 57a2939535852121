"""The compiled loops that settle one register, with the arithmetic of core/notation/integers.py.

`state` has a row for each node. A *side* is the edges at each node, as three arrays: where each
node's edges begin, the nodes at their other ends, and their weights.
"""

import heapq
from typing import Any

import numpy as np

from spacetime.automata.engines.jit import kernel
from spacetime.core.limits import MAGNITUDE as LIMIT
from spacetime.core.notation.integers import INF, UNDEFINED
from spacetime.graphs import bytecode as op

_RETURNS_A_NODE = 16
_inlined = kernel(forceinline=True)
"""LLVM inlines these, which compiles in a fraction of the time that numba takes to."""


@kernel()
def by_node(count: int, owners: Any, others: Any, weights: Any) -> Any:
    """Return the side on which each edge belongs to its owner."""
    begins = np.zeros(count + 2, np.int64)
    for owner in owners:
        begins[owner + 2] += 1
    begins = np.cumsum(begins)
    ends, kept = np.empty(len(owners), np.int32), np.empty(len(owners), np.int64)
    for edge in range(len(owners)):
        place = begins[owners[edge] + 1]
        ends[place], kept[place] = others[edge], weights[edge]
        begins[owners[edge] + 1] = place + 1
    return begins[:-1], ends, kept


@_inlined
def _apply(opcode: int, a: int, b: int) -> int:
    if a == UNDEFINED or b == UNDEFINED:
        return UNDEFINED
    if opcode == op.LEAST:
        return min(a, b)
    if opcode == op.GREATEST:
        return max(a, b)
    if opcode > op.AT_LEAST:
        return _arithmetic(opcode, a, b)  # type: ignore[no-any-return]
    if opcode <= op.UNEQUAL:
        return 1 if (a == b) == (opcode == op.EQUAL) else 0
    if opcode in (op.LESS, op.AT_LEAST):
        return 1 if (a < b) == (opcode == op.LESS) else 0
    return 1 if (a > b) == (opcode == op.GREATER) else 0


@_inlined
def _arithmetic(opcode: int, a: int, b: int) -> int:
    if opcode == op.MINUS:
        opcode, b = op.PLUS, -b
    if abs(a) == INF or abs(b) == INF:
        sign = np.sign(a) * np.sign(b) if opcode == op.TIMES else 0
        if opcode == op.PLUS:
            sign = np.sign(a) * (abs(a) == INF) + np.sign(b) * (abs(b) == INF)
        return int(np.sign(sign) * INF) if sign else UNDEFINED
    if opcode == op.PLUS:
        found = a + b if abs(float(a) + float(b)) < 1.5 * LIMIT else INF
    elif opcode == op.TIMES:
        found = a * b if abs(float(a) * float(b)) < 1.5 * LIMIT else INF
    elif opcode in (op.OVER, op.MODULO):
        found = 0 if b == 0 else a // b if opcode == op.OVER else a % b
    else:
        found = a & b if opcode == op.AND else a | b if opcode == op.OR else a ^ b
    return found if -LIMIT <= found <= LIMIT else UNDEFINED


@_inlined
def _value(
    code: Any, begin: int, end: int, stack: Any, state: Any, here: int, there: int, weight: int
) -> int:
    """Return the value of some instructions. The reductions' values lie at the top of `stack`."""
    top = -1
    for at in range(begin, end):
        opcode, operand = code[at, 0], code[at, 1]
        if opcode <= op.REDUCED:
            top += 1
            if opcode == op.OTHER:
                stack[top] = state[there, operand]
            elif opcode == op.HERE:
                stack[top] = state[here, operand]
            elif opcode == op.REDUCED:
                stack[top] = stack[len(code) + operand]
            else:
                stack[top] = weight if opcode == op.EDGE else operand
        elif opcode == op.WHERE:
            top -= 2
            if stack[top] != UNDEFINED:
                stack[top] = stack[top + 1] if stack[top] else stack[top + 2]
        elif opcode == op.MAGNITUDE:
            stack[top] = stack[top] if stack[top] == UNDEFINED else abs(stack[top])
        else:
            top -= 1
            stack[top] = _apply(opcode, stack[top], stack[top + 1])
    return stack[0]  # type: ignore[no-any-return]


@kernel()
def tick(
    code: Any,
    reduced: Any,
    begin: int,
    state: Any,
    sides: Any,
    awake: Any,
    count: int,
    wakes: int,
    ticks: int,
    work: int,
) -> tuple[int, int]:
    """Step the first `count` nodes of `awake` together, and then those that read one which changed.

    The register is the state's last column, and `wakes` has a bit for each side on which a node's
    readers lie. It stops after `ticks` ticks or `work` reads. It returns how many nodes are then
    awake, or -1 if a value is undefined, and how many ticks it made.
    """
    stack, done = np.empty(len(code) + len(reduced), np.int64), 0
    fresh, stepped = np.empty(len(state), np.int64), np.empty(len(state), np.int32)
    is_awake = np.zeros(len(state), np.bool_)
    while count and done < ticks and work > 0:
        for k in range(count):
            node = stepped[k] = awake[k]
            for number in range(len(reduced)):
                total = reduced[number, 4]
                for side in range(2):
                    begins, ends, weights = sides[side]
                    if reduced[number, 3] >> side & 1:
                        first, last = reduced[number, 0], reduced[number, 1]
                        work -= begins[node + 1] - begins[node]
                        for edge in range(begins[node], begins[node + 1]):
                            other, weight = ends[edge], weights[edge]
                            term = _value(code, first, last, stack, state, node, other, weight)
                            total = _apply(reduced[number, 2], total, term)
                stack[len(code) + number] = total
            fresh[k], is_awake[node] = _value(code, begin, len(code), stack, state, node, 0, 0), 0
            if fresh[k] == UNDEFINED:
                return -1, done
        before, count, done, work = count, 0, done + 1, work - count
        for k in range(before):
            node = stepped[k]
            if fresh[k] == state[node, -1]:
                continue
            state[node, -1] = fresh[k]
            if wakes and not is_awake[node]:
                is_awake[node], awake[count], count = True, node, count + 1
            for side in range(2):
                begins, ends, _ = sides[side]
                if wakes >> side & 1:
                    for reader in ends[begins[node] : begins[node + 1]]:
                        if not is_awake[reader]:
                            is_awake[reader], awake[count], count = True, reader, count + 1
    return count, done


@kernel()
def settle_in_order(
    code: Any, reduced: Any, begin: int, state: Any, sides: Any, wakes: int
) -> bool:
    """Settle a monotone step that has one reduction, passing on the best value first.

    It returns False, with the register spoilt, if some value moves the wrong way, is undefined, or
    is revised too often. Ticks then decide.
    """
    end, opcode, nodes = reduced[0, 1], reduced[0, 2], len(state)
    sign, stack = (1 if opcode == op.LEAST else -1), np.empty(len(code) + 1, np.int64)
    totals, queue = np.full(nodes, reduced[0, 4]), [(0, 0)][:0]
    for turn in range((1 + _RETURNS_A_NODE) * nodes + 1):
        if turn == nodes:  # every start has been passed on, so this is the first tick
            for node in range(nodes):
                stack[len(code)] = totals[node]
                value = _value(code, begin, len(code), stack, state, node, 0, 0)
                if value == UNDEFINED or sign * value > sign * state[node, -1]:
                    return False
                if value != state[node, -1]:
                    state[node, -1] = value
                    queue.append((sign * value, node))
            heapq.heapify(queue)
        node = turn if turn < nodes else -1
        while node < 0 and queue:
            key, first = heapq.heappop(queue)
            node = first if key == sign * state[first, -1] else -1
        if node < 0:
            return True
        for side in range(2):
            begins, ends, weights = sides[side]
            for edge in range(begins[node], begins[node + 1]) if wakes >> side & 1 else range(0):
                reader: Any = np.int64(ends[edge])
                term = _value(code, 0, end, stack, state, reader, node, weights[edge])
                if term == UNDEFINED:
                    return False
                if sign * term == sign * reduced[0, 4] or sign * term >= sign * totals[reader]:
                    continue
                totals[reader] = stack[len(code)] = term
                if turn >= nodes:
                    value = _value(code, begin, len(code), stack, state, reader, 0, 0)
                    if value == UNDEFINED:
                        return False
                    if value != state[reader, -1]:
                        state[reader, -1] = value
                        heapq.heappush(queue, (sign * value, reader))
    return False

"""Compute each cell once, in dependency order, keeping only the front."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from spacetime.automata.engines.fronts import Fronts
from spacetime.automata.engines.staging import Taps
from spacetime.automata.engines.sweep_state import SweepState
from spacetime.automata.rules import ExactRule, Rule, with_tables
from spacetime.core.notation.recurrences import Port, Recurrence
from spacetime.core.types import Ints, Progress, Sizes, quiet

_CELLS_A_REPORT = 1 << 28


def run_sweep(
    fronts: Fronts, rule: Rule, sizes: Sizes, inputs: Ints, progress: Progress = quiet
) -> Ints:
    if isinstance(rule, ExactRule):
        rule = with_tables(rule)
    return fronts.stages.run(rule, sizes, inputs, partial(_sweep, fronts, rule, sizes, progress))


def _sweep(
    fronts: Fronts,
    rule: Rule,
    sizes: Sizes,
    progress: Progress,
    arrays: dict[str, Ints],
    taps: Taps,
) -> list[Ints]:
    sweep = SweepState(fronts, sizes, arrays, taps)
    if isinstance(rule, ExactRule) and all(r.name in rule.tables for r in fronts.stages.core):
        from spacetime.automata.engines.sweep_kernel import compiled_advance  # imports numba

        advance, cells = compiled_advance(sweep, rule), _CELLS_A_REPORT
    else:
        advance, cells = partial(_advance, sweep, rule), _CELLS_A_REPORT >> 10
    total, stride = len(sweep.first), max(cells // (sweep.ring.shape[2] + 100), 1)
    for time in range(0, total, stride):
        advance(time, min(time + stride, total))
        progress("fronts", min(time + stride, total), total)
    return [sweep.tapped()]


def _advance(sweep: SweepState, rule: Rule, begin: int, end: int) -> None:
    """A front at a time, for any rule: each front is one batch for a net."""
    fronts, ring, margin = sweep.fronts, sweep.ring, sweep.fronts.margin
    readers = {
        (register.indices, str(port)): _reader(sweep, register, port)
        for register in fronts.stages.core
        for port in register.ports
    }
    plan = [
        (r, [readers[r.indices, str(port)] for port in r.ports], r.array.extent(sweep.sizes))
        for r in fronts.stages.core
    ]
    is_ragged = len({extent for *_, extent in plan}) > 1
    for time in range(begin, end):
        front, first, stop = ring[time % len(ring)], sweep.first[time], sweep.stop[time]
        if (old := time - len(ring)) >= 0:
            front[:, margin + sweep.first[old] : margin + sweep.stop[old]] = 0
        place = np.arange(first, stop)
        lead = fronts.lead(time + sweep.start, place)
        index, seen = (lead, place) if fronts.across else (place, lead), {}
        for row, (register, reads, extent) in enumerate(plan if stop > first else ()):
            window = np.empty((len(reads), stop - first), np.int64)
            for number, read in enumerate(reads):
                if read not in seen:
                    seen[read] = read(time, index)
                window[number] = seen[read]
            values = rule.decide_alone(register, window)
            for along, length in zip(index, extent if is_ragged else (), strict=False):
                values = values * (along < length)
            front[row, margin + first : margin + stop] = values
        taps = sweep.taps[:, sweep.first_tap[time] : sweep.first_tap[time + 1]]
        taps[3] = front[taps[1], taps[2]]


def _reader(sweep: SweepState, register: Recurrence, port: Port) -> Callable[[int, Any], Any]:
    """A port's values along the front at a time, given the indices there."""
    fronts, read = sweep.fronts, port.read
    move = None if read is None else fronts.move(register, read)

    def values(time: int, index: Any) -> Any:
        if read is None or move is None:
            return sweep.outside(register, port, index)
        position = {**sweep.sizes, **dict(zip(register.indices, index, strict=False))}
        shift = fronts.margin + move[1]
        front = sweep.ring[(time + move[0]) % len(sweep.ring), fronts.rows[read.array.name]]
        found = front[sweep.first[time] + shift : sweep.stop[time] + shift]
        return found if port.is_unguarded else found * port.guard.evaluate(position)

    return values

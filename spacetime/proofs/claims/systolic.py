"""Guess how a line that ticks conserves a product: which digit each register carries, and when.

The guesses are fitted at a few sizes. The checker judges them at every size.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from spacetime.core.notation.arrays import Array, Read
from spacetime.core.notation.expressions import Const, Expr
from spacetime.core.notation.functions import where
from spacetime.core.notation.indexing import form_to_expr, tidy
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import ALWAYS, Port, Recurrence
from spacetime.core.types import Sizes
from spacetime.proofs.certificates.exporting import axis, parted, port_to_data
from spacetime.proofs.certificates.sweep_plans import SweepPlan, is_live, placed
from spacetime.proofs.claims.weights import Home, Weighting, exponent_of
from spacetime.proofs.provers import NoProofError

Held = int | tuple[Array, int]
"""A constant, or an input and the index of one of its digits."""
Place = dict[str, int]
_NO_FLOW = "it runs for many ticks, and the digits of a product do not flow steadily along one line"


def unrolled_data(program: Program, names: Sequence[str], every: Sequence[Sizes]) -> dict[str, Any]:
    """Return the sweep and the weights for a certificate, given the names of the two factors."""
    (registers, outputs), ticks = parted(program), program.steps
    assert ticks is not None
    arrays = {
        r.name: Array(r.name, r.array.alphabet.values, *r.array.shape, ticks) for r in registers
    }
    timed = [_timed(r, arrays, axis(1)) for r in registers]
    carried = _carriers(timed, every)
    kept = [_substituted(r, carried) for r in timed if r.name not in carried]
    if not kept:
        raise NoProofError(_NO_FLOW)
    plan = SweepPlan(kept, [_substituted(_timed(r, arrays, ticks - 1), carried) for r in outputs])
    ports = {name: port_to_data(port) for name, port in carried.items()}
    return {"carried": ports} | plan.data() | _weigh_meetings(plan, names, every).data(plan, every)


def _timed(recurrence: Recurrence, arrays: Mapping[str, Array], now: Expr) -> Recurrence:
    """Return the recurrence with time as the last axis of each register that it reads."""

    def timed(port: Port) -> Port:
        if (read := port.read) is None or read.array.name not in arrays:
            return port
        when = tidy(now - int(read.previous))
        return Port(Read(arrays[read.array.name], (*read.args, when), previous=False), port.guard)

    ports = tuple(map(timed, recurrence.ports))
    return replace(recurrence, array=arrays.get(recurrence.name, recurrence.array), ports=ports)


def _substituted(recurrence: Recurrence, carried: Mapping[str, Port]) -> Recurrence:
    """Return the recurrence with each read of a carrier replaced by the digit that it carries."""

    def direct(port: Port) -> Port:
        if (read := port.read) is None or (own := carried.get(read.array.name)) is None:
            return port
        names = {str(axis(k)): part for k, part in enumerate(read.args)}
        guard = port.guard & own.guard.substitute(names)
        for part, length in zip(read.args, read.array.shape, strict=True):
            guard = guard & (part >= 0) & (part < length)
        return Port(guard) if own.read is None else Port(own.source.substitute(names), guard)

    return replace(recurrence, ports=tuple(map(direct, recurrence.ports)))


def _carriers(registers: Sequence[Recurrence], every: Sequence[Sizes]) -> dict[str, Port]:
    """Return, for each register that only moves digits, the read of an input that it equals."""
    seen = defaultdict[str, list[tuple[Place, Held | None]]](list)
    for sizes in every:
        held: dict[tuple[Any, ...], Held | None] = {}
        for time, register in product(range(registers[0].array.extent(sizes)[1]), registers):
            for cell in range(register.array.extent(sizes)[0]):
                place = placed(sizes, (cell, time))
                window = tuple(_heard(port, place, sizes, held) for port in register.ports)
                held[register.name, cell, time] = found = _copied(register, window)
                seen[register.name].append((place, found))
    splits = [p.source for r in registers for p in r.ports if p.read is None]
    fits = {name: _fitted(some, splits) for name, some in seen.items()}
    return {name: port for name, port in fits.items() if port is not None}


def _heard(port: Port, place: Place, sizes: Sizes, held: Mapping[Any, Held | None]) -> Held | None:
    if not (live := is_live(port, place, sizes)) or (read := port.read) is None:
        return int(live)
    index = [int(part.evaluate(place)) for part in read.args]
    return held.get((read.array.name, *index)) if len(index) > 1 else (read.array, index[0])


@cache
def _copied(register: Recurrence, window: tuple[Held | None, ...]) -> Held | None:
    """Return the constant or the digit that the register takes, or None if it computes."""
    if None in window:
        return None
    digits = [held for held in dict.fromkeys(window) if isinstance(held, tuple)]
    rows = np.array(list(product(*(array.alphabet.values for array, _ in digits))), np.int64)
    columns, zeros = dict(zip(digits, rows.T, strict=True)), np.zeros(len(rows), np.int64)
    values = zeros + register.compute(
        [columns[h] if isinstance(h, tuple) else zeros + (h or 0) for h in window]
    )
    if not np.ptp(values):
        return int(values[0])
    return next((digit for digit, column in columns.items() if (column == values).all()), None)


def _fitted(seen: Sequence[tuple[Place, Held | None]], splits: Sequence[Expr]) -> Port | None:
    """Return a read that gives what was seen. Its index may change at one of the `splits`."""
    digits = [(place, held) for place, held in seen if isinstance(held, tuple)]
    constants = {held for _, held in seen if not isinstance(held, tuple)}
    if constants == {1} and not digits:
        return Port(ALWAYS)
    if constants - {0} or len(arrays := {array for _, (array, _) in digits}) != 1:
        return None
    for split in (ALWAYS, *splits):
        sides = (
            [(p, k) for p, (_, k) in digits if bool(split.evaluate(p)) == side] for side in (1, 0)
        )
        first, second = map(_affine, sides)
        if first is not None and second is not None:
            start = min(place[str(axis(1))] for place, _ in digits)
            return Port(arrays.pop()[where(split, first, second)], axis(1) >= start)
    return None


def _affine(samples: Sequence[tuple[Place, int]]) -> Expr | None:
    """Return a sum of the places' names, with whole factors, that gives every value."""
    if not samples:
        return Const(0)
    rows = np.array([[1, *place.values()] for place, _ in samples])
    values = np.array([value for _, value in samples])
    constant, *slopes = fit = np.linalg.lstsq(rows, values)[0].round().astype(int).tolist()
    if (rows @ fit != values).any():
        return None
    return form_to_expr(constant, dict(zip(samples[0][0], slopes, strict=True)))


def _weigh_meetings(plan: SweepPlan, names: Sequence[str], every: Sequence[Sizes]) -> Weighting:
    """Give each cell the weight of the pair of digits that meet there."""
    numbers = {read.array.name: number for number, read in enumerate(plan.digits)}
    if set(names) != numbers.keys():
        raise NoProofError(_NO_FLOW)
    digits, meetings = [numbers[name] for name in names], []
    pair = [plan.digits[number] for number in digits]
    for sizes in every:
        for cell in np.ndindex(plan.lattice.extent(sizes)):
            if all(is_live(Port(read), placed(sizes, cell), sizes) for read in pair):
                index = [int(read.args[0].evaluate(placed(sizes, cell))) for read in pair]
                meetings.append((sizes, cell, index))
    exponent = _affine([(placed(sizes, cell), sum(index)) for sizes, cell, index in meetings])
    place, time = (
        _affine([(placed(sizes, index), cell[k]) for sizes, cell, index in meetings])
        for k in (0, 1)
    )
    if exponent is None or place is None or time is None:
        raise NoProofError(_NO_FLOW)
    intercept = tidy(exponent.substitute({str(axis(k)): Const(0) for k in (0, 1)}))
    moving = tidy(exponent - intercept)
    slopes = [int(moving.evaluate(placed({}, step))) for step in ((1, 0), (0, 1))]
    # All is 0 before the lowest digits and after the highest, so nothing is lost at those edges.
    regions = [exponent_of(slopes, intercept) < 0]
    for read in plan.digits:
        regions += [read.args[0] < 0, read.args[0] > read.array.shape[0]]
    return Weighting(slopes, intercept, [Home(digits, [place, time])], regions)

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
from spacetime.core.notation.recurrences import ALWAYS, Port, Recurrence
from spacetime.core.types import Sizes
from spacetime.proofs.claims.exporting import NoCertificateError, axis, expr_to_data, port_to_data
from spacetime.proofs.claims.invariants import Invariant
from spacetime.proofs.claims.parsing import Claim
from spacetime.proofs.claims.sweeping import SweepPlan, is_live, placed

Held = int | tuple[Array, int]
"""A constant, or an input and the index of one of its digits."""
Place = dict[str, int]
_NO_FLOW = "it runs for many ticks, and the digits of a product do not flow steadily along one line"


def systolic_data(
    registers: Sequence[Recurrence],
    outputs: Sequence[Recurrence],
    ticks: Expr,
    claim: Claim,
    base: int,
    every: Sequence[Sizes],
) -> dict[str, Any]:
    """Return what a certificate needs besides the rule."""
    if claim.form != "exact" or any(len(r.array.shape) != 1 for r in registers):
        raise NoCertificateError(_NO_FLOW)
    arrays = {
        r.name: Array(r.name, r.array.alphabet.values, *r.array.shape, ticks) for r in registers
    }
    timed = [_timed(r, arrays, axis(1)) for r in registers]
    carried = _carriers(timed, every)
    kept = [_substituted(r, carried) for r in timed if r.name not in carried]
    if not kept:
        raise NoCertificateError(_NO_FLOW)
    plan = SweepPlan(kept, [_substituted(_timed(r, arrays, ticks - 1), carried) for r in outputs])
    invariant = _ProductInvariant(plan, claim, base, every)
    # Nothing leaks where these say that all is 0: before the lowest digits, and after the highest.
    plan.regions = [invariant.exponent < 0]
    for read in plan.digits:
        index, length = read.args[0], read.array.shape[0]
        plan.regions += [index < 0, index > length]
    return {
        "method": "unrolled",
        "carried": {name: port_to_data(port) for name, port in carried.items()},
        "regions": list(map(expr_to_data, plan.regions)),
        **plan.data(),
        **invariant.data(),
    }


def _timed(recurrence: Recurrence, arrays: Mapping[str, Array], now: Expr) -> Recurrence:
    def timed(port: Port) -> Port:
        if (read := port.read) is None or read.array.name not in arrays:
            return port
        when = tidy(now - int(read.previous))
        return Port(Read(arrays[read.array.name], (*read.args, when), previous=False), port.guard)

    ports = tuple(map(timed, recurrence.ports))
    return replace(recurrence, array=arrays.get(recurrence.name, recurrence.array), ports=ports)


def _substituted(recurrence: Recurrence, carried: Mapping[str, Port]) -> Recurrence:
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
    """The index may have a formula on each side of one of the rule's markers."""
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


class _ProductInvariant(Invariant):
    """The weight of a cell is that of the pair of digits which meet there."""

    def _weigh(self) -> None:
        reads = {read.array.name: number for number, read in enumerate(self.plan.digits)}
        names = next(iter(self.terms), ())
        if len(self.terms) != 1 or len(names) != 2 or set(names) != reads.keys():
            raise NoCertificateError(_NO_FLOW)
        self.digits, meetings = reads, []
        pair = [self.plan.digits[reads[name]] for name in names]
        for sizes in self.every:
            for cell in np.ndindex(self.plan.lattice.extent(sizes)):
                if all(is_live(Port(read), placed(sizes, cell), sizes) for read in pair):
                    index = [int(read.args[0].evaluate(placed(sizes, cell))) for read in pair]
                    meetings.append((sizes, cell, index))
        exponent = _affine([(placed(sizes, cell), sum(index)) for sizes, cell, index in meetings])
        home = [
            _affine([(placed(s, index), cell[k]) for s, cell, index in meetings]) for k in (0, 1)
        ]
        if exponent is None or home[0] is None or home[1] is None:
            raise NoCertificateError(_NO_FLOW)
        self.intercept = tidy(exponent.substitute({str(axis(k)): Const(0) for k in (0, 1)}))
        moving = tidy(exponent - self.intercept)
        self.slopes = [int(moving.evaluate(placed({}, step))) for step in ((1, 0), (0, 1))]
        self.homes = {names: [home[0], home[1]]}

"""Prove that two programs end in the same answer, though their timing differs.

Each must reach a fixed point. Then one is held at its fixed point while the other runs from its
start, and the pool gathers every pair of states that a cell can pass through. Doing that both ways
leaves the pairs that a cell can end with. The pool mixes the states of all ticks, so the answer is
also the same in whatever order the cells take their steps, after the first.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spacetime.automata.rules import Rule
from spacetime.automata.splitting import split_wide_registers
from spacetime.core.notation.expressions import Expr
from spacetime.core.notation.programs import Program
from spacetime.core.types import Bools
from spacetime.proofs.by_ticks import (
    agree_in_step,
    require_equal_outputs,
    require_fixed_point,
)
from spacetime.proofs.by_windows import ProofAttempt
from spacetime.proofs.cellwise import (
    UNKNOWN,
    CellwisePair,
    CellwiseRun,
    Columns,
    Name,
    count_rows,
    crossed,
    distinct_rows,
    row_numbers,
    selected,
    united,
)
from spacetime.proofs.pairing import NoPairingError
from spacetime.proofs.ranges import overflows


def compare_runs(
    recurrences: Program, learned: Program, net: Rule | None, sizes: Expr
) -> ProofAttempt:
    """Try a proof tick by tick if both count their ticks, and otherwise by fixed points."""
    if doubts := overflows(split_wide_registers(recurrences), sizes):
        return ProofAttempt(obstacles=list(doubts.values()))
    try:
        pair = CellwisePair(recurrences, learned, net, sizes)
        if learned.uses_previous and recurrences.uses_previous and not learned.must_settle:
            return ProofAttempt(pairs=agree_in_step(pair), method="ticks")
        return ProofAttempt(pairs=_agree_at_the_end(pair), method="fixed points")
    except NoPairingError as error:
        return ProofAttempt(obstacles=[str(error)])


def _agree_at_the_end(pair: CellwisePair) -> int:
    reference, learned = pair.reference, pair.learned
    for run in (learned, reference):
        require_fixed_point(pair, run)
    wires = (wire for wires in reference.wires.values() for wire in wires)
    read = {wire.array for wire in wires if wire.previous or any(wire.offset)}
    values: list[Columns] = [
        {(reference.name, r.name): r.array.alphabet.readable}
        for r in reference.program.registers
        if r.name in read
    ]
    pool = _Passage(pair, [reference], learned, None).pool(crossed(pair.any_inputs(), *values))
    if learned.program.uses_previous or reference.program.uses_previous:
        again = replace(reference, name="again")
        ends = distinct_rows(pool, [*pair.any_inputs(), *reference.fields, *learned.fields])
        pool = _Passage(pair, [reference, learned], again, ends).pool(ends)
        is_last = [pool[name] == pool[again.name, name[1]] for name in reference.fields]
        pool = selected(pool, np.all(is_last, 0))
    require_equal_outputs(pair, pool)
    return count_rows(pool)


class _Passage:
    """The states that a `moving` run passes through, beside the fixed points of those `held`.

    The held states are known to be among `allowed`. A sweep starts with every value unknown.
    """

    def __init__(
        self,
        pair: CellwisePair,
        held: Sequence[CellwiseRun],
        moving: CellwiseRun,
        allowed: Columns | None,
    ) -> None:
        self.pair, self.held, self.moving, self.allowed = pair, held, moving, allowed
        # A sweep's state relates to what comes the other way, so each cell notes what it read.
        every = [(run, w) for run in (*held, moving) for some in run.wires.values() for w in some]
        self.noted = {
            (*run.source(wire)[:2], wire.offset): wire
            for run, wire in every
            if run is not moving and not run.program.uses_previous and any(wire.offset)
            if not any(other.wraps for _, other in every)
        }

    def pool(self, guesses: Columns) -> Columns:
        """Return the closed pool, given a superset of the held states."""
        start = 0 if self.moving.program.uses_previous else UNKNOWN
        pool = crossed(self._step(guesses), {n: np.full(1, start) for n in self.moving.fields})
        pool, count = self._step(pool, self.moving), 0  # all cells take the first tick together
        while count < (count := count_rows(pool)):
            pool = united([pool, self._step(pool, self.moving)])
        return selected(pool, np.all([pool[name] != UNKNOWN for name in self.moving.fields], 0))

    def _step(self, pool: Columns, *moving: CellwiseRun) -> Columns:
        found, remembers = [], any(run.program.uses_previous for run in moving)
        own = [name for run in self.held for name in run.fields if remembers]
        for kind, rows in self.pair.situations(pool, [*self.held, *moving], own):
            new, is_possible = {name: rows[name] for name in self.pair.any_inputs()}, list[Bools]()
            for run in (*self.held, *moving):
                fields, is_valid = run.computed(kind, rows)
                new, is_possible = new | fields, [*is_possible, is_valid]
            is_possible += [new[n] == rows[n] for run in self.held for n in run.fields if n in rows]
            for name in (name for name in rows if name[0].endswith(" seen")):
                source = name[0].removesuffix(" seen"), name[1]
                actual = new[source]
                back = tuple(-step for step in name[-1] if isinstance(step, int))
                may_not_read = self.noted[*source, back].is_guarded
                is_possible.append((rows[name] == actual) | (rows[name] == UNKNOWN) & may_not_read)
            for name, wire in self.noted.items():
                new[name] = rows[name] if kind[wire.flag] else np.full(count_rows(rows), UNKNOWN)
            new = distinct_rows(selected(new, np.all(is_possible, 0)), list(new))
            found.append(new if self.allowed is None else selected(new, _among(new, self.allowed)))
        return united(found)


def _among(rows: Columns, allowed: Columns) -> Bools:
    names: list[Name] = list(allowed)
    numbers = row_numbers(*(np.append(rows[name], allowed[name]) for name in names))
    return np.isin(numbers[: count_rows(rows)], numbers[count_rows(rows) :])

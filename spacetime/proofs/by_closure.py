"""Prove an automaton whose states were learned, by running it beside the recurrences.

Along each offset a cell sends a message: what either program reads of it, the learned state and
the reference state together. Start with no messages, and add those that each kind of cell makes
from any inputs and any messages that its neighbours can send. When nothing is new, the sets hold
every message of every run, by induction along the sweep. The outputs must agree all the way, and
no reference value may leave its range.
"""

from collections import defaultdict
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from itertools import product

import numpy as np

from spacetime.analysis.affine.isolation import ProofTimeoutError
from spacetime.analysis.affine.relations import NotAffineError
from spacetime.automata.rules import ExactRule, Rule
from spacetime.automata.substrates import Substrate
from spacetime.automata.windows import describe_window, values_on
from spacetime.core import limits
from spacetime.core.notation.expressions import Expr
from spacetime.core.notation.programs import Program
from spacetime.core.space.encodings import Encoding
from spacetime.core.types import Cell, Ints
from spacetime.proofs.by_windows import ProofAttempt
from spacetime.proofs.pairing import (
    INPUT,
    LEARNED,
    REFERENCE,
    Facts,
    NoPairingError,
    PairedSlot,
    Pairing,
    SlotAt,
    pair_programs,
)

Rows = dict[SlotAt, Ints]
"""Every situation that a cell can be in: a column of values for each field."""


def close_pairs(
    recurrences: Program,
    placement: Encoding | None,
    learned: Substrate,
    net: Rule | None,
    sizes: Expr | None = None,
) -> ProofAttempt:
    """Try the proof, at the sizes that meet the condition `sizes`, or else at all from 1."""
    programs, encodings = (recurrences, learned.program), [placement, learned.encoding]
    try:
        pairing = pair_programs(programs, encodings, sizes)
        return _Closure(pairing, recurrences, learned.program).run(net)
    except ProofTimeoutError:
        return ProofAttempt(obstacles=["listing the kinds of cell took too long"])
    except NotAffineError:
        return ProofAttempt(obstacles=["the recurrences have no affine layout on this lattice"])
    except NoPairingError as error:
        return ProofAttempt(obstacles=[str(error)])


class _Closure:
    def __init__(self, pairing: Pairing, reference: Program, learned: Program) -> None:
        self.pairing, self.tables, self.here = pairing, ExactRule(learned), pairing.here
        inputs = {array.name: array for array in reference.signature.inputs}
        sides = {REFERENCE: reference, LEARNED: learned}
        named = {(side, r.name): r for side, program in sides.items() for r in program.recurrences}
        self.inputs = {s: inputs[s.array] for s in pairing.slots if s.side == INPUT}
        self.recurrences = {s: named[s.side, s.array] for s in pairing.slots if s.side != INPUT}
        self.contents, self.carriers = pairing.contents, pairing.carriers
        self.shared, self.beside = pairing.shared, pairing.beside
        self.sent = [
            {
                offset: np.zeros((0, len(fields)), np.int64)
                for offset, fields in self.contents.items()
            }
            for _ in pairing.kinds
        ]
        self.windows: dict[str, dict[tuple[int, PairedSlot], Ints]] = defaultdict(dict)
        self.work = 0

    def run(self, net: Rule | None) -> ProofAttempt:
        stale = set(range(len(self.sent)))
        while stale:
            grown = {number for number in sorted(stale) if self._visit(number)}
            stale = {
                k for k, near in enumerate(self.beside) if any(grown & {*n} for n in near.values())
            }
        attempt = ProofAttempt(
            pairs=sum(len(self._messages(range(len(self.sent)), o)) for o in self.contents)
        )
        for name, parts in self.windows.items():
            register = self.tables.registers[name]
            windows = np.unique(np.hstack(list(parts.values())), axis=1)
            attempt.windows += windows.shape[1]
            if net is not None:
                ours, table = (rule.decide_alone(register, windows) for rule in (net, self.tables))
                if not ((ours == table) & net.is_certain(register, windows)).all():
                    attempt.obstacles.append(f"the net may differ from its table for {name}")
        return attempt

    def _messages(self, senders: Iterable[int], offset: Cell) -> Ints:
        none = np.zeros((0, len(self.contents[offset])), np.int64)
        return np.unique(np.vstack([none, *(self.sent[k][offset] for k in senders)]), axis=0)

    def _visit(self, number: int) -> bool:
        """Add what this kind of cell can send, and say whether any of it is new."""
        kind, is_new = self.pairing.kinds[number], False
        rows = self._decided(number, kind, *self._situations(number, kind))
        self.work += sum(map(len, rows.values()))
        if self.work > limits.CLOSURE_VALUES:
            raise NoPairingError("there are too many pairs of states to list")
        for theirs, ours in self.pairing.outputs:
            if (rows[SlotAt(theirs, self.here)] != rows[SlotAt(ours, self.here)]).any():
                raise NoPairingError(
                    f"some pair of states that might occur disagrees on {ours.array}"
                )
        for offset, fields in self.contents.items():
            before, messages = self.sent[number][offset], np.stack([rows[f] for f in fields], 1)
            self.sent[number][offset] = np.unique(np.vstack([before, messages]), axis=0)
            is_new |= len(self.sent[number][offset]) > len(before)
        return is_new

    def _situations(self, number: int, kind: Facts) -> tuple[Rows, int]:
        """Return every combination of this cell's inputs and messages, and how many there are."""
        inputs = self.inputs
        choices = [a.alphabet.values if slot in kind else [0] for slot, a in inputs.items()]
        self._require_few(int(np.prod([float(len(choice)) for choice in choices])))
        own = np.array(list(product(*choices))).T
        rows = {SlotAt(slot, self.here): column for slot, column in zip(inputs, own, strict=True)}
        count = own.shape[1]
        for offset, senders in self.beside[number].items():
            messages = self._messages([k for k in senders if k is not None], offset)
            self._require_few(count * len(messages) // 16)
            fits = np.ones((count, len(messages)), bool)
            for column, field in enumerate(self.shared[offset]):
                fits &= rows[field][:, None] == messages[:, column]
            if None in senders:
                messages = np.pad(messages, ((0, 1), (0, 0)))
                fits = np.pad(fits, ((0, 0), (0, 1)), constant_values=True)
            self._require_few(int(fits.sum()))
            row, message = np.nonzero(fits)
            rows, count = {field: column[row] for field, column in rows.items()}, len(row)
            for field, (way, rest) in self.carriers.items():
                if way == offset:
                    rows[field] = messages[message, self.contents[offset].index(rest)]
        return rows, count

    @staticmethod
    def _require_few(situations: int) -> None:
        if situations > limits.WINDOWS:
            raise NoPairingError("there are too many pairs of states to list")

    def _decided(self, number: int, kind: Facts, rows: Rows, count: int) -> Rows:
        """Return the rows with the values that both programs compute in this kind of cell."""
        blank = np.zeros(count, np.int64)
        rows |= {SlotAt(slot, self.here): blank for slot in self.recurrences}
        for slot, routes in self._in_order(kind):
            recurrence = self.recurrences[slot]
            columns = [rows[r] if isinstance(r, SlotAt) else blank + r for r in routes]
            window = np.array(columns, np.int64).reshape(len(routes), len(blank))
            if slot.side == LEARNED and slot.array in self.tables.registers:
                values = self.tables.decide_alone(recurrence, window)
                self.windows[slot.array][number, slot] = window
            else:
                values = values_on(recurrence, window)
                if not (inside := recurrence.array.alphabet.holds(values)).all():
                    row = int(inside.argmin())
                    raise NoPairingError(
                        f"{slot.array} may leave its range ({recurrence.array.alphabet}): it is "
                        f"{values[row]} where {describe_window(recurrence, window[:, row])}"
                    )
            rows[SlotAt(slot, self.here)] = values
        return rows

    def _in_order(self, kind: Facts) -> list[tuple[PairedSlot, list[SlotAt | int]]]:
        routes = {
            slot: [kind.get((slot, port), 0) for port in range(len(recurrence.ports))]
            for slot, recurrence in self.recurrences.items()
            if slot in kind
        }
        needs = {
            slot: [r.slot for r in some if isinstance(r, SlotAt) and r.offset == self.here]
            for slot, some in routes.items()
        }
        try:
            return [(s, routes[s]) for s in TopologicalSorter(needs).static_order() if s in routes]
        except CycleError:
            raise NoPairingError("the recurrences have a cycle within a cell") from None

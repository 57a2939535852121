"""Write a table's known entries as recurrences, which every engine and proof can take.

A message is numbered by the output that it gives when all else is 0, so a carry of 7 becomes 7.
That lets a small net fit the table, and a short formula describe it.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from spacetime import Array, Bools, Ints, Port, Substrate
from spacetime.learners.stages.tables.table import Table
from spacetime.search import AutomatonWriter, CellularSpace, Sweep, distinct_rows

_UNKNOWN = -1


@dataclass(frozen=True)
class _Entries:
    windows: Ints
    """(entries, input slots + offsets): the digits of the cell's symbol, then each message read."""
    results: Ints
    """(entries, offsets + output slots): each message sent, then each output's code; or -1."""

    def is_consistent(self) -> bool:
        """Return whether no window has two results."""
        for column in self.results.T:
            pairs = np.column_stack([self.windows, column])[column != _UNKNOWN]
            if len(distinct_rows(pairs)[0]) > len(distinct_rows(pairs[:, :-1])[0]):
                return False
        return True


def table_to_substrate(table: Table, is_known: Bools) -> Substrate:
    """Return an automaton whose registers are labelled with the table's known values."""
    sweep, known = table.sweep, is_known.reshape(table.rows.shape).copy()
    if table.fixed_row >= 0:
        known[table.fixed_row, : len(sweep.offsets)] = True
    windows = np.indices((*sweep.space.radices, *table.counts)).reshape(-1, len(known)).T
    rows = known.any(1)
    entries = _Entries(windows[rows], np.where(known, table.rows, _UNKNOWN)[rows])
    # Merging has numbered a chain's states by their shortest prefixes, which suits it better.
    for offset in range(len(sweep.offsets) if len(sweep.offsets) > 1 else 0):
        entries = _renumbered(table, known, entries, offset)
    return _written(sweep, *_unmarked(sweep.space, entries))


def _renumbered(table: Table, known: Bools, entries: _Entries, offset: int) -> _Entries:
    """Return the entries with this offset's messages renumbered, if an output tells them apart."""
    radices, offsets = table.sweep.space.radices, len(table.counts)
    by_digits = table.values.reshape(*radices, *table.values.shape[1:])
    # "All else is 0" means a real cell: one in which each slot has its first symbol, or is empty.
    reads = np.asarray(known[:, offsets:].reshape(*radices, -1).any(-1))
    plain = product(*((0, radix - 1) for radix in radices))
    rest = next((digits for digits in plain if reads[digits]), (0,) * len(radices))
    digits = np.where(table.sweep.shared[offset], entries.windows[:, : len(radices)], rest)
    for output in range(offsets, table.values.shape[-1]):
        changed = _Entries(entries.windows.copy(), entries.results.copy())
        for messages in (changed.windows[:, len(radices) + offset], changed.results[:, offset]):
            alone = [messages if k == offset else 0 for k in range(offsets)]
            messages[:] = np.where(messages > 0, by_digits[*digits.T, *alone, output], messages)
        if changed.is_consistent():
            return changed
    return entries


def _unmarked(space: CellularSpace, entries: _Entries) -> tuple[_Entries, list[int]]:
    """Let each empty slot read as 0, and list those that the rule must still tell from a 0."""
    marked = []
    for number, slot in enumerate(space.input_slots):
        if not slot.may_be_empty:
            continue
        values, unmarked = slot.array.alphabet.values, replace(entries, windows=entries.windows + 0)
        if 0 in values:
            unmarked.windows[entries.windows[:, number] == len(values), number] = values.index(0)
        if 0 in values and unmarked.is_consistent():
            entries = unmarked
        else:
            marked.append(number)
    return entries, marked


def _written(sweep: Sweep, entries: _Entries, marked: list[int]) -> Substrate:
    space, writer, count = sweep.space, AutomatonWriter(sweep.space), len(sweep.space.input_slots)
    window: dict[str, tuple[Port, Ints]] = {}

    def read(port: Port, values: Ints) -> None:
        window.setdefault(str(port), (port, values))

    for number, slot in enumerate(space.input_slots):
        digits, alphabet = entries.windows[:, number], slot.array.alphabet
        read(Port(slot.read, slot.guard), alphabet.decoded(digits) * (digits < len(alphabet)))
        if number in marked:
            read(Port(slot.guard), 1 * (digits < len(alphabet)))
    results: dict[Array, Ints] = {}
    for number, offset in enumerate(sweep.offsets):
        received, sent = entries.windows[:, count + number], entries.results[:, number]
        if top := max(received.max(initial=0), sent.max(initial=0)):
            results[state := writer.register(f"state {len(results) + 1}", int(top) + 1)] = sent
            read(Port(writer.beside(state, offset)), received)
    holders = []
    for number, slot in enumerate(space.output_slots):
        codes, alphabet = entries.results[:, len(sweep.offsets) + number], slot.array.alphabet
        # An output that is also a message needs no register of its own.
        twins = (
            array
            for array, other in results.items()
            if array.alphabet.values == alphabet.values == range(len(alphabet))
            and _Entries(
                np.tile(entries.windows, (2, 1)), np.append(codes, other)[:, None]
            ).is_consistent()
        )
        if (holder := next(twins, None)) is None:
            holder = writer.register(f"answer {number + 1}", alphabet.letters or alphabet.values)
        results[holder] = np.maximum(codes, results.get(holder, codes))
        holders.append(holder)
    ports, columns = zip(*window.values(), strict=True)
    windows = np.array(columns)
    # Smooth registers go first, since a net may take one as a hint for the next.
    for array in sorted(results, key=lambda array: _quadratic_residual(windows, results[array])):
        is_known = results[array] != _UNKNOWN
        writer.tabulate(array, ports, windows[:, is_known], results[array][is_known])
    return writer.read_from(holders)


def _quadratic_residual(windows: Ints, results: Ints) -> float:
    """Return the mean squared error of a quadratic fit to the known results."""
    values = results[results != _UNKNOWN]
    points = np.column_stack([windows.T[results != _UNKNOWN], np.ones(len(values))])
    terms = (points[:, :, None] * points[:, None]).reshape(len(points), points.shape[1] ** 2)
    errors = values - terms @ np.linalg.lstsq(terms, values)[0]
    return float(np.square(errors).sum()) / max(len(values), 1)

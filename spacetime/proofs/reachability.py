"""A superset of the windows that occur, on any input of any size: an inductive invariant.

Start from nothing. A window may occur if each register that it reads is 0 (as at the edges and at
the start), or holds a value that one of that register's own possible windows gives. Where the two
windows share an element, as neighbours share a broadcast digit, they must agree on it.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from operator import and_, or_

import numpy as np

from spacetime.automata.windows import every_window, is_readable, values_on
from spacetime.core import limits
from spacetime.core.notation.arrays import Read
from spacetime.core.notation.expressions import Expr
from spacetime.core.notation.indexing import linear_form
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Port, Recurrence
from spacetime.core.types import Bools, Ints
from spacetime.proofs.edges import EdgeCase


def reachable_windows(
    program: Program, edges: Mapping[str, Sequence[EdgeCase]]
) -> dict[str, Bools]:
    """By recurrence, a flag for each window of its table. Those too wide to list are left out.

    A recurrence without `edges` is taken to read 0 at any port, beside any markers.
    """
    registers = {r.name: r for r in program.recurrences if r.window_count <= limits.WINDOWS}
    windows = {name: every_window(r) for name, r in registers.items()}
    values = {name: values_on(r, windows[name]) for name, r in registers.items()}
    valid = {name: r.array.alphabet.holds(values[name]) for name, r in registers.items()}
    readable = {name: is_readable(r, windows[name]) for name, r in registers.items()}

    links: dict[str, list[tuple[str, int, Ints, Ints]]] = {name: [] for name in registers}
    for name, reader in registers.items():
        for number, port in enumerate(reader.ports):
            if port.read is not None and (source := registers.get(port.read.array.name)):
                shared = list(_shared_ports(program, reader, port.read, source))
                ours = windows[name][[number, *(mine for mine, _ in shared)]]
                theirs = np.vstack(
                    [values[source.name], windows[source.name][[k for _, k in shared]]]
                )
                links[name].append((source.name, number, *_keys(ours, theirs)))

    reached = {name: np.zeros_like(flags) for name, flags in readable.items()}
    stale = set(registers)
    while stale:
        grown = set()
        for name in stale:
            reader = registers[name]
            ports = zip(reader.ports, windows[name], strict=True)
            held = [port.alphabet.holds(column) for port, column in ports]
            for origin, number, ours, theirs in links[name]:
                held[number] = np.isin(ours, theirs[reached[origin] & valid[origin]])
            possible = readable[name] & _fits(reader, windows[name], held, edges.get(name))
            if (possible != reached[name]).any():
                reached[name] = possible
                grown.add(name)
        stale = {name for name in registers if any(link[0] in grown for link in links[name])}
    return reached


def _fits(
    reader: Recurrence, windows: Ints, held: list[Bools], cases: Sequence[EdgeCase] | None
) -> Bools:
    """Whether each window suits some case, given whether each port's array can hold its value."""
    is_zero, everywhere = windows == 0, np.ones(windows.shape[1], bool)
    if cases is None:
        return np.asarray(reduce(and_, map(or_, is_zero, held), everywhere))
    live = [
        ~zero if port.read is None else values | (zero & port.read.previous)
        for port, zero, values in zip(reader.ports, is_zero, held, strict=True)
    ]
    fits = (
        reduce(and_, (live[k] if flag else is_zero[k] for k, flag in enumerate(case)), everywhere)
        for case in cases
    )
    return np.asarray(reduce(or_, fits, ~everywhere))


def _keys(ours: Ints, theirs: Ints) -> tuple[Ints, Ints]:
    """A number for each column, the same where the columns are; -1 for theirs out of our range."""
    low, shape = ours.min(1, keepdims=True), np.ptp(ours, axis=1) + 1
    inside = ((theirs >= low) & (theirs - low < shape[:, None])).all(0)
    numbers = [
        np.ravel_multi_index(tuple(side - low), shape, mode="clip") for side in (ours, theirs)
    ]
    return np.asarray(numbers[0]), np.where(inside, numbers[1], -1)


def _shared_ports(
    program: Program, reader: Recurrence, read: Read, source: Recurrence
) -> Iterator[tuple[int, int]]:
    """Ports of the reader, and of the element that it reads, that always hold the same value."""
    there = dict(zip(source.indices, read.args, strict=True))
    ours = {_identity(port): number for number, port in enumerate(reader.ports)}
    inputs = {array.name for array in program.signature.inputs}
    for number, port in enumerate(source.ports):
        never_changes = port.read is None or (
            port.read.array.name in inputs and not port.read.previous
        )
        moved = _identity(Port(port.source.substitute(there), port.guard.substitute(there)))
        if moved in ours and (never_changes or not read.previous):
            yield ours[moved], number


def _identity(port: Port) -> str:
    def plain(part: Expr) -> object:
        form = linear_form(part, {})
        return (form[0], sorted(form[1].items())) if form else part

    if port.read is None:
        return str(port.source)
    return str(
        (port.read.array.name, port.read.previous, list(map(plain, port.read.args)), port.guard)
    )

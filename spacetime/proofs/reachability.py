"""A superset of the windows that occur, on any input of any size: an inductive invariant.

Start from nothing. A window may occur if each register that it reads is 0 (as at the edges and at
the start), or holds a value that one of that register's own possible windows gives. Where the two
windows share an element, as neighbours share a broadcast digit, they must agree on it.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial, reduce
from operator import and_, or_
from typing import NamedTuple

import numpy as np

from spacetime.automata.windows import every_window, is_readable, values_on
from spacetime.core import limits
from spacetime.core.notation.arrays import Read
from spacetime.core.notation.expressions import Expr
from spacetime.core.notation.indexing import linear_form
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Port, Recurrence
from spacetime.core.types import Bools, Ints
from spacetime.proofs.kinds import EdgeCase
from spacetime.proofs.pools import Inference, Pools, close_pools, filled


class _Link(NamedTuple):
    """A port that reads a register. A *key* numbers its value and the elements that both share."""

    reader: str
    port: int
    source: str
    wanted: Ints
    """The key of each of the reader's windows."""
    given: Ints
    """The key of each of the source's windows."""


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

    links = []
    for name, reader in registers.items():
        for number, port in enumerate(reader.ports):
            if port.read is not None and (source := registers.get(port.read.array.name)):
                shared = list(_shared_ports(program, reader, port.read, source))
                ours = windows[name][[number, *(mine for mine, _ in shared)]]
                theirs = np.vstack(
                    [values[source.name], windows[source.name][[k for _, k in shared]]]
                )
                links.append(_Link(name, number, source.name, *_keys(ours, theirs)))

    reached: dict[str, Bools] = {}

    def keys_given(name: str, pools: Pools) -> Pools:
        """Note the register's possible windows, and return the keys that they give its readers."""
        reader = registers[name]
        ports = zip(reader.ports, windows[name], strict=True)
        held = [port.alphabet.holds(column) for port, column in ports]
        for number, link in enumerate(links):
            if link.reader == name:
                held[link.port] = np.isin(link.wanted, pools[number]["key"])
        reached[name] = readable[name] & _fits(reader, windows[name], held, edges.get(name))
        return {
            number: {"key": np.unique(link.given[reached[name] & valid[name]])}
            for number, link in enumerate(links)
            if link.source == name
        }

    inferences = [
        Inference([k for k, x in enumerate(links) if x.reader == name], partial(keys_given, name))
        for name in registers
    ]
    close_pools(dict.fromkeys(range(len(links)), filled(["key"], 0, 0)), inferences)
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
    """Number the columns, equal ones alike. A column of `theirs` outside `ours`' range gets -1."""
    low, shape = ours.min(1, keepdims=True), np.ptp(ours, axis=1) + 1
    inside = ((theirs >= low) & (theirs - low < shape[:, None])).all(0)
    numbers = [
        np.ravel_multi_index(tuple(side - low), shape, mode="clip") for side in (ours, theirs)
    ]
    return np.asarray(numbers[0]), np.where(inside, numbers[1], -1)


def _shared_ports(
    program: Program, reader: Recurrence, read: Read, source: Recurrence
) -> Iterator[tuple[int, int]]:
    """Yield pairs of ports, the reader's and its source's, that always hold the same value."""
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

"""A task laid out at given sizes: where every element lies, and which copy each step reads."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from spacetime.core.notation.arrays import Array
from spacetime.core.notation.dataflow import CONSTANTS, Dataflow, levels
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.notation.signatures import Signature
from spacetime.core.space.copies import Copies
from spacetime.core.space.encodings import Encoding
from spacetime.core.types import Ints, Sizes


class Geometry:
    """An encoding at given sizes. `known` has any arrays' copies that are already worked out."""

    def __init__(
        self,
        signature: Signature,
        encoding: Encoding,
        sizes: Sizes,
        known: Mapping[str, Copies] | None = None,
    ) -> None:
        self.signature, self.encoding, self.sizes = signature, encoding, sizes
        self.shape = encoding.shape(sizes)
        self._copies = dict(known or {})

    def copies(self, array: Array) -> Copies:
        if array.name not in self._copies:
            is_output = any(array.name == output.name for output in self.signature.outputs)
            self._copies[array.name] = self.encoding.copies(array, self.sizes, first_only=is_output)
        return self._copies[array.name]

    def first_missing(self, arrays: Sequence[Array]) -> str | None:
        for array in arrays:
            if len(missing := self.copies(array).missing):
                return array.element(int(missing[0]), self.sizes)
        return None

    def distance(self, source: Ints, target: Ints) -> Ints:
        return self.encoding.spacetime.distance(source, target, self.sizes)

    def offset(self, source: Ints, target: Ints) -> Ints:
        return self.encoding.lattice.offset(source, target, self.sizes)


class Wiring:
    """The dataflow on the lattice. Its nodes are copies, and each reads the nearest copies.

    Nodes are numbered as in `Dataflow`: the constants, each array's span, then all of that again
    for the previous tick.
    """

    def __init__(self, dataflow: Dataflow, geometry: Geometry) -> None:
        self.dataflow, self.geometry, self.program = dataflow, geometry, dataflow.program
        hosts = {r.name: r.host for r in self.program.registers}
        self.copies = {a.name: geometry.copies(hosts.get(a.name) or a) for a in self.program.arrays}
        self.spans: dict[str, slice] = {}
        self.count = CONSTANTS
        for name, copies in self.copies.items():
            self.spans[name] = slice(self.count, self.count + len(copies))
            self.count += len(copies)
        nowhere = np.zeros((CONSTANTS, len(geometry.shape)), np.int64)
        self.cells = np.concatenate([nowhere, *(copies.cells for copies in self.copies.values())])
        self.elements = np.concatenate(
            [np.arange(CONSTANTS)]
            + [copies.elements + dataflow.spans[name].start for name, copies in self.copies.items()]
        )
        self.sources = {r.name: self._sources(r) for r in self.program.recurrences}

    def _sources(self, recurrence: Recurrence) -> Ints:
        own, dataflow = self.copies[recurrence.name], self.dataflow
        sources = dataflow.sources[recurrence.name][:, own.elements]
        for row, port in zip(sources, recurrence.ports, strict=True):
            if port.read is not None:
                name, live = port.read.array.name, np.flatnonzero(row)
                elements = row[live] % dataflow.count - dataflow.spans[name].start
                copy = self.copies[name].nearest(elements, own.cells[live])
                start = self.spans[name].start + self.count * port.read.previous
                row[live] = np.where(copy < 0, 0, start + copy)
        return sources

    def members(self, recurrence: Recurrence) -> Ints:
        """(1 + ports, steps): the copy written, then those read, or itself where none is."""
        own, sources = np.r_[self.spans[recurrence.name]], self.sources[recurrence.name]
        return np.vstack([own, np.where(sources < CONSTANTS, own, sources % self.count)])

    @cached_property
    def offsets(self) -> set[tuple[int, ...]]:
        found: set[tuple[int, ...]] = set()
        for recurrence in self.program.recurrences:
            cells = self.cells[self.members(recurrence)]
            moves = self.geometry.offset(cells[0], cells[1:])
            changes = np.diff(moves, axis=1, prepend=moves[:, :1] + 1).any(-1)
            found.update(map(tuple, moves[changes].tolist()))
        return found

    def out_of_reach(self) -> set[tuple[int, ...]]:
        """Return the offsets of the reads that the adjacency does not allow."""
        spacetime, sizes = self.geometry.encoding.spacetime, self.geometry.sizes
        if not spacetime.is_mapped:
            return spacetime.out_of_reach(self.offsets, sizes)
        graph, found = spacetime.at(sizes), set[tuple[int, ...]]()
        for recurrence in self.program.recurrences:
            own, *others = self.cells[self.members(recurrence)]
            for cells in others:
                is_far = ~graph.reads(graph.numbers(own), graph.numbers(cells))
                found.update(map(tuple, (cells - own)[is_far].tolist()))
        return found

    def is_immediate(self, sources: Ints, readers: Ints) -> Ints:
        """Whether each source is decided before its reader, in the same cell and tick."""
        same_cell = (self.cells[sources % self.count] == self.cells[readers]).all(-1)
        return np.asarray((sources < self._starts[readers]) & same_cell)

    @cached_property
    def _starts(self) -> Ints:
        spans = self.spans.values()
        return np.repeat(
            [0, *(s.start for s in spans)], [CONSTANTS, *map(len, self.copies.values())]
        )

    @cached_property
    def depth(self) -> int:
        """The ticks that one step of the recurrences takes. Reading a neighbour takes one."""
        registers = self.program.registers
        if not registers:
            return 0
        tails, heads = [], []
        for register in registers:
            sources = self.sources[register.name]
            moving = (sources >= self.spans[registers[0].name].start) & (sources < self.count)
            tails.append(sources[moving])
            heads.append(np.nonzero(moving)[1] + self.spans[register.name].start)
        tail, head = np.concatenate(tails), np.concatenate(heads)
        return int(levels(self.count, tail, head, 1 - self.is_immediate(tail, head)).max()) + 1

    @property
    def ticks(self) -> int:
        return self.depth * self.program.step_count(self.geometry.sizes)

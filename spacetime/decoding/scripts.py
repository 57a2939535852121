"""What a decoder is given and what it writes, in order, with what each written symbol reads."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import product

import numpy as np

from spacetime.analysis.geometry import Geometry
from spacetime.analysis.next_symbol.distances import Order, output_cells, writing_order
from spacetime.core import limits
from spacetime.core.mutation import uniform_rows
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.dataflow import levels
from spacetime.core.notation.signatures import unflatten
from spacetime.core.pictures import varied_rows
from spacetime.core.space.encodings import Encoding
from spacetime.core.tasks import Task
from spacetime.core.types import Bools, Ints, Sizes
from spacetime.problems.functions import is_partial

NOTHING = -1
_PROBE, _BASES = 12, 64


@dataclass(frozen=True)
class Script:
    """The symbols of a problem at given sizes: first those `given`, then those to be written."""

    given: Ints
    """Which of the writer's `given_codes` each of the first is."""
    arrays: Ints
    """Each symbol's array, by its place in the writer's list."""
    cells: Ints
    """(symbols, axes). If there are several ticks, the last axis counts them."""
    reads: Ints
    """(written symbols, most reads): earlier symbols, or `NOTHING`."""
    markers: Ints
    """For each written symbol, the bits of the markers that hold there."""

    def stages(self) -> list[Ints]:
        """Return the written symbols in groups, each of which reads only earlier groups."""
        reader, port = np.nonzero(self.reads >= len(self.given))
        level = levels(len(self.reads), self.reads[reader, port] - len(self.given), reader)
        order = np.argsort(level, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(level[order])) + 1) if len(order) else []


class ScriptWriter(ABC):
    supervision: str
    arrays: list[Array]
    """Those that are given, and then those that are written. All are finite."""
    given_arrays: int
    marker_counts: list[int]

    def __init__(self, task: Task, encoding: Encoding) -> None:
        self.task, self.signature, self.encoding = task, task.signature, encoding
        self.repeats_inputs = False
        """Whether an input has a token in every cell that holds it, and not only in the first."""

    @abstractmethod
    def script(self, sizes: Sizes) -> Script: ...

    @abstractmethod
    def given_codes(self, sizes: Sizes, inputs: Ints) -> Ints:
        """Return the codes (problems, given symbols) of these inputs (problems, symbols)."""

    @abstractmethod
    def written(
        self,
        sizes: Sizes,
        inputs: Ints,
        outputs: Ints | None,
        is_scrambled: Bools,
        rng: np.random.Generator,
    ) -> tuple[Ints, Ints]:
        """Return the codes to feed and to predict (problems, written). `NOTHING` has no label."""

    @abstractmethod
    def outputs(self, sizes: Sizes, inputs: Ints, codes: Ints) -> Ints:
        """Return the answers (problems, symbols), given the codes that were written."""

    def _given(self, geometry: Geometry) -> tuple[Ints, Ints, Ints, Ints]:
        """Return each input token's symbol, array and cell, and the token of each input's copy."""
        copies = [geometry.copies(array) for array in self.signature.inputs]
        starts = np.cumsum([0, *(a.count(geometry.sizes) for a in self.signature.inputs)])
        symbols = np.concatenate([c.elements + k for c, k in zip(copies, starts, strict=False)])
        arrays = np.repeat(np.arange(len(copies)), list(map(len, copies)))
        kept = tokens = np.arange(len(symbols))
        if not self.repeats_inputs:
            _, kept, tokens = np.unique(symbols, return_index=True, return_inverse=True)
        return symbols[kept], arrays[kept], np.vstack([c.cells for c in copies])[kept], tokens


class AnswerWriter(ScriptWriter):
    """The answer alone. A symbol reads the inputs and the earlier outputs within the radius."""

    supervision = "answers"

    def __init__(self, task: Task, encoding: Encoding, order: Order, radius: int) -> None:
        super().__init__(task, encoding)
        self.order, self.arrays = order, list(self.signature.arrays)
        self.given_arrays, self.marker_counts = len(self.signature.inputs), [0] * len(self.arrays)
        axes, self.radius = len(encoding.shape(self.signature.equal_sizes(1))), radius
        limits.require((2 * radius + 1) ** axes, limits.MASKED_READS, "cells within the radius")
        self.offsets = self.input_offsets = np.array(
            [*product(range(-radius, radius + 1), repeat=axes)]
        )
        is_total = task.examples is None and not is_partial(task)
        if is_total and radius and not encoding.spacetime.is_mapped:
            self.input_offsets = self._useful_offsets(_PROBE if axes == 1 else 6)

    def _useful_offsets(self, size: int) -> Ints:
        """Return the offsets at which an input was seen to move the symbol or one it reads."""
        signature, rng = self.signature, np.random.default_rng(0)
        script = self.script(sizes := signature.equal_sizes(max(size, self.offsets.max() + 2)))
        geometry, count = Geometry(signature, self.encoding, sizes), len(script.given)
        bases = varied_rows(signature, sizes, _BASES, rng)
        answers, moved = self.task.answers(sizes, bases), []
        for place in range(bases.shape[1]):
            noise = uniform_rows(signature, sizes, _BASES, rng)
            changed = np.where(np.arange(bases.shape[1]) == place, noise, bases)
            moved.append((self.task.answers(sizes, changed) != answers).any(0))
        moves = np.array(moved)[:, writing_order(geometry, self.order)]
        useful = []
        for symbol, reads in enumerate(script.reads):
            near = [symbol, *(reads[reads >= count] - count)]
            for token in reads[(reads >= 0) & (reads < count)]:
                if moves[script.given[token], near].any():
                    useful.append(
                        geometry.offset(script.cells[count + symbol], script.cells[token])
                    )
        is_broadcast = sum(len(geometry.copies(a)) for a in signature.inputs) > bases.shape[1]
        return self.offsets if is_broadcast or not useful else np.unique(useful, axis=0)

    def script(self, sizes: Sizes) -> Script:
        signature, geometry = self.signature, Geometry(self.signature, self.encoding, sizes)
        given, arrays, cells, tokens = self._given(geometry)
        order = writing_order(geometry, self.order)
        own, counts = output_cells(geometry)[order], [a.count(sizes) for a in signature.outputs]
        copies = np.vstack([geometry.copies(array).cells for array in signature.inputs])
        inputs = _held_in(geometry, copies, self._around(geometry, own, self.input_offsets))
        earlier = _held_in(geometry, own, self._around(geometry, own, self.offsets))
        is_earlier = (earlier >= 0) & (earlier < np.arange(len(own))[:, None])
        reads = np.hstack(
            [
                np.append(tokens, NOTHING)[inputs],
                np.where(is_earlier, earlier + len(given), NOTHING),
            ]
        )
        kinds = np.repeat(np.arange(len(counts)) + len(signature.inputs), counts)[order]
        return Script(
            given, np.append(arrays, kinds), np.vstack([cells, own]), packed(reads), 0 * kinds
        )

    def _around(self, geometry: Geometry, cells: Ints, offsets: Ints) -> Ints:
        """Return the numbers of the cells that each of these sees, or -1: (cells, most)."""
        spacetime = self.encoding.spacetime
        graph = spacetime.at(geometry.sizes)
        if spacetime.is_mapped:
            return graph.within(graph.numbers(cells), self.radius)
        there = [graph.at_offset(tuple(offset)) for offset in offsets.tolist()]
        return np.array(there).reshape(len(offsets), graph.count).T[graph.numbers(cells)]

    def given_codes(self, sizes: Sizes, inputs: Ints) -> Ints:
        arrays = self.signature.inputs
        parts = zip(arrays, unflatten(inputs, arrays, sizes), strict=True)
        return np.hstack(
            [a.alphabet.codes(v.reshape(len(inputs), a.count(sizes))) for a, v in parts]
        )

    def _order(self, sizes: Sizes) -> Ints:
        return writing_order(Geometry(self.signature, self.encoding, sizes), self.order)

    def written(
        self,
        sizes: Sizes,
        inputs: Ints,
        outputs: Ints | None,
        is_scrambled: Bools,
        rng: np.random.Generator,
    ) -> tuple[Ints, Ints]:
        outputs = self.task.answers(sizes, inputs) if outputs is None else outputs
        codes = self.signature.output_codes(sizes, outputs)[:, self._order(sizes)]
        return codes, codes

    def outputs(self, sizes: Sizes, inputs: Ints, codes: Ints) -> Ints:
        return self.signature.output_values(sizes, codes[:, np.argsort(self._order(sizes))])


def _held_in(geometry: Geometry, held: Ints, wanted: Ints) -> Ints:
    """Return, for each row of cells' numbers, the numbers of those `held` there, or `NOTHING`."""
    shape = tuple(np.maximum(geometry.shape, 1))
    order = np.argsort(numbers := np.ravel_multi_index(tuple(held.T), shape), kind="stable")
    first, end = (np.searchsorted(numbers[order], wanted, side) for side in ("left", "right"))
    places = first[..., None] + np.arange((end - first).max(initial=0))
    found = np.where(
        places < end[..., None], np.append(order, 0)[places.clip(max=len(order))], NOTHING
    )
    return found.reshape(len(wanted), found[:1].size)


def packed(reads: Ints) -> Ints:
    """Return each row's distinct reads in order, after its `NOTHING`s, in as few columns as do."""
    reads = np.sort(reads, 1)
    reads[:, 1:][reads[:, 1:] == reads[:, :-1]] = NOTHING
    return np.sort(reads, 1)[:, reads.shape[1] - (reads >= 0).sum(1).max(initial=0) :]

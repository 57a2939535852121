"""From a script to tokens, position ids and what each token sees.

A symbol that is written takes two tokens: a *query*, which names its array and sees what it reads,
and then its value, which sees only itself. So at any depth, a step depends on its reads alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from spacetime.core.errors import SpacetimeError
from spacetime.core.types import Bools, Ints, Sizes
from spacetime.decoding.scripts import NOTHING, Script, ScriptWriter

PADDING = 0
_PROBES, _STEEPEST, _MOST_KEPT = (3, 5, 7), 5, 64


@dataclass(frozen=True)
class TokenLine:
    """A script as one line of tokens."""

    sizes: Sizes
    script: Script
    bases: Ints
    """Each token's id, to which a value adds its code."""
    counts: Ints
    """For each written symbol, its number of codes."""
    position_ids: Ints
    queries: Ints
    """Where each written symbol's query stands. Its value follows it."""
    sees: Ints
    """(written symbols, most reads): the tokens that each query sees, or `NOTHING`."""

    def input_ids(self, given: Ints, written: Ints) -> Ints:
        """Return (problems, tokens), from the codes of the input symbols and the written ones."""
        ids = np.tile(self.bases, (len(given), 1))
        ids[:, : len(self.script.given)] += given[:, self.script.given]
        ids[:, self.queries + 1] += written
        return ids

    def seen_pairs(self) -> Ints:
        """Return (2, reads): each query, over an earlier token that it sees under a local mask."""
        row, port = np.nonzero(self.sees >= 0)
        return np.array([self.queries[row], self.sees[row, port]])

    def excerpt(self, symbols: Ints, others: Sequence[int] = ()) -> tuple[Ints, Ints]:
        """Return these symbols' queries, all that those see, and `others`; and their seen pairs."""
        queries, sees = self.queries[symbols], self.sees[symbols]
        row, port = np.nonzero(sees >= 0)
        tokens = np.unique([*queries, *sees[row, port], *others])
        return tokens, np.searchsorted(tokens, np.array([queries[row], sees[row, port]]))

    def mask(self, *, is_local: bool) -> Bools:
        return visibility(len(self.bases), self.seen_pairs() if is_local else None)


def visibility(tokens: int, seen_pairs: Ints | None) -> Bools:
    """Return which tokens each token sees: itself and its pairs, or with none, all before it."""
    if seen_pairs is None:
        return np.tri(tokens, dtype=bool)
    allowed = np.eye(tokens, dtype=bool)
    allowed[tuple(seen_pairs)] = True
    return allowed


class Tokeniser:
    """A position id is `stride` times a weighted sum of the token's cell, plus its slot there.

    Under a neighbourhood map a step's reads lie ever farther away. A cell then counts only by its
    *colour*, which is its coordinates modulo `period`, and a query's position tells its own apart.
    """

    def __init__(self, writer: ScriptWriter, *, has_plain_positions: bool) -> None:
        self.writer, self.has_plain_positions = writer, has_plain_positions
        self.codes = np.array([len(array.alphabet) for array in writer.arrays])
        is_written = np.arange(len(self.codes)) >= writer.given_arrays
        queries = is_written << np.array(writer.marker_counts)
        starts = np.cumsum([PADDING + 1, *self.codes, *queries])
        self.values, self.queries = starts[:-1].reshape(2, -1)
        self.size, self._lines = int(starts[-1]), dict[str, TokenLine]()
        self.period = self._period() if writer.encoding.spacetime.is_mapped else None
        self.weights = self._weights()
        scripts = self._probes()
        self.crowds = np.ones(len(self.codes), np.int64)
        for script in scripts:
            np.maximum.at(self.crowds, script.arrays, _ranks(script) + 1)
        self.slots = np.cumsum([0, *(self.crowds * (1 + is_written))])
        self.stride = int(self.slots[-1])

    def _probes(self) -> list[Script]:
        signature = self.writer.signature
        is_wide = any(len(array.shape) > 1 for array in signature.inputs)
        return [self.writer.script(signature.equal_sizes(n)) for n in _PROBES[: 3 - is_wide]]

    def _period(self) -> int | None:
        """Return the least period at which a step's reads differ in colour, if there is one."""
        scripts, axes = self._probes(), self._axes
        for period in range(1, _STEEPEST + 1):
            coloured = (_coloured(script, axes, period) for script in scripts)
            if all(_has_distinct_reads(script) for script in coloured):
                return period
        return None

    @property
    def _axes(self) -> int:
        return len(self.writer.encoding.shape(self.writer.signature.equal_sizes(1)))

    def _weights(self) -> Ints:
        """Return the smallest weights that tell a step's reads apart, alike at every size."""
        if self.period:  # the last weight is that of the tick, where there are several
            colours = np.append(
                self.period ** np.arange(self._axes), self.period ** (2 * self._axes)
            )
            return colours[: self._probes()[0].cells.shape[1]]
        for self.writer.repeats_inputs in (False, True):
            scripts = self._probes()
            axes = scripts[0].cells.shape[1]
            for weights in sorted(product(range(axes == 1, _STEEPEST + 1), repeat=axes), key=sum):
                seen = [_relative(script, np.array(weights)) for script in scripts]
                if None not in seen and (seen[-1] == seen[-2] or len(seen) < len(_PROBES)):
                    return np.array(weights)
        self.writer.repeats_inputs = False  # the layout is not local, so nothing can be alike
        return (2 * _STEEPEST) ** np.arange(axes)[::-1]

    def line(self, sizes: Sizes) -> TokenLine:
        if str(sizes) not in self._lines:
            if len(self._lines) == _MOST_KEPT:
                self._lines.pop(next(iter(self._lines)))
            self._lines[str(sizes)] = self._line(sizes, self.writer.script(sizes))
        return self._lines[str(sizes)]

    @property
    def kept_sizes(self) -> list[Sizes]:
        """The sizes whose lines were made last, the latest first."""
        return [line.sizes for line in reversed(self._lines.values())]

    def _line(self, sizes: Sizes, script: Script) -> TokenLine:
        given, kinds, ranks = len(script.given), script.arrays, _ranks(script)
        if (ranks >= self.crowds[kinds]).any():
            raise SpacetimeError(
                f"{self.writer.encoding.name} crowds ever more symbols into a cell"
            )
        queries = given + 2 * np.arange(len(kinds) - given)
        places = np.append(np.arange(given), queries + 1)
        bases, positions = np.zeros((2, given + 2 * len(queries)), np.int64)
        bases[places], bases[queries] = (
            self.values[kinds],
            self.queries[kinds[given:]] + script.markers,
        )
        cells = _coloured(script, self._axes, self.period).cells if self.period else script.cells
        positions[places] = self.stride * (cells @ self.weights) + self.slots[kinds] + ranks
        positions[queries] = positions[queries + 1] + self.crowds[kinds[given:]]
        if self.period:
            colours = cells[given:, : self._axes] @ self.weights[: self._axes]
            positions[queries] += self.stride * (self.period**self._axes - 1) * colours
        if self.has_plain_positions:
            positions = np.arange(len(bases))
        sees = np.append(places, NOTHING)[script.reads]
        return TokenLine(sizes, script, bases, self.codes[kinds[given:]], positions, queries, sees)


def _coloured(script: Script, axes: int, period: int) -> Script:
    cells = np.column_stack([script.cells[:, :axes] % period, script.cells[:, axes:]])
    return replace(script, cells=cells)


def _has_distinct_reads(script: Script) -> bool:
    """Return whether no step reads two symbols of one array in cells that look alike."""
    row, port = np.nonzero(script.reads >= 0)
    read = script.reads[row, port]
    return len(np.unique([row, script.arrays[read], *script.cells[read].T], axis=1).T) == len(row)


def _ranks(script: Script) -> Ints:
    """Return how many earlier symbols of its array each symbol's cell has."""
    group = np.unique(np.column_stack([script.arrays, script.cells]), axis=0, return_inverse=True)[
        1
    ]
    order, ranks = np.argsort(group, kind="stable"), np.zeros(len(group), np.int64)
    ranks[order] = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    return ranks


def _relative(script: Script, weights: Ints) -> frozenset[tuple[int, ...]] | None:
    """Return every read as its query sees it, or None if two reads of one step look alike."""
    row, port = np.nonzero(script.reads >= 0)
    reader, read, sums = len(script.given) + row, script.reads[row, port], script.cells @ weights
    looks = [
        script.arrays[reader],
        script.arrays[read],
        _ranks(script)[read],
        sums[read] - sums[reader],
    ]
    if np.unique([reader, *looks], axis=1).shape[1] < len(reader):
        return None
    # Reads that move with the step must not be taken for each other at an edge either.
    moves = np.unique([*looks, *(script.cells[read] - script.cells[reader]).T], axis=1)
    written = moves[:4, moves[1] >= script.arrays[len(script.given) :].min(initial=1 << 30)]
    if np.unique(written, axis=1).shape[1] < written.shape[1]:
        return None
    return frozenset(map(tuple, np.transpose(looks).tolist()))

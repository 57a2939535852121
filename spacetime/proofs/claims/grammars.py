"""Prove that a rule learned on a chart accepts just the words of a grammar.

The grammar is turned into a trellis of its own, and the two are run side by side. The rows of a
chart are followed through their *runs*: the states of a few neighbouring cells.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from spacetime.core import limits
from spacetime.core.errors import TooLargeError
from spacetime.core.notation.programs import Program
from spacetime.core.types import Ints
from spacetime.grammar.bracketed import grammar_to_pushdown
from spacetime.grammar.linear import is_linear, linear_to_trellis
from spacetime.grammar.reading import Grammar
from spacetime.grammar.trellis import Numbering, Trellis
from spacetime.proofs.checker.fields import NotCheckedError, Untrusted
from spacetime.proofs.checker.positions import Point, SizeValues, cases, is_always
from spacetime.proofs.checker.rules import PlainPort, read_rule
from spacetime.proofs.claims.exporting import NoCertificateError, parted, rule_to_data

_HERE, _LEFT, _BELOW = (0, 0), (0, -1), (1, 0)
_WIDEST, _END = 5, -1
_NO_CHART = "the model is not one sweep over a chart"


def prove_grammar(program: Program, grammar: Grammar) -> str:
    """Return what was shown of every word but the empty one, or raise `NoCertificateError`."""
    chart, why = _ChartRule(program), "the grammar is not linear, nor are its rules bracketed"
    for trellis in grammar_to_trellises(grammar):
        why = "the grammar's trellis and the model's may disagree, on states that may never occur"
        with suppress(TooLargeError):
            for width in range(1, _WIDEST + 1):
                if count := _SideBySide(chart, trellis).closed_runs(width):
                    return (
                        f"the model and the grammar's own trellis automaton are run side by side: "
                        f"{count:,} runs of width {width} are closed under a step, and wherever "
                        "a word ends the answers agree"
                    )
    raise NoCertificateError(why)


def grammar_to_trellises(grammar: Grammar) -> Iterator[Trellis]:
    with suppress(TooLargeError):
        if pushdown := grammar_to_pushdown(grammar):
            yield pushdown.trellis()
    with suppress(TooLargeError):
        if is_linear(grammar):
            yield linear_to_trellis(grammar)


class _ChartRule:
    """A program in which cell (i, i) holds symbol i, and others read the cells left and below.

    The checker's reasoning about positions shows that this is so at every size.
    """

    def __init__(self, program: Program) -> None:
        self.registers, outputs = parted(program)
        self.names = [register.name for register in self.registers]
        signature = program.signature
        if program.uses_previous or not self.names or len(signature.arrays) != 2:
            raise NoCertificateError(_NO_CHART)
        (self.size,), (self.word,), (self.output,) = signature.sizes, signature.inputs, outputs
        data = {"sizes": {self.size: 1}} | rule_to_data(program, self.registers, outputs)
        try:
            self.rule = read_rule(Untrusted(data))
            self.wiring = [[self._wire(p) for p in own.ports] for own in self.rule.registers]
            (self.readout,) = cases(self._readout, self.rule.least, 0)
        except (ValueError, NotCheckedError):
            raise NoCertificateError(_NO_CHART) from None
        nothing = np.zeros((1, len(self.names)), np.int64)
        self.blank = self.step(nothing, nothing)
        sent = [w[0] for own in self.wiring for w in own if isinstance(w, tuple) and w[1] != _HERE]
        if self.blank[0, sent].any():
            raise NoCertificateError("the cells under the chart's diagonal do not stay quiet")

    def _wire(self, port: PlainPort) -> Any:
        """Return a register's number and offset, or else what the port gives on the diagonal."""

        def is_so(way: Any, sizes: SizeValues, cell: Point) -> bool:
            (i, j), n, source = cell, sizes[self.size], self.rule.source(port, sizes, cell)
            if isinstance(way, tuple):
                there = i + way[1][0], j + way[1][1]
                wanted: Any = all(0 <= k <= n for k in there) and (self.names[way[0]], there)
            else:
                wanted = i == j and i < n and ((self.word.name, (i,)) if way == "symbol" else 1)
            return bool(source == wanted)

        def holds(way: Any, sizes: SizeValues, cell: Point) -> bool:
            inside = all(0 <= k <= sizes[self.size] for k in cell)
            is_shaped = all(self.rule.has(name, sizes, cell) == inside for name in self.names)
            return is_shaped and (not inside or is_so(way, sizes, cell))

        ways: list[Any] = ["symbol", "flag"]
        if port.array in self.names:
            ways = [(self.names.index(port.array), offset) for offset in (_HERE, _LEFT, _BELOW)]
        for way in ways:
            if is_always(partial(holds, way), self.rule.least, 2):
                return way
        raise ValueError

    def _readout(self, sizes: SizeValues, _: Point) -> tuple[Any, ...]:
        """Return each port's constant, or the name of the register that it reads in the corner."""
        sources = [self.rule.source(port, sizes, (0,)) for port in self.rule.outputs[0].ports]
        if not all(isinstance(s, int) or s.point == (0, sizes[self.size]) for s in sources):
            raise ValueError
        return tuple(s if isinstance(s, int) else (self.names.index(s.array),) for s in sources)

    def step(self, left: Ints, below: Ints, symbols: Ints | None = None) -> Ints:
        """Return the registers of some cells (cells, registers), from those of their neighbours."""
        none, own = np.zeros(len(left), np.int64), dict[int, Ints]()
        given: dict[str, Ints] = {"symbol": none, "flag": none}
        if symbols is not None:
            given = {"symbol": self.word.alphabet.decoded(symbols), "flag": none + 1}
        for number, (register, wires) in enumerate(zip(self.registers, self.wiring, strict=True)):
            near: dict[Any, Any] = {_HERE: own, _LEFT: left.T, _BELOW: below.T}
            if any(isinstance(w, tuple) and w[1] == _HERE and w[0] not in own for w in wires):
                raise NoCertificateError("a register reads a later one in its own cell")
            window = [near[w[1]][w[0]] if isinstance(w, tuple) else given[w] for w in wires]
            own[number] = none + register.compute(window)
            if not np.isin(own[number], register.array.alphabet.values).all():
                raise NoCertificateError(f"{register.name} may leave its range")
        return np.column_stack(list(own.values()))

    def answers(self, corners: Ints) -> Ints:
        none = np.zeros(len(corners), np.int64)
        window = [corners[:, p[0]] if isinstance(p, tuple) else none + p for p in self.readout]
        return np.asarray(none + self.output.compute(window))


class _SideBySide:
    """A state is the trellis's two messages, and then the model's registers.

    The last column's spans end past the word. There the first is the true answer, and the second is
    `_END`. A word's corner is the last cell of some run, since more symbols can stand before it.
    """

    def __init__(self, chart: _ChartRule, trellis: Trellis) -> None:
        self.chart, self.trellis, self.states = chart, trellis, Numbering()

    def _numbered(self, rows: Ints) -> Ints:
        return np.array([self.states[tuple(row)] for row in rows.tolist()], np.int64)

    def closed_runs(self, width: int) -> int:
        """Return how many runs can occur, or 0 if one of them has a wrong answer."""
        count = len(self.trellis.leaves)
        limits.require((count + 1) ** width, limits.WINDOWS, "runs of cells")
        quiet = self.chart.blank.repeat(count, 0)
        leaves = np.hstack([self.trellis.leaves, self.chart.step(quiet, quiet, np.arange(count))])
        leaves = self._numbered(np.vstack([leaves, [0, _END, *self.chart.blank[0]]]))
        runs = leaves[np.indices((count,) * (width - 1) + (count + 1,)).reshape(width, -1).T]
        while (above := self._above(self._joined(runs))) is not None:
            if len(runs) == len(runs := np.unique(np.vstack([runs, above]), axis=0)):
                return len(runs)
        return 0

    def _joined(self, runs: Ints) -> Ints:
        """Return the runs that are one cell longer, of which both ends are among these."""
        first = runs[np.array(self.states.values)[runs[:, -1], 1] != _END]
        overlaps = np.pad(np.vstack([first[:, 1:], runs[:, :-1]]), ((0, 0), (0, 1)))
        ours, theirs = np.split(np.unique(overlaps, axis=0, return_inverse=True)[1], [len(first)])
        order = np.argsort(theirs)
        start, end = (np.searchsorted(theirs[order], ours, side) for side in ("left", "right"))
        limits.require(int((end - start).sum()), limits.WINDOWS, "runs of cells")
        rows = np.arange(len(first)).repeat(end - start)
        places = np.arange(len(rows)) - np.cumsum(end - start)[rows] + end[rows]
        return np.column_stack([first[rows], runs[order[places], -1]])

    def _above(self, runs: Ints) -> Ints | None:
        states, count = np.array(self.states.values), len(self.states.values)
        pairs, place = np.unique(runs[:, :-1] * count + runs[:, 1:], return_inverse=True)
        left, below = states[pairs // count], states[pairs % count]
        ends, own = below[:, 1] == _END, self.chart.step(left[:, 2:], below[:, 2:])
        theirs = self.trellis.moves[left[:, 0], below[:, 1]]
        theirs[ends, 0], theirs[ends, 1] = self.trellis.answers[left[ends, 0]], _END
        if (self.chart.answers(own[ends]) != theirs[ends, 0]).any():
            return None
        return self._numbered(np.hstack([theirs, own]))[place]

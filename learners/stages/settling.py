"""Settling: a cell stays open until its window decides its answer, and never changes again.

All the problems run together. A window settles its cell if every cell that has shown it had the
same answer. When one that was trusted meets another answer, the run starts again, and keeps what
it has seen. Cells that are still open at the fixed point take a default for their symbol.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import and_, or_

import numpy as np

from spacetime import Batch, Bools, Cell, Expr, Floats, Ints, Substrate, lookup, where
from spacetime.learners.stages.costs import two_way_cost
from spacetime.learners.stages.cubes import MIXED, Cube, cover, verdicts
from spacetime.search import (
    AutomatonWriter,
    CellularSpace,
    Hypothesis,
    Stage,
    thinned,
)

_OUTSIDE, _OPEN, _SETTLED = range(3)
"""A cell's states. One that has settled on answer a holds `_SETTLED + a`."""
_NO_ANSWER = -1
_MOST_RUNS, _NEARLY, _RARE, _SAMPLE = 16, 0.1, 0.02, 60
_CUBES_A_FIELD, _MOST_WORK = 4, 40_000_000
"""For each answer and field, the most cubes; and the most fields that covering may look at."""
_NATS = 10.0
"""How unlikely it must be that a cube's cells agree by chance."""


class _GiveUpError(Exception):
    """The cubes are only memorising."""


class _RestartError(Exception):
    """A window that settled cells has met another answer."""


@dataclass(frozen=True)
class Settling(Stage):
    reads_diagonals: bool = False
    """Whether a cell reads its whole adjacency, and not only its neighbours along the axes."""
    sees_inputs: bool = False
    """Whether it reads its neighbours' symbols as well as their states."""

    name = "settling"

    def cost(self, space: CellularSpace) -> float | str:
        if len(space.neighbourhoods) <= self.reads_diagonals:
            return "the adjacency has no other neighbours"
        return two_way_cost(space, 1.0)

    def fit(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> Hypothesis | str:
        offsets = space.neighbourhoods[self.reads_diagonals]
        board = _Board(space, problems, offsets, sees_inputs=self.sees_inputs)
        shares = np.bincount(board.answers + 1, minlength=space.answer_count + 1)[1:] + 1.0
        least = _NATS / -np.log(shares / (shares.sum() + 1))
        try:
            cubes = (evidence := _SeenWindows(board)).learn(least.clip(max=len(board.answers) / 50))
            if 0 < board.score(cubes)[0] < _NEARLY * len(board.answers):
                cubes = evidence.learn(0 * least)
        except _GiveUpError:
            return "no few tests of a cell's neighbours decide its answer"
        if not board.score(cubes)[0]:
            cubes = _pruned(board, cubes)
        return Hypothesis(_written(space, offsets, cubes, board.score(cubes)[1]))


class _Board:
    """The problems' cells. A window is a cell's symbol, its neighbours' states, and perhaps
    their symbols."""

    def __init__(
        self,
        space: CellularSpace,
        batches: Sequence[Batch],
        offsets: Sequence[Cell],
        *,
        sees_inputs: bool,
    ) -> None:
        self.space, self.sees_inputs = space, sees_inputs
        self.batches, self.offsets = batches, offsets
        cells = space.lay_out(batches, offsets)
        self.answers = space.answers(cells)
        self.symbols = np.append(cells.symbols, 0).astype(np.int16)
        self.near = np.ascontiguousarray(cells.neighbours.T)
        self.readers = _readers(self.near)

    @cached_property
    def sample(self) -> "_Board":
        """A few of the problems, on which most bad rules fail sooner."""
        some = thinned(self.batches, _SAMPLE, self.space.problem_set.rng(28))
        return _Board(self.space, some, self.offsets, sees_inputs=self.sees_inputs)

    def run(self, decide: Callable[[Ints, Ints], Ints]) -> Ints:
        """Return the states at the fixed point. `decide` is given windows, and their cells."""
        state = np.append(np.full(len(self.answers), _OPEN, np.int16), np.int16(_OUTSIDE))
        cells = np.arange(len(self.answers))
        while len(cells):
            near = self.near[:, cells]
            fields = [self.symbols[cells], state[near]]
            found = decide(np.vstack(fields + [self.symbols[near]] * self.sees_inputs), cells)
            settled = cells[found != MIXED]
            state[settled] = _SETTLED + found[found != MIXED]
            woken = self.readers[:, settled].ravel()
            cells = np.unique(woken[state[woken] == _OPEN])
        return state[:-1]

    def score(self, cubes: list[Cube]) -> tuple[int, Ints]:
        """Return how many cells end wrong, and the best default for each symbol."""
        state = self.run(lambda windows, _: verdicts(cubes, windows))
        is_open = (state == _OPEN) & (self.answers != _NO_ANSWER)
        votes = np.zeros((self.space.symbol_count, self.space.answer_count))
        np.add.at(votes, (self.symbols[:-1][is_open], self.answers[is_open]), 1)
        defaults = (votes + votes.sum(0) / (votes.sum() + 1)).argmax(1)
        final = np.where(state == _OPEN, defaults[self.symbols[:-1]], state - _SETTLED)
        return int(((final != self.answers) & (self.answers != _NO_ANSWER)).sum()), defaults


def _readers(near: Ints) -> Ints:
    """Return the cells that read each cell (most, cells), filled up with -1."""
    way, reader = np.nonzero(near >= 0)
    order = np.argsort(read := near[way, reader], kind="stable")
    counts = np.bincount(read, minlength=near.shape[1])
    rank = np.arange(len(read)) - np.repeat(counts.cumsum() - counts, counts)
    found = np.full((counts.max(initial=0), near.shape[1]), -1, near.dtype)
    found[rank, read[order]] = reader[order]
    return found


class _SeenWindows:
    """Every window that an open cell has shown, with its label and how often it was shown."""

    def __init__(self, board: _Board) -> None:
        fields = 1 + len(board.near) * (1 + board.sees_inputs)
        self.board, self.cubes, self.is_stable = board, list[Cube](), False
        self.most, self.work = _CUBES_A_FIELD * fields * board.space.answer_count, 0
        self.hashing = np.random.default_rng(0).integers(1 << 62, size=fields)
        self.keys, self.windows = np.zeros(0, np.int64), np.zeros((fields, 0), np.int16)
        self.labels, self.counts, self.used = np.zeros(0, int), np.zeros(0, int), np.zeros(0, bool)

    def learn(self, least: Floats) -> list[Cube]:
        """Run the problems until a whole run changes no cube."""
        for run in range(_MOST_RUNS):
            self.board.space.problem_set.progress("settling", run, _MOST_RUNS)
            self.cubes, self.is_stable = [], True
            self._cover(self.labels != MIXED, least)
            self.is_stable, self.used[:], self.counts = True, False, self.counts // 2
            try:
                self.board.run(lambda windows, cells: self._decide(windows, cells, least))
            except _RestartError:
                continue
            if self.is_stable:
                return self.cubes
        raise _GiveUpError

    def _decide(self, windows: Ints, cells: Ints, least: Floats) -> Ints:
        answers = self.board.answers[cells]
        places = self._add(windows[:, answers != _NO_ANSWER], answers[answers != _NO_ANSWER])
        if (self.used & (self.labels == MIXED)).any():
            raise _RestartError
        shown, labels = self.windows[:, places], self.labels[places]
        kept = [cube for cube in self.cubes if (labels[cube.covers(shown)] == cube.answer).all()]
        is_wanted = np.zeros(len(self.keys), bool)
        is_wanted[places[verdicts(kept, shown) == MIXED]] = True
        self.is_stable &= len(kept) == len(self.cubes)
        self.cubes = kept
        self._cover(is_wanted, least)
        self.used[places] |= verdicts(self.cubes, shown) != MIXED
        return verdicts(self.cubes, windows)

    def _cover(self, wanted: Bools, least: Floats) -> None:
        new = cover(self.windows, self.labels, self.counts, wanted, least, self.most + 1)
        self.cubes, self.is_stable = self.cubes + new, self.is_stable and not new
        self.work += 10 * len(new) * self.windows.size
        if len(self.cubes) > self.most or self.work > _MOST_WORK:
            raise _GiveUpError

    def _add(self, windows: Ints, answers: Ints) -> Ints:
        """Enter the windows, and return the places of the distinct ones."""
        keys, first, twin, counts = np.unique(self.hashing @ windows, True, True, True)
        is_mixed = np.bincount(twin, answers != answers[first][twin]) > 0
        labels = np.where(is_mixed, MIXED, answers[first])
        if (is_new := ~np.isin(keys, self.keys)).any():
            at = np.searchsorted(self.keys, keys[is_new])
            self.keys = np.insert(self.keys, at, keys[is_new])
            self.windows = np.insert(self.windows, at, windows[:, first[is_new]], 1)
            self.labels = np.insert(self.labels, at, labels[is_new])
            self.counts, self.used = np.insert(self.counts, at, 0), np.insert(self.used, at, False)
        places = np.searchsorted(self.keys, keys)
        self.labels[places[self.labels[places] != labels]] = MIXED
        self.counts[places] += counts
        return places


def _pruned(board: _Board, cubes: list[Cube]) -> list[Cube]:
    """Return the cubes without any answer's, or any rare ones, that are not needed."""
    total = sum(cube.support for cube in cubes)
    groups = [[c for c in cubes if c.answer == answer] for answer in {c.answer for c in cubes}]
    rare = [cube for cube in cubes if cube.support < _RARE * total]
    for group in (
        *sorted(groups, key=len)[::-1],
        rare,
        *zip(sorted(rare, key=lambda c: c.support)),
    ):
        board.space.problem_set.progress("pruning", 0, 1)
        kept = [cube for cube in cubes if cube not in group]
        if len(kept) < len(cubes) and not (board.sample.score(kept)[0] or board.score(kept)[0]):
            cubes = kept
    return cubes


def _written(
    space: CellularSpace, offsets: Sequence[Cell], cubes: list[Cube], defaults: Ints
) -> Substrate:
    writer, states = AutomatonWriter(space), _SETTLED + space.answer_count
    state, symbols = (
        writer.register("state", ["outside", "?", *space.answer_names]),
        writer.symbols,
    )

    def test(field: int, allowed: Bools) -> Expr:
        offset = offsets[(field - 1) % len(offsets)]
        if 0 < field <= len(offsets):
            return _among(writer.beside(state, offset, previous=True), allowed[:states])
        read = writer.beside(symbols, offset) if field else symbols[writer.cell]
        return _among(read, allowed[: space.symbol_count])

    value: Expr | int = _OPEN
    for answer in sorted({cube.answer for cube in cubes}, reverse=True):
        own = [
            [
                test(k, allowed)
                for k, allowed in c.tests.items()
                if k or not allowed[: space.symbol_count].all()
            ]
            for c in cubes
            if c.answer == answer
        ]
        fires = reduce(or_, (reduce(and_, tests) for tests in own)) if all(own) else 1
        value = where(fires, _SETTLED + answer, value)
    last = state.previous[writer.cell]
    state[writer.cell] = where(last == _OPEN, value, where(last == _OUTSIDE, _OPEN, last))
    is_one = len(set(defaults.tolist())) == 1
    default = int(defaults[0]) if is_one else lookup(defaults, symbols[writer.cell])
    readout = where(state[writer.cell] < _SETTLED, default, state[writer.cell] - _SETTLED)
    # The first tick opens the cells, each later one settles some, and the last changes nothing.
    return writer.substrate(readout, writer.cell_count + 2, must_settle=True)


def _among(read: Expr, allowed: Bools) -> Expr:
    values, others = np.flatnonzero(allowed).tolist(), np.flatnonzero(~allowed).tolist()
    if len(others) < len(values) and others:
        return reduce(and_, (read != value for value in others))
    return reduce(or_, (read == value for value in values))

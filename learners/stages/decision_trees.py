"""A decision tree that only compares and copies symbols, so that one example teaches every colour.

It sees a window of inputs, and *scans*. A scan carries one symbol along an axis, and at each cell
keeps it, takes the cell's or drops it, by how the two compare. There are twelve for a direction.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

from spacetime import Batch, Bools, Cell, Expr, Ints, Moore, Substrate, where
from spacetime.learners.stages.costs import two_way_cost
from spacetime.search import (
    AutomatonWriter,
    CellularSpace,
    Hypothesis,
    LaidOut,
    Stage,
    fixed_symbols,
    lines,
)

_MOST_LEAVES, _MOST_TERMS, _CELLS, _ROUNDS, _ROLLOUTS = 24, 25, 2000, 6, 4
_DROP, _KEEP, _TAKE = range(3)


class _Scan(NamedTuple):
    source: Cell
    on_zero: int
    on_same: int
    on_other: int

    def following(self, choose: Any, held: Any, symbol: Any) -> Any:
        """Return what it carries on. `choose` is `where`, for arrays or for expressions."""
        ways = 0, held, symbol
        otherwise = choose(held == symbol, ways[self.on_same], ways[self.on_other])
        return choose(held == 0, symbol, choose(symbol == 0, ways[self.on_zero], otherwise))


Term = Cell | _Scan | int
"""The symbol at an offset, what a scan brings to the cell, or a constant."""


@dataclass(frozen=True)
class _Tree:
    choice: int
    """A test if there are branches, for when it holds and when it does not. Otherwise a leaf."""
    branches: tuple["_Tree", ...] = ()

    @property
    def leaves(self) -> int:
        return sum(branch.leaves for branch in self.branches) or 1


class DecisionTree(Stage):
    """Gives the smallest tree that is right on every cell, if a small one is."""

    name = "a decision tree"

    def cost(self, space: CellularSpace) -> float | str:
        if space.copies is None:
            return "a decision tree needs one input and one output symbol in each cell"
        return two_way_cost(space, 0.2 if space.has_few_rows else 2.0)

    def fit(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> Hypothesis | str:
        best = None
        for terms in _term_sets(space, space.lay_out(problems)):
            space.problem_set.progress(self.name, 0, 1)
            # A tree that sees more has to be smaller by more than chance would make it.
            most = _MOST_LEAVES if best is None else best[1].leaves - 2
            if tree := (grower := _Grower(space, problems, terms)).fit(most):
                best = grower, tree
        if best is None:
            return f"no tree of {_MOST_LEAVES} leaves fits"
        return Hypothesis(best[0].written(best[1]))


def _term_sets(space: CellularSpace, cells: LaidOut) -> Iterator[list[Term]]:
    constants, here = fixed_symbols(space, cells), (0,) * space.axes
    sources = (space.along(axis, step) for axis in range(space.axes) for step in (-1, 1))
    scans = [
        _Scan(source, *ways)
        for source in sources
        if space.allows(source) and not np.dot(space.wrap, source)
        for ways in product((_KEEP, _DROP), (_KEEP, _DROP), (_TAKE, _KEEP, _DROP))
    ]
    for radius, has_scans in ((1, False), (2, False), (1, True), (4, False), (2, True)):
        window = [o for o in Moore(radius).offsets(space.axes) if o == here or space.allows(o)]
        if len(window) <= _MOST_TERMS - 2 * space.axes * 4 * has_scans:
            window.sort(key=lambda offset: sum(map(abs, offset)))
            yield [*constants, *window, *scans * has_scans]


def _term_values(symbols: Ints, neighbours: Mapping[Cell, Ints], term: Term) -> Ints:
    if isinstance(term, int):
        return np.full(len(symbols), term)
    if not isinstance(term, _Scan):
        return np.asarray(np.append(symbols, 0)[neighbours[term]])
    source, brought = neighbours[term.source], np.zeros_like(symbols)
    distance = lines(source)[1]
    order = np.argsort(distance.astype(np.int16), kind="stable")
    for cells in np.split(order, np.cumsum(np.bincount(distance))[:-1])[1:]:
        brought[cells] = term.following(np.where, brought[source[cells]], symbols[source[cells]])
    return brought


class _Grower:
    """A leaf is a term to copy or, after those, a constant answer."""

    def __init__(self, space: CellularSpace, batches: Sequence[Batch], terms: list[Term]) -> None:
        assert space.copies is not None
        reads = (t.source if isinstance(t, _Scan) else t for t in terms if not isinstance(t, int))
        cells = space.lay_out(batches, offsets := list(dict.fromkeys(reads)))
        answers, neighbours = (
            space.answers(cells),
            dict(zip(offsets, cells.neighbours.T, strict=True)),
        )
        self.space, self.terms, is_asked = space, terms, answers >= 0
        values = [_term_values(cells.symbols, neighbours, term)[is_asked] for term in terms]
        self.values = np.array(values, np.int16)
        self.constants = np.setdiff1d(np.arange(space.answer_count), space.copies)
        fixed = self.constants[:, None].repeat(is_asked.sum(), 1)
        self.is_right = np.vstack([space.copies[self.values], fixed]) == answers[is_asked]
        kinds = [type(term) for term in terms]
        pairs = (p for p in combinations(range(len(terms)), 2) if kinds[p[0]] is not _Scan)
        self.tests = sorted((p for p in pairs if kinds[p[1]] is not int), key=lambda p: p[::-1])

    def fit(self, most: int) -> _Tree | None:
        """Grow a tree on some cells, and again with those that it gets wrong."""
        rng = self.space.problem_set.rng(26)
        cells = rng.permutation(self.values.shape[1])[:_CELLS]
        for _ in range(_ROUNDS):
            holds = np.equal(*self.values[:, cells][np.transpose(self.tests)])
            right = self.is_right[:, cells]
            first = np.unique(np.packbits(np.vstack([holds, right]), 0), True, axis=1)[1]
            if (tree := _grown(holds[:, first], right[:, first], most, _ROLLOUTS)) is None:
                return None
            if not len(wrong := self._wrong(tree, np.arange(self.values.shape[1]))):
                return tree
            cells = np.append(cells, rng.permutation(wrong)[: _CELLS // 4])
        return None

    def _wrong(self, tree: _Tree, cells: Ints) -> Ints:
        if not tree.branches:
            return np.asarray(cells[~self.is_right[tree.choice, cells]])
        holds = np.equal(*self.values[list(self.tests[tree.choice])][:, cells])
        return np.concatenate(list(map(self._wrong, tree.branches, (cells[holds], cells[~holds]))))

    def written(self, tree: _Tree) -> Substrate:
        writer, scans = AutomatonWriter(self.space), dict[_Scan, Expr]()

        def read(number: int) -> Expr:
            if isinstance(term := self.terms[number], int):
                return where(1, term, 0)
            if not isinstance(term, _Scan):
                return writer.beside(writer.symbols, term)
            if term not in scans:
                scan = writer.register(f"scan {len(scans) + 1}", self.space.symbol_count)
                scans[term] = writer.beside(scan, term.source)
                scan[writer.cell] = term.following(where, scans[term], writer.symbols[writer.cell])
            return scans[term]

        def value(node: _Tree) -> Expr | int:
            if node.branches:
                first, second = map(read, self.tests[node.choice])
                return where(second == first, *map(value, node.branches))
            if node.choice >= len(self.terms):
                return int(self.constants[node.choice - len(self.terms)])
            return writer.copied(read(node.choice))

        return writer.substrate(value(tree))


def _grown(holds: Bools, right: Bools, most: int, rollouts: int) -> _Tree | None:
    """Return a tree of at most this many leaves, given tests and leaves by cells.

    The best few tests are each followed greedily, and the one that ends smallest is kept.
    """
    if (is_pure := right.all(1)).any() or most < 2:
        return _Tree(int(is_pure.argmax())) if is_pure.any() and most > 0 else None
    inside, count = holds.astype(np.float32) @ right.T.astype(np.float32), holds.sum(1)
    sides = (inside, count), (right.sum(1) - inside, len(right.T) - count)
    impurity = sum(np.sqrt((size - votes.max(1)) * size) for votes, size in sides)
    impurity = np.where((count == 0) | (count == len(right.T)), np.inf, impurity)
    scores, tests = np.unique(impurity.round(3), return_index=True)

    def split(test: int, most: int, rollouts: int) -> _Tree | None:
        yes, no = holds[test], ~holds[test]
        first = _grown(holds[:, yes], right[:, yes], most - 1, rollouts)
        second = first and _grown(holds[:, no], right[:, no], most - first.leaves, rollouts)
        return _Tree(test, (first, second)) if first and second else None

    best = None
    for test in tests[np.isfinite(scores)][:rollouts].tolist():
        best = split(test, best.leaves - 1 if best else most, 1) or best
    if best and rollouts > 1:
        return split(best.choice, best.leaves, rollouts) or best
    return best

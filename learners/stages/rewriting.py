"""Rewriting: neighbours change places until nothing is left to change, as in sorting.

The answer has to be a fixed point, so only a window that no answer has may be rearranged. Each
such window gets the order that brings the symbols nearest to their places. Where windows overlap,
the last goes first, counting from whichever end works.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import permutations, product
from operator import and_

import numpy as np

from spacetime import Batch, Expr, Ints, Substrate, lookup, where
from spacetime.learners.stages.costs import two_way_cost
from spacetime.search import (
    AutomatonWriter,
    CellularSpace,
    Hypothesis,
    LaidOut,
    Stage,
    fixed_symbols,
    lines,
    thinned,
)

_WIDTHS, _MOST_CLASSES, _PASSES, _PROBLEMS = (2, 3), 130, 4, 250
_TICKS_A_CELL = 6
"""While searching, a run is cut short after this many ticks for each cell of its longest line."""


class Rewriting(Stage):
    name = "rewriting"

    def cost(self, space: CellularSpace) -> float | str:
        if space.copies is None or (space.copies < 0).any():
            return "rewriting needs one input and one output in each cell, of one alphabet"
        return two_way_cost(space, 1.1)

    def problem_count(self, space: CellularSpace) -> int:
        return 600

    def fit(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> Hypothesis | str:
        cells, some = space.lay_out(problems), thinned(problems, _PROBLEMS, rng)
        for width, axis, sign in product(_WIDTHS, range(space.axes), (1, -1)):
            reach = (space.along(axis, step) for step in range(1 - width, width))
            if space.wrap[axis] or not all(map(space.allows, reach)):
                continue
            if not (every := _AxisLines(space, problems, axis, sign, width)).keeps_symbols():
                continue
            for classes in _window_classes(space, cells, width):
                orders = np.zeros(classes.max() + 1, np.int64)
                free = np.setdiff1d(classes[classes > 0], classes[every.windows(every.answers)])
                if len(free) <= _MOST_CLASSES and all(
                    strung.descend(classes, orders, free)
                    for strung in (_AxisLines(space, some, axis, sign, width), every)
                ):
                    return Hypothesis(_written(space, axis, sign, width, orders[classes]))
        return "no exchange of neighbours leads to the answers"


def _window_classes(space: CellularSpace, cells: LaidOut, width: int) -> Iterator[Ints]:
    """Yield a class for each window: one for all that renaming makes alike, and then one each.

    A cell holds its symbol plus 1. Class 0 has the windows that pass an edge.
    """
    if (space.symbol_count + 1) ** width > 1 << 14:
        return
    windows = list(product(range(space.symbol_count + 1), repeat=width))
    fixed = [symbol + 1 for symbol in fixed_symbols(space, cells)]
    for kept in [fixed] * (len(fixed) + 1 < space.symbol_count) + [range(space.symbol_count + 1)]:
        names = {(): 0}
        patterns = (tuple(v if v in kept else -w.index(v) for v in w) * all(w) for w in windows)
        yield np.array([names.setdefault(pattern, len(names)) for pattern in patterns])  # type: ignore[arg-type]


class _AxisLines:
    """Every line of cells along an axis, end to end with a 0 between them."""

    def __init__(
        self, space: CellularSpace, batches: Sequence[Batch], axis: int, sign: int, width: int
    ) -> None:
        assert space.copies is not None
        self.space, self.width, self.orders = space, width, np.array(_orders(width))
        symbol_of = np.full(space.answer_count + 1, -1)
        symbol_of[space.copies] = np.arange(space.symbol_count)
        cells = space.lay_out(batches, [space.along(axis, -sign)])
        first, distance = lines(cells.neighbours[:, 0])
        order, self.ticks = np.lexsort([distance, first]), _TICKS_A_CELL * (distance.max() + 1)
        gaps = np.flatnonzero(distance[order] == 0)[1:]

        def strung(symbols: Ints) -> Ints:
            return np.pad(np.insert(symbols[order] + 1, gaps, 0), (0, 2 * width + 1))

        self.inputs, self.answers = strung(cells.symbols), strung(symbol_of[space.answers(cells)])
        self.places = np.argsort(self.answers, kind="stable")

    def keeps_symbols(self) -> bool:
        """Whether each line's answer is its input in another order."""
        line = np.cumsum(self.inputs == 0) * (self.space.symbol_count + 1)
        return np.array_equal(np.sort(line + self.inputs), np.sort(line + self.answers))

    def windows(self, state: Ints, at: Ints | None = None) -> Ints:
        at = np.arange(len(state) - self.width) if at is None else at
        parts = (state[at + k] for k in range(self.width))
        return reduce(lambda number, part: number * (self.space.symbol_count + 1) + part, parts)

    def distance(self, moves: Ints) -> float:
        """Return how far the symbols end from their places in all, given each window's order."""
        state, order = self.inputs.copy(), np.zeros(len(self.inputs), np.int64)
        stale, span = np.flatnonzero(state), np.arange(self.width)
        for _ in range(self.ticks):
            order[stale] = moves[self.windows(state, stale)]
            if not len(found := np.flatnonzero(order)):
                return float(np.abs(np.argsort(state, kind="stable") - self.places).sum())
            at = found[np.diff(found, append=len(state) + self.width) >= self.width, None]
            state[at + span] = state[at + self.orders[order[at[:, 0]]]]
            stale = (at + np.arange(1 - self.width, self.width)).ravel().clip(0)
        return np.inf

    def descend(self, classes: Ints, orders: Ints, free: Ints) -> bool:
        """Change one class's order at a time, in place. Return whether the answers are reached."""
        least = self.distance(orders[classes])
        for _ in range(_PASSES):
            before = least
            for number, free_class in enumerate(free.tolist() if least else ()):
                self.space.problem_set.progress("rewriting", number, len(free))
                best = orders[free_class]
                for orders[free_class] in set(range(len(self.orders))) - {best}:
                    if (distance := self.distance(orders[classes])) < least:
                        best, least = orders[free_class], distance
                orders[free_class] = best
            if least == before:
                break
        return not least


def _orders(width: int) -> list[tuple[int, ...]]:
    """Return, for each order, where each place of the window takes its symbol from."""
    return list(permutations(range(width)))


def _written(space: CellularSpace, axis: int, sign: int, width: int, moves: Ints) -> Substrate:
    writer, values = AutomatonWriter(space), space.symbol_count + 1
    used = sorted({0, *moves.tolist()})
    order, state = writer.register("order", len(used)), writer.register("state", values)

    def held(step: int) -> Expr:
        return writer.beside(state, space.along(axis, sign * step), previous=True)

    def order_at(step: int) -> Expr:
        return writer.beside(order, space.along(axis, sign * step))

    table = np.searchsorted(used, moves).reshape([values] * width)
    order[writer.cell] = lookup(table, *map(held, range(width)))
    value = held(0)
    for (number, chosen), place in product(list(enumerate(used))[1:], range(width)):
        if (source := _orders(width)[chosen][place]) != place:
            is_last = (order_at(later - place) == 0 for later in range(1, width))
            fires = reduce(and_, is_last, order_at(-place) == number)
            value = where(fires, held(source - place), value)
    state[writer.cell] = where(held(0) == 0, writer.symbols[writer.cell] + 1, value)
    answer, length = writer.copied(state[writer.cell] - 1), writer.lengths[axis]
    return writer.substrate(answer, length * length + 8, must_settle=True)

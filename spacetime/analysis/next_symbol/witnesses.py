"""Search for witnesses: two inputs that agree near an output, and yet differ in it.

Few inputs are all compared. Otherwise pairs are bred, and the best of one size are stretched to
the next, since a witness of a wide radius is too rare for chance.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from spacetime.analysis.next_symbol.distances import Distances
from spacetime.core.mutation import mutate, uniform_rows
from spacetime.core.notation.signatures import unflatten
from spacetime.core.pictures import varied_rows
from spacetime.core.sampling import every_problem, mixed_problems
from spacetime.core.tasks import Task
from spacetime.core.types import Ints, Sizes

_LISTED, _PAIRS, _KEPT, _ROUNDS = 512, 96, 6, 6
_PUMPED_RADIUS, _PERIOD = 12, 6


@dataclass(frozen=True)
class WitnessPair:
    radius: int
    sizes: Sizes
    inputs: Ints
    """(2, symbols)"""
    output: int


class PairSearch:
    def __init__(self, task: Task) -> None:
        self.task, self.signature = task, task.signature
        self.rng, self.best = np.random.default_rng(0), list[WitnessPair]()

    def widest(self, sizes: Sizes, views: Sequence[Distances]) -> list[WitnessPair]:
        """Return the widest witness that is found for each way of laying out and writing."""
        if problems := every_problem(self.signature, sizes, _LISTED):
            inputs = np.stack([problem.flat for problem in problems])
            outputs = self.task.answers(sizes, inputs)
            every = range(outputs.shape[1])
            self.best = [widest_of_all(sizes, inputs, outputs, view, every) for view in views]
            return self.best
        pairs, kept = self._first_pairs(sizes), [list[WitnessPair]() for _ in views]
        for turn in range(_ROUNDS):
            before = [some[0].radius for some in kept if some]
            flat = pairs.reshape(-1, pairs.shape[-1])
            outputs = self.task.answers(sizes, flat).reshape(2, len(pairs[0]), -1)
            for view, some in zip(views, kept, strict=True):
                needed = view.needed(pairs[0] != pairs[1], outputs[0] != outputs[1])
                widths = needed.max(1, initial=0)
                some[:0] = [
                    WitnessPair(int(widths[k]), sizes, pairs[:, k], int(needed[k].argmax()))
                    for k in np.argsort(-widths, kind="stable")[: _KEPT if needed.size else 0]
                ]
                some[:] = sorted(some, key=lambda pair: -pair.radius)[:_KEPT]
            if not all(kept) or (turn and before == [some[0].radius for some in kept]):
                break
            pairs = self._children(sizes, [pair for some in kept for pair in some])
        self.best = [pair for some in kept for pair in some[:2]]
        return [some[0] if some else WitnessPair(0, sizes, pairs[:, 0], 0) for some in kept]

    def _first_pairs(self, sizes: Sizes) -> Ints:
        """Return (2, pairs, symbols): varied inputs with a few symbols changed, and old pairs."""
        signature, rng = self.signature, self.rng
        own = [p.flat for p in mixed_problems(self.task, sizes, 16, rng) if p.sizes == sizes]
        bases = np.vstack([*own, *own, varied_rows(signature, sizes, _PAIRS, rng)])
        changes = np.stack([bases, self._changed(sizes, bases)])
        old = [self._stretched(pair, sizes) for pair in self.best for _ in range(4)]
        old += [made for pair in self.best[::2] for made in self._pumped(pair, sizes)]
        return np.concatenate([changes, *(pair[:, None] for pair in old)], 1)

    def _changed(self, sizes: Sizes, rows: Ints) -> Ints:
        """Return the rows with one symbol, often at an end, or a few in a row, drawn again."""
        (count, length), rng = rows.shape, self.rng
        ends = np.cumsum([0, *(array.count(sizes) for array in self.signature.inputs)])
        at_ends = rng.choice(np.append(ends[:-1], ends[1:] - 1), (count, 1))
        place = np.where(
            rng.random((count, 1)) < 0.4, at_ends, rng.integers(length, size=(count, 1))
        )
        is_changed = np.abs(np.arange(length) - place) < rng.choice([1, 1, 1, 2], (count, 1))
        first, second = (uniform_rows(self.signature, sizes, count, rng) for _ in range(2))
        return np.where(is_changed, np.where(first == rows, second, first), rows)

    def _children(self, sizes: Sizes, parents: Sequence[WitnessPair]) -> Ints:
        """Return pairs whose two inputs are changed alike, or of which only one is changed."""
        pairs = np.stack(
            [parents[k].inputs for k in self.rng.integers(len(parents), size=_PAIRS)], 1
        )
        changed, half = self._changed(sizes, pairs[0]), _PAIRS // 2
        changed[:half:2] = [
            mutate(self.signature, sizes, r[None], 1, self.rng)[0] for r in changed[:half:2]
        ]
        is_alike = (changed != pairs[0]) & (np.arange(_PAIRS) < _PAIRS * 3 // 4)[:, None]
        return np.stack([changed, np.where(is_alike, changed, pairs[1])])

    def _pumped(self, pair: WitnessPair, sizes: Sizes) -> Iterator[Ints]:
        """Yield a narrow witness of one word with each short part near its output said twice."""
        count, old = self.signature.symbol_count(sizes), pair.inputs.shape[1]
        is_word = [len(array.shape) for array in self.signature.inputs] == [1]
        if is_word and 1 < pair.radius <= min(_PUMPED_RADIUS, old // 2):
            near = range(max(pair.output - pair.radius, 0), min(pair.output + pair.radius, old))
            for cut, period in product(near, range(1, _PERIOD + 1)):
                index = np.r_[: cut + period, cut:count][:count]
                yield pair.inputs.take(index, 1, mode="clip")

    def _stretched(self, pair: WitnessPair, sizes: Sizes) -> Ints:
        """Return the pair at these sizes, with a short part of each axis repeated."""
        where, period, parts = self.rng.random(), self.rng.choice([1, 1, 2, 3]), []
        arrays = self.signature.inputs
        for array, values in zip(arrays, unflatten(pair.inputs, arrays, pair.sizes), strict=True):
            for axis, length in enumerate(array.extent(sizes), 1):
                cut, extra = int(where * (old := values.shape[axis])), max(length - old, 0)
                index = np.r_[:cut, cut + np.arange(extra) % period, cut:old][:length]
                values = values.take(index, axis, mode="clip") if old else np.full((2, length), 0)
            parts.append(values.reshape(2, -1))
        return np.hstack(parts)


def widest_of_all(
    sizes: Sizes, inputs: Ints, outputs: Ints, view: Distances, asked: Sequence[int]
) -> WitnessPair:
    """Return the widest witness: for each output `asked`, widen a window until it decides that."""
    best, rows = WitnessPair(0, sizes, inputs[[0, -1]], 0), np.hstack([inputs, outputs])
    hashing = np.random.default_rng(0).integers(1 << 40, size=rows.shape[1])
    for output in asked:
        distances = np.append(view.to_inputs[output], view.to_outputs[output])
        while True:
            keys = rows @ (hashing * (distances <= best.radius))
            _, first, twin = np.unique(keys, return_index=True, return_inverse=True)
            clashes = np.flatnonzero(outputs[:, output] != outputs[first[twin], output])
            if not len(clashes):
                break
            both = [clashes[0], first[twin[clashes[0]]]]
            radius = int(distances[np.not_equal(*rows[both])].min())
            best = WitnessPair(radius, sizes, inputs[both], output)
    return best

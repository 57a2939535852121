"""Fit `output index = slope * input index + intercept` to the measured dependencies.

Such a line ties an axis of an input to an axis of the outputs. The dependencies lie in a band
around it: a narrow one for a window, and one that is open on one side for a carry.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Const, Expr, Symbol
from spacetime.core.notation.indexing import tidy
from spacetime.core.notation.signatures import unflatten
from spacetime.core.types import Bools, Ints
from spacetime.layouts.dependencies import Dependencies
from spacetime.layouts.parts import Parts, long_axes

_PLACE = Symbol("#place")
_STRIDES, _NARROW, _MOST_COPIES = (2, 3, 4), 5, 4
_CLEAR, _FAINT = 0.85, 0.95
"""The largest share of all pairs of indices that a clear band holds, and that any band does."""
_HANDICAP = 1.1
"""Any line but the plain one must fit this much better, since rare dependencies go unseen."""


@dataclass(frozen=True)
class Tie:
    """Where along an axis of the outputs each index of an input's axis belongs."""

    source: int
    target: int
    line: Expr = _PLACE
    is_flipped: bool = False
    """Whether places are counted from the input's far end."""

    def at_place(self, place: Expr) -> Expr:
        return tidy(self.line.substitute({_PLACE.name: place}))

    def at_index(self, index: Expr, length: Expr) -> Expr:
        return self.at_place(length - 1 - index if self.is_flipped else index)

    def centred(self, offset: int) -> "Tie":
        """Return the tie that puts the input at this offset in the output's own cell."""
        return replace(self, line=self.line - offset)


Route = Sequence[Tie]
"""One copy of an input: a tie for each axis that has one."""


class Band(NamedTuple):
    """The offsets, from an output's cell, of the inputs that move it."""

    share: float
    tie: Tie
    low: int
    high: int

    @property
    def is_narrow(self) -> bool:
        return self.high - self.low < _NARROW

    @property
    def is_clear(self) -> bool:
        return self.share <= _CLEAR

    def centres(self, is_on_a_line: bool) -> tuple[int, int, int]:
        """Return offsets to put in the output's cell, the likeliest first.

        A window is left in place or centred. On a line, a sweep sees it all from its edge.
        """
        nearest = min(max(0, self.low), self.high)
        edge, far = sorted((self.high, self.low), key=abs) if is_on_a_line else (nearest, nearest)
        if self.is_narrow:
            return nearest, (self.low + self.high + 1) // 2, edge
        is_cone = abs(far) >= 2 * abs(edge)  # with its apex at the edge
        if is_cone and self.is_clear:
            return edge, nearest, nearest
        return nearest, nearest, edge if is_cone or abs(edge) <= _NARROW else nearest


class _Pairs(NamedTuple):
    """Pairs of an input symbol and an output symbol, of all the measured sizes together."""

    sizes: dict[str, Ints]
    sources: Ints
    """(input axes, pairs)"""
    targets: Ints
    """(output axes, pairs)"""
    moved: Bools


class TieFitter:
    """Fits one input to the outputs, which must all have the same axes."""

    def __init__(self, parts: Parts, array: Array, dependencies: Sequence[Dependencies]) -> None:
        self.parts, self.array, self.dependencies = parts, array, dependencies
        self.sources, self.targets = long_axes(array), long_axes(parts.outputs[0])

    def bands(self) -> list[Band]:
        """Return the tightest bands, with no axis of the input or of the outputs in two."""
        fitted = (self._band(*axes) for axes in product(self.sources, self.targets))
        kept: list[Band] = []
        for band in sorted(filter(None, fitted), key=lambda band: band.share):
            ties, own = [other.tie for other in kept], band.tie
            if all(tie.source != own.source and tie.target != own.target for tie in ties):
                kept.append(band)
        return kept

    def copies(self) -> list[Route]:
        """Return a few routes that bring every dependency into the output's own cell, or none."""
        pairs, routes = self._pairs(self.sources, self.targets, only_moved=True), list[Route]()
        left = pairs.moved.copy()
        while left.any():
            if len(routes) == _MOST_COPIES or len(self.sources) > len(self.targets):
                return []
            route, covered = list[Tie](), left
            for source in self.sources:
                free = [k for k in self.targets if all(tie.target != k for tie in route)]
                ties = (tie for target in free for tie in self._ties(source, target))
                diagonals = (self._fullest_diagonal(tie, pairs, covered) for tie in ties)
                tie, covered = max(diagonals, key=lambda diagonal: diagonal[1].sum())
                route.append(tie)
            routes.append(route)
            left = left & ~covered
        return routes

    def is_cyclic(self) -> bool:
        """Return whether the outputs see a small window of the input that wraps around its ends."""
        pairs = self._pairs(self.sources, self.targets, only_moved=True)
        gaps = np.abs(pairs.sources - pairs.targets)
        ends = [n.evaluate(pairs.sizes) - gaps[k] for k, n in enumerate(self.array.shape)]
        around = np.minimum(gaps, ends)
        return bool(gaps.max(initial=0) > _NARROW // 2 >= around.max(initial=0) > 0)

    def _band(self, source: int, target: int) -> Band | None:
        pairs, bands = self._pairs([source], [target]), list[Band]()
        for tie in self._ties(source, target) if pairs.moved.any() else ():
            offsets = self._offsets(tie, pairs)
            low, high = int(offsets[pairs.moved].min()), int(offsets[pairs.moved].max())
            share = float(np.mean((low <= offsets) & (offsets <= high)))
            bands.append(Band(share * _HANDICAP if bands else share, tie, low, high))
        tight = (band for band in bands if band.share <= _FAINT)
        return min(tight, key=lambda band: band.share, default=None)

    def _fullest_diagonal(self, tie: Tie, pairs: _Pairs, among: Bools) -> tuple[Tie, Bools]:
        offsets = self._offsets(tie, pairs)
        values, counts = np.unique(offsets[among], return_counts=True)
        fullest = int(values[counts.argmax()])
        return tie.centred(fullest), among & (offsets == fullest)

    def _ties(self, source: int, target: int) -> Iterator[Tie]:
        """Yield the lines to try, the plain one first. The band supplies their constants."""
        length = self.array.shape[source]
        others = [array.shape[k] for array in self.parts.inputs for k in long_axes(array)]
        ends = [array.shape[target] - length for array in self.parts.outputs]
        starts = [Const(0), *ends, *others, length // 2, (length + 1) // 2]
        lines = [tidy(line) for start in starts for line in (_PLACE + start, _PLACE - start)]
        lines += [line for stride in _STRIDES for line in (_PLACE // stride, stride * _PLACE)]
        distinct = {str(line): line for line in lines}.values()
        for is_flipped, line in product((False, True), distinct):
            yield Tie(source, target, line, is_flipped)

    def _offsets(self, tie: Tie, pairs: _Pairs) -> Ints:
        places = pairs.sources[tie.source]
        if tie.is_flipped:
            places = self.array.shape[tie.source].evaluate(pairs.sizes) - 1 - places
        cells = tie.line.evaluate({**pairs.sizes, _PLACE.name: places})
        return np.asarray(cells - pairs.targets[tie.target])

    def _pairs(self, sources: list[int], targets: list[int], *, only_moved: bool = False) -> _Pairs:
        """Return the pairs of indices along these axes. The other axes are merged."""
        signature, rank, rows = self.parts.signature, len(self.array.shape), []
        kept = {*sources, *(rank + target for target in targets)}
        for seen in self.dependencies:
            own = unflatten(seen.moved.view(np.uint8), signature.inputs, seen.sizes)
            by_input = np.moveaxis(own[signature.inputs.index(self.array)], 0, -1)
            blocks = unflatten(by_input, signature.outputs, seen.sizes)
            for output in self.parts.outputs:
                whole = blocks[signature.outputs.index(output)]
                block = whole.max(tuple(set(range(whole.ndim)) - kept), keepdims=True, initial=0)
                indices = np.nonzero(block if only_moved else np.ones_like(block))
                sizes = [seen.sizes[name] for name in signature.sizes]
                rows.append(np.stack(np.broadcast_arrays(*sizes, *indices, block[indices])))
        scales, table = np.split(np.hstack(rows).astype(np.int64), [len(signature.sizes)])
        named = dict(zip(signature.sizes, scales, strict=True))
        return _Pairs(named, table[:rank], table[rank:-1], table[-1] > 0)

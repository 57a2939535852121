"""Gather one verdict from a hidden picture: it holds if some cell of that picture is of some kind.

The hidden picture is the input's windows, or else what a flood reaches. No cell's kind is ever
shown. But the kinds that occur under one verdict cannot be what gives the other, so a rule exists
just if every problem with the other has a cell of some further kind.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from itertools import combinations, product
from operator import and_, or_
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from spacetime import Batch, Bools, Cell, Expr, Ints, lookup, where
from spacetime.learners.stages.windows import Field, edge_markers, read_fields
from spacetime.search import AutomatonWriter, CellularSpace, Hypothesis, Stage, thinned

_MOST_KINDS, _MOST_FLOODED, _SAMPLE = 1 << 14, 4, 400
Region = tuple[tuple[Field, ...], ...]
"""The cells that have every marker of any one of these groups."""
_EVERYWHERE: Region = ((),)


@dataclass(frozen=True)
class _Flood:
    """It starts at the `seeds` in a region, and spreads to neighbours that have `open` symbols."""

    offsets: tuple[Cell, ...]
    open: tuple[int, ...]
    seeds: tuple[int, ...]
    region: Region


@dataclass(frozen=True)
class _Picture:
    """In the region, a cell's kind is made of its fields and of whether the flood reaches it."""

    fields: tuple[Field, ...]
    flood: _Flood | None = None
    region: Region = _EVERYWHERE

    def shape(self, space: CellularSpace) -> list[int]:
        return [field.values(space) for field in self.fields] + [2] * bool(self.flood)


class Gathering(Stage):
    name = "gathering"

    def cost(self, space: CellularSpace) -> float | str:
        if space.axes == 1 or not space.has_one_answer or space.answer_count != 2:
            return "gathering needs a picture with one verdict"
        if any(space.wrap) or space.blank is not None or _towards_the_verdict(space) is None:
            return "gathering needs an input in every cell, and the verdict in a corner"
        return 0.5

    def problem_count(self, space: CellularSpace) -> int:
        return 8000

    def fit(
        self, space: CellularSpace, problems: Sequence[Batch], rng: np.random.Generator
    ) -> Hypothesis | str:
        some, every = _Pictures(space, thinned(problems, _SAMPLE, rng)), _Pictures(space, problems)
        for picture, verdict in product(_pictures(space), (1, 0)):
            space.problem_set.progress(self.name, 0, 1)
            if some.telling(picture, verdict) is None:
                continue
            if (telling := every.telling(picture, verdict)) is not None:
                return _written(space, picture, telling, verdict)
        return "no one kind of cell decides the verdict"


def _towards_the_verdict(space: CellularSpace) -> list[Cell] | None:
    """Return the offsets from which a cell gathers, if the verdict is read in a corner."""
    sizes = space.signature.equal_sizes(4)
    cell = int(np.flatnonzero(space.at(sizes).outputs >= 0)[0])
    offsets = [space.along(axis, step) for axis in range(space.axes) for step in (-1, 1)]
    near = space.neighbours(sizes, offsets)[cell].tolist()
    found = [offset for offset, there in zip(offsets, near, strict=True) if there >= 0]
    return found if len(found) == space.axes and all(map(space.allows, found)) else None


def _pictures(space: CellularSpace) -> Iterator[_Picture]:
    """Yield the hidden pictures, those with the fewest kinds first."""
    here, markers = Field((0,) * space.axes), edge_markers(space)
    corners = product(*zip(markers[: space.axes], markers[space.axes :], strict=True))
    edges: list[Region] = [((marker,),) for marker in markers]
    regions = [_EVERYWHERE, *((corner,) for corner in corners), *edges, sum(edges, ())]
    symbols = range(space.symbol_count if space.symbol_count <= _MOST_FLOODED else 0)
    subsets = [some for count in range(1, len(symbols)) for some in combinations(symbols, count)]
    yield from (_Picture((here,), None, region) for region in regions)
    for offsets, passable in product(space.neighbourhoods, subsets):
        starts = [(passable, region) for region in regions[1:]]
        starts += [((symbol,), _EVERYWHERE) for symbol in passable if passable[1:]]
        for (seeds, start), region in product(starts, regions):
            yield _Picture((here,), _Flood(tuple(offsets), passable, seeds, start), region)
    before = [o for o in space.neighbourhoods[-1] if max(o) <= 0]
    for offsets in filter(None, (before, *space.neighbourhoods)):
        picture = _Picture((here, *map(Field, offsets), *markers))
        if np.prod(picture.shape(space), dtype=float) <= _MOST_KINDS * 2 ** len(markers):
            yield picture


class _Pictures:
    """Some problems' cells, with each field and each flood worked out once."""

    def __init__(self, space: CellularSpace, batches: Sequence[Batch]) -> None:
        self.space, self.batches, cells = space, batches, space.lay_out(batches)
        self.symbols, self.start = cells.symbols, cells.start[:-1]
        self.verdicts = np.maximum.reduceat(space.answers(cells), self.start)
        self.problem = np.repeat(np.arange(len(self.start)), np.diff(cells.start))
        self._field, self._rooms = cache(self._read), cache(self._find_rooms)
        self._within, self._reached = cache(self._find_region), lru_cache(1)(self._flood)

    def _read(self, field: Field) -> Ints:
        return np.asarray(read_fields(self.space, self.batches, [field])[0][0])

    def _find_region(self, region: Region) -> Bools:
        everywhere = np.ones(len(self.symbols), bool)
        groups = ([everywhere, *(self._field(marker) > 0 for marker in group)] for group in region)
        return np.asarray(np.any([np.all(group, 0) for group in groups], 0))

    def _find_rooms(self, offsets: tuple[Cell, ...], passable: tuple[int, ...]) -> Ints:
        """Return a number for each cell, which is the same for those that a flood joins."""
        near = self.space.lay_out(self.batches, offsets).neighbours
        is_open = np.append(np.isin(self.symbols, passable), False)
        cells, ways = np.nonzero(is_open[:-1, None] & is_open[near])
        graph = coo_array((np.ones(len(cells)), (cells, near[cells, ways])), (len(near), len(near)))
        return np.asarray(connected_components(graph, directed=False)[1])

    def _flood(self, flood: _Flood) -> Bools:
        rooms = self._rooms(flood.offsets, flood.open)
        is_seed = np.isin(self.symbols, flood.seeds) & self._within(flood.region)
        return np.asarray(np.bincount(rooms, is_seed)[rooms] > 0)

    def telling(self, picture: _Picture, verdict: int) -> Bools | None:
        """Return the kinds of cell that give this verdict, if they give it to all that have it."""
        rows: list[Any] = [
            *map(self._field, picture.fields),
            *map(self._reached, filter(None, [picture.flood])),
        ]
        shape, cells = picture.shape(self.space), np.flatnonzero(self._within(picture.region))
        kinds = np.asarray(np.ravel_multi_index(tuple(row[cells] for row in rows), shape))
        problems = self.problem[cells]
        is_telling = np.ones(math.prod(shape), bool)
        is_telling[kinds[self.verdicts[problems] != verdict]] = False
        is_told = np.bincount(problems, is_telling[kinds], len(self.start)) > 0
        is_seen = np.bincount(kinds, minlength=len(is_telling)) > 0
        fits = is_told.any() and is_told[self.verdicts == verdict].all()
        return (is_telling & is_seen).reshape(shape) if fits else None


def _written(space: CellularSpace, picture: _Picture, telling: Bools, verdict: int) -> Hypothesis:
    writer, inwards = AutomatonWriter(space), _towards_the_verdict(space) or []
    symbol = writer.symbols[writer.cell]

    def within(region: Region, value: Expr) -> Expr:
        groups = (reduce(and_, (writer.is_outside(m.offset) for m in group)) for group in region)
        return value if region == _EVERYWHERE else reduce(or_, groups) & value

    def among(symbols: Sequence[int]) -> Expr:
        return reduce(or_, (symbol == value for value in symbols))

    reads = [
        writer.is_outside(f.offset) if f.is_marker else writer.beside(writer.symbols, f.offset)
        for f in picture.fields
    ]
    if flood := picture.flood:
        reached = writer.register("reached", 2)
        near = reduce(or_, (writer.beside(reached, o, previous=True) for o in flood.offsets))
        reached[writer.cell] = within(flood.region, among(flood.seeds)) | (among(flood.open) & near)
        reads.append(reached[writer.cell])
    found = writer.register("found", 2)
    earlier = (writer.beside(found, offset, previous=bool(flood)) for offset in inwards)
    found[writer.cell] = reduce(or_, earlier, within(picture.region, lookup(telling, *reads)))
    answer = found[writer.cell] if verdict else where(found[writer.cell], 0, 1)
    # The flood takes at most a tick for each cell, and then the finding has to cross the picture.
    ticks = writer.cell_count + sum(writer.lengths) + 2 if flood else None
    return Hypothesis(writer.substrate(answer, ticks, must_settle=bool(flood)))

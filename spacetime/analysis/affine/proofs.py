"""What can be proved of an affine layout at every size. Each gives None where it cannot tell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import islpy as isl

from spacetime.analysis.affine.isolation import ProofTimeoutError, isolated
from spacetime.analysis.affine.relations import (
    AffineLayout,
    NotAffineError,
    Relation,
    extremes,
    forget_sizes,
)
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.programs import Program
from spacetime.core.notation.recurrences import Recurrence
from spacetime.core.notation.signatures import Signature
from spacetime.core.space.encodings import Encoding
from spacetime.core.system.budget import Budget
from spacetime.core.types import Cell

_MOST_OFFSETS = 10_000


@dataclass(frozen=True)
class StepProof:
    diameter: int | None
    """None if the step diameter has no bound."""
    radius: int = 0
    offsets: frozenset[Cell] = frozenset()


@dataclass(frozen=True)
class PlacementProof:
    """What is proved of one array's placement at every size. None means unknown."""

    is_whole: bool | None = None
    is_uncrowded: bool | None = None
    """Whether boundedly many of its elements share a cell."""


def prove_placements(
    signature: Signature, encoding: Encoding, arrays: Sequence[Array], budget: Budget | None
) -> list[PlacementProof]:
    try:
        layout = AffineLayout(signature, encoding)
        return isolated(lambda: [_placement(layout, array) for array in arrays], budget)
    except NotAffineError:
        return [PlacementProof()] * len(arrays)


def _placement(layout: AffineLayout, array: Array) -> PlacementProof:
    """Prove whether the array is placed whole, and with few elements to a cell.

    Within one convex piece, few elements share a cell if those lie boundedly far apart.
    """
    try:
        placed, axes = layout.placed(array), range(len(array.shape))
    except NotAffineError:
        return PlacementProof()
    pieces = (isl.Map.from_basic_map(piece) for piece in placed.get_basic_maps())
    gaps = [piece.apply_range(piece.reverse()).deltas() for piece in pieces]
    is_uncrowded = all(extremes(gap, axis) is not None for gap in gaps for axis in axes)
    return PlacementProof(layout.is_whole(array), is_uncrowded)


def prove_step(
    program: Program, encoding: Encoding, budget: Budget | None = None
) -> StepProof | None:
    """The step diameter over all sizes. Where arrays are unplaced, only growth can be proved.

    It raises `ProofTimeoutError` if isl gives no answer in time.
    """
    if encoding.spacetime.is_mapped:  # isl knows the distance in a box, and not hops
        return None
    try:
        layout = AffineLayout(program.signature, encoding)
        return isolated(lambda: _step(program, layout), budget)
    except ProofTimeoutError:
        raise
    except NotAffineError:
        return None


def _step(program: Program, layout: AffineLayout) -> StepProof | None:
    is_whole = all(layout.is_whole(array) for array in program.arrays)
    space, _, _, distance = layout.pairs()
    gap, diameter, radius, reads = space.mapping([distance]), 0, 0, []
    for recurrence in _distinct(program, layout):
        cells = _nearest(layout, recurrence) if is_whole else _fixed(layout, recurrence)
        for (first, a), (_, b) in combinations(enumerate(cells), 2):
            pair = a.flat_range_product(b)
            if (ends := extremes(pair.apply_range(gap).range())) is None:
                return StepProof(None)
            diameter = max(diameter, ends[1])
            if first == 0:
                radius = max(radius, ends[1])
                reads.append(pair.range())
    return StepProof(diameter, radius, _offsets(layout, reads, radius)) if is_whole else None


def _distinct(program: Program, layout: AffineLayout) -> Iterator[Recurrence]:
    """Yield one recurrence for each pattern of placements and reads, which many may share."""
    seen = set()
    for r in program.recurrences:
        reads = [(port.read, port.guard) for port in r.ports if port.read is not None]
        key = (
            (r.indices, str(r.array.shape), str(layout.placed(r.array))),
            frozenset((str(layout.placed(x.array)), str(x.args), str(guard)) for x, guard in reads),
        )
        if key not in seen:
            seen.add(key)
            yield r


def _reads(layout: AffineLayout, recurrence: Recurrence) -> Iterator[Relation]:
    """For each port, from the element written to all cells that hold what it reads."""
    seen = set()
    for port in recurrence.ports:
        if port.read is not None:
            space = layout.elements(recurrence.array, recurrence.indices)
            space.require(port.guard)
            relation = space.mapping(port.read.args).apply_range(layout.placed(port.read.array))
            if str(relation) not in seen:
                seen.add(str(relation))
                yield relation


def _fixed(layout: AffineLayout, recurrence: Recurrence) -> list[Relation]:
    """The cells of a step that are the same wherever the unplaced arrays go."""
    members = (layout.placed(recurrence.array), *_reads(layout, recurrence))
    return [relation for relation in members if relation.is_single_valued()]


def _nearest(layout: AffineLayout, recurrence: Recurrence) -> list[Relation]:
    """From each copy written to its own cell, and to the nearest copy of each thing read."""
    placed = layout.placed(recurrence.array)
    element, own = placed.domain_map().flatten_domain(), placed.range_map().flatten_domain()
    space, target, _, distance = layout.pairs()
    rank, cells = space.mapping([distance, *target]), [own]
    for relation in _reads(layout, recurrence):
        copies = element.apply_range(relation)
        if not copies.is_single_valued():
            ranked = own.flat_range_product(copies).apply_range(rank).lexmin()
            copies = ranked.project_out(isl.dim_type.out, 0, 1)
        cells.append(copies.coalesce())
    return cells


def _offsets(layout: AffineLayout, reads: list[Relation], radius: int) -> frozenset[Cell]:
    space, _, moves, _ = layout.pairs()
    if (loop := layout.shortest_loop()) is not None:
        space.require(loop > 2 * radius)  # on a shorter loop an offset has two names
    found: set[Cell] = set()

    def add(point: Relation) -> None:
        axes = range(layout.axes)
        found.add(tuple(point.get_coordinate_val(isl.dim_type.set, k).to_python() for k in axes))

    for pairs in reads:
        offsets = forget_sizes(pairs.apply(space.mapping(moves)))
        if not offsets.is_empty():
            if offsets.count_val().to_python() > _MOST_OFFSETS:
                raise NotAffineError
            offsets.foreach_point(add)
    return frozenset(found)

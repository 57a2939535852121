"""Layouts that are the baseline in all but the place of a short answer.

Where such an answer is read is a convention. A range that only comes from reading it at the wrong
end is no mirage, so these layouts count as the baseline and never as its rivals.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from spacetime.analysis.geometry import Geometry
from spacetime.analysis.probes import rays
from spacetime.core.errors import TooLargeError
from spacetime.core.notation.arrays import Array, Read, has_fixed_shape
from spacetime.core.notation.expressions import Symbol
from spacetime.core.notation.signatures import Signature
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.lattices import Box
from spacetime.core.space.layouts import Layout
from spacetime.core.types import Sizes

_NEAR, _FAR, _ELEMENTS = 12, (256, 128, 64, 24), 5000


def short_answers(signature: Signature) -> list[Array]:
    """Return the outputs whose shape does not depend on the sizes."""
    return list(filter(has_fixed_shape, signature.outputs))


def corner_layouts(encoding: Encoding, answers: Sequence[Read]) -> Iterator[Layout]:
    """Yield the encoding with these elements in each corner in turn, if it is a layout on a box."""
    if answers and isinstance(encoding, Layout) and isinstance(box := encoding.lattice, Box):
        names = {read.array.name for read in answers}
        kept = [p for p in encoding.placements if p.read.array.name not in names]
        for ends in product(("first", "last"), repeat=len(box.lengths)):
            cell = [n - 1 if end == "last" else 0 for n, end in zip(box.lengths, ends, strict=True)]
            name = f"{encoding.name}-answer-{'-'.join(ends)}"
            yield Layout(name, encoding.spacetime, *kept, *(read.at(*cell) for read in answers))


def other_corners(signature: Signature, baseline: Encoding) -> Iterator[Layout]:
    """Yield the baseline with its short answers in each corner where they do not lie already."""
    short, sizes = short_answers(signature), signature.equal_sizes(_NEAR)
    answers = [array[tuple(Symbol(f"#{k}") for k in range(len(array.shape)))] for array in short]

    def cells(layout: Encoding) -> list[object]:
        return [layout.copies(array, sizes, first_only=True).cells.tolist() for array in short]

    seen = list[object]()
    for layout in corner_layouts(baseline, answers):
        if cells(layout) not in (cells(baseline), *seen):
            seen.append(cells(layout))
            yield layout


def is_variant(
    signature: Signature, baseline: Encoding, other: Encoding, arrays: Sequence[Array]
) -> bool:
    """Return whether `other` keeps these arrays as the baseline has them, short answers apart.

    They may be shifted, or mirrored as a whole. An array that the baseline leaves out may lie
    anywhere.
    """
    ours, theirs = baseline.lattice, other.lattice
    if not (isinstance(ours, Box) and isinstance(theirs, Box)):
        return False
    is_mapped = baseline.spacetime.is_mapped or other.spacetime.is_mapped
    if is_mapped and baseline.spacetime.adjacency is not other.spacetime.adjacency:
        return False  # the same cells are then at other distances
    if len(ours.lengths) != len(theirs.lengths) or any(ours.wrap) != any(theirs.wrap):
        return False
    short = {array.name for array in short_answers(signature)}
    compared = [array for array in arrays if array.name not in short]

    def distortion(sizes: Sizes) -> int | None:
        first, second = (Geometry(signature, layout, sizes) for layout in (baseline, other))
        if any(ours.wrap) and (ours.wrap, first.shape) != (theirs.wrap, second.shape):
            return None
        return _distortion(first, second, compared)

    try:
        for ray in rays(signature):
            fitting = (s for s in _FAR if signature.symbol_count(ray.at(s)) <= _ELEMENTS)
            if (near := distortion(ray.at(_NEAR))) is None:
                return False
            if (far := distortion(ray.at(next(fitting, _FAR[-1])))) is None or far > near:
                return False
    except TooLargeError:
        return False
    return True


def _distortion(first: Geometry, second: Geometry, arrays: Sequence[Array]) -> int | None:
    """Return the most by which the elements' moves differ, or None if their copies do not pair."""
    pairs = [(first.copies(a), second.copies(a)) for a in arrays if len(first.copies(a))]
    if not pairs or not all(np.array_equal(a.elements, b.elements) for a, b in pairs):
        return None
    before, after = (
        np.vstack([copies.cells for copies in side]) for side in zip(*pairs, strict=True)
    )
    return int(np.minimum(np.ptp(after - before, 0), np.ptp(after + before, 0)).max())

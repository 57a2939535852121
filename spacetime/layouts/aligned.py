"""Layouts that put each input beside the outputs that it moves.

The lattice has the outputs' axes. An input lies along the axes to which it is tied, and is
broadcast along the others. Axes that are tied to none share a further axis of the lattice, at whose
far end the outputs are read.
"""

from collections.abc import Iterator, Mapping, Sequence

from spacetime.core import limits
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Const, Expr
from spacetime.core.space.layouts import Layout
from spacetime.layouts.dependencies import Dependencies
from spacetime.layouts.drafts import index
from spacetime.layouts.parts import Parts, long_axes, longest
from spacetime.layouts.shapes import wrapped
from spacetime.layouts.ties import Route, Tie, TieFitter


def measured_layouts(parts: Parts, dependencies: Sequence[Dependencies]) -> Iterator[Layout]:
    """Yield the layouts that the dependencies support, the likeliest first."""
    if not _can_align(parts) or not any(seen.moved.any() for seen in dependencies):
        return
    fitters = {array: TieFitter(parts, array, dependencies) for array in parts.inputs}
    bands = {array: fitter.bands() for array, fitter in fitters.items()}
    if any(len(own) < len(long_axes(array)) for array, own in bands.items()):
        # A further axis costs too much to add on faint evidence.
        bands = {array: [band for band in own if band.is_clear] for array, own in bands.items()}
    wide = {
        array: fitters[array]
        for array, own in bands.items()
        if sum(band.is_narrow for band in own) < len(long_axes(array))
    }
    yield from (ring for ring in wrapped(parts) if any(f.is_cyclic() for f in wide.values()))
    is_on_a_line = len(long_axes(parts.outputs[0])) == 1
    choices: list[dict[Array, list[Route]]] = [
        {
            array: [[band.tie.centred(band.centres(is_on_a_line)[choice]) for band in own]]
            for array, own in bands.items()
        }
        for choice in range(3)
    ]
    if exact := {array: some for array, fitter in wide.items() if (some := fitter.copies())}:
        choices.insert(0, choices[0] | exact)
    for routes in choices:
        yield from _aligned(parts, "aligned", routes)


def matched_layouts(parts: Parts) -> Iterator[Layout]:
    """Yield the layout that ties axes of the same length, as in a product of matrices."""
    if parts.are_words or not _can_align(parts):
        return
    output, routes = parts.outputs[0], dict[Array, list[Route]]()
    targets = long_axes(output)
    for array in parts.inputs:
        route: list[Tie] = []
        for source in long_axes(array):
            free = [k for k in targets if all(tie.target != k for tie in route)]
            same = [k for k in free if str(output.shape[k]) == str(array.shape[source])]
            route += [Tie(source, target) for target in same[:1]]
        routes[array] = [route]
        # The next input prefers the axes that are still bare, as in an outer product.
        targets.sort(key=[tie.target for tie in route].count)
    yield from _aligned(parts, "matched", routes)


def _can_align(parts: Parts) -> bool:
    axes = {(len(array.shape), *long_axes(array)) for array in parts.outputs}
    return len(axes) == 1 and all(map(long_axes, parts.inputs + parts.outputs))


def _aligned(parts: Parts, name: str, routes: Mapping[Array, Sequence[Route]]) -> Iterator[Layout]:
    """Yield the layout, unless an axis of the outputs has no tie, or there are too many axes."""
    targets = long_axes(parts.outputs[0])
    tied = {tie.target for some in routes.values() for route in some for tie in route}
    loose = {
        array: [k for k in long_axes(array) if all(tie.source != k for tie in first)]
        for array, (first, *_) in routes.items()
    }
    further = max(map(len, loose.values()), default=0)
    if len(tied) < len(targets) or len(targets) + further > limits.AXES:
        return
    spans = {target: _span(parts, target, routes) for target in targets}
    lengths = [length for _, length in spans.values()]
    for number in range(further):
        sharing = {array: axes[number] for array, axes in loose.items() if axes[number:]}
        # A word may be empty, so the outputs need a cell after it.
        is_word = all(len(array.shape) == 1 for array in sharing)
        lengths.append(longest(array.shape[k] for array, k in sharing.items()) + int(is_word))
    lengths[0] += int(bool(parts.verdicts))
    far, placed = [length - 1 for length in lengths], []
    for array, some in routes.items():
        own = index(len(array.shape))
        for route in some:
            cell = list(index(len(lengths), len(own)))  # an index that is left free broadcasts
            for tie in route:
                along = tie.at_index(own[tie.source], array.shape[tie.source])
                cell[targets.index(tie.target)] = along + spans[tie.target][0]
            for axis, source in enumerate(loose[array], len(targets)):
                cell[axis] = own[source]
            placed.append(array[own].at(*cell))
    for array in parts.outputs:
        own = index(len(array.shape))
        cell = [own[target] + start for target, (start, _) in spans.items()]
        placed.append(array[own].at(*cell, *far[len(targets) :]))
    yield parts.layout(name, lengths, placed + parts.verdicts_at(*far))


def _span(parts: Parts, target: int, routes: Mapping[Array, Sequence[Route]]) -> tuple[Expr, Expr]:
    """Return the outputs' first cell, and the length that holds one whole copy of every input."""
    ties = [
        (tie, array.shape[tie.source])
        for array, (first, *_) in routes.items()
        for tie in first
        if tie.target == target
    ]
    start = longest([Const(0), *(0 - tie.at_place(Const(0)) for tie, _ in ties)])
    ends = [array.shape[target] for array in parts.outputs]
    ends += [tie.at_place(length - 1) + 1 for tie, length in ties]
    return start, start + longest(ends)

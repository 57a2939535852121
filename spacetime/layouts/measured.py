"""For a black box: try the usual rearrangements against the dependencies that were measured."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, permutations, product

from spacetime.analysis.geometry import Geometry
from spacetime.analysis.one_shot.search import find_dependencies
from spacetime.analysis.one_shot.spread import Diameters
from spacetime.core import limits
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Const, Expr
from spacetime.core.notation.indexing import row_number, tidy
from spacetime.core.notation.signatures import Signature
from spacetime.core.tasks import Task
from spacetime.core.types import Sizes
from spacetime.layouts.drafts import CostMeter, Draft, Way, complete, index, is_small

SEARCHED = (
    "stacking, interleaving, reversing, folding, cutting in half, wrapping, transposing and outer "
    "products, against the measured dependencies"
)
_SECONDS, _MOST_LAPS = 2.0, 4


def one_shot_meter(task: Task, sizes: Sizes) -> CostMeter:
    depends = find_dependencies(task, sizes, _SECONDS).found

    def spans(geometry: Geometry) -> list[int]:
        diameters = Diameters(geometry)
        radii = diameters.distances(depends, slice(None)).max(1, initial=0)
        return [diameters.widest(depends).diameter, *radii.tolist()]

    return CostMeter(task.signature, sizes, spans)


def measured_drafts(signature: Signature, meter: CostMeter) -> Iterator[Draft]:
    """Yield a draft for each way to place the first output, with the rest placed greedily."""
    first, *rest = (*signature.outputs, *signature.inputs)
    is_solved = False
    for frame in sorted(_frames(signature), key=lambda frame: frame.is_bent):
        # Nothing beats a diameter of 0, though a fold may match it in fewer cells.
        for way in (
            () if is_solved and frame.is_bent and frame.fold is None else _ways(frame, first, meter)
        ):
            if not meter.cost(draft := frame.having(first, way)).faults:
                yield (draft := complete(draft, rest, lambda d, a: _ways(d, a, meter), meter))
                cost = meter.cost(draft)
                if not (cost.faults or cost.diameter):
                    is_solved = True
                    break


def _frames(signature: Signature) -> Iterator[Draft]:
    def distinct(shapes: list[tuple[Expr, ...]]) -> list[tuple[Expr, ...]]:
        return list({str(list(map(tidy, shape))): shape for shape in shapes}.values())

    shapes = distinct([a.shape for a in signature.arrays if not is_small(a)])
    lines = [shape for shape in shapes if len(shape) == 1]
    operands = [a.shape[0] for a in signature.inputs if len(a.shape) == 1 and not is_small(a)]
    together: list[tuple[Expr, ...]] = [(sum(operands, Const(0)),)] if operands[1:] else []
    for shape in distinct(lines + together):
        yield Draft("line", shape)
        yield Draft("ring", shape, wrap=True)
    yield from (Draft("folded line", shape, fold=0) for shape in lines)
    yield from (Draft("half line", ((n + 1) // 2,), is_odd=True) for (n,) in lines)
    for shape in (shape for shape in shapes if 1 < len(shape) <= limits.AXES):
        yield Draft("grid", shape)
        yield Draft("torus", shape, wrap=True)
        yield from (Draft("folded grid", shape, fold=axis) for axis in range(len(shape)))
    pairs: list[tuple[Expr, ...]] = list(combinations_with_replacement(operands, 2))
    yield from (Draft("outer product", shape, is_odd=True) for shape in distinct(pairs))


def _ways(draft: Draft, array: Array, meter: CostMeter) -> Iterator[Way]:
    own, axes = index(len(array.shape)), len(draft.lengths)
    element, is_input = array[own], array in meter.signature.inputs
    if is_small(array):
        ends = ((Const(0), length - 1) for length in draft.lengths)
        yield from ([element.at(*corner)] for corner in product(*ends))
        if is_input:
            yield [element.at(*index(axes, len(own)))]
    elif len(own) == axes == 1:
        yield from _on_a_line(array, draft.lengths[0], meter.sizes, is_input=is_input)
    elif len(own) == axes:
        for order, flips in product(permutations(range(axes)), product((0, 1), repeat=axes)):
            yield [
                element.at(*(array.shape[k] - 1 - own[k] if flips[k] else own[k] for k in order))
            ]
    elif len(own) == 1 and axes == 2:
        i, j = index(2)
        for k in (i, array.shape[0] - 1 - i):
            rows, columns = element.at(k, j), element.at(j, k)
            yield from ([rows], [columns], [rows, columns]) if is_input else ()
            yield from ([element.at(k, 0)], [element.at(0, k)], [element.at(k, k)])
        yield [array[row_number((i, j), draft.lengths)].at(i, j)]
    elif len(own) == 2 and axes == 1:  # a few rows or columns, stacked
        yield from ([element.at(k)] for k in own)


def _on_a_line(array: Array, length: Expr, sizes: Sizes, *, is_input: bool) -> Iterator[Way]:
    (i,), (n,) = index(1), array.shape
    ratio = n.evaluate(sizes) / length.evaluate(sizes)
    laps, gap = min(round(ratio), _MOST_LAPS), min(round(1 / ratio), _MOST_LAPS)
    for k in (i, n - 1 - i):
        cells: list[list[Expr]] = [[k], [k + length - n]]
        cells += [[gap * k + shift] for shift in range(gap) if gap > 1]
        if laps > 1:
            cells += [[k // laps], [k, n - 1 - k], [k - lap * length for lap in range(laps)]]
            cells.append([k, k - n // 2])
        elif is_input:
            cells += [[k, n - 1 - k], [k, k - n // 2, k + (n + 1) // 2]]
        yield from ([array[i].at(cell) for cell in some] for some in cells)

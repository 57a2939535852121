"""Layouts at a small size, cell by cell, and charts of diameter against size, for a page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from spacetime.analysis.geometry import Geometry
from spacetime.analysis.measures import Measure
from spacetime.analysis.one_shot.search import find_dependencies
from spacetime.analysis.one_shot.spread import Diameters
from spacetime.core.notation.arrays import Array
from spacetime.core.notation.signatures import Signature
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.layouts import Layout
from spacetime.core.tasks import Task
from spacetime.core.types import Bools, Sizes

_CELLS, _MOST_CELLS, _SYMBOLS, _LABELS = 36, 400, 24, 8


@dataclass
class Label:
    name: str
    index: str
    output: int | None = None
    moves: list[int] = field(default_factory=list)
    """The outputs that depend on this copy."""


@dataclass
class Diagram:
    name: str
    shape: tuple[int, ...]
    cells: list[list[Label]]
    """In row order. Empty if there are too many to draw."""


def task_to_diagrams(task: Task) -> tuple[Sizes, list[Diagram]]:
    signature = task.signature

    def fits(sizes: Sizes) -> bool:
        cells = max(math.prod(encoding.shape(sizes)) for encoding in task.encodings)
        symbols = sum(array.count(sizes) for array in signature.arrays)
        return cells <= _CELLS and symbols <= _SYMBOLS and not task.rejects_all(sizes)

    tried = map(signature.equal_sizes, (6, 5, 4, 3, 2))
    sizes = next(filter(fits, tried), signature.equal_sizes(2))
    depends = find_dependencies(task, sizes, 3.0).found
    return sizes, [_with_dependencies(signature, e, sizes, depends) for e in task.encodings]


def layout_to_diagram(layout: Layout) -> tuple[Sizes, Diagram]:
    arrays = list({placement.read.array: 0 for placement in layout.placements})
    lengths = [*getattr(layout.lattice, "lengths", ()), *(n for a in arrays for n in a.shape)]
    sizes = dict.fromkeys((name for length in lengths for name in length.symbols), 4)
    diagram = _blank(layout, sizes)
    for array in arrays if diagram.cells else ():
        copies = layout.copies(array, sizes)
        for element, cell in zip(copies.elements, copies.number(copies.cells), strict=True):
            if len(labels := diagram.cells[cell]) <= _LABELS:
                is_full = len(labels) == _LABELS
                labels.append(Label("...", "") if is_full else _label(array, element, sizes))
    return sizes, diagram


def _blank(encoding: Encoding, sizes: Sizes) -> Diagram:
    count = math.prod(shape := encoding.shape(sizes))
    return Diagram(encoding.name, shape, [[] for _ in range(count if count <= _MOST_CELLS else 0)])


def _label(array: Array, element: int, sizes: Sizes) -> Label:
    return Label(array.name, ",".join(map(str, np.unravel_index(element, array.extent(sizes)))))


def _with_dependencies(
    signature: Signature, encoding: Encoding, sizes: Sizes, depends: Bools
) -> Diagram:
    if not (diagram := _blank(encoding, sizes)).cells:
        return diagram
    geometry = Geometry(signature, encoding, sizes)
    nearest = Diameters(geometry).cells
    for arrays in (signature.inputs, signature.outputs):
        start = 0
        for array in arrays:
            copies = geometry.copies(array)
            for element, cell in zip(copies.elements.tolist(), copies.cells, strict=True):
                label, number = _label(array, element, sizes), start + element
                if arrays is signature.outputs:
                    label.output = number
                else:
                    is_read = depends[:, number] & (nearest[:, number] == cell).all(-1)
                    label.moves = np.flatnonzero(is_read).tolist()
                diagram.cells[copies.number(cell)].append(label)
            start += array.count(sizes)
    return diagram


@dataclass
class GrowthPlot:
    """Lines and axis labels, at coordinates from 0 to 1."""

    title: str
    lines: list[list[tuple[float, float]]]
    across: list[tuple[float, int]]
    up: list[tuple[float, int]]


def measures_to_chart(title: str, measures: Sequence[Measure]) -> GrowthPlot:
    """Return the chart at equal sizes, up to a size that every encoding reached."""
    series = [
        sorted(
            {
                max(v.sizes.values()): v.diameter
                for v in m.values
                if len(set(v.sizes.values())) == 1
            }.items()
        )
        for m in measures
    ]
    right = min((points[-1][0] for points in series if points), default=1)
    series = [[(size, d) for size, d in points if size <= right] for points in series]
    top = max((d for points in series for _, d in points), default=0) or 1
    across, up = ([(k / end, k) for k in sorted({0, end // 2, end})] for end in (right, top))
    return GrowthPlot(
        title, [[(x / right, y / top) for x, y in line] for line in series], across, up
    )

"""Lower bounds on the step diameter, over every way to place the arrays that a layout leaves out.

Replicated elements are removed first: their copies let a path jump for nothing.
"""

import math
from typing import Any

import numpy as np

from spacetime.analysis.geometry import Geometry
from spacetime.analysis.measures import Value, show_cell
from spacetime.analysis.spans import widest_step
from spacetime.core.notation.dataflow import CONSTANTS, Dataflow
from spacetime.core.types import Bools, Ints

_SEARCHED_NODES = 200_000


def lower_bound(dataflow: Dataflow, geometry: Geometry) -> Value:
    copies = np.zeros(dataflow.count, np.int64)
    cells = np.zeros((dataflow.count, len(geometry.shape)), np.int64)
    for array in dataflow.program.arrays:
        placed, span = geometry.copies(array), dataflow.spans[array.name]
        copies[span], cells[span.start + placed.elements] = placed.per_element, placed.cells
    anchored = copies == 1
    steps = []
    for name, sources in dataflow.sources.items():
        members = np.vstack([np.r_[dataflow.spans[name]], sources % dataflow.count])
        anchor = np.where(anchored[members], members, 0).max(0)
        steps.append(np.where(anchored[members], members, anchor))
    direct = widest_step(geometry, steps, cells, dataflow.name)
    graph = _steps_and_values(dataflow, copies <= 1)
    diameter, witness = max(
        (direct.diameter, direct.witness),
        _by_distance(dataflow, geometry, graph, anchored, cells),
        _by_volume(dataflow, geometry, graph),
        key=lambda bound: bound[0],
    )
    return Value(
        sizes=direct.sizes,
        diameter=diameter,
        radius=-(-diameter // 2),
        exact=False,
        witness=witness,
    )


def _steps_and_values(dataflow: Dataflow, kept: Bools) -> Any:
    """Node v is a value and node count + v the step that writes it, joined to all it touches."""
    from scipy.sparse import csr_array  # slow to import, and only these bounds need it

    tails, heads = dataflow.edges(with_previous=True)
    written = np.unique(heads)
    values, steps = np.concatenate([tails, written]), np.concatenate([heads, written])
    keep = kept[values] & kept[steps]
    ends = values[keep], steps[keep] + dataflow.count
    both_ways = np.concatenate(ends), np.concatenate(ends[::-1])
    return csr_array((np.ones(len(both_ways[0])), both_ways), shape=(2 * dataflow.count,) * 2)


def _steps_from(graph: Any, node: int) -> Ints:
    """How many steps lie between this value and each other; 0 where no path does."""
    from scipy.sparse.csgraph import dijkstra

    edges = dijkstra(graph, indices=[node], unweighted=True)[0, : graph.shape[0] // 2]
    return np.where(np.isfinite(edges), edges, 0).astype(np.int64) // 2


def _by_distance(
    dataflow: Dataflow, geometry: Geometry, graph: Any, anchored: Bools, cells: Ints
) -> tuple[int, str | None]:
    """Placed values d apart, with L steps between them, force one step to span d / L."""
    anchors, best = np.flatnonzero(anchored), (0, "")
    groups = [np.flatnonzero(anchored[span]) + span.start for span in dataflow.spans.values()]
    starts = {int(g[k * (len(g) - 1) // 4]) for g in groups if len(g) for k in range(5)}
    for start in sorted(starts)[:: max(len(starts) * dataflow.count // _SEARCHED_NODES, 1)]:
        steps = _steps_from(graph, start)[anchors]
        distance = geometry.distance(cells[start], cells[anchors]) * (steps > 0)
        spans = -(-distance // np.maximum(steps, 1))
        if spans[far := spans.argmax()] > best[0]:
            a, b = (
                f"{dataflow.name(end)} at {show_cell(cells[end].tolist())}"
                for end in (start, int(anchors[far]))
            )
            best = int(spans[far]), f"{a} and {b} are joined by a chain of only {steps[far]} steps"
    return best[0], best[1] or None


def _by_volume(dataflow: Dataflow, geometry: Geometry, graph: Any) -> tuple[int, str | None]:
    """V values within L steps of one, K to a cell, force a step of ((V/K)^(1/d) - 1) / 2L."""
    per_cell, axes = len(dataflow.spans), len(geometry.shape)
    busiest = np.diff(graph.indptr)[CONSTANTS : dataflow.count]
    if not busiest.size:
        return 0, None
    central = np.flatnonzero(busiest == busiest.max())
    steps = _steps_from(graph, int(central[len(central) // 2]) + CONSTANTS)
    within = np.cumsum(np.bincount(steps[steps > 0], minlength=2))[1:] + 1
    spans = ((within / per_cell) ** (1 / axes) - 1) / (2 * np.arange(1, len(within) + 1))
    best = int(spans.argmax())
    return math.ceil(spans[best] - 1e-9), (
        f"{within[best]} values lie within {best + 1} steps of one, and at {per_cell} to a cell "
        f"they do not fit so close together on {axes} {'axis' if axes == 1 else 'axes'}"
    )

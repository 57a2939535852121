"""Lower bounds on the step diameter, over every way to place the arrays that a layout leaves out.

Replicated elements are removed first: their copies let a path jump for nothing.
"""

import math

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
    graph = _StepGraph(dataflow, copies <= 1)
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


class _StepGraph:
    """Node v is a value and node count + v the step that writes it, joined to all it touches.

    scipy's graph routines would take longer to import than all these searches take to run.
    """

    def __init__(self, dataflow: Dataflow, kept: Bools) -> None:
        tails, heads = dataflow.edges(with_previous=True)
        written, self.nodes = np.flatnonzero(np.bincount(heads)), 2 * dataflow.count
        values, steps = np.concatenate([tails, written]), np.concatenate([heads, written])
        keep = kept[values] & kept[steps]
        ends = values[keep], steps[keep] + dataflow.count
        pairs = np.concatenate(ends) * self.nodes + np.concatenate(ends[::-1])
        # With counts, unique sorts, which is several times as fast as its hashing.
        nodes, self.neighbours = np.divmod(np.unique(pairs, return_counts=True)[0], self.nodes)
        self.degrees = np.bincount(nodes, minlength=self.nodes)

    def steps_from(self, starts: list[int]) -> Ints:
        """(starts, values): how many steps lie between the two; 0 where no path does."""
        last, depth = self.degrees.cumsum(), 0
        distances = np.full(len(starts) * self.nodes, -1, np.int32)
        distances[np.arange(len(starts)) * self.nodes + np.array(starts, np.int64)] = 0
        while len(front := (distances == depth).nonzero()[0]):
            nodes, depth = front % self.nodes, depth + 1
            ends = (fans := self.degrees[nodes]).cumsum()
            edges = np.arange(ends[-1]) + (last[nodes] - ends).repeat(fans)
            reached = self.neighbours[edges] + (front - nodes).repeat(fans)
            distances[reached[distances[reached] < 0]] = depth
        return distances.reshape(-1, self.nodes)[:, : self.nodes // 2].clip(0).astype(np.int64) // 2


def _by_distance(
    dataflow: Dataflow, geometry: Geometry, graph: _StepGraph, anchored: Bools, cells: Ints
) -> tuple[int, str | None]:
    """Placed values d apart, with L steps between them, force one step to span d / L."""
    anchors, best = np.flatnonzero(anchored), (0, "")
    groups = [np.flatnonzero(anchored[span]) + span.start for span in dataflow.spans.values()]
    starts = {int(g[k * (len(g) - 1) // 4]) for g in groups if len(g) for k in range(5)}
    chosen = sorted(starts)[:: max(len(starts) * dataflow.count // _SEARCHED_NODES, 1)]
    for start, steps in zip(chosen, graph.steps_from(chosen)[:, anchors], strict=True):
        distance = geometry.distance(cells[start], cells[anchors]) * (steps > 0)
        spans = -(-distance // np.maximum(steps, 1))
        if spans[far := spans.argmax()] > best[0]:
            a, b = (
                f"{dataflow.name(end)} at {show_cell(cells[end].tolist())}"
                for end in (start, int(anchors[far]))
            )
            best = int(spans[far]), f"{a} and {b} are joined by a chain of only {steps[far]} steps"
    return best[0], best[1] or None


def _by_volume(dataflow: Dataflow, geometry: Geometry, graph: _StepGraph) -> tuple[int, str | None]:
    """V values within L steps of one, K to a cell, force a step of ((V/K)^(1/d) - 1) / 2L."""
    per_cell, axes = len(dataflow.spans), len(geometry.shape)
    busiest = graph.degrees[CONSTANTS : dataflow.count]
    # Under a map, far more cells may lie within a few hops than do in a box.
    if not busiest.size or geometry.encoding.spacetime.is_mapped:
        return 0, None
    central = np.flatnonzero(busiest == busiest.max())
    steps = graph.steps_from([int(central[len(central) // 2]) + CONSTANTS])[0]
    within = np.cumsum(np.bincount(steps[steps > 0], minlength=2))[1:] + 1
    spans = ((within / per_cell) ** (1 / axes) - 1) / (2 * np.arange(1, len(within) + 1))
    best = int(spans.argmax())
    return math.ceil(spans[best] - 1e-9), (
        f"{within[best]} values lie within {best + 1} steps of one, and at {per_cell} to a cell "
        f"they do not fit so close together on {axes} {'axis' if axes == 1 else 'axes'}"
    )

"""The attention tree of an output: what it attends to, what those attended to, and so on."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from spacetime.core.types import Floats

_LEAST, _BRANCHES, _LAYERS = 0.15, 4, 4


class Edge(BaseModel):
    """One position attending to another."""

    layer: int
    head: int
    """Both count from 1."""
    reader: int
    source: int
    weight: float


def attention_tree(attention: Sequence[Floats], position: int) -> list[Edge]:
    """Return the edges from the last layer down. A position's own state is followed too."""
    edges, readers = [], {position}
    for layer, maps in list(enumerate(attention, 1))[::-1][:_LAYERS]:
        for reader in sorted(readers):
            weights, heads = maps[:, reader].max(0), maps[:, reader].argmax(0) + 1
            for source in np.argsort(-weights, kind="stable")[:_BRANCHES].tolist():
                if (weight := float(weights[source])) >= _LEAST:
                    place = {"layer": layer, "head": int(heads[source])}
                    edges.append(Edge(**place, reader=reader, source=source, weight=weight))
        readers |= {edge.source for edge in edges}
    return edges

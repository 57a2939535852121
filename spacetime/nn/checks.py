"""Refusals that several learners share."""

from spacetime.core.errors import SpacetimeError
from spacetime.core.space.adjacency import Moore
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.lattices import Box


def require_positive(learner: object, **most: float) -> None:
    """Raise unless each named option of the learner is above 0, and at most the value given."""
    for name, limit in most.items():
        if not 0 < (value := getattr(learner, name)) <= limit:
            raise SpacetimeError(f"{name} must be above 0 and at most {limit:,}, not {value}")


def require_plain_box(learner: str, encoding: Encoding, axes: int) -> None:
    """Raise unless a zero-padded convolution of width 3 is faithful to the encoding.

    That needs a `Box` with open edges, and the adjacency `Moore(1)`.
    """
    lattice, adjacency = encoding.lattice, encoding.spacetime.adjacency
    window = set(Moore().offsets(axes))
    if not isinstance(lattice, Box):
        reason = f"needs a Box, and the lattice of {encoding.name} is a {type(lattice).__name__}"
    elif any(lattice.wrap):
        reason = f"pads the edges with zeros, so it cannot honour the wrap of {encoding.name}"
    elif {(0,) * axes, *map(tuple, adjacency.offsets(axes) or ())} != window:
        reason = (
            f"reads the window of Moore(1), so it cannot honour the adjacency of {encoding.name}"
        )
    else:
        return
    raise SpacetimeError(f"{learner} {reason}. Choose another encoding or learner", encoding.line)

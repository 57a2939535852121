"""Grids for long multiplication, for an output that is as long as two operands together.

Cell (i, j) holds digit i of the operands on the rows, and digit j of those on the columns. An
operand that is only added lies on the first column, the edge. The answer is read along two edges.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Expr
from spacetime.core.notation.signatures import unflatten
from spacetime.core.space.layouts import Layout
from spacetime.layouts.arrangements import LINE, STRAIGHT, Arrangement
from spacetime.layouts.dependencies import Dependencies
from spacetime.layouts.drafts import index
from spacetime.layouts.parts import Parts, longest

Roles = tuple[str, ...]
"""For each operand: `rows`, `columns`, `both` or `edge`."""
_NAMES = {("both",): "", ("rows", "columns"): "", ("columns", "rows"): "-transposed"}
_MOST_OPERANDS, _MOST_GRIDS = 4, 6
_ADDED_SHARE = 0.65
"""An operand is taken to be added if it moves at most this share of what the strongest moves."""


def product_grids(parts: Parts, dependencies: Sequence[Dependencies]) -> Iterator[Layout]:
    """Yield the likeliest grids whose rows and columns together are as long as the output."""
    operands = parts.inputs
    if not parts.are_words or parts.verdicts or len(parts.outputs) != 1:
        return
    if len(operands) > _MOST_OPERANDS or parts.growth(parts.outputs[0].shape) <= parts.growth(
        array.shape[0] for array in operands
    ):
        return
    are_added = _added(parts, dependencies)

    def doubts(choice: tuple[Arrangement, Roles]) -> tuple[int, ...]:
        way, roles = choice
        pairs = zip(roles, are_added, strict=False)
        surprises = sum((role == "edge") != is_added for role, is_added in pairs)
        is_transposed = next(role for role in roles if role != "edge") == "columns"
        return surprises, roles.count("both"), -roles.count("edge"), way is not LINE, is_transposed

    every = product(("rows", "columns", "both", "edge"), repeat=len(operands))
    choices = product(STRAIGHT, [roles for roles in every if _has_room(parts, roles)])
    for way, roles in sorted(choices, key=doubts)[:_MOST_GRIDS]:
        yield _grid(parts, way, roles)


def _added(parts: Parts, dependencies: Sequence[Dependencies]) -> list[bool]:
    """Return which operands seem to be added: a factor's digit moves far more of the answer."""
    signature = parts.signature
    if not dependencies or not (largest := dependencies[-1]).moved.any():
        return []
    moved = unflatten(largest.moved.view(np.uint8), signature.inputs, largest.sizes)
    shares = np.array([moved[signature.inputs.index(array)].mean() for array in parts.inputs])
    return [bool(share <= _ADDED_SHARE * shares.max()) for share in shares]


def _having(parts: Parts, roles: Roles, *wanted: str) -> list[Array]:
    return [array for array, role in zip(parts.inputs, roles, strict=True) if role in wanted]


def _lengths(parts: Parts, roles: Roles, *wanted: str) -> list[Expr]:
    return [array.shape[0] for array in _having(parts, roles, *wanted)]


def _has_room(parts: Parts, roles: Roles) -> bool:
    """Return whether the output grows as the rows and columns do, whichever sizes grow."""
    rows, columns = (_lengths(parts, roles, role, "both") for role in ("rows", "columns"))
    if not (rows and columns):
        return False
    lengths = [longest(rows) + longest(columns), *_lengths(parts, roles, "edge")]
    return all(
        parts.growth(lengths, growing) == parts.growth(parts.outputs[0].shape, growing)
        for growing in (None, *([name] for name in parts.signature.sizes))
    )


def _grid(parts: Parts, way: Arrangement, roles: Roles) -> Layout:
    (i, j), (output,) = index(2), parts.outputs
    width, (length,) = longest(_lengths(parts, roles, "columns", "both")), output.shape
    carried = [added + 1 for added in _lengths(parts, roles, "edge")]
    height = longest([length - width + 1, *_lengths(parts, roles, "rows", "both"), *carried])
    placed = [
        array[way.cell(digit, array.shape[0])].at(i, column)
        for digit, column, wanted in (
            (i, j, ("rows", "both")),
            (j, j, ("columns", "both")),
            (i, 0, ("edge",)),
        )
        for array in _having(parts, roles, *wanted)
    ]
    placed.append(output[way.cell(j, length)].at(0, j))
    placed.append(output[way.cell(i + width - 1, length)].at(i, width - 1))
    name = "grid" if way is LINE else f"grid-{way.name}"
    return parts.layout(name + _NAMES.get(roles, f"-{'-'.join(roles)}"), (height, width), placed)

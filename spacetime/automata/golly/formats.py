"""Golly's formats: a rule as a decision tree, and a pattern as run lengths."""

import math
import re
from collections.abc import Iterable
from itertools import groupby

import numpy as np

from spacetime.automata.golly.states import CellStates, PortSource, StateField
from spacetime.core import limits
from spacetime.core.errors import SpacetimeError
from spacetime.core.types import Cell, Ints

_STATES, _ENTRIES = 256, 1 << 27
_MOORE = ((-1, -1), (-1, 1), (1, -1), (1, 1), (-1, 0), (0, -1), (0, 1), (1, 0))
"""Rows and columns, in the order of Golly's trees. The last four are von Neumann's."""


def on_the_plane(cell: Cell) -> Cell:
    return (0, *cell)[-2:]


def check_axes(axes: int) -> None:
    if axes > 2:
        raise SpacetimeError(f"Golly's limit is 2 axes, and this automaton has {axes}")


def rule_text(name: str, cells: CellStates) -> str:
    routes = [
        r
        for kind in cells.kinds
        for _, ports in kind.steps
        for r in ports
        if isinstance(r, PortSource)
    ]
    read = sorted({(on_the_plane(r.offset), r.field) for r in routes if any(r.offset)})
    if far := [offset for offset, _ in read if offset not in _MOORE]:
        raise SpacetimeError(f"Golly's limit is a radius of 1, and this automaton reads {far[0]}")
    if cells.count > _STATES:
        raise SpacetimeError(
            f"Golly's limit is {_STATES} states, and this automaton needs {cells.count:,}"
        )
    order = _MOORE if any(offset in _MOORE[:4] for offset, _ in read) else _MOORE[4:]

    # Only the fields read from a neighbour matter, so its states fall into a few classes.
    held = [
        {},
        *(dict(zip(kind.fields, values[1:], strict=True)) for kind, values in cells.states()),
    ]
    classes, seen = [], dict[tuple[Cell, StateField], Ints]()
    for axis, offset in enumerate(order):
        fields = [field for there, field in read if there == offset]
        rows = [[0, *(values.get(field, 0) for field in fields)] for values in held]
        distinct, of_state = np.unique(rows, axis=0, return_inverse=True)
        classes.append(of_state.ravel())
        for field, column in zip(fields, distinct.T[1:], strict=True):
            seen[offset, field] = column.reshape(
                [-1 if k == axis else 1 for k in range(len(order))]
            )
    shape = [int(of_state.max()) + 1 for of_state in classes]
    limits.require(math.prod(shape) * cells.count, _ENTRIES, "neighbourhoods to list for Golly")
    table = np.zeros((*shape, cells.count), np.uint8)
    for state in range(1, cells.count):
        table[..., state] = cells.successor(state, lambda o, field: seen[on_the_plane(o), field])
    nodes = _tree(table, [*classes, np.arange(cells.count)])
    sizes = [f"num_states={cells.count}", f"num_neighbors={len(order)}", f"num_nodes={len(nodes)}"]
    return "\n".join([f"@RULE {name}", "", "@TREE", *sizes, *nodes, ""])


def _tree(table: Ints, classes: list[Ints]) -> list[str]:
    """Return the tree's lines, leaves first and with equal subtrees shared."""
    lines: list[str] = []
    for level, of_state in enumerate(classes[::-1], 1):
        rows = np.ascontiguousarray(table.reshape(-1, table.shape[-1]))
        whole = rows.view(f"V{rows.strides[0]}").ravel()
        _, first, number = np.unique(whole, return_index=True, return_inverse=True)
        table = number.reshape(table.shape[:-1]) + len(lines)
        lines += [" ".join(map(str, [level, *row])) for row in rows[first][:, of_state].tolist()]
    return lines


def corner(cells: Iterable[Cell]) -> Cell:
    """The first row and the first column that hold any of these cells.

    Golly saves only the box around the occupied cells, so that is where its files count from.
    The corner never moves, since a cell neither fills nor empties.
    """
    points = list(map(on_the_plane, cells)) or [(0, 0)]
    return min(row for row, _ in points), min(column for _, column in points)


def pattern_text(name: str, states: dict[Cell, int], shape: Cell, wrap: tuple[bool, ...]) -> str:
    """The pattern in extended RLE, starting at its `corner`."""
    (height, width), (down, across) = (1, *shape)[-2:], (False, *wrap)[-2:]
    grid, (top, left) = np.zeros((height, width), np.int64), corner(states)
    for cell, state in states.items():
        grid[on_the_plane(cell)] = state
    torus = f":T{width * across},{height * down}" if down or across else ""
    runs = [
        token
        for row in grid[top:, left:].tolist()
        for token in [*(_run(state, len(list(run))) for state, run in groupby(row)), "$"]
    ]
    lines = ["".join(runs[start : start + 16]) for start in range(0, len(runs), 16)]
    header = (
        f"#CXRLE Pos={left - width // 2},{top - height // 2}",
        f"x = {width - left}, y = {height - top}, rule = {name}{torus}",
    )
    return "\n".join([*header, *lines]).removesuffix("$") + "!\n"


def _run(state: int, count: int) -> str:
    block, letter = divmod(state - 1, 24)
    prefix = chr(ord("o") + block) if block > 0 else ""
    symbol = prefix + chr(ord("A") + letter) if state else "."
    return f"{count if count > 1 else ''}{symbol}"


def rule_name(task: str) -> str:
    """Return a name that is safe as a file's, and that none of Golly's own rules has."""
    return "spacetime-" + re.sub(r"[^A-Za-z0-9_-]", "_", task)[:40]

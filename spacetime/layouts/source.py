"""A layout as Python, in the names that the task's own file uses."""

import json
from itertools import chain, count

from spacetime.core.notation.arrays import Array
from spacetime.core.notation.expressions import Expr, Symbol
from spacetime.core.space.adjacency import Global, Moore, VonNeumann
from spacetime.core.space.lattices import Box
from spacetime.core.space.layouts import Layout
from spacetime.core.space.neighbour_maps import NeighbourMap
from spacetime.core.tasks import Task

ARRAYS = "arrays = {array.name: array for array in task.arrays}"
_USUAL = ("i", "j", "k")


def layout_to_source(task: Task, layout: Layout) -> str:
    """Return the layout as one expression, which makes any symbol that the file lacks."""
    return f"Layout({', '.join(layout_arguments(task, layout))})"


def layout_arguments(task: Task, layout: Layout) -> list[str]:
    box = layout.lattice
    assert isinstance(box, Box)
    known = {v.name: name for name, v in task.variables.items() if isinstance(v, Symbol)}
    spare = [name for symbol, name in known.items() if symbol not in task.signature.sizes]
    fresh = (name for name in chain(_USUAL, map("i{}".format, count())) if name not in known)
    indices = chain(sorted(spare, key=lambda name: name not in _USUAL), fresh)
    pool: list[str] = []
    made = set(known.values())

    def spelt(expr: Expr, names: dict[str, str]) -> str:
        meanings: dict[str, Expr] = {}
        for symbol in expr.symbols:
            name = text = names[symbol]
            if name not in made:
                made.add(name)
                text = f'({name} := symbols("{name}"))'
            meanings[symbol] = Symbol(text)
        return str(expr.substitute(meanings))

    def listed(parts: tuple[Expr, ...], names: dict[str, str]) -> str:
        return ", ".join(spelt(part, names) for part in parts)

    sizes = {size: known.get(size, size) for size in task.signature.sizes}
    wrap = f", wrap={all(box.wrap) or box.wrap}" if any(box.wrap) else ""
    parts = [json.dumps(layout.name), f"Box({listed(box.lengths, sizes)}{wrap})"]
    for array in task.arrays:
        for placement in layout.placements_of(array):
            used = (name for part in (*placement.cell, placement.read) for name in part.symbols)
            own = [name for name in dict.fromkeys(used) if name not in sizes]
            pool.extend(next(indices) for _ in range(len(own) - len(pool)))
            names = sizes | dict(zip(own, pool, strict=False))
            element = f"{_variable(task, array)}[{listed(placement.read.args, names) or '()'}]"
            parts.append(f"{element}.at({listed(placement.cell, names)})")
    adjacency = layout.spacetime.adjacency
    if isinstance(adjacency, NeighbourMap):
        pool.extend(next(indices) for _ in range(len(box.lengths) - len(pool)))
        names = sizes | dict(zip(map(str, adjacency.cell), pool, strict=False))
        cells = (listed(cell, names) for cell in (adjacency.cell, *adjacency.formulas))
        shown = ", ".join(f"({cell})" if box.lengths[1:] else cell for cell in cells)
        return [*parts, f"adjacency=NeighbourMap({shown})"]
    if isinstance(adjacency, VonNeumann | Global):
        return [*parts, f"adjacency={adjacency}"]
    offsets, here = list(adjacency.offsets(len(box.lengths)) or ()), (0,) * len(box.lengths)
    is_usual = not offsets or {here, *offsets} == set(Moore().offsets(len(box.lengths)))
    return parts if is_usual else [*parts, f"adjacency={offsets}"]


def _variable(task: Task, array: Array) -> str:
    names = [name for name, value in task.variables.items() if value is array]
    if not names:
        return f"arrays[{array.name!r}]"
    return array.name if array.name in names else names[0]

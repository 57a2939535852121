"""A layout at a small size, cell by cell."""

import math
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from spacetime.core.notation.arrays import Array
from spacetime.core.space.copies import Copies
from spacetime.core.space.encodings import Encoding
from spacetime.core.space.layouts import Layout
from spacetime.core.tasks import Task
from spacetime.core.types import Sizes

_CELLS, _COLUMNS, _MOST_CELLS, _SYMBOLS, _LABELS = 36, 6, 400, 32, 8


@dataclass(frozen=True)
class Label:
    """One copy of an element. `key` names the element, and `number` this copy in its diagram."""

    name: str
    index: str
    role: str
    key: str
    number: int


@dataclass
class Diagram:
    name: str
    shape: tuple[int, ...]
    cells: list[list[Label]]
    """In row order. Empty if there are too many to draw."""
    notes: dict[str, str] = field(default_factory=dict)
    """By measure, what to say under the name."""
    count: int = 0
    places: list[tuple[float, int]] = field(default_factory=list)
    """If the cells are drawn as a tree, each one's column and row."""
    links: list[tuple[int, int]] = field(default_factory=list)

    @classmethod
    def blank(cls, layout: Encoding, sizes: Sizes) -> "Diagram":
        total = math.prod(shape := layout.shape(sizes))
        made = cls(layout.name, shape, [[] for _ in range(total if total <= _MOST_CELLS else 0)])
        if made.cells and len(shape) == 1 and layout.spacetime.is_mapped:
            mapped = layout.spacetime.at(sizes).mapped.tolist()
            made.join([(a, b) for a, some in enumerate(mapped) for b in some if 0 <= b != a])
        return made

    def join(self, links: list[tuple[int, int]]) -> None:
        """Draw the cells as a tree, each over the middle of its children, if they are one."""
        import networkx as nx  # slow to import

        graph = nx.Graph(links)
        if len(graph) != len(self.cells) or not nx.is_tree(graph):
            return
        tree, leaves = nx.bfs_tree(graph, 0, sort_neighbors=sorted), count()
        depths, columns = nx.shortest_path_length(tree, 0), dict[int, float]()
        for cell in nx.dfs_postorder_nodes(tree, 0):
            below = [columns[child] for child in tree[cell]]
            columns[cell] = (below[0] + below[-1]) / 2 if below else next(leaves)
        self.places = [(columns[cell], int(depths[cell])) for cell in range(len(self.cells))]
        self.links = list(tree.edges)

    def add(self, cell: int, name: str, index: str, role: str, key: str) -> Label:
        self.cells[cell].append(label := Label(name, index, role, key, self.count))
        self.count += 1
        return label

    def add_copies(self, array: Array, copies: Copies, role: str, sizes: Sizes) -> list[Label]:
        found = []
        for element, cell in zip(copies.elements, copies.number(copies.cells), strict=True):
            index = ",".join(map(str, np.unravel_index(element, array.extent(sizes))))
            found.append(self.add(cell, array.name, index, role, array.element(element, sizes)))
        return found


def drawn_sizes(task: Task) -> Sizes:
    """Return the largest sizes at which every layout fits on a phone."""
    signature = task.signature

    def fits(sizes: Sizes) -> bool:
        shapes = [encoding.shape(sizes) for encoding in task.encodings]
        is_small = all(
            math.prod(s) <= _CELLS and (len(s) == 1 or s[-1] <= _COLUMNS) for s in shapes
        )
        symbols = sum(array.count(sizes) for array in signature.arrays)
        return is_small and symbols <= _SYMBOLS and not task.rejects_all(sizes)

    return next(filter(fits, map(signature.equal_sizes, (6, 5, 4, 3, 2))), signature.equal_sizes(2))


def layout_to_diagram(layout: Layout) -> tuple[Sizes, Diagram]:
    arrays = list({placement.read.array: 0 for placement in layout.placements})
    lengths = [*getattr(layout.lattice, "lengths", ()), *(n for a in arrays for n in a.shape)]
    sizes = dict.fromkeys((name for length in lengths for name in length.symbols), 4)
    diagram = Diagram.blank(layout, sizes)
    for array in arrays if diagram.cells else ():
        diagram.add_copies(array, layout.copies(array, sizes), "", sizes)
    for labels in diagram.cells:
        labels[_LABELS:] = [Label("...", "", "", "", 0) for _ in labels[_LABELS : _LABELS + 1]]
    return sizes, diagram

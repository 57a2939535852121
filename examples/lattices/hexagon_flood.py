"""Which open cells of a board of hexagons can be reached from a spring?"""

import networkx as nx

from spacetime import Array, Task, symbols
from spacetime.encodings.hexagons import Hexagonal, hexagons
from spacetime.encodings.sequence import sequence

WALL, OPEN, SPRING = range(3)


def solve(board):
    cells = {(i, j): kind for i, row in enumerate(board) for j, kind in enumerate(row) if kind}
    ways = nx.Graph(((i, j), "spring") for (i, j), kind in cells.items() if kind == SPRING)
    ways.add_node("spring")
    for down, right in Hexagonal().offsets(2)[:3]:
        ways.add_edges_from(
            ((i, j), (i + down, j + right)) for i, j in cells if (i + down, j + right) in cells
        )
    wet = nx.node_connected_component(ways, "spring")
    return [[int((i, j) in wet) for j in range(len(row))] for i, row in enumerate(board)]


n, m = symbols("n m")
board, wet = Array("board", "#.S", n, m), Array("wet", 2, n, m)
task = Task([board], [wet], solve, encodings=[sequence([board], [wet]), hexagons([board], [wet])])

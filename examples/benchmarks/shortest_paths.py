"""Shortest paths that are learned from answers, beside scipy's Dijkstra on the same matrix.

Each runs on one core, in a process of its own. Times are the median of three warm calls.
"""

import sys
from pathlib import Path

from _timing import SCRATCH, SPACETIME, row, timed

FUNCTION = f"{Path(__file__).parent.parent / 'functions' / 'graphs.py'}:shortest_paths"
MODEL, EDGES = SCRATCH / "shortest_paths.model", SCRATCH / "edges.txt"
GRAPH = """
import sys, time, numpy as np
from scipy import sparse

rng, side = np.random.default_rng(0), 1000
nodes = np.arange(side * side)
if sys.argv[1] == "random":
    tails, heads = rng.integers(len(nodes), size=(2, 4 * len(nodes)))
else:
    row, column = divmod(nodes, side)
    moves = (1, 0), (-1, 0), (0, 1), (0, -1)
    tails = np.tile(nodes, 4)
    heads = np.concatenate([(row + y) % side * side + (column + x) % side for y, x in moves])
matrix = sparse.csr_array((rng.integers(1, 101, len(tails)), (tails, heads)), (len(nodes),) * 2)
del tails, heads
"""
LEARNED = """
import spacetime
model = spacetime.load_model(sys.argv[2])
solve = lambda: model.predict(matrix, 0)
"""
SCIPY = """
from scipy.sparse.csgraph import dijkstra
solve = lambda: dijkstra(matrix, indices=0)
"""
TIMING = """
times = []
for _ in range(4):
    start = time.process_time()
    found = solve()
    times.append(time.process_time() - start)
print(hash(tuple(map(float, found))), sorted(times[1:])[1])
"""
WRITING = """
edges = matrix.tocoo()
np.savetxt(sys.argv[2], np.column_stack([edges.row, edges.col, edges.data]), "%d")
"""


def measure(source, kind):
    result = timed(sys.executable, "-c", GRAPH + source + TIMING, kind, MODEL, cores=1)
    digest, seconds = result.out.split()
    return digest, float(seconds), result.megabytes


timed(*SPACETIME, "train", FUNCTION, "--out", MODEL)
for kind in ("random", "torus"):
    ours, seconds, megabytes = measure(LEARNED, kind)
    theirs, peer_seconds, peer_megabytes = measure(SCIPY, kind)
    if ours != theirs:
        raise SystemExit(f"the distances differ from scipy's on the {kind} graph")
    work = f"1,000,000 nodes, 4,000,000 edges, {kind}: Model.predict"
    row(work, f"{seconds:.2f} s, {megabytes:.0f} MB", "1 GB")
    row("scipy's dijkstra", f"{peer_seconds:.2f} s, {peer_megabytes:.0f} MB")
    row("ours over scipy", f"{seconds / peer_seconds:.2f} times", "3 times")
timed(sys.executable, "-c", GRAPH + WRITING, "random", EDGES)
whole = timed(*SPACETIME, "run", MODEL, EDGES, 0, cores=1)
row("run, on the random graph as an edge list", f"{whole.seconds:.1f} s, {whole.megabytes:.0f} MB")

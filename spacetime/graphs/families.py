"""Graphs to train and to test on: several families, each with the oddities that rules get wrong."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, combinations_with_replacement, compress, product

import numpy as np

from spacetime.core.types import Ints
from spacetime.graphs.problems import Graph, GraphProblem, GraphSignature

Rng = np.random.Generator
_SMALL, _HUGE, _DENSEST = 9, 10**9, 40_000


def _pairs(tails: Ints, heads: Ints) -> Ints:
    return np.column_stack([tails, heads]).astype(np.int64)


def _random(n: int, rng: Rng) -> Ints:
    return rng.integers(n, size=(round(n * rng.uniform(0.3, 3)), 2))


def _dense(n: int, rng: Rng) -> Ints:
    pairs = _pairs(*np.triu_indices(min(n, math.isqrt(2 * _DENSEST)), 1))
    return np.asarray(pairs[rng.random(len(pairs)) < rng.choice([0.3, 0.6, 1])])


def _tree(n: int, rng: Rng) -> Ints:
    return _pairs(rng.integers(np.arange(1, n)), np.arange(1, n))


def _grid(n: int, rng: Rng) -> Ints:
    nodes, width = np.arange(n), max(math.isqrt(n), 1)
    across = nodes[(nodes % width < width - 1) & (nodes + 1 < n)]
    pairs = np.vstack([_pairs(across, across + 1), _pairs(nodes[:-width], nodes[width:])])
    return np.asarray(pairs[rng.random(len(pairs)) < rng.choice([0.7, 1])])


def _bipartite(n: int, rng: Rng) -> Ints:
    return 2 * rng.integers([(n + 1) // 2, n // 2 or 1], size=(n + n // 2, 2)) + (0, n > 1)


def _preferential(n: int, rng: Rng) -> Ints:
    later = np.arange(1, n).repeat(2)
    return _pairs((later * rng.random(len(later)) ** 3).astype(int), later)


def _parts(n: int, rng: Rng) -> Ints:
    """Two smaller graphs, perhaps with a bridge between them."""
    if n < 2:
        return _tree(n, rng)
    cut, makers = int(rng.integers(1, n)), list(FAMILIES.values())
    first, second = (makers[rng.integers(len(makers))](k, rng) for k in (cut, n - cut))
    return np.vstack([first, second + cut, np.array([[cut - 1, cut]])[: rng.integers(2)]])


FAMILIES: dict[str, Callable[[int, Rng], Ints]] = {
    "random": _random,
    "tree": _tree,
    "tree with shortcuts": lambda n, rng: np.vstack([_tree(n, rng), _random(n, rng)[: n // 8 + 1]]),
    "grid": _grid,
    "bipartite": _bipartite,
    "preferential": _preferential,
    "parts": _parts,
    "path": lambda n, rng: _pairs(np.arange(n - 1), np.arange(1, n)),
    "cycle": lambda n, rng: _pairs(np.arange(n), np.arange(1, n + 1) % n),
    "star": lambda n, rng: _pairs(np.zeros(n - 1, int), np.arange(1, n)),
    "dense": _dense,
}
USUAL = tuple(FAMILIES)[:7]
"""The families of `evaluate`'s random problems. The others are its adversarial ones."""


class GraphSampler:
    """Draws problems. With `constants`, the weights and values may be those too, or huge."""

    def __init__(
        self, signature: GraphSignature, rng: Rng, constants: Sequence[int] | None = None
    ) -> None:
        self.signature, self.rng, self.constants = signature, rng, constants

    def problem(self, nodes: int, family: str | None = None) -> GraphProblem:
        """Return a problem of this many nodes, at least 1, of the family or else of any."""
        rng = self.rng
        family = family or list(FAMILIES)[rng.integers(len(FAMILIES))]
        isolated = int(rng.integers(nodes // 3 + 1)) * (rng.random() < 0.2)
        pairs = FAMILIES[family](nodes - isolated, rng)
        pairs = self._oriented(pairs[pairs[:, 0] != pairs[:, 1]])
        if rng.random() < 0.15:
            pairs = np.vstack([pairs, rng.integers(nodes, size=(nodes // 6 + 1, 1)).repeat(2, 1)])
        names = (np.arange(nodes), np.arange(nodes)[::-1], *[rng.permutation(nodes)] * 4)
        return self.on_pairs(nodes, names[rng.integers(len(names))][pairs])

    def _oriented(self, pairs: Ints) -> Ints:
        """Return the edges as they are, without a cycle, turned at random, or some both ways."""
        way, is_turned = self.rng.integers(5), self.rng.random((len(pairs), 1)) < 0.5
        if not self.signature.is_directed or way == 0:
            return pairs
        if way == 1:
            return np.sort(pairs, 1)
        turned = np.where(is_turned, pairs[:, ::-1], pairs)
        return np.vstack([turned, turned[: len(pairs) * (way - 2) // 2, ::-1]])

    def on_pairs(self, nodes: int, pairs: Ints) -> GraphProblem:
        """Return a problem on these edges, in a random order, with all else drawn."""
        signature, rng = self.signature, self.rng
        keys = (pairs if signature.is_directed else np.sort(pairs, 1)) @ (nodes, 1)
        tails, heads = pairs[rng.permutation(np.unique(keys, return_index=True)[1])].T.copy()
        weights = self._integers(len(tails), signature.least_weight)
        given: dict[str, object] = {
            name: int(rng.integers(nodes)) for name in signature.names("node")
        }
        for name in signature.names("node") if len(tails) and rng.random() < 0.5 else ():
            given[name] = int(rng.choice(tails))  # from a node with no edge, little is learned
        for name in signature.names("number"):
            given[name] = int(self._integers(1, signature.least_value)[0])
        for name in signature.names("values"):
            given[name] = self._integers(nodes, signature.least_value)
        return GraphProblem(Graph(nodes, tails, heads, weights, signature.is_directed), given)

    def _integers(self, count: int, least: int | None) -> Ints:
        """Return integers that are small, or so few that they tie, or else of any magnitude."""
        rng, way = self.rng, int(self.rng.integers(6 if self.constants is None else 9))
        low, high = [(1, _SMALL), (1, _SMALL), (0, _SMALL), (0, 2), (1, 2), (1, 1)][min(way, 5)]
        found = rng.integers(low, (high if way < 7 else (1000, _HUGE)[way - 7]) + 1, count)
        if way == 6 and self.constants:
            named = np.abs(rng.choice(self.constants, count)) + rng.integers(-1, 2, count)
            found = np.where(rng.random(count) < 0.5, named.clip(0), rng.integers(1, _SMALL, count))
        if least is None:
            return np.where(rng.random(count) < rng.choice([0, 0.1, 0.5]), -found, found)
        return found.clip(least)

    def smallest(self) -> Iterator[GraphProblem]:
        """Yield a problem on every graph of up to 3 nodes, with loops, and on the empty graph."""
        is_directed = self.signature.is_directed
        for nodes in range(bool(self.signature.names("node")), 4):
            every = list(combinations_with_replacement(range(nodes), 2))
            every += [(b, a) for a, b in combinations(range(nodes), 2)] * is_directed
            for kept in product((False, True), repeat=len(every)):
                yield self.on_pairs(nodes, np.array([*compress(every, kept)], int).reshape(-1, 2))

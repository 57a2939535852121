"""Each fast path of the analysis, against the plain way to the same answer."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacetime import Box, Spacetime
from spacetime.analysis.formulas import fit_formula
from spacetime.analysis.measures import Value
from spacetime.core.notation.dataflow import levels
from spacetime.core.space.copies import Copies
from spacetime.tasks.numerals import digits, number


@pytest.mark.parametrize(
    "formula",
    ["7", "n", "2*n - 1", "90 - n", "n**2/2 + n/2", "-n**2 + 90*n + 3", "n**3", "(n - 1)//2"],
)
def test_a_formula_is_recovered_from_its_values(formula):
    points = [(n, eval(formula, {"n": n})) for n in (4, 5, 6, 7, 8, 15, 16, 31, 32)]
    values = [Value(sizes={"n": n}, diameter=y, radius=0, exact=True) for n, y in points]
    assert fit_formula(values) == formula


@given(st.integers(1, 3), st.integers(0, 999), st.booleans(), st.booleans())
def test_the_nearest_copy_is_the_lowest_at_the_least_distance(axes, seed, has_holes, wraps):
    rng, box = np.random.default_rng(seed), Box(*[6] * axes, wrap=wraps)
    every = np.indices([6] * axes).reshape(axes, -1).T
    low, high = np.sort(rng.integers(6, size=(2, 3, 1, axes)), 0)
    held = ((every >= low) & (every <= high)).all(-1)
    if has_holes:
        held &= rng.random(held.shape) < 0.8
    elements, places = held.nonzero()
    copies = Copies(elements, every[places], 3, Spacetime(box), {})
    for element in np.unique(elements):
        own = np.flatnonzero(copies.elements == element)
        expected = own[box.distance(every[:, None], copies.cells[own], {}).argmin(1)]
        assert copies.nearest(np.full(len(every), element), every).tolist() == expected.tolist()


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=14))
def test_levels_are_longest_paths(edges):
    graph = nx.DiGraph(edges)
    graph.add_nodes_from(range(10))

    def level(node):
        before = graph.subgraph({node, *nx.ancestors(graph, node)})
        return nx.dag_longest_path_length(before) if nx.is_directed_acyclic_graph(before) else -1

    tails, heads = np.array(edges, int).reshape(-1, 2).T
    for weights in (None, np.ones_like(tails)):
        assert levels(10, tails, heads, weights).tolist() == list(map(level, range(10)))


@pytest.mark.parametrize("base", [1, 2, 10, 16, 36, 37, 300])
@pytest.mark.parametrize("count", [0, 1, 30, 4400])
def test_numerals_in_any_base_and_at_any_length(base, count):
    given = np.random.default_rng(0).integers(base, size=count).tolist()
    value = 0
    for digit in given[::-1]:
        value = value * base + digit
    assert number(given, base) == value
    assert digits(value, count + 2, base) == [*given, 0, 0]
    assert digits(value, count // 2, base) == given[: count // 2]
    assert digits(-1, 3, base) == [base - 1] * 3
    assert number([1, 11, 0], base) == 1 + 11 * base

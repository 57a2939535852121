"""The proposed layouts, against dependencies that are known because the tests wrote them."""

import json
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from zoo import i, n

from spacetime import Array, Box, Layout, Task, load_task, symbols
from spacetime.analysis.fairness import check_fairness
from spacetime.layouts.dependencies import measure_dependencies
from spacetime.layouts.proposals import proposed_layouts, with_layouts
from spacetime.search import CellularSpace
from spacetime.supervision.problem_sets import ProblemSet, usual_size

m = symbols("m")
Word, Grid = list[int], list[list[int]]
FEW = settings(max_examples=12, deadline=None, derandomize=True)


def proposals(task):
    seen = measure_dependencies(task, usual_size(task.signature), np.random.default_rng(0))
    return proposed_layouts(task, seen)


def box(shapes, shape, solve):
    inputs = [Array(name, 3, *own) for name, own in zip("abc", shapes, strict=False)]
    return Task(inputs, [Array("y", 3, *shape)], solve)


def held(task, layout, sizes):
    """Return, for each symbol of the first output, the inputs in its cell, as (name, *index)."""
    by_cell = {}
    for array in task.signature.inputs:
        copies = layout.copies(array, sizes)
        for element, cell in zip(copies.elements, copies.cells.tolist(), strict=True):
            own = np.unravel_index(element, array.extent(sizes))
            by_cell.setdefault(tuple(cell), set()).add((array.name, *map(int, own)))
    cells = layout.copies(task.signature.outputs[0], sizes, first_only=True).cells
    return [by_cell.get(tuple(cell), set()) for cell in cells.tolist()]


def at(word, index):
    return word[index] if 0 <= index < len(word) else 0


@FEW
@given(shift=st.integers(-12, 12), is_flipped=st.booleans())
def test_a_shifted_or_flipped_word_lies_in_its_outputs_cells(shift, is_flipped):
    def source(index, length):
        return length - 1 - (index + shift) if is_flipped else index + shift

    task = box([[n]], [n], lambda a: [at(a, source(p, len(a))) for p in range(len(a))])
    found = held(task, next(proposals(task)), {"n": 101})
    sources = [source(p, 101) for p in range(101)]
    assert found == [{("a", s)} if 0 <= s < 101 else set() for s in sources]


@FEW
@given(stride=st.sampled_from([2, 3, 4, -2, -3]), start=st.integers(0, 5))
def test_a_strided_word_lies_in_its_outputs_cells(stride, start):
    def picked(word):
        return (word[::-1] if stride < 0 else word)[start :: abs(stride)]

    task = box([[n + 5]], [(n + 4 - start) // abs(stride) + 1], picked)
    found = held(task, next(proposals(task)), {"n": 95})
    assert all(("a", s) in cell for s, cell in zip(picked(range(100)), found, strict=True))


@pytest.mark.parametrize("shift", [-6, -1, 0, 3, 6])
@pytest.mark.parametrize("is_backwards", [False, True])
def test_the_apex_of_a_carrys_cone_lies_in_the_outputs_cell(shift, is_backwards):
    def solve(a):
        if is_backwards:
            return [sum(a[max(p + shift, 0) :]) % 3 for p in range(len(a))]
        return [sum(a[: max(p + shift + 1, 0)]) % 3 for p in range(len(a))]

    task = box([[n]], [n], solve)
    # A cone that leaves out few pairs is faint evidence, so the plain line may come first.
    found = [held(task, layout, {"n": 60})[30] for layout in islice(proposals(task), 2)]
    assert {("a", 30 + shift)} in found


@FEW
@given(
    down=st.integers(-3, 3), right=st.integers(-3, 3), turns=st.integers(0, 3), flip=st.booleans()
)
def test_a_picture_that_is_shifted_turned_and_flipped(down, right, turns, flip):
    def moved(picture):
        height, width = np.shape(picture)
        shifted = np.pad(picture, 3)[3 + down :, 3 + right :][:height, :width]
        return np.rot90(shifted[::-1] if flip else shifted, turns)

    task = box([[n, m]], [m, n] if turns % 2 else [n, m], moved)
    found = held(task, next(proposals(task)), {"n": 9, "m": 13})
    numbers = moved(np.arange(1, 9 * 13 + 1).reshape(9, 13)).ravel().tolist()
    assert found == [{("a", *divmod(v - 1, 13))} if v else set() for v in numbers]


def echo(a: Word):
    return [v ^ at(a, p - 9) for p, v in enumerate(a)]


def mirrored(a: Word):
    return [u & v for u, v in zip(a, a[::-1], strict=True)]


def delayed_and_not(a: Word, b: Word):
    return [at(a, p - 3) ^ v for p, v in enumerate(b)]


def outer(a: Word, b: Word):
    return [[u & v for v in b] for u in a]


def outer_square(a: Word):
    return [[u ^ v for v in a] for u in a]


def symmetrised(a: Grid):
    return (np.array(a) | np.array(a)[:, ::-1]).tolist()


def beside(a: Grid, b: Grid):
    return np.hstack([a, b]).tolist()


def pooled(a: Grid):
    return [row[::2] for row in a[::2]]


@pytest.mark.parametrize(
    ("function", "sizes", "output", "expected"),
    [
        (echo, [70], 40, {("a", 40), ("a", 31)}),
        (mirrored, [70], 9, {("a", 9), ("a", 60)}),
        (delayed_and_not, [30, 20], 11, {("a", 8), ("b", 11)}),
        (outer, [9, 10], 37, {("a", 3), ("b", 7)}),
        (outer_square, [10], 37, {("a", 3), ("a", 7)}),
        (symmetrised, [9, 10], 37, {("a", 3, 7), ("a", 3, 2)}),
        (beside, [9, 4, 6], 37, {("b", 3, 3)}),
        (pooled, [20, 20], 37, {("a", 6, 14), ("a", 6, 15), ("a", 7, 14), ("a", 7, 15)}),
    ],
)
def test_an_output_finds_its_inputs_in_its_own_cell(function, sizes, output, expected):
    task = load_task(function)
    named = dict(zip(task.signature.sizes, sizes, strict=True))
    assert held(task, next(proposals(task)), named)[output] == expected


def boolean_product(a: Grid, b: Grid):
    columns = list(zip(*b, strict=False))
    return [[int(any(map(min, row, column))) for column in columns] for row in a]


def test_a_product_of_matrices_has_a_cell_for_each_term():
    task = load_task(boolean_product)
    layout, (a, b, result) = next(proposals(task)), task.signature.arrays
    sizes = dict(zip(task.signature.sizes, (7, 8, 9), strict=True))
    assert layout.shape(sizes) == (7, 9, 8)
    assert set(layout.cells(a, (2, 5), sizes)) & set(layout.cells(b, (5, 3), sizes)) == {(2, 3, 5)}
    assert layout.cells(result, (2, 3), sizes) == [(2, 3, 7)]


def matrix_times_vector(a: Grid, b: Word):
    return (np.array(a) @ b % 2).tolist()


def column_sums(a: Grid):
    return (np.sum(a, 0) % 2).tolist()


@pytest.mark.parametrize(
    ("function", "expected"),
    [(matrix_times_vector, {("a", 2, 8), ("b", 8)}), (column_sums, {("a", 6, 2)})],
)
def test_a_sum_is_read_at_the_far_end_of_its_terms(function, expected):
    task = load_task(function)
    assert held(task, next(proposals(task)), {"n": 7, "m": 9})[2] == expected


def neighbours(a: Grid):
    padded, (height, width) = np.pad(a, 1), np.shape(a)
    return sum(padded[r : r + height, c : c + width] for r in range(3) for c in range(3)).tolist()


def rolled(a: Grid):
    return (np.roll(a, 1, 0) ^ np.roll(a, -1, 1)).tolist()


def odds_first(a: Word):
    return a[1::2] + a[::2]


def sort(a: Word):
    return sorted(a)


def palindrome(a: Word) -> bool:
    return a == a[::-1]


def add(a: int, b: int) -> int:
    return a + b


def multiply(a: int, b: int) -> int:
    return a * b


@pytest.mark.parametrize(
    ("function", "name", "among"),
    [
        (neighbours, "picture", 1),
        (rolled, "torus", 1),
        (sort, "line", 1),
        (add, "line", 1),
        (multiply, "grid", 2),
        (odds_first, "pairs-to-halves", 6),
        (palindrome, "folded-answer-first", 4),
    ],
)
def test_the_usual_layouts_come_early_under_their_usual_names(function, name, among):
    assert name in [layout.name for layout in islice(proposals(load_task(function)), among)]


def square(a: int) -> int:
    return a * a


def square_plus(a: int, b: int) -> int:
    return a * a + b


def plus_product(a: int, b: int, c: int) -> int:
    return a + b * c


def thrice(a: int, b: int) -> int:
    return 3 * a * b


@pytest.mark.parametrize(
    ("function", "on_the_edge", "inside"),
    [
        (square, {("a", 2), ("a", 0)}, {("a", 2), ("a", 4)}),
        (square_plus, {("a", 2), ("a", 0), ("b", 2)}, {("a", 2), ("a", 4)}),
        (plus_product, {("a", 2), ("b", 2), ("c", 0)}, {("b", 2), ("c", 4)}),
        (thrice, {("a", 2), ("b", 0)}, {("a", 2), ("b", 4)}),
    ],
)
def test_factors_are_broadcast_and_an_added_operand_is_on_the_edge(function, on_the_edge, inside):
    task = load_task(function)
    (grid,), sizes = islice(proposals(task), 1, 2), task.signature.equal_sizes(5)

    def inputs_at(cell):
        digits = ((array, digit) for array in task.signature.inputs for digit in range(5))
        return {(a.name, digit) for a, digit in digits if cell in grid.cells(a, (digit,), sizes)}

    assert inputs_at((2, 0)) == on_the_edge
    assert inputs_at((2, 4)) == inside


def test_a_verdict_on_a_picture_is_first_read_in_the_last_corner():
    task = box([[n, m]], [1], lambda a: np.sum(a) % 3)
    assert held(task, next(proposals(task)), {"n": 7, "m": 9}) == [{("a", 6, 8)}]


@pytest.mark.parametrize(
    "function", [echo, delayed_and_not, pooled, boolean_product, square_plus, plus_product, thrice]
)
def test_the_first_proposals_are_fair_and_affine(function):
    task = load_task(function)
    for layout in islice(proposals(task), 2):
        assert not check_fairness(task, layout).faults
        assert CellularSpace(ProblemSet(task, 4), layout).input_slots


@pytest.mark.parametrize("function", [echo, thrice, square_plus, palindrome, column_sums, beside])
def test_every_proposal_places_every_symbol_under_a_name_of_its_own(function):
    task = load_task(function)
    layouts = list(proposals(task))
    assert len({layout.name for layout in layouts}) == len(layouts)
    for scales in ((1, 1, 1), (1, 20, 2), (21, 1, 9)):
        sizes = dict(zip(task.signature.sizes, scales, strict=False))
        for array in task.signature.arrays:
            assert not [own.name for own in layouts if len(own.copies(array, sizes).missing)]


def test_the_tasks_own_layout_is_not_proposed_even_mirrored():
    x, y = Array("x", 2, n), Array("y", 2, n)
    own = Layout("own", Box(n), x[i].at(n - 1 - i), y[i].at(n - 1 - i))
    task = Task([x], [y], lambda x: x, encodings=[own])
    assert "line" not in [layout.name for layout in proposals(task)]


@pytest.mark.parametrize("name", ["aligned", "line", "backwards-shifted+1", "ring", "sequence"])
def test_a_layout_can_be_asked_for_by_name(name):
    assert [layout.name for layout in with_layouts(load_task(echo), name).encodings] == [name]


def test_a_file_of_matrix_products_gets_three_axes_from_its_shapes():
    rng, rows = np.random.default_rng(0), []
    for height, inner, width in rng.integers(1, 5, (200, 3)):
        a, b = (rng.integers(2, size=s).tolist() for s in ((height, inner), (inner, width)))
        rows.append(json.dumps({"a": a, "b": b, "output": boolean_product(a, b)}))
    Path("rows.jsonl").write_text("\n".join(rows))
    task = load_task("rows.jsonl")
    sizes = dict(zip(task.signature.sizes, (7, 8, 9), strict=True))
    assert next(proposals(task)).shape(sizes) == (7, 9, 8)

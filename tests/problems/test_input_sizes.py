"""Which axes of a function's inputs share a size, and the lengths that follow."""

from itertools import combinations

import numpy as np
import pytest
from zoo import ROOT

from spacetime import ProblemSet, load_task

Word, Grid = list[int], list[list[int]]


def product_by_zip(a: Grid, b: Grid):
    return [[int(any(map(min, row, column))) for column in zip(*b, strict=False)] for row in a]


def product_by_numpy(a: Grid, b: Grid):
    return (np.array(a) @ b % 2).tolist()


def matrix_times_vector(a: Grid, b: Word):
    return [sum(map(min, row, b)) % 2 for row in a]


def elementwise(a: Grid, b: Grid):
    return [list(map(min, one, other)) for one, other in zip(a, b, strict=False)]


def corners(a: Grid, b: Grid) -> bool:
    return a[0][0] == b[0][0]


def beside(a: Grid, b: Grid):
    return np.hstack([a, b]).tolist()


def outer(a: Word, b: Word):
    return [[u & v for v in b] for u in a]


def three_joined(a: Word, b: Word, c: Word):
    return a + b + c


def three_zipped(a: Word, b: Word, c: Word):
    return list(map(max, a, b, c))


def multiply_add(a: int, b: int, c: int) -> int:
    return a * b + c


def square_plus(a: int, b: int) -> int:
    return a * a + b


@pytest.mark.parametrize(
    ("function", "shapes"),
    [
        (product_by_zip, "n, m; m, n3; n, n3"),
        (product_by_numpy, "n, m; m, n3; n, n3"),
        (matrix_times_vector, "n, m; m; n"),
        (elementwise, "n, m; n, m; n, m"),
        (corners, "n, m; n, m; 1"),
        (beside, "n, m; n, n3; n, m + n3"),
        (outer, "n; m; n, m"),
        (three_joined, "n; m; n3; n + m + n3"),
        (three_zipped, "n; n; n; n"),
        (multiply_add, "n; n; n; 2 * n"),
        (square_plus, "n; m; maximum(2 * n, m) + 1"),
    ],
)
def test_the_shapes_of_the_inputs_and_the_output(function, shapes):
    arrays = load_task(function).signature.arrays
    assert "; ".join(", ".join(map(str, array.shape)) for array in arrays) == shapes


def test_three_sizes_are_thinned_to_every_pair_of_values():
    every = [tuple(sizes.values()) for sizes in ProblemSet(load_task(beside), size=6).sizes()]
    assert len(every) < 6**3 / 4
    assert every[0] == (1, 1, 1)
    assert every[-1] == (6, 6, 6)
    for first, second in combinations(range(3), 2):
        assert len({(sizes[first], sizes[second]) for sizes in every}) == 6**2


def test_the_nine_functions_of_the_api_have_their_alphabets():
    if not (path := ROOT.parent / "shared/api/layouts.py").exists():
        pytest.skip("the shared folder is absent")
    counts = {"square": 10, "multiply_add": 10, "ninth_before": 100, "sum_of_last_3": 88}
    counts |= {"minesweeper": 10, "life_with_a_dead_edge": 2, "topple": 8}
    counts |= {"solvable": 2, "boolean_product": 2}
    for name, count in counts.items():
        (output,) = load_task(f"{path}:{name}").signature.outputs
        assert output.alphabet.values == range(count), name

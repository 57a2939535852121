import numpy as np
import pytest
import torch

import spacetime
from spacetime import Array, Box, Layout, SpacetimeError, Task, symbols

n, m, i, j = symbols("n m i j")


def copier(values, *shape):
    x, y, index = Array("x", values, *shape), Array("y", values, *shape), (i, j)[: len(shape)]
    y[index] = x[index]
    layout = Layout("plain", Box(*shape), x[index].at(*index), y[index].at(*index))
    return spacetime.train(Task([x], [y], lambda x: x, encodings=[layout]), learner="exact")


@pytest.fixture(scope="module")
def adder():
    return spacetime.train("add", settings={"base": 10}, learner="exact")


@pytest.mark.parametrize(
    "batches",
    [
        ([12, 5], [34, 6]),
        (["12", "5"], ["34", "6"]),
        ([(12, 34), ("5", [6])],),
        (np.array([[12, 34], [5, 6]]),),
        ([[2, 1], [5]], [[4, 3], [6]]),
        (np.array([[2, 1], [5, 0]]), np.array([[4, 3], [6, 0]])),
        (torch.tensor([12, 5]), torch.tensor([34, 6])),
        (torch.tensor([[2, 1], [5, 0]]), torch.tensor([[4.0, 3], [6, 0]], requires_grad=True)),
    ],
)
def test_the_forms_of_a_batch(adder, batches):
    assert adder.run_batch(*batches) == adder.run(*batches) == ["46", "11"]
    assert adder.predict(*batches)[0] == adder.predict(12, 34)


def test_what_was_one_problem_is_one_still(adder):
    assert adder.run([2, 1], [4, 3]) == adder.run(torch.tensor(12), torch.tensor([4, 3])) == "46"
    assert adder.run_batch([2, 1], range(4, 2, -1)) == ["6", "4"]
    assert adder.run_batch([], []) == []


def test_letters_words_and_grids():
    letters, words, grid = copier("ab", n), copier(["if", "then"], n), copier("ab", n, m)
    assert (letters.run(["a", "b"]), letters.run(["a", "ba"])) == ("ab", ["a", "ba"])
    assert letters.run_batch([("ab",), "b", (0,)]) == ["ab", "b", "a"]
    assert (words.run(["if", "if"]), words.run(["if if", "if"])) == ("if if", ["if if", "if"])
    assert (grid.run(["ab", "ba"]), grid.run(["ab/ba", "a"])) == ("ab/ba", ["ab/ba", "a"])
    assert grid.predict(np.ones((3, 1, 2), int)) == [[[1, 1]]] * 3


@pytest.mark.parametrize(
    ("batches", "cause"),
    [
        (([1, "x"], [2, 3]), "row 1 of the batch: 'x'"),
        (([(1, 2), (3,)],), "row 1 of the batch: expected 2 inputs"),
        (([1, 2], [3]), "a has 2, b has 1"),
        (("12", "34"), "a batch is a list"),
        (([1], [2], [3]), "found 3 arguments"),
    ],
)
def test_a_bad_batch(adder, batches, cause):
    with pytest.raises(SpacetimeError, match=cause):
        adder.run_batch(*batches)


def test_one_symbol_unpacks_and_is_no_sequence():
    (k,) = symbols("k")
    assert (repr(k + 1), np.array([symbols("k")]).shape) == ("k + 1", (1,))

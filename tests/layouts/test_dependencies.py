"""The measured dependencies, against brute force."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from spacetime import load_task
from spacetime.layouts.dependencies import measure_dependencies


def carried(bits: list[int]) -> list[int]:
    return [int(all(bits[: k + 1])) ^ bits[-1] * (k == 1) for k in range(len(bits))]


def by_brute_force(length):
    moved = np.zeros((length, length), bool)
    for bits, position in product(product((0, 1), repeat=length), range(length)):
        changed = [bit ^ (k == position) for k, bit in enumerate(bits)]
        moved[:, position] |= np.not_equal(carried(list(bits)), carried(changed))
    return moved


def write_rows(rows):
    Path("rows.jsonl").write_text("\n".join(json.dumps({"x": x, "output": y}) for x, y in rows))
    return "rows.jsonl"


def measured(source, size):
    return measure_dependencies(load_task(source), size, np.random.default_rng(0))


def test_a_function_shows_its_dependencies_up_to_the_size():
    found = measured(carried, 9)
    assert [seen.sizes["n"] for seen in found] == [3, 4, 7, 8, 9]
    for seen in found:
        assert np.array_equal(seen.moved, by_brute_force(seen.sizes["n"]))


def test_a_file_shows_only_true_dependencies():
    words = [list(bits) for length in range(1, 9) for bits in product((0, 1), repeat=length)]
    found = measured(write_rows((word, carried(word)) for word in words), 7)
    assert found[-1].sizes == {"n": 7}
    assert found[-1].moved.sum() > by_brute_force(7).sum() / 4
    for seen in found:
        assert not (seen.moved & ~by_brute_force(seen.sizes["n"])).any()


def test_outputs_with_blanks_show_nothing():
    def ones(bits: list[int]) -> list[int]:
        return [bit for bit in bits if bit]

    assert not any(seen.moved.any() for seen in measured(ones, 8))


@pytest.mark.parametrize("size", [1, 2, 6])
def test_no_size_passes_the_training_size(size):
    def add(a: int, b: int) -> int:
        return a + b

    found = measured(add, size)
    assert max(max(seen.sizes.values()) for seen in found) == size
    assert min(min(seen.sizes.values()) for seen in found) >= 1

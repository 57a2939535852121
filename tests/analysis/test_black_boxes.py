"""36 black boxes whose one-shot diameters are known by exhaustive enumeration."""

import hashlib
import json
import math
import time
from itertools import accumulate

import pytest
from zoo import ROOT, i, j, n

from spacetime import Array, Box, Encoding, Layout, Task, analyze
from spacetime.encodings.folded import folded
from spacetime.encodings.sequence import sequence
from spacetime.encodings.stacked import stacked
from spacetime.tasks.numerals import digits, number

CASES = json.loads((ROOT / "tests/fixtures/one_shot.json").read_text())
SECRET = [b & 1 for word in (b"a", b"b") for b in hashlib.sha256(word).digest()]


def two_rows(inputs, outputs):
    def both_halves(array):
        return array[i].at(i, 0), array[n - 1 - i].at(i, 1)

    (x,), (y,) = inputs, outputs
    half = (n + 1) // 2
    low = x[i].at(i, 0), x[half + i].at(n - 1 - half - i, 1)
    return Layout("fold", Box(half, 2), *low, *both_halves(y))


def read_at_end(inputs, outputs):
    rows = [array[i].at(i, row) for row, array in enumerate(inputs)]
    return Layout("end", Box(n, len(inputs)), *rows, outputs[0][0].at(n - 1, 0))


class Square(Encoding):
    def __init__(self, inputs, outputs):
        super().__init__("square", Box(n, n))

    def cells(self, array, index, sizes):
        return [divmod(index[0], math.isqrt(sizes["n"] - 1) + 1)]


def box(solve, length=n, layout=sequence, base=2, operands=1):
    inputs, y = [Array(name, base, n) for name in "ab"[:operands]], Array("y", base, length)
    return Task(inputs, [y], solve, encodings=[layout(inputs, [y])])


def arithmetic(function, base, operands=1, length=n + 1, layout=sequence):
    def solve(*given):
        count = length.evaluate({"n": len(given[0])})
        return digits(function(*(number(x, base) for x in given)), count, base)

    return box(solve, length, layout, base, operands)


def transpose():
    x, y = Array("x", 2, n, n), Array("y", 2, n, n)
    grid = Layout("grid", Box(n, n), x[i, j].at(i, j), y[i, j].at(i, j))
    return Task([x], [y], lambda x: list(zip(*x, strict=True)), encodings=[grid])


def xor(a, b):
    return [x ^ y for x, y in zip(a, b, strict=True)]


def delay(x, steps):
    return ([0] * steps + x)[: len(x)]


def is_dyck(x):
    depths = list(accumulate(1 - 2 * bit for bit in x))
    return min(depths) >= 0 == depths[-1]


def window_parity(x, width):
    return [sum(x[max(p + 1 - width, 0) : p + 1]) % 2 for p in range(len(x))]


BOXES = {
    "xor_concat": box(xor, operands=2),
    "xor_stacked": box(xor, layout=stacked, operands=2),
    "reverse_plain": box(lambda x: x[::-1]),
    "reverse_folded": box(lambda x: x[::-1], layout=two_rows),
    "copy": box(lambda x: x),
    "shift_3": box(lambda x: delay(x, 3)),
    "majority_5": box(lambda x: [sum(x[max(p - 2, 0) : p + 3]) >= 3 for p in range(len(x))]),
    "parity": box(lambda x: sum(x) % 2, 1),
    "equality_concat": box(lambda a, b: a == b, 1, operands=2),
    "equality_stacked": box(lambda a, b: a == b, 1, stacked, operands=2),
    "add_base2": arithmetic(lambda a, b: a + b, 2, 2, layout=stacked),
    "add_base10": arithmetic(lambda a, b: a + b, 10, 2, layout=stacked),
    "increment_base2": arithmetic(lambda x: x + 1, 2),
    "increment_base10": arithmetic(lambda x: x + 1, 10),
    "compare_stacked": box(lambda a, b: a[::-1] < b[::-1], 1, read_at_end, operands=2),
    **{f"times_{k}_base10": arithmetic(lambda x, k=k: k * x, 10) for k in (2, 3, 5, 7)},
    "gray_encode": box(lambda x: xor(x, [*x[1:], 0])),
    "gray_decode": box(lambda x: [sum(x[p:]) % 2 for p in range(len(x))]),
    "palindrome_plain": box(lambda x: x == x[::-1], 1),
    "palindrome_folded": box(lambda x: x == x[::-1], 1, two_rows),
    "dyck_1": box(is_dyck, 1),
    "anbn": box(lambda x: x == [0] * (len(x) // 2) + [1] * (len(x) // 2), 1),
    "sort_bits": box(sorted),
    "constant": box(lambda x: 1, 1, read_at_end),
    "first_symbol": box(lambda x: 1 - x[0], 1),
    "first_symbol_read_at_end": box(lambda x: 1 - x[0], 1, read_at_end),
    "log_prefix_parity": box(lambda x: sum(x[: len(x).bit_length()]) % 2, 1),
    "parity_on_square": box(lambda x: sum(x) % 2, 1, Square),
    "window_13_parity": box(lambda x: window_parity(x, 13)),
    "late_delay": box(lambda x: delay(x, len(x) // 14)),
    "transpose": transpose(),
    "multiply_base2_sequence": arithmetic(lambda a, b: a * b, 2, 2, 2 * n),
    "needle": box(lambda x: x == [SECRET[p] for p in range(len(x))], 1),
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_values_and_growth_are_the_true_ones(case):
    known = {int(size): value for size, value in case["values"].items()}
    sizes = [*known, 23, 32]
    encoding = analyze(BOXES[case["name"]], sizes=sizes, budget=300).encodings[0]
    formula = [eval(case["formula"], {"n": size, "isqrt": math.isqrt}) for size in sizes]
    assert formula[:-2] == list(known.values())
    assert [value.diameter for value in encoding.one_shot.values] == formula
    # A constant shows no dependence, so no search can tell it from a very rare answer.
    growth = "undetermined" if case["name"] == "constant" else case["growth"]
    assert encoding.one_shot.growth == growth
    assert encoding.one_shot.evidence == "observed"


def test_every_case_is_covered():
    assert len(CASES) == 36
    assert {case["name"] for case in CASES} == set(BOXES)


def scrambled(x):
    return hashlib.sha256(bytes([len(x)])).digest() * 20


def is_secret(x):
    """A new secret at every size, so no witness can be carried to the next."""
    return x == [byte & 1 for byte in scrambled(x[:255])[: len(x)]]


HIDDEN_GROWTH = {
    "fresh_needle": box(is_secret, 1),
    "needle_behind_a_copy": box(lambda x: x[0] ^ is_secret(x), 1),
    "needle_behind_a_shift": box(lambda x: [x[0] ^ is_secret(x), *delay(x, 20)[1:]]),
    "needle_that_starts_late": box(lambda x: len(x) > 12 and is_secret(x), 1),
    "times_13": arithmetic(lambda x: 13 * x, 10),
}


@pytest.mark.parametrize("name", HIDDEN_GROWTH)
def test_growth_that_the_search_cannot_follow_is_never_called_bounded(name):
    assert analyze(HIDDEN_GROWTH[name], budget=300).encodings[0].one_shot.growth != "bounded"


def test_a_wide_window_is_not_called_growth():
    report = analyze(box(lambda x: [*delay(x, 1)[:-1], sum(x[-50:]) % 2]), budget=300)
    assert report.verdict == "local"


def test_folding_is_a_one_shot_mirage_that_solves_the_task():
    x, y = Array("x", "abc", n), Array("y", "abc", n)
    task = Task([x], [y], lambda x: x[::-1], encodings=[sequence([x], [y]), folded([x], [y])])
    report = analyze(task)
    assert (report.verdict, report.evidence, report.verdicts.step) == ("mirage", "observed", None)
    assert [encoding.solves_task for encoding in report.encodings] == [False, True]


def test_a_solve_that_fills_one_list_again_and_again():
    kept = []

    def solve(x):
        kept[:] = x[::-1]
        return kept

    (encoding,) = analyze(box(solve), sizes=[5, 40]).encodings
    assert [value.diameter for value in encoding.one_shot.values] == [4, 39]


def test_a_solve_that_never_returns_gives_a_partial_report():
    def solve(x):
        time.sleep(3600 * (len(x) > 3))
        return x[::-1]

    report = analyze(box(solve), budget=1)
    assert (report.verdict, report.partial) == ("undetermined", True)
    assert [value.diameter for value in report.encodings[0].one_shot.values] == [0, 1, 2]

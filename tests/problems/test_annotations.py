"""A function is passed the types that its annotations ask for, however they are written."""

import pytest

from spacetime import SpacetimeError, load_task
from spacetime.core.conversion import to_problem
from spacetime.files.plugins import configured_task

IMPORTS = """
from collections import deque, namedtuple
from collections.abc import Iterator, Sequence
from typing import Annotated, List, NamedTuple, NewType, Optional, Tuple
import numpy as np
from numpy.typing import NDArray
Bits = NewType("Bits", tuple[bool, ...])
"""
FUTURE = "from __future__ import annotations\n"
HEADS = {
    "plain": IMPORTS,
    "postponed": FUTURE + IMPORTS,
    "for the checker": FUTURE
    + "import typing\nif typing.TYPE_CHECKING:\n    import is_not_installed"
    + IMPORTS.replace("\n", "\n    "),
}


@pytest.fixture
def load(tmp_path):
    def write_and_load(source, **settings):
        (tmp_path / "user.py").write_text(source)
        return load_task(f"{tmp_path / 'user.py'}:f", **settings)

    return write_and_load


def answer(task, *inputs):
    return task.signature.answer_text(task.answer(to_problem(task.signature, inputs)))


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize(
    ("annotation", "given", "passed"),
    [
        ("list[bool]", "01", "[False, True]"),
        ("List[bool]", "01", "[False, True]"),
        ("list['bool']", "01", "[False, True]"),
        ("Sequence[bool]", "01", "[False, True]"),
        ("Optional[list[int]]", "01", "[0, 1]"),
        ("Annotated[tuple[int, ...], 'bits']", "01", "(0, 1)"),
        ("Bits", "01", "(False, True)"),
        ("tuple[str, ...]", "01", "('0', '1')"),
        ("deque[int]", "01", "deque([0, 1])"),
        ("list[list[bool]]", "0/1", "[[False], [True]]"),
        ("list[tuple[int, ...]]", "0/1", "[(0,), (1,)]"),
        ("Tuple[Tuple[int, ...], ...]", "0/1", "((0,), (1,))"),
        ("np.ndarray", "01", "array([0, 1])"),
        ("NDArray[np.bool_]", "01", "array([False,  True])"),
        ("NDArray[np.uint8]", "01", "array([0, 1], dtype=uint8)"),
        ("NDArray[np.integer]", "01", "array([0, 1])"),
        ("list[np.ndarray]", "0/1", "[array([0]), array([1])]"),
        ("np.ndarray[tuple[int, int], np.dtype[np.int64]]", "01", "array([[0, 1]])"),
        ("int | None", "12", "12"),
    ],
)
def test_an_argument_has_the_type_that_is_asked_for(head, annotation, given, passed, load):
    body = f"def f(x: {annotation}) -> bool:\n    return repr(x) == {passed!r}\n"
    assert answer(load(f"{HEADS[head]}\n{body}"), given) == "accept"


def test_truth_values_stay_two_when_other_lists_have_more(load):
    task = load("def f(mask: list[bool], xs: list[int]):\n    return xs\n", values=5)
    assert [len(array.alphabet) for array in task.signature.inputs] == [2, 5]


@pytest.mark.parametrize("head", ["plain", "postponed"])
@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ("class Half(NamedTuple):\n    half: int\n    is_odd: bool", "7 accept"),
        ("Half = namedtuple('Half', 'half is_odd')", "7 1"),
    ],
)
def test_a_named_tuple_is_several_outputs(head, definition, expected, load):
    body = "def f(a: int) -> Half:\n    return Half(a // 2, a % 2)\n"
    assert answer(load(f"{HEADS[head]}\n{definition}\n{body}"), 15) == expected


def test_an_unknown_type_matters_only_on_an_input(load):
    source = FUTURE + "def f(a: int, by: Unknown = 1) -> Unknown:\n    return a + by\n"
    assert answer(load(source, by=2), 15) == "17"
    with pytest.raises(SpacetimeError, match=r"a, in f, is annotated 'Unknown'. That type cannot"):
        load(source.replace("a: int", "a: Unknown"))


@pytest.mark.parametrize("annotation", ["One", "tuple[int]"])
def test_a_tuple_of_one_is_one_output(annotation, load):
    definition = "class One(NamedTuple):\n    after: int\n"
    body = f"def f(a: int) -> {annotation}:\n    return One(a + 1)\n"
    assert answer(load(IMPORTS + definition + body), 19) == "20"


def test_a_tuple_of_any_length_must_be_annotated(load):
    source = "def f(x: tuple[int, ...]){}:\n    return x[::-1]\n"
    assert answer(load(source.format(" -> tuple[int, ...]")), "011") == "110"
    with pytest.raises(SpacetimeError, match="If a tuple is one answer, annotate the result"):
        load(source.format(""))


@pytest.mark.parametrize("annotation", ["np.ndarray", "NDArray[np.bool_]"])
def test_an_array_is_a_grid_if_the_function_needs_two_axes(annotation, load, tmp_path):
    task = load(f"{IMPORTS}\ndef f(x: {annotation}):\n    return x[:, ::-1]\n")
    assert answer(task, "011/001") == "110/100"
    for_a_model = configured_task(f"{tmp_path / 'user.py'}:f", {}, task.signature)
    assert answer(for_a_model, "011/001") == "110/100"


def test_a_function_that_raises_on_any_array_is_shown_a_list(load):
    with pytest.raises(SpacetimeError, match=r"f\(array\(\[0\]\)\) raised AttributeError"):
        load(f"{IMPORTS}\ndef f(x: np.ndarray):\n    return x.mistyped\n")


def test_a_list_of_truth_values_holds_true_itself(load):
    source = "def f(flags: list[bool]) -> bool:\n    return any(flag is True for flag in flags)\n"
    assert answer(load(source), "01") == "accept"
    assert answer(load(source), "00") == "reject"

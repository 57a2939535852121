import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from zoo import TASKS, n

from spacetime import Array, load_task
from spacetime.core.conversion import line_to_fields, to_problem, to_values
from spacetime.core.notation.styles import text_to_values, values_to_text


@given(st.integers(0, 10**60), st.sampled_from([2, 10, 16, 36]))
def test_numbers_are_written_as_python_reads_them(value, base):
    array = Array("a", base, n)
    text = values_to_text(array, "number", to_values(array, value, "number"), pad=False)
    assert int(text, base) == value
    assert text == "0" or text[0] != "0"


@given(st.lists(st.integers(1, 3), max_size=3), st.sampled_from(["#.", 7, 12, range(-3, 9, 2)]))
def test_symbols_survive_a_round_trip(shape, alphabet):
    array = Array("x", alphabet, *shape)
    values = np.asarray(np.random.default_rng(0).choice(array.alphabet.values, shape))
    text = values_to_text(array, "symbols", values, pad=True)
    assert text_to_values(array, "symbols", text).tolist() == values.tolist()


@pytest.mark.parametrize("line", ["12 34", "12*34", "12,34", " 12 * 34 ", "12\t34", '"12";"34"'])
def test_separators(line):
    assert line_to_fields(load_task("multiply").signature, line) == ["12", "34"]


def test_a_separator_that_is_a_symbol_stays_a_symbol():
    assert line_to_fields(load_task("reverse", alphabet="a*, ").signature, "a*, a") == ["a*, a"]
    assert line_to_fields(TASKS["thermostat"]().signature, "-1,2 3") == ["-1,2", "3"]


def test_numbers_that_share_a_size_are_padded():
    problem = to_problem(load_task("add").signature, ["7", 1234])
    assert (problem.sizes, problem.inputs[0].tolist()) == ({"n": 4}, [7, 0, 0, 0])

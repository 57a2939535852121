"""Integer arrays: their arithmetic against Python's, and the same answers from every engine."""

import operator
from itertools import product
from math import inf, isnan

import numpy as np
import pytest
from integer_tasks import TASKS, on_a_line
from zoo import i, in_place, j, m, n

from spacetime import (
    Alphabet,
    Array,
    Box,
    SpacetimeError,
    Substrate,
    Task,
    compile_rule,
    lookup,
    minimum,
    where,
)
from spacetime.automata.engines.choice import run_engine
from spacetime.automata.engines.fronts import find_fronts
from spacetime.automata.engines.sweep_formulas import FormulaWriter
from spacetime.core.conversion import to_problem
from spacetime.core.errors import UndefinedError
from spacetime.core.notation.expressions import Apply
from spacetime.core.notation.integers import UNDEFINED, checked, from_number, to_lists
from spacetime.core.notation.reference import run_recurrences
from spacetime.core.notation.signatures import flatten
from spacetime.core.sampling import uniform_problem

ENGINES = ("unrolled", "sweep", "ticks")
EDGES = [0, 1, 2, 3, 31, 62, 63, 64, 2**31, 2**32, 2**61, 2**62 - 1, 2**62, inf]
EDGES += [-value for value in EDGES[1:]]
IN_PYTHON = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "minimum": min,
    "maximum": max,
    "<": operator.lt,
    "==": operator.eq,
}
ONLY_FINITE = {
    "//": lambda a, b: a // b if b else 0,
    "%": lambda a, b: a % b if b else 0,
    "**": lambda a, b: a ** max(b if abs(a) < 2 else min(b, 99), 0),
    "<<": lambda a, b: a << max(min(b, 99), 0),
    ">>": lambda a, b: a >> max(b, 0),
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}


def expected(name, a, b):
    if name in ONLY_FINITE and inf in (abs(a), abs(b)):
        return UNDEFINED
    value = (IN_PYTHON | ONLY_FINITE)[name](a, b)
    stored = None if isinstance(value, float) and isnan(value) else from_number(value)
    return UNDEFINED if stored is None else stored


def run(task, engine, *batch):
    problems = [to_problem(task.signature, inputs) for inputs in batch]
    substrate = Substrate(task.program, "plain", task.encodings[-1], ())
    inputs = np.stack([problem.flat for problem in problems], 1)
    return run_engine(substrate, compile_rule(task.program), problems[0].sizes, inputs, engine).T


@pytest.mark.parametrize("name", IN_PYTHON | ONLY_FINITE)
def test_arithmetic_is_pythons_or_undefined(name):
    pairs = list(product(EDGES, repeat=2))
    a, b = np.array([list(map(from_number, pair)) for pair in pairs]).T
    assert checked(name, a, b).tolist() == [expected(name, *pair) for pair in pairs]


def test_compiled_arithmetic_is_pythons_or_undefined():
    """One kernel has every operation. A front is stored whole before its flags count."""
    from spacetime.automata.engines.sweep_kernel import compiled_advance
    from spacetime.automata.engines.sweep_state import SweepState

    names, pairs = list(IN_PYTHON | ONLY_FINITE), list(product(EDGES, repeat=2))
    a, b = Array("a", int, m), Array("b", int, m)
    results = [Array(f"y{k}", int, 1, m) for k in range(len(names))]
    for result, name in zip(results, names, strict=True):
        result[i, j] = Apply(name, a[j], b[j]) + result[i - 1, j]
    program, sizes = Task([a, b], results, None).program, {"m": len(pairs)}
    arrays = dict(zip("ab", np.array([list(map(from_number, p)) for p in pairs]).T, strict=True))
    taps = [(result.name, np.arange(len(pairs))) for result in results]
    sweep = SweepState(fronts := find_fronts(program, sizes), sizes, arrays, taps)
    compiled_advance(sweep, FormulaWriter(fronts, ["a", "b"], compile_rule(program), None))(0, 1)
    assert sweep.tapped().tolist() == [expected(name, *pair) for name in names for pair in pairs]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", TASKS)
def test_engines_give_the_answers_of_solve(name, engine):
    task, rng = TASKS[name](), np.random.default_rng(0)
    for size in (1, 2, 3, 9):
        sizes = task.signature.equal_sizes(size) | {"n": size + (size > 1)}
        problems = [uniform_problem(task.signature, sizes, rng) for _ in range(8)]
        if engine == "sweep" and task.program.uses_previous:
            with pytest.raises(SpacetimeError, match="no order to be swept in"):
                run(task, engine, problems[0].inputs)
            continue
        found = run(task, engine, *(problem.inputs for problem in problems))
        assert found.tolist() == [flatten(task.answer(p)).tolist() for p in problems]


@pytest.mark.parametrize("engine", ["compiled", "events"])
def test_table_engines_name_those_that_run_integers(engine):
    with pytest.raises(SpacetimeError, match="sweep, ticks and unrolled"):
        run(TASKS["running_maximum"](), engine, [[1, 2]])


def cheapest_path():
    x, t = Array("x", int, n, m), Array("t", int, n, m)
    above, left = where(i == 0, inf, t[i - 1, j]), where(j == 0, inf, t[i, j - 1])
    t[i, j] = x[i, j] + where(i + j == 0, 0, minimum(above, left, 10**18))
    return Task([x], [t], None, encodings=in_place(Box(n, m), x, t))


def sums():
    x, t = Array("x", int, n, m), Array("t", int, n, m)
    t[i, j] = t[i - 1, j] * x[i, j] + t[i, j - 1] + lookup([1, 5], x[i, j])
    return Task([x], [t], None, encodings=in_place(Box(n, m), x, t))


def test_a_sweep_of_registers_that_differ_in_shape_and_kind():
    x, t = Array("x", int, n, m), Array("t", int, n + 1, m)
    kind = Array("kind", range(1, 6, 2), n, m - 1)
    kind[i, j] = lookup([5, 1, 3], t[i - 1, j + 1] % 3)
    t[i, j] = minimum(t[i - 1, j], t[i, j - 1]) + kind[i, j - 1] * x[i, j] + j - m
    task = Task([x], [t], None, encodings=in_place(Box(n + 1, m), x, t, kind))
    problem = uniform_problem(task.signature, {"n": 7, "m": 5}, np.random.default_rng(0))
    assert run(task, "sweep", problem.inputs)[0].tolist() == flatten(task.answer(problem)).tolist()


@pytest.mark.parametrize("engine", ENGINES)
def test_inf_is_absorbing(engine):
    found = run(cheapest_path(), engine, [[[1, inf], [2, 3]]])
    assert to_lists(found[0]) == [1, inf, 3, 6]


@pytest.mark.parametrize("engine", ENGINES)
def test_values_may_grow_past_what_needs_no_check(engine):
    found = run(sums(), engine, [[[1], [2**20], [2**20], [2**19]]])
    assert found[0].tolist() == [5, 5 << 20, 5 << 40, 5 << 59]


@pytest.mark.parametrize("engine", ENGINES)
def test_an_overflow_is_an_error_that_names_its_problem(engine):
    small, wrapping = [[1], [2], [2], [2], [2]], [[1], [2**16], [2**16], [2**16], [2**16]]
    with pytest.raises(UndefinedError, match="a value of t overflows") as caught:
        run(sums(), engine, [small], [wrapping], [small])
    assert caught.value.problem == 1


def test_the_reference_names_the_element_that_overflows():
    task = on_a_line(lambda y, x: y + x, int)
    with pytest.raises(UndefinedError, match=r"y\[1\] overflows"):
        run_recurrences(task.program, [to_problem(task.signature, [[2**62, 1]])])


@pytest.mark.parametrize("engine", ENGINES)
def test_the_arm_that_is_not_taken_may_overflow(engine):
    task = on_a_line(lambda y, x: where(x < 100, y + x * x, y), int)
    assert run(task, engine, [[3, 2**40, inf, 4]])[0].tolist() == [9, 9, 9, 25]


def test_a_stale_value_on_ticks_is_no_overflow():
    """Until its neighbour is settled, a cell reads 0 there, and 0 * inf is undefined."""
    task = on_a_line(lambda y, x: where(i == 0, 1, y * x), int)
    assert to_lists(run(task, "ticks", [[1, 1, inf]])[0]) == [1, 1, inf]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_finite_array_out_of_range_is_an_error(engine):
    x, digit, y = Array("x", 9, n), Array("digit", 5, n), Array("y", int, n)
    digit[i] = x[i]
    y[i] = y[i - 1] + digit[i]
    task = Task([x], [y], None, encodings=in_place(Box(n), x, digit, y))
    with pytest.raises(UndefinedError, match=r"digit is out of range \(0 to 4\)"):
        run(task, engine, [[1, 7, 1]])


@pytest.mark.parametrize("ask", [len, lambda a: a.values, lambda a: a.span, lambda a: a.codes(1)])
def test_integers_never_pass_for_a_finite_alphabet(ask):
    with pytest.raises(SpacetimeError, match="finitely many values"):
        ask(Alphabet.of(int))


@pytest.mark.parametrize("value", [where(i == 0, inf, 1), i])
def test_a_finite_array_is_told_to_hold_integers(value):
    x, y = Array("x", 2, n), Array("y", 2, n)
    y[i] = minimum(x[i], value)
    with pytest.raises(SpacetimeError, match=r"Array\('y', int, \.\.\.\)"):
        Task([x], [y], None)

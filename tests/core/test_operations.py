"""One table of cases, through each of the four places that define the notation's operations."""

import json
import shutil
import subprocess

import numba
import numpy as np
import pytest
from zoo import ROOT

from spacetime.automata.engines.sweep_source import spell_operation
from spacetime.core.notation.expressions import Apply, Symbol
from spacetime.core.notation.operations import OPERATIONS
from spacetime.proofs.certificates.exporting import expr_to_data
from spacetime.proofs.checker.fields import Untrusted
from spacetime.proofs.checker.formulas import ARITIES, read_formula, value

WIDE = 2**40
"""Past the 32 bits of JavaScript's own bit operations."""
TABLE = {
    "+": {(2, 3): 5, (-2, 1): -1, (WIDE, 1): WIDE + 1, (1, 2, 4): 7},
    "-": {(2, 3): -1, (-2, -5): 3},
    "*": {(2, 3): 6, (-2, 3): -6, (-2, 0): 0, (WIDE, 3): 3 * WIDE, (2, 3, 4): 24},
    "//": {(7, 2): 3, (-7, 2): -4, (7, -2): -4, (-7, -2): 3, (7, 0): 0, (WIDE + 1, 2): WIDE // 2},
    "%": {(7, 3): 1, (-7, 3): 2, (7, -3): -2, (-7, -3): -1, (-6, 3): 0, (7, 0): 0},
    "**": {(2, 3): 8, (-2, 3): -8, (0, 0): 1, (2, -1): 1, (0, -1): 1, (3, 30): 3**30},
    "<<": {(3, 2): 12, (-3, 2): -12, (3, -1): 3, (1, 40): WIDE, (0, 70): 0},
    ">>": {(13, 2): 3, (-13, 2): -4, (13, -1): 13, (WIDE, 38): 4, (13, 64): 0, (-13, 70): -1},
    "&": {(6, 3): 2, (-2, 7): 6, (WIDE + 5, WIDE + 3): WIDE + 1, (7, 6, 3): 2},
    "|": {(6, 3): 7, (-4, 1): -3, (WIDE, 1): WIDE + 1, (1, 2, 4): 7},
    "^": {(6, 3): 5, (-1, 5): -6, (WIDE + 1, 1): WIDE, (1, 3, 7): 5},
    "==": {(1, 2): 0, (2, 2): 1, (2, -2): 0},
    "!=": {(1, 2): 1, (2, 2): 0, (2, -2): 1},
    "<": {(1, 2): 1, (2, 2): 0, (2, -3): 0},
    "<=": {(1, 2): 1, (2, 2): 1, (2, -3): 0},
    ">": {(1, 2): 0, (2, 2): 0, (2, -3): 1},
    ">=": {(1, 2): 0, (2, 2): 1, (2, -3): 1},
    "abs": {(3,): 3, (-3,): 3, (0,): 0},
    "minimum": {(1, 2): 1, (1, -2): -2, (3, 2, 1): 1},
    "maximum": {(1, 2): 2, (1, -2): 1, (1, 2, 3): 3},
    "where": {(1, 5, 6): 5, (0, 5, 6): 6, (-2, 5, 6): 5},
}
CASES = [(name, operands) for name, cases in TABLE.items() for operands in cases]
EXPECTED = {(name, operands): TABLE[name][operands] for name, operands in CASES}


def posed(name, operands):
    """Return the operation on symbols, so that nothing is folded, and the symbols' values."""
    values = dict(zip("xyz", operands, strict=False))
    return Apply(name, *map(Symbol, values)), values


def on_integers(cases):
    return [expr.evaluate(values) for expr, values in cases]


def on_arrays(cases):
    return [e.evaluate({k: np.array([v]) for k, v in values.items()})[0] for e, values in cases]


def on_integer_arrays(cases):
    return [expr.evaluate_checked(values) for expr, values in cases]


def in_a_kernel(cases):
    lines = ["def kernel(given, found):"]
    for number, (expr, values) in enumerate(cases):
        operands = [f"given[{number}, {k}]" for k in range(len(values))]
        lines.append(f"    found[{number}] = {spell_operation(expr.name, operands)}")
    given = np.array([[*values.values(), 0, 0][:3] for _, values in cases])
    exec("\n".join(lines), names := {})
    numba.njit(names["kernel"])(given, found := np.zeros(len(cases), np.int64))
    return found


def in_the_page(cases):
    if not (node := shutil.which("node")):
        pytest.skip("node is not installed")
    data = json.dumps([[expr_to_data(expr), list(values.items())] for expr, values in cases])
    script = (ROOT / "spacetime/report/scripts/expressions.js").read_text()
    script += f"console.log(JSON.stringify({data}.map(([e, v]) => evaluate(e, new Map(v)))));"
    run = subprocess.run([node], input=script, capture_output=True, text=True, check=True)
    return json.loads(run.stdout)


def in_the_checker(cases):
    return [value(read_formula(Untrusted(expr_to_data(e)), values), values) for e, values in cases]


@pytest.mark.parametrize(
    "run", [on_integers, on_arrays, on_integer_arrays, in_a_kernel, in_the_page, in_the_checker]
)
def test_every_case_has_its_value(run):
    found = run([posed(*case) for case in CASES])
    assert dict(zip(CASES, map(int, found), strict=True)) == EXPECTED


def test_the_table_has_every_operation():
    assert TABLE.keys() == OPERATIONS.keys()


def test_the_checker_has_the_same_arities():
    assert {name: operation.arity for name, operation in OPERATIONS.items()} == ARITIES

"""The checker's parts, each against something independent, and its command line."""

import ast
import json
import re
import sys
from collections import Counter
from functools import reduce
from itertools import product

import pytest
from claim_mutants import certificate, check, exact, on_a_line
from hypothesis import given
from hypothesis import strategies as st
from zoo import i, n

import spacetime
from spacetime import Array
from spacetime.proofs.certificates.bundling import checker_source
from spacetime.proofs.checker.fields import NotCheckedError
from spacetime.proofs.checker.formulas import Applied, at
from spacetime.proofs.checker.main import main
from spacetime.proofs.checker.matching import pattern_to_acceptor
from spacetime.proofs.checker.positions import cases


def test_the_checker_imports_only_the_standard_library():
    nodes = list(ast.walk(ast.parse(checker_source())))
    names = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    names |= {own.name for node in nodes if isinstance(node, ast.Import) for own in node.names}
    assert {name.split(".")[0] for name in names} <= sys.stdlib_module_names


def test_no_two_of_the_checkers_modules_define_one_name():
    names = Counter()
    for node in ast.parse(checker_source()).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names[node.name] += 1
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            stored = (own for own in ast.walk(node) if isinstance(own, ast.Name))
            names.update(own.id for own in stored if isinstance(own.ctx, ast.Store))
    assert [name for name, count in names.items() if count > 1] == []


def test_recurrences_with_powers_and_shifts_get_a_certificate(tmp_path):
    a, r = Array("a", 4, n), Array("r", 4, n)
    r[i] = (2 ** a[i] + (a[i] << 1) + (abs(a[i] - 2) >> 1)) % 4
    spacetime.verify(exact(on_a_line([a], r)), certificate=tmp_path)
    assert "[2, 0, 0, 2]" in check(tmp_path, "0,1,2,3").stdout


_SMALL = st.integers(-3, 3)
_SUMS = st.tuples(_SMALL, _SMALL, _SMALL, _SMALL).map(
    lambda k: Applied(
        "+", (k[0], *(Applied("*", pair) for pair in zip(k[1:], ("n", "#0", "#1"), strict=True)))
    )
)
_PLACES = _SUMS | st.builds(
    Applied, st.sampled_from(["minimum", "maximum", "*", "//", "%"]), st.tuples(_SUMS, _SUMS)
)
_CONDITIONS = st.builds(Applied, st.sampled_from(["<", "==", ">="]), st.tuples(_PLACES, _SUMS))


@given(st.lists(_CONDITIONS, min_size=1, max_size=3))
def test_no_case_that_occurs_is_dropped(conditions):
    points = list(product(range(-5, 6), repeat=2))
    occurring = {at(conditions, {"n": size}, point) for size in range(1, 5) for point in points}
    assert occurring <= set(cases(lambda sizes, point: at(conditions, sizes, point), {"n": 1}, 2))


_FORMS = (
    "(?:{}{})",
    "({}|{})",
    "(?:{})*{}",
    "(?:{})+?{}",
    "(?:{}){{1,2}}{}",
    "(?={}){}",
    "(?!{}){}",
)
_PATTERNS = st.recursive(
    st.sampled_from(["a", "b", ".", "", "[^a]", r"\s", "^", "$", r"\b", r"\Z", "(?i:A)", "(?m:$)"]),
    lambda inner: st.builds(str.format, st.sampled_from(_FORMS), inner, inner),
    max_leaves=6,
)


@given(_PATTERNS)
def test_a_patterns_acceptor_agrees_with_re(pattern):
    letters = "ab\n"
    forwards = pattern_to_acceptor(pattern, letters)
    for acceptor, step in ((forwards, 1), (forwards.backwards(), -1)):
        for codes in (own for size in range(5) for own in product(range(3), repeat=size)):
            state = reduce(lambda now, code, m=acceptor.moves: m[now][code], codes[::step], 0)
            word = "".join(letters[code] for code in codes)
            assert acceptor.accepting[state] == bool(re.fullmatch(pattern, word))


@pytest.mark.parametrize("pattern", [r"(a)\1", "(?<=a)b", "a*+a", "(?>a*)a", "("])
def test_a_pattern_that_cannot_be_followed_is_refused(pattern):
    with pytest.raises(NotCheckedError):
        pattern_to_acceptor(pattern, "ab")


@pytest.fixture
def thirds(tmp_path):
    (path := tmp_path / "certificate.json").write_text(json.dumps(certificate("quotient")))
    return str(path)


def test_the_rule_runs_on_digits(thirds, capsys):
    assert main([thirds, "3,2,1"]) == 0  # 27 in base 4
    assert "[1, 2, 0]" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("inputs", "fault"),
    [
        (["123"], "'123' is not a digit"),
        (["1,4"], "'4' is not a digit"),
        (["1,,2"], "'' is not a digit"),
        (["1", "2"], "give one input for each"),
    ],
)
def test_what_is_no_input_is_an_error(inputs, fault, thirds, capsys):
    assert main([thirds, *inputs]) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert fault in printed.err

import re
from itertools import groupby, pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spacetime
from spacetime import SpacetimeError
from spacetime.core.conversion import to_problem
from spacetime.core.notation.reference import run_recurrences
from spacetime.grammar.regular import pattern_to_regular
from spacetime.tasks.regular import machine, regular

patterns = st.recursive(
    st.sampled_from(["0", "1", ".", "[01]", "[^0]", "()"]),
    lambda inner: (
        st.builds("{}{}".format, inner, inner)
        | st.builds("({}|{})".format, inner, inner)
        | st.builds("({}){}".format, inner, st.sampled_from(["*", "+", "?", "{2}", "{1,3}"]))
    ),
    max_leaves=5,
)

ATOMS = [
    *[
        "a",
        "b",
        "A",
        "1",
        "_",
        "k",
        "é",
        ".",
        "()",
        "(?#x)",
        "(?!)",
        "[]a]",
        "[^]a]",
        "[a-b1]",
        "[^a]",
        "[Z-a]",
    ],
    *[
        r"\n",
        r"\x20",
        r"\d",
        r"\D",
        r"\w",
        r"\W",
        r"\s",
        r"\S",
        r"[\S\D]",
        r"[^\W\d]",
        r"[^\s\S]",
        r"^",
        r"$",
        r"\A",
        r"\Z",
        r"\b",
        r"\B",
    ],
]
REPEATS = ["*", "+", "?", "{0}", "{2}", "{,2}", "{2,}", "{1,3}"]
GROUPS = ["", "?:", "?=", "?!", "?i:", "?-i:", "?s:", "?m:", "?a:", "?u:"]
any_patterns = st.builds(
    "{}{}".format,
    st.sampled_from(["", "", "(?i)", "(?s)", "(?m)", "(?a)", "(?ims)"]),
    st.recursive(
        st.sampled_from(ATOMS),
        lambda inner: (
            st.lists(inner, min_size=2, max_size=3).map("".join)
            | st.builds("(?:{}|{})".format, inner, inner)
            | st.builds("({}{})".format, st.sampled_from(GROUPS), inner)
            | st.builds(
                "({}){}{}".format, inner, st.sampled_from(REPEATS), st.sampled_from(["", "?"])
            )
        ),
        max_leaves=7,
    ),
)
SYMBOLS = [*"aAb1_] \n\u00e9\u0663\u212a", "ab", "a\n"]


@settings(max_examples=5 * settings().max_examples)
@given(any_patterns, st.lists(st.sampled_from(SYMBOLS), min_size=4, max_size=4, unique=True))
def test_any_pattern_agrees_with_re_on_any_alphabet(pattern, alphabet):
    language, matches = pattern_to_regular(pattern, alphabet), re.compile(pattern).fullmatch
    rng = np.random.default_rng(0)
    words = [word for length in range(5) for word in product(range(4), repeat=length)]
    words += [w for length in (7, 9) for _ in range(4) for w in language.sample(rng, length)]
    for word in words:
        text = "".join(alphabet[symbol] for symbol in word)
        assert language.accepts(word) == bool(matches(text)), text


def agrees(task, definition, longest):
    for length in range(longest + 1):
        words = ["".join(word) for word in product("01", repeat=length)]
        answers = run_recurrences(task.program, [to_problem(task.signature, [w]) for w in words])
        if [answer[0].item() for answer in answers] != [bool(definition(w)) for w in words]:
            return False
    return True


@given(patterns)
def test_a_pattern_agrees_with_re(pattern):
    assert agrees(regular(pattern, alphabet="01"), re.compile(pattern).fullmatch, 8)


def has_odd_ones_then_odd_zeros(word):
    runs = [(symbol, len(list(run)) % 2) for symbol, run in groupby(word)]
    return (("1", 1), ("0", 1)) in pairwise(runs)


DEFINITIONS = {
    "parity": lambda w: w.count("1") % 2,
    "tomita1": lambda w: "0" not in w,
    "tomita2": lambda w: w == "10" * (len(w) // 2),
    "tomita3": lambda w: not has_odd_ones_then_odd_zeros(w),
    "tomita4": lambda w: "000" not in w,
    "tomita5": lambda w: w.count("0") % 2 == w.count("1") % 2 == 0,
    "tomita6": lambda w: (w.count("0") - w.count("1")) % 3 == 0,
    "tomita7": lambda w: w.count("10") < 2,
}


@pytest.mark.parametrize("name", DEFINITIONS)
def test_a_bundled_language_has_its_definition(name):
    assert agrees(spacetime.load_task(name), DEFINITIONS[name], 9)


def test_a_table_is_local_trained_and_proved(tmp_path):
    task = machine({"out": {"<": "in", "x": "out"}, "in": {"x": "in", ">": "out"}}, ["out"])
    assert spacetime.analyze(task).verdict == "local"
    spacetime.save_model(spacetime.train(task), tmp_path / "m")
    model = spacetime.load_model(tmp_path / "m")
    assert [model.run(w) for w in ("", "x<x>", "<<>>")] == ["accept", "accept", "reject"]
    assert spacetime.verify(model).status == "proved"
    assert spacetime.evaluate(model, [200], count=10).rows[0].members.count == 5


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("a(b", "column 2"),
        (r"(a)\1", "a backreference.* not supported"),
        (r"\d{4}x*+x", "a possessive repeat"),
        ("(?>a*)a", "an atomic group"),
        ("a(?<=a)b", "a lookbehind"),
        ("a(?<!b)b", "a negative lookbehind"),
        ("(a)?(?(1)b|c)", "a conditional"),
        ("a{2000}", "limit is 1,024"),
        ("a{0,999999999}", "limit is 1,024"),
        ("(((){999}){999}){999}", "limit is 1,024"),
        ("[ab]*a[ab]{10}", "limit is 1,024"),
        ("[ab]*a[ab]{40}", "limit is 1,024"),
        ("a{99999999999999999999}", "too large"),
        ("(" * 900 + "a" + ")" * 900, "nested too deeply"),
        (r"[\0-\U0010ffff]", "too many symbols"),
        (".*", "alph"),
        (b"a", "is a string"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_pattern(pattern, message):
    with pytest.raises(SpacetimeError, match=message):
        regular(pattern)


@pytest.mark.parametrize(
    ("pattern", "accepted", "rejected"),
    [
        (r"\d{4}(?!\d)", "1234", "12345"),
        ("(?!admin)[a-z]{3,}", "bob", "admins"),
        (r"\d{3}[]x]", "123x", "123]]"),
        (r"[a-z]{2}[\S\D]", "ab1", "a11"),
        ("a(?#note)b", "ab", "a"),
        (r"(?=.*\d)(?=.*[a-c])\w{8,}", "zzzzzz1b", "zzzzzz1d"),
        ("(?x) a b  # spaced", "ab", "ba"),
        ("a$\n", "a\n", "a"),
        ("a{1000}", "a" * 1000, "a" * 999),
    ],
    ids=lambda value: value[:30],
)
def test_a_pattern_over_its_own_characters(pattern, accepted, rejected):
    task = regular(pattern)
    answers = [task.answer(to_problem(task.signature, [word])) for word in (accepted, rejected)]
    assert [answer[0].item() for answer in answers] == [1, 0]


@pytest.mark.parametrize(
    ("pattern", "alphabet"),
    [("b[^a]", "ab"), (r"x\d", "0123456789x"), ("(?i:b)a.", "Bab"), (r"[^\n]a", "a")],
)
def test_the_default_alphabet_keeps_its_order(pattern, alphabet):
    assert pattern_to_regular(pattern).alphabet == tuple(alphabet)


def test_an_alphabet_of_digits_is_set_as_text(cli):
    settings = ["--set", "pattern=1*", "--set", "alphabet=10"]
    assert cli("train", "regular", *settings, "--learner", "exact", "--out", "m").code == 0
    assert cli("run", "m", "11", "10").out == "accept\nreject\n"


EVEN = {"even": {"1": "odd"}, "odd": {"1": "even"}}


@pytest.mark.parametrize(
    ("table", "accept", "keywords", "message"),
    [
        ([["a", 0]], [0], {}, "a transition table is a dict"),
        ({("q", "a"): "q"}, ["q"], {}, r"table\[\('q', 'a'\)\] is 'q'"),
        ({"q": {0: "q"}}, ["q"], {}, "has the symbol 0"),
        ({"q": {"": "q"}}, ["q"], {}, "has the symbol ''"),
        ({"q": {"a": ["q", "r"]}}, ["q"], {}, "leads to one state"),
        ({"q": {}}, ["q"], {}, "names no symbol"),
        ({**EVEN, "odd": {"1": "evn"}}, ["even"], {}, "did you mean 'even'"),
        ({0: {"a": "1"}, 1: {}}, [1], {}, "did you mean 1"),
        (EVEN, "even", {}, "accept is a list"),
        (EVEN, 0, {}, "accept is a list"),
        (EVEN, {"even": True, "odd": False}, {}, "accept is a list"),
        (EVEN, [["even"]], {}, "not in the transition table"),
        (EVEN, ["even"], {"start": ["odd"]}, "not in the transition table"),
        (EVEN, ["even"], {"alphabet": [0, 1]}, "an alphabet is a string"),
        (EVEN, ["even"], {"alphabet": 2}, "an alphabet is a string"),
    ],
)
def test_a_malformed_table(table, accept, keywords, message):
    with pytest.raises(SpacetimeError, match=message):
        machine(table, accept, **keywords)


def test_a_state_without_a_row_ends_the_word():
    task = machine({"q": {"0": "done", "1": "trap"}}, iter(["done"]))
    assert agrees(task, lambda word: word == "0", 3)

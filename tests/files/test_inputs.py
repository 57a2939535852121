"""Files of problems, as people, spreadsheets and pandas write them."""

import csv
import io
import sys
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacetime import Array, SpacetimeError, symbols
from spacetime.core.notation.signatures import Signature
from spacetime.files.inputs import arguments_to_problems, file_to_problems

KINDS = {
    "numbers": ({"a": 10, "b": 10}, "number"),
    "hex": ({"a": 16, "b": 16}, "number"),
    "bits": ({"x": 2}, "verdict"),
    "genes": ({"a": "ACGT", "b": "ACGT"}, "symbols"),
    "text": ({"x": "ab, "}, "symbols"),
    "xy": ({"x": "xyz"}, "symbols"),
    "words": ({"word": ["the", "dog", ","]}, "verdict"),
    "list": ({"x": 20}, "symbols"),
    "lists": ({"a": 20, "b": 20}, "symbols"),
}


@cache
def signature_of(kind):
    alphabets, show = KINDS[kind]
    sizes = iter(symbols("n m"))
    inputs = [Array(name, values, next(sizes)) for name, values in alphabets.items()]
    return Signature(inputs, [Array("y", 2, 1)], show)


def shown(signature, problems):
    return ["&".join(signature.texts(signature.inputs, p.inputs, pad=True)) for p in problems]


def read(kind, contents):
    raw = contents if isinstance(contents, bytes) else contents.encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(raw)))
        return shown(signature_of(kind), file_to_problems(signature_of(kind), "-"))


@pytest.mark.parametrize(
    "contents",
    [
        "12 34\n5*6",
        "12\t*\t34\n\t5 6\t",
        "2 1 * 4 3\n5 * 6||0 3 #### 0 3",
        "12,34,\n,,\n'5', \"6\" ",
        '"12" ; "34"\n"";""\n| 5 | 6 |',
        '12*34,\n"5","6"\t',
        "+12,34.0\n+5 +6",
        "label,a,b,checked\ntrial 7,12,34,\ntrial 8,5,6,yes",
        ",a,b\n0,12,34\n1,5,6",
        "id,a,b,note\n1,12,34,first one\n2,5,6,",
        "id\tB\tA\n\t34\t12\nit's\t6\t5",
        'a,b,note\n12,34,"two\n\nlines, ""quoted"""\n5,6,7" nail',
        'a,b,"two\nlines"\n12,34,\n5,6,',
        b"caf\xe9\na;b;note\n12;34;caf\xe9, 1,5\n5;6;",
        'Products of a and b,,\n"Exported, 2024-01-05\n\n,a,b\n,12,34\n,,\n,5,6',
        "sep=;\na;b\n12;34\n5;6",
        "a,b,\n12,34\n5,6,,",
        "a,b,note\n12,34,x,\n5,6,,",
        "a,A,b\n12,0,34\n5,0,6",
        "My table\nid b a\n1 34 12\n2 6 5",
        '"trial no" a b\n"trial 1" 12 34\n2 5 6',
        "a,b\n12 34\n5*6",
        "a b\n2 1 * 4 3\n5,6",
    ],
)
def test_two_problems(contents):
    assert read("numbers", contents) == ["12&34", "5&6"]


@pytest.mark.parametrize(
    ("kind", "contents", "problems"),
    [
        ("hex", ",a,b\n0,a,b", ["a&b"]),
        ("hex", "1,2\na,b", ["1&2", "a&b"]),
        ("bits", 'x\n101\n1 0 1\n1,0,1\n10 1\n101,\n""', [*["101"] * 5, ""]),
        ("bits", "id,x,label\n1,0101,1\n2,,0", ["0101", ""]),
        ("bits", "Values of x\n\nX\n01", ["01"]),
        ("genes", "AC,\n'' ''\nA C,G", ["AC&", "&", "AC&G"]),
        ("text", "a, b\n ab \n,,", ["a, b", " ab ", ",,"]),
        ("text", 'id,x\n1," a, b"\n2, b ', [" a, b", " b "]),
        ("xy", "x z\nzz", ["xz", "zz"]),
        ("words", "word\nthe dog , the\tdog", ["the dog , the dog"]),
        ("words", 'word,label\n"dog , dog",1\nthe dog,0', ["dog , dog", "the dog"]),
        ("list", 'x\n1,12,3\n4 5\n"6, 7"\n8,,', ["1,12,3", "4,5", "6,7", "8"]),
        ("list", ',x\n0,"1,12"\n1,4 5', ["1,12", "4,5"]),
        ("lists", '1,2 3\n"1,2",3\n1,2;3\n"1,2" "3"', ["1,2&3"] * 4),
    ],
)
def test_other_kinds_of_input(kind, contents, problems):
    assert read(kind, contents) == problems


@pytest.mark.parametrize(
    ("kind", "contents", "message"),
    [
        ("numbers", "12,,408", "-:1: cell 2 of '12,,408' is empty"),
        ("numbers", "1 2\n12\t\t408", "-:2: cell 2 "),
        ("numbers", ",34,408", "-:1: cell 1 "),
        ("numbers", "1 234,", "-:1: '1 234,' may be 2 inputs, or one input and an empty cell"),
        ("lists", "3 3;", "-:1: '3 3;' may be 2 inputs"),
        ("numbers", "12,", "-:1: the cell for b is empty"),
        ("numbers", "1 234,5", "-:1: ' ', symbol 2"),
        ("numbers", "a,b\n1 234\n5,6", "-:2: the header has 2 columns"),
        ("bits", "1,0,x,1\n1,1,0,1", "-:1: 'x'"),
        ("numbers", "1,234;5", "-:1: ';', symbol 4"),
        ("numbers", "2**10", "-:1: nothing stands between"),
        ("numbers", "a,b\n1,2\n1 234", "-:3: the header has 2 columns, and this line has 1"),
        ("numbers", "a,b,p\n12,,408", "-:2: the cell for b is empty"),
        ("numbers", 'a,b\n"1,234",5', "-:2: ',', symbol 2"),
        ("numbers", "a;b\n1.000;5", "-:2: '.', symbol 2"),
        ("numbers", "a,b\n1.2E+15,5", "-:2: '.', symbol 2"),
        ("numbers", "a,b\n1,234,5", "-:2: the header has 2 columns, and this line has 3"),
        ("numbers", "a,b,note\n1,2,\n1,234,5,", "-:3: the header has 3 columns"),
        ("numbers", 'a,b,note\n1,2,"x\n3,4,y', "-:2: a quote is never closed"),
        ("numbers", 'a,b,note\n1,2,"x\ny"\n3,z,', "-:4: 'z'"),
        ("numbers", ",a,b\n0,1,2\nTotal,1,2", "-:3: this row may be a total"),
        ("numbers", "a,b,a\n1,2,3", "-:1: two columns are named a"),
        ("numbers", "x,y\n1,2", "-:1: .* A header, if any, must name: a b"),
        ("numbers", "12,3x4\n5,6", "-:1: 'x'"),
        ("numbers", "12,3x4\na,b\n5,6", "-:1: 'x'"),
        ("numbers", "1,2\na,b\n5,6", "-:2: 'a'"),
        ("numbers", b"a,b\n1,2\xa0", "-:2: this is not UTF-8"),
        ("numbers", "a,b\n", "holds no problem"),
        ("hex", "a,b\n1,2", "-:1: 'a,b' may be a header or a problem"),
        ("hex", "Title\nB A\n1 2", "-:2: 'B A' may be a header or a problem"),
        ("hex", "id,a,b\n1,2,3\nid,a,b", "-:3: this line repeats the header"),
        ("xy", "x\nxy", "-:1: 'x' may be a header or a problem"),
        ("bits", "0101,1", "-:1: expected 1 inputs"),
        ("bits", "1,,1", "-:1: cell 2 "),
        ("bits", "1+1", r"-:1: '\+'"),
        ("list", "1,,2", "-:1: x has an empty value"),
    ],
)
def test_a_line_that_is_wrong_or_ambiguous_is_named(kind, contents, message):
    with pytest.raises(SpacetimeError, match=message):
        read(kind, contents)


@pytest.mark.parametrize("contents", ["1,2\n3,4", "1,2\na,b\n3,4", "a,b\n1,2"])
def test_a_problem_that_the_signature_refuses_is_no_title(monkeypatch, contents):
    def refuse(*_):
        raise SpacetimeError("outside the domain")

    monkeypatch.setattr(Signature, "problem", refuse)
    with pytest.raises(SpacetimeError, match=r"^-:1: outside the domain$"):
        read("hex", contents)


notes = st.text(" ,;\t|\"'\n1ab*", max_size=6)


@given(
    st.lists(st.tuples(st.integers(0, 10**30), st.integers(0, 99), notes, notes), min_size=1),
    st.permutations(range(4)),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([[], [["Results, final"], []]]),
)
def test_whatever_csv_writes_is_read_back(rows, order, delimiter, quoting, title):
    table = [[row[column] for column in order] for row in [("a", "b", "", "my note"), *rows]]
    csv.writer(file := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows(title + table)
    assert read("numbers", file.getvalue()) == [f"{a}&{b}" for a, b, *_ in rows]


def test_a_cell_may_be_longer_than_csv_allows_by_default():
    assert read("numbers", f"a,b\n{'7' * 200_000},1") == [f"{'7' * 200_000}&1"]


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [("numbers", ["12,,408"]), ("numbers", ["12", "", "34"]), ("bits", ["0101,1"])],
)
def test_nothing_in_an_argument_vanishes(kind, arguments):
    with pytest.raises(SpacetimeError, match=r"is empty|expected"):
        arguments_to_problems(signature_of(kind), arguments)

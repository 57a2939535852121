"""Cells as programs and people save them give the values that they stand for."""

import csv
import io
import json
from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spacetime
from spacetime import SpacetimeError, load_task
from spacetime.core.examples import batch_problems
from spacetime.core.notation.signatures import unflatten
from spacetime.core.system import text as text_files
from spacetime.files.tables import split_cells

WORDS = ["".join(bits) for length in range(1, 7) for bits in product("01", repeat=length)]
PAIRS = [(word, word[::-1]) for word in WORDS]


def table(rows, header=("word", "label"), **dialect):
    csv.writer(file := io.StringIO(), **dialect).writerows([header, *rows])
    return file.getvalue()


def json_lines(rows):
    return "".join(f"{json.dumps({'word': word, 'label': label})}\n" for word, label in rows)


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Write a file, and return its rows as they were read, in sorted order."""
    monkeypatch.chdir(tmp_path)

    def write_and_read(contents, name="a.csv", **settings):
        (tmp_path / name).write_bytes(contents.encode() if type(contents) is str else contents)
        task, found = load_task(name, **settings), []
        signature = task.signature
        for batch in task.examples.scored:
            for problem, row in zip(batch_problems(signature, batch), batch.outputs, strict=True):
                answer = unflatten(row, signature.outputs, batch.sizes)
                inputs = signature.texts(signature.inputs, problem.inputs, pad=True)
                found.append((*inputs, signature.answer_text(answer)))
        return sorted(found)

    return write_and_read


def labelled(even, odd):
    return [(word, odd if word.count("1") % 2 else even) for word in WORDS]


ANSWERS = {
    "bits": labelled("0", "1"),
    "verdicts": labelled("False", "True"),
    "labels": labelled("no", "undecided"),
    "words": PAIRS,
    "triples": [(word, f"{3 * int(word, 2):0{len(word)}b}") for word in WORDS],
    "runs": [(word, "".join(bit for bit, _ in groupby(word))) for word in WORDS],
}


@pytest.mark.parametrize("kind", ANSWERS)
@pytest.mark.parametrize("cell", ["", "NA", "NaN", "#N/A", "null", "?", "Null", "n.a.", "."])
def test_a_missing_answer_is_named(kind, cell, read):
    rows = [*ANSWERS[kind]]
    rows[40] = rows[40][0], cell
    with pytest.raises(SpacetimeError, match=r"a.csv:42: label is .* delete the row"):
        read(table(rows))
    with pytest.raises(SpacetimeError, match=r"a.jsonl:41: label is .* delete the row"):
        read(json_lines(rows), "a.jsonl")


@pytest.mark.parametrize("kind", ["bits", "verdicts", "labels", "words", "triples"])
@pytest.mark.parametrize("cell", ["", "NA"])
def test_many_missing_answers_are_no_class(kind, cell, read):
    rows = [(word, cell if k % 4 == 3 else label) for k, (word, label) in enumerate(ANSWERS[kind])]
    with pytest.raises(SpacetimeError, match="delete the row"):
        read(table(rows))


@pytest.mark.parametrize(
    "function",
    [
        lambda word: word.replace("0", ""),
        lambda word: word[2:],
        lambda word: word.replace("0", "", 1),
        lambda word: word.translate(str.maketrans("01", "NA")),
        lambda word: "+-"[word.count("1") % 2],
        lambda word: word[-2:].translate(str.maketrans("01", "aA")),
    ],
    ids=range(6),
)
def test_an_answer_that_only_looks_missing_or_misspelt_is_kept(function, read):
    rows = [(word, function(word)) for word in WORDS]
    assert read(table(rows)) == sorted(rows)


def test_a_marker_can_be_meant(read):
    assert read(table(rows := labelled("NA", "EU")), show="symbols") == sorted(rows)


@pytest.mark.parametrize(("even", "odd"), [("no", "yes"), ("Even", "Odd"), ("n", "y")])
def test_the_case_of_a_label_means_nothing(even, odd, read):
    rows = labelled(even, odd)
    mixed = [(w, label.upper() if k % 5 == 0 else label) for k, (w, label) in enumerate(rows)]
    assert read(table(mixed)) == sorted(rows)


@pytest.mark.parametrize(("even", "odd"), [("no", "yes"), ("No", "Yes")])
def test_an_initial_is_the_label_that_other_rows_spell_out(even, odd, read):
    rows = labelled(even, odd)
    mixed = [(w, label[0].upper() if k % 5 == 0 else label) for k, (w, label) in enumerate(rows)]
    assert read(table(mixed)) == sorted(rows)


def test_utf_16_without_its_mark_is_refused(read):
    with pytest.raises(SpacetimeError, match=r"a.csv:1: this is not UTF-8"):
        read(table(PAIRS).encode("utf-16-le"))


@pytest.mark.parametrize("settings", [{}, {"show": "number"}])
def test_whole_floats_are_integers(settings, read):
    rows = [(k * 53, k * 106) for k in range(130)]
    floats, expected = [(float(a), float(b)) for a, b in rows], [(str(a), str(b)) for a, b in rows]
    assert read(table(floats), **settings) == sorted(expected)
    assert read(table(floats, delimiter=";").replace(".", ","), **settings) == sorted(expected)
    assert read(json_lines(floats), "a.jsonl", **settings) == sorted(expected)


@pytest.mark.parametrize("cell", ["2.5", "1.000", "1e+20", "-3"])
def test_other_numbers_are_not_taken_for_words(cell, read):
    with pytest.raises(SpacetimeError, match=r"a.csv:2: word is .* a whole number"):
        read(table([(cell, 1), (cell, 1), (7, 2)]), show="number")


def test_a_quoted_cell_is_kept_as_it_is(read):
    words = ["".join(letters) for letters in product('a ,"', repeat=3)]
    rows = [(word, word[::-1]) for word in words]
    assert read(table(rows, quoting=csv.QUOTE_ALL)) == sorted(rows)


@given(
    st.lists(st.lists(st.text(' ,;\t"\na', max_size=5), min_size=1, max_size=3), max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from(["", " "]),
)
def test_only_spaces_outside_quotes_are_dropped(rows, delimiter, pad):
    quoted = [[pad + '"' + cell.replace('"', '""') + '"' + pad for cell in row] for row in rows]
    lines = [line for row in quoted for line in delimiter.join(row).split("\n")]
    assert list(split_cells(lines, delimiter)) == rows


@pytest.mark.parametrize(
    "spell",
    [
        str,
        lambda bits: str(tuple(bits)),
        lambda bits: str(np.array(bits)),
        lambda bits: repr(np.array(bits, np.uint8)),
        lambda bits: str(np.array(bits, float)),
        lambda bits: str(np.array(bits, bool)),
        lambda bits: str(list(np.array(bits))),
        lambda bits: str([float(bit) for bit in bits]),
        lambda bits: str([bool(bit) for bit in bits]),
        lambda bits: str([str(bit) for bit in bits]),
        lambda bits: f"tensor({bits})",
        lambda bits: f"c({str(bits)[1:-1]})",
        lambda bits: str(bits)[1:-1],
    ],
    ids=range(13),
)
def test_lists_as_people_save_them(spell, read):
    rows = [[spell([*map(int, word)]) for word in pair] for pair in PAIRS]
    assert read(table(rows)) == sorted(PAIRS)


@pytest.mark.parametrize(
    "spell", [str, json.dumps, lambda words: str(np.array(words)), lambda w: f"[{', '.join(w)}]"]
)
def test_lists_of_words(spell, read):
    rows = [[[("cat", "dog")[int(bit)] for bit in word] for word in pair] for pair in PAIRS]
    expected = sorted(tuple(map(" ".join, row)) for row in rows)
    assert read(table([map(spell, row) for row in rows])) == expected


def test_a_grid_as_numpy_prints_it(read):
    grids = [np.array(bits).reshape(2, 2) for bits in product((0, 1), repeat=4)]
    assert read(table([(grid, grid.T) for grid in grids]))[2] == ("00/10", "01/00")


@pytest.mark.parametrize(
    "words", [["[]", "[[]]", "()", "[][]"], ["(1+2)", "(3)", "(2*2)", "(4-1)"]]
)
def test_words_with_brackets_are_not_lists(words, read):
    rows = list(zip(words, "0101", strict=True))
    assert read(table(rows)) == sorted(rows)


def test_a_list_that_numpy_cut_short_is_named(read):
    rows = [[np.array([*map(int, word)]) for word in pair] for pair in PAIRS]
    with pytest.raises(SpacetimeError, match=r"a.csv:128: word is '\[1 1 1 \.\.\. 1 1 1\]'"):
        read(table([*rows, [np.ones(2000, int)] * 2]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_marks_and_line_endings(encoding, ending, read, monkeypatch):
    monkeypatch.setattr(text_files, "_BLOCK", 7)
    contents = "\ufeff" + table([*PAIRS, ("1", "")], lineterminator=ending)
    with pytest.raises(SpacetimeError, match=r"a.csv:128: "):
        read(contents.encode(encoding))
    contents = "\ufeff" + table(PAIRS, lineterminator=ending)
    assert read(contents.encode(encoding)) == sorted(PAIRS)


@pytest.mark.parametrize(
    ("step", "quoting"), [(1, csv.QUOTE_MINIMAL), (1, csv.QUOTE_ALL), (3, csv.QUOTE_ALL)]
)
def test_the_header_of_r_is_one_cell_short(step, quoting, read):
    rows = [(step * k + 1, *pair) for k, pair in enumerate(PAIRS)]
    assert read(table(rows, ("bits", "mirrored"), quoting=quoting)) == sorted(PAIRS)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_json_is_read_by_its_contents(name, read):
    objects = [{"word": word, "label": label} for word, label in PAIRS]
    assert read(json_lines(PAIRS), name) == sorted(PAIRS)
    assert read(json.dumps(objects), name) == sorted(PAIRS)
    assert read(json.dumps(objects, indent=1), name) == sorted(PAIRS)


def test_a_chat_is_a_prompt_and_a_completion(read):
    roles = "system", "user", "assistant"
    chats = [zip(roles, ("Reverse it.", *pair), strict=True) for pair in PAIRS]
    examples = [{"messages": [{"role": r, "content": c} for r, c in chat]} for chat in chats]
    assert read("\n".join(map(json.dumps, examples)), "a.jsonl") == sorted(PAIRS)


@pytest.mark.parametrize("settings", [{}, {"show": "symbols"}, {"show": "number"}])
def test_a_json_integer_may_be_longer_than_python_prints(settings, read):
    rows = [("12", "21"), ("1" + "7" * 4999, "7" * 4999 + "1")]
    contents = "".join(f'{{"word": {word}, "label": {label}}}\n' for word, label in rows)
    assert read(contents, "a.jsonl", **settings) == sorted(rows)


def test_a_model_is_scored_on_a_file_with_one_answer(read, tmp_path):
    (tmp_path / "a.csv").write_text(table([(w, "yes") for w in WORDS if w.count("1") % 2]))
    scored = spacetime.evaluate(spacetime.train("parity", learner="exact"), task="a.csv")
    assert {row.exact for row in scored.rows} == {1}

"""`train FILE` learns the answer that the file means, and says which fields it read."""

import json
from itertools import accumulate, product
from operator import xor
from pathlib import Path

import pytest

from spacetime import load_model

WORDS = ["".join(bits) for length in range(1, 9) for bits in product("01", repeat=length)]


def write_csv(header, rows):
    Path("a.csv").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))


def train(cli, file, *more):
    return cli("train", file, "--out", "m", "--budget", 120, *more)


def test_sorted_keys_do_not_invert_the_task(cli):
    rows = [
        {"question": word, "answer": "".join(map(str, accumulate(map(int, word), xor)))}
        for word in WORDS
    ]
    Path("a.jsonl").write_text("\n".join(json.dumps(row, sort_keys=True) for row in rows))
    said = " ".join(train(cli, "a.jsonl").out.split())
    assert "Read question as the input and answer as the output, and left out no field." in said
    assert cli("run", "m", "1100").out == "1000\n"


def test_a_constant_column_is_left_out_and_reported(cli):
    write_csv("word,label,status", [(w, w.count("1") % 2 == 1, "checked") for w in WORDS])
    assert json.loads(train(cli, "a.csv", "--json").out)["fields"] == {
        "inputs": ["word"],
        "outputs": ["label"],
        "left_out": {"status": "the same in every row"},
    }
    assert cli("run", "m", "0100", "0101").out == "accept\nreject\n"
    assert load_model("m").training.fields.outputs == ["label"]
    assert cli("evaluate", "m", "--task", "a.csv").code == 0


def test_an_answer_may_be_called_index(cli):
    write_csv("text,letter,index", [(w, 1, w.index("1")) for w in WORDS if "1" in w[:4]])
    assert "left out letter" in " ".join(train(cli, "a.csv").out.split())
    assert cli("run", "m", "0001").out == "3\n"


def test_a_file_of_members_only_is_an_error(cli):
    write_csv("word,label", [(word, "true") for word in WORDS if word.count("1") % 2])
    result = train(cli, "a.csv")
    assert result.code == 2
    assert "every row has the same answer" in result.err
    assert not Path("m").exists()


@pytest.mark.parametrize("cell", ["", "NA"])
def test_a_missing_label_is_an_error_that_names_its_line(cell, cli):
    labels = [("no", "Yes" if k % 9 else "yes")[w.count("1") % 2] for k, w in enumerate(WORDS)]
    labels[70] = cell
    write_csv("word,label", zip(WORDS, labels, strict=True))
    result = train(cli, "a.csv")
    assert result.code == 2
    assert "a.csv:72: label is" in result.err

"""Which fields of a file are its inputs and its output, and what is never taken for an answer."""

import json
from itertools import permutations, product

import pytest

from spacetime import SpacetimeError, load_task
from spacetime.files.examples import sources

WORDS = ["".join(bits) for length in range(1, 7) for bits in product("01", repeat=length)]
COLUMNS = {
    "word": WORDS,
    "reversed": [word[::-1] for word in WORDS],
    "parity": [word.count("1") % 2 for word in WORDS],
    "first one": [word.find("1") + 1 for word in WORDS],
    "length": [len(word) for word in WORDS],
    "counter": list(range(len(WORDS))),
    "shuffled": [k * 5 % len(WORDS) for k in range(len(WORDS))],
    "restarting": [k % 50 for k in range(len(WORDS))],
    "doubled": [2 * k for k in range(len(WORDS))],
    "noise": [k * k % 7 for k in range(len(WORDS))],
    "checked": ["checked"] * len(WORDS),
    "true": ["true"] * len(WORDS),
    "cut": [k % len(word) + 1 for k, word in enumerate(WORDS)],
    "start": [word[: k % len(word) + 1] for k, word in enumerate(WORDS)],
    "one remark": ["look again" * (k == 9) for k in range(len(WORDS))],
    "one": [1] * len(WORDS),
}


@pytest.fixture
def load(tmp_path):
    """Write the fields, each given as name=column, and read the file."""

    def write_and_load(suffix, fields, **settings):
        pairs = [field.split("=") for field in fields.split(",")]
        names = [name for name, _ in pairs]
        rows = list(zip(*(COLUMNS[column] for _, column in pairs), strict=True))
        if suffix == "csv":
            lines = [",".join(map(str, row)) for row in [names, *rows]]
        else:
            lines = [json.dumps(dict(zip(names, row, strict=True))) for row in rows]
        (path := tmp_path / f"rows.{suffix}").write_text("\n".join(lines))
        return load_task(path, **settings).examples.fields

    return write_and_load


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("prompt", "completion"),
        ("question", "answer"),
        ("text", "label"),
        ("Input", "Output"),
        ("source", "target"),
        ("src", "tgt"),
        ("input_ids", "labels"),
        ("inputText", "targetText"),
        ("x", "y"),
        ("word", "backwards"),
        ("bits", "result"),
    ],
)
def test_names_count_before_order(suffix, given, wanted, load):
    for fields in permutations([f"{given}=word", f"{wanted}=reversed", "id=counter"]):
        chosen = load(suffix, ",".join(fields))
        assert chosen.inputs == [given]
        assert chosen.outputs == [wanted]
        assert chosen.left_out == {"id": "bookkeeping"}


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
@pytest.mark.parametrize(
    ("fields", "read"),
    [
        ("word=word,label=parity,status=checked", "word -> label"),
        ("bits=word,odd=parity,state=checked", "bits -> odd"),
        ("state=checked,bits=word,odd=parity", "bits -> odd"),
        ("text=word,letter=one,index=first one", "text -> index"),
        ("text=word,letter=noise,index=first one", "text letter -> index"),
        ("bits=word,odd=parity,trial=counter", "bits -> odd"),
        ("bits=word,odd=parity,trial=shuffled", "bits -> odd"),
        ("trial=counter,bits=word,odd=parity", "bits -> odd"),
        ("bits=word,odd=parity,index=restarting", "bits -> odd"),
        ("bits=word,odd=parity,length=length", "bits -> odd"),
        ("id=counter,bits=word,length=length", "bits -> length"),
        ("bits=word,k=noise,length=first one", "bits k -> length"),
        ("n=counter,twice=doubled", "n -> twice"),
        ("even=doubled,half=counter", "even -> half"),
        ("a=counter,b=noise,c=doubled", "a b -> c"),
        ("trial=counter,k=parity,twice=doubled", "trial k -> twice"),
        ("answer=parity,level=noise,question=word", "question -> answer"),
        ("text=word,pattern=noise,label=parity", "text pattern -> label"),
        ("text=word,label=parity,annotator=noise", "text -> label"),
        ("numbers=word,target=noise,result=parity", "numbers target -> result"),
        ("word=word,result_1=parity,result_2=reversed", "word -> result_1 result_2"),
        ("word=word,result_1=parity,result_2=one", "word -> result_1"),
        ("word=word,label=parity,source=noise", "word -> label"),
        ("word=word,length=cut,start=start", "word length -> start"),
        ("word=word,length=length,back=reversed", "word -> back"),
        ("word=word,output_length=cut,output=start", "word -> output"),
        ("x1=word,x2=noise,x3=parity", "x1 x2 -> x3"),
        ("word=word,status=parity", "word -> status"),
    ],
)
def test_the_fields_that_are_read(suffix, fields, read, load):
    chosen = load(suffix, fields)
    assert " ".join([*chosen.inputs, "->", *chosen.outputs]) == read


@pytest.mark.parametrize(
    ("suffix", "fields", "message"),
    [
        ("csv", "word=word,label=true", "every row has the same answer.* label as the output"),
        ("csv", "word=word,other=noise,label=checked", "every row has the same answer"),
        ("csv", "a=word,b=noise,valid=true", "every row has the same answer"),
        ("csv", "row=counter,bits=word,state=checked", "every row has the same answer"),
        ("csv", "bits=word,trial=counter", "trial would be the output, but it only numbers"),
        ("csv", "bits=word,label=shuffled", "label would be the output, but it only numbers"),
        ("csv", "id=counter,bits=word", r"needs an input.* id \(bookkeeping\), bits"),
        ("csv", "text=word,answer=reversed,label=parity", "answer or label may be the output"),
        ("csv", "numbers=word,target=noise,found=parity", "target or found may be the output"),
        ("jsonl", "sum=parity,x1=word,x2=noise", "The fields are sum, x1, x2"),
        ("jsonl", "larger=parity,left=word,right=noise", "The fields are larger, left, right"),
        ("csv", "product=parity,a=word,b=noise", "The fields are product, a, b"),
        ("csv", "bits=word,odd=parity,extra=one remark", "extra is empty.* extra as the output"),
        ("jsonl", "sum=parity,x=word,y=noise", "The fields are sum, x, y"),
    ],
)
def test_a_file_with_no_clear_answer_is_refused(suffix, fields, message, load):
    with pytest.raises(SpacetimeError, match=message):
        load(suffix, fields)


def test_settings_count_before_names(load):
    chosen = load(
        "csv", "question=word,answer=reversed,k=one", output="question", inputs="answer,k"
    )
    assert chosen.describe() == (
        "Read answer, k as the inputs and question as the output, and left out no field."
    )


def test_objects_with_unknown_names_in_no_one_order_are_refused(tmp_path):
    rows = [{"p": w, "q": w[::-1]} if len(w) % 2 else {"q": w[::-1], "p": w} for w in WORDS]
    (path := tmp_path / "rows.json").write_text(json.dumps(rows))
    with pytest.raises(SpacetimeError, match="neither the names nor their order"):
        load_task(path)


def test_a_field_that_varies_only_late_in_a_sorted_file_is_not_constant(tmp_path):
    rows = [f"{k:b},{k % 7},{'low' if k < sources.CHUNK else 'high'}" for k in range(20_100)]
    (path := tmp_path / "rows.csv").write_text("\n".join(["bits,k,band", *rows]))
    assert load_task(path).examples.fields.outputs == ["band"]

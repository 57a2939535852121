"""Files of examples: every format gives the same rows, and a bad row is named."""

import json
from itertools import product
from pathlib import Path

import pytest

import spacetime
from spacetime import ProblemSet, SpacetimeError, load_task
from spacetime.core.examples import batch_problems, scale
from spacetime.core.notation.signatures import unflatten

WORDS = ["".join(bits) for length in range(1, 7) for bits in product("01", repeat=length)]
PAIRS = sorted((word, word[::-1]) for word in WORDS)


def texts(task, part="scored"):
    signature, found = task.signature, []
    for batch in getattr(task.examples, part):
        for problem, row in zip(batch_problems(signature, batch), batch.outputs, strict=True):
            inputs = signature.texts(signature.inputs, problem.inputs, pad=True)
            answer = unflatten(row, signature.outputs, batch.sizes)
            found.append((*inputs, signature.answer_text(answer)))
    return sorted(found)


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_and_load(name, text, **settings):
        Path(name).write_bytes(text.encode())
        return load_task(name, **settings)

    return write_and_load


def lines(form, head=""):
    return head + "".join(form.format(k=k, x=x, y=y) for k, (x, y) in enumerate(PAIRS))


@pytest.mark.parametrize(
    ("name", "text", "settings"),
    [
        ("a.jsonl", lines('{{"x": "{x}", "y": "{y}"}}\n'), {}),
        ("a.jsonl", lines('["{x}", "{y}"]\r\n\r\n', "\ufeff"), {}),
        ("a.jsonl", lines('{{"y": "{y}", "x": "{x}", "id": {k}}}\n'), {"output": "y"}),
        ("a.json", json.dumps([{"x": x, "y": y} for x, y in PAIRS], indent=1), {}),
        ("a.csv", lines("{x},{y}\n"), {}),
        ("a.csv", lines("{x}; {y}\r\n", "\ufeffword;backwards\r\n"), {}),
        ("a.csv", lines('{k},"{x}","{y}"\n', ",x,y\n"), {}),
        ("a.csv", lines("{x},{y},\n", "Reversal,,\n,,\nx,y,\n"), {}),
        ("a.csv", lines("{x},q,{y}\n", "x,note,y\n"), {"inputs": "x"}),
        ("a.tsv", lines("{x}\t{y}\n\n", "input\toutput\n"), {}),
    ],
    ids=range(10),
)
def test_files_as_people_save_them_give_the_same_rows(name, text, settings, load):
    assert texts(load(name, text, **settings)) == PAIRS


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tsv", "x\ty\n01\t10\n\n11\t00\n01\t11\n", r"a.tsv:5: this row contradicts a.tsv:2"),
        ("a.csv", "x,y\n01,10\n11\n", r"a.csv:3: the header has 2 columns"),
        ("a.csv", "01,10\n10,01\n1,1,1\n0,0\n", r"a.csv:3: "),
        ("a.csv", "0110\n", r"a.csv:1: .* has one cell"),
        ("a.csv", "\n", "holds no example"),
        ("a.csv", "a,b\n1,2\n2,3\nn/a,4\n4,5\n5,6\n", r"a.csv:4: a is 'n/a'"),
        ("a.jsonl", '{"x": "0", "y": "1"}\n{"x": "0"\n', r"a.jsonl:2: this is not JSON"),
        ("a.jsonl", '{"x": "0", "y": "1"}\n\n{"x": "1"}\n', r"a.jsonl:3: this example has no 'y'"),
        ("a.jsonl", '{"x": 1, "y": 1}\n{"x": 2.5, "y": 1}\n', r"a.jsonl:2: x is 2.5"),
        ("a.jsonl", '{"x": [[1], [0, 1]], "y": true}\n', r"a.jsonl:1: x is .* equally long rows"),
        ("a.jsonl", "[" * 100_000, r"a.jsonl:1: .* nested too deeply"),
        ("a.json", '{"train": [{"input": [[1]]}]}', r"train pair 1: a pair needs"),
    ],
    ids=range(12),
)
def test_a_bad_row_is_named(name, text, message, load):
    with pytest.raises(SpacetimeError, match=message):
        load(name, text)


def test_a_truth_value_may_be_an_input(load):
    text = '{"flip": true, "x": "1", "y": "0"}\n{"flip": false, "x": "1", "y": "1"}\n'
    assert texts(load("a.jsonl", text)) == [("accept", "1", "0"), ("reject", "1", "1")]


def test_fields_are_words_unless_they_are_shown_as_numbers(load):
    text = "a,b,sum\n007,5,12\n99,1,100\n"
    assert texts(load("a.csv", text))[0] == ("007", "5", "12")
    assert set(load("a.csv", text, show="number").signature.styles.values()) == {"number"}
    with pytest.raises(SpacetimeError, match=r"a.csv:4: b is '1x'"):
        load("a.csv", text + "1,1x,2\n", show="number")


def test_the_longest_rows_are_held_out_and_no_learner_can_reach_them(load):
    rows = spacetime.sample(lambda word: word[::-1], size=10, count=1000)
    task = load("a.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows))
    training, held_out = set(texts(task, "training")), set(texts(task, "held_out"))
    assert (training & held_out, len(training | held_out)) == (set(), 1000)
    assert max(scale(batch.sizes) for batch in task.examples.training) == 9
    problem_set = ProblemSet(task.black_box(), 10)
    assert (problem_set.task.examples.held_out, problem_set.task.examples.scored) == ((), ())
    for step in range(20):
        drawn = problem_set.batch(step, 50).inputs.tolist()
        assert {"".join(map(str, row)) for row in drawn} <= {word for word, _ in training}
    with pytest.raises(SpacetimeError, match="answers nothing more"):
        problem_set.solve({"n": 1}, problem_set.uniform({"n": 1}, 1, problem_set.rng(0)))
    with pytest.raises(SpacetimeError, match="cannot answer a new input"):
        problem_set.task.solve(min(held_out)[0])


@pytest.mark.parametrize(
    "name",
    [
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("multiply", "dyck1")),
        "reverse",
        "life",
        "modular_arithmetic",
    ],
)
def test_what_is_sampled_is_read_back_and_agrees_with_the_task(name, load):
    rows = spacetime.sample(name, size=5, count=60)
    load("a.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows))
    scored = spacetime.evaluate(spacetime.train(name, learner="exact"), task="a.jsonl").rows
    assert (sum(row.count for row in scored), {row.exact for row in scored}) == (60, {1})


def test_a_wrong_row_lowers_its_lengths_score_and_refutes_the_model(load):
    load("a.csv", "a,b,p\n2,3,6\n12,12,144\n10,10,101\n111,2,99999999\n")
    model = spacetime.train("multiply", learner="exact")
    rows = spacetime.evaluate(model, task="a.csv").rows
    assert [(row.size, row.count, row.exact) for row in rows] == [(1, 1, 1), (2, 2, 0.5), (3, 1, 0)]
    assert spacetime.verify(model, "a.csv").counterexample == "10 10"


def test_a_flare_folder_has_the_empty_word(tmp_path):
    (tmp_path / "main.tok").write_text("POP 1\n\nPUSH 0 POP\n")
    (tmp_path / "labels.txt").write_text("0\n1\n1\n")
    assert texts(load_task(tmp_path)) == [
        ("", "accept"),
        ("POP 1", "reject"),
        ("PUSH 0 POP", "accept"),
    ]
    (tmp_path / "labels.txt").write_text("0\n1\n")
    with pytest.raises(SpacetimeError, match=r"3 words, and labels\.txt 2 labels"):
        load_task(tmp_path)


def test_a_folder_of_arc_files_is_pooled_with_its_tests_apart(tmp_path):
    for colour in (1, 2):
        train, test = (
            {"input": [[0] * k + [colour]], "output": [[colour] + [0] * k]} for k in (1, 2)
        )
        (tmp_path / f"{colour}.json").write_text(json.dumps({"train": [train], "test": [test]}))
    task = load_task(tmp_path)
    assert texts(task, "training") == [("01", "10"), ("02", "20")]
    assert texts(task) == [("001", "100"), ("002", "200")]

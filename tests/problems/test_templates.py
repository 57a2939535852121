"""One text parted into operands, and verdicts on words such as a+b=c."""

import json
import random
import re
from itertools import product

import pytest

import spacetime
from spacetime import SpacetimeError
from spacetime.core.notation.templates import Form
from spacetime.training.judges import Judge
from spacetime.training.models import AutomatonModel


def write(path, rows, names=("prompt", "completion")):
    path.write_text("".join(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows))
    return path


def pairs(count=600, digits=3):
    rng = random.Random(0)
    return [[rng.randrange(10 ** rng.randint(1, digits)) for _ in "ab"] for _ in range(count)]


def back(number):
    return str(number)[::-1]


def spaced(number):
    return " ".join(str(number))


SPELLINGS = {
    "{a}+{b}=": lambda a, b: (f"{a}+{b}=", str(a + b)),
    "{a} + {b}": lambda a, b: (f"{a} + {b}", a + b),
    "What is {a} plus {b}?": lambda a, b: (f"What is {a} plus {b}?", f"It is {a + b}."),
    "{a} + {b} =": lambda a, b: (f"{spaced(a)} + {spaced(b)} =", spaced(a + b)),
    "${a}+{b}=": lambda a, b: (f"${a}+{b}=", f"{back(a + b)}$"),
    "{a}|{b}": lambda a, b: (f"{back(a)}|{back(b)}", back(a + b)),
    "{a};{b}": lambda a, b: (f"{back(a)};{back(b)}", str(a + b)),
    "{a}p{b}=": lambda a, b: (f"{a:03}p{b:03}=", f"{a + b:04}"),
    "{a}q{b}=": lambda a, b: (f"{a:03}q{b:03}=", back(f"{a + b:04}")),
    "{a}r{b}=": lambda a, b: (f"{a}r{b}=", f"{a + b:04}"),
    "{a} {b}": lambda a, b: (f"{a} {b}", str(a + b)),
    "{{{a},{b}}} in base 10": lambda a, b: (f"{{{a},{b}}} in base 10", str(a + b)),
}


def number(digits):
    return int("".join(map(str, digits[::-1])))


@pytest.mark.parametrize(("template", "spell"), SPELLINGS.items(), ids=list(SPELLINGS))
def test_the_template_and_the_order_of_digits_are_found(tmp_path, template, spell):
    task = spacetime.load_task(write(tmp_path / "sums.jsonl", [spell(*p) for p in pairs()]))
    signature = task.signature
    assert signature.template.prompt.text == template
    for batch in task.examples.scored:
        split = signature.inputs[0].count(batch.sizes)
        for inputs, outputs in zip(batch.inputs, batch.outputs, strict=True):
            a, b = number(inputs[:split]), number(inputs[split:])
            assert number(outputs) == a + b
            assert signature.answer_text((outputs,)) == str(spell(a, b)[1])


def test_a_negative_answer_keeps_its_sign(tmp_path):
    path = write(tmp_path / "rows.jsonl", [(f"{a}-{b}=", str(a - b)) for a, b in pairs()])
    assert spacetime.load_task(path).signature.styles["completion"] == "signed"


def add(x: int, y: int) -> int:
    """Add."""
    return x + y


def nearly_add(x: int, y: int) -> int:
    return x + y + x // 10**6


@pytest.fixture(scope="module")
def reversed_sums(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sums")
    rows = write(folder / "sums.jsonl", [SPELLINGS["${a}+{b}="](*p) for p in pairs(2000)])
    spacetime.train(rows, out=folder / "sums.model", budget=120)
    return folder / "sums.model"


def test_a_saved_model_takes_the_text_whole(reversed_sums):
    model, a, b = spacetime.load_model(reversed_sums), 10**30 - 1, 987654321
    assert model.training.template == "${a}+{b}="
    assert model.run(f"${a}+{b}=") == f"{back(a + b)}$"
    assert model.predict("$95+7=") == "201$"
    assert model.run(["$1+2=", "$ 8 + 9 ="]) == ["3$", "71$"]
    assert model.run(95, 7) == "201$"


@pytest.mark.parametrize("text", ["$1-2=", "1+2=", "$1+=", "$1+2+3=", "$1+2=3", ""])
def test_a_text_that_does_not_fit_is_refused(reversed_sums, text):
    with pytest.raises(SpacetimeError):
        spacetime.load_model(reversed_sums).run(text)


@pytest.mark.parametrize(
    "contents",
    ["$95+7=\n\n$1+2=\n", "$95+7=201$\n$1+2=3$\n", "id,prompt\n1,$95+7=\n2,$1+2=\n"],
)
def test_a_file_of_texts_is_run(reversed_sums, tmp_path, contents):
    (path := tmp_path / "texts.txt").write_text(contents)
    model = spacetime.load_model(reversed_sums)
    assert model.run_batch(spacetime.read_problems(model, path)) == ["201$", "3$"]


def test_another_file_is_scored_in_the_models_spelling(reversed_sums, tmp_path):
    rows = [("$95+7=", "201$"), ("$11+22=", "33$"), ("$10+11=", "21$"), ("$40+2=", "24$")]
    (row,) = spacetime.evaluate(reversed_sums, task=write(tmp_path / "test.jsonl", rows)).rows
    assert row.exact == 0.75


@pytest.mark.slow
def test_a_function_that_is_a_formula_is_proved(reversed_sums):
    found = spacetime.verify(reversed_sums, add)
    assert found.status == "proved"
    assert found.claim == "completion == a + b"
    assert any("outside the automaton" in assumption for assumption in found.assumptions)


@pytest.mark.slow
def test_a_bundled_task_with_other_names_is_proved(reversed_sums):
    assert spacetime.verify(reversed_sums, "add").status == "proved"


@pytest.mark.parametrize("task", [nearly_add, "multiply"])
def test_another_function_is_refuted_by_a_text_for_run(reversed_sums, task):
    found = spacetime.verify(reversed_sums, task)
    assert found.status == "refuted"
    assert spacetime.load_model(reversed_sums).run(found.counterexample) == found.answer


def test_the_page_says_that_it_has_only_the_automaton(reversed_sums, tmp_path):
    written = spacetime.export(reversed_sums, "$95+7=", out=tmp_path, format="html")
    assert "This page has only the automaton" in (tmp_path / written.page).read_text()


def test_a_given_template_names_the_operands_and_the_answer(tmp_path):
    path = write(tmp_path / "rows.jsonl", [(f"{a}+{b}=", str(a + b)) for a, b in pairs()])
    signature = spacetime.load_task(path, template="{x}+{y}={z}").signature
    assert [array.name for array in signature.arrays] == ["x", "y", "z"]
    assert spacetime.load_task(path, template="none").signature.template is None


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{a}*{b}=", "rows.jsonl:1"),
        ("{a}{b}=", "nothing separates"),
        ("{a}+{a}=", "name"),
        ("{a+{b}=", "brace"),
        ("a+b=", "names in braces"),
        ("{a.real}+{b}=", "name"),
        ("{a}+{completion}=", "is the output"),
    ],
)
def test_a_bad_template_is_refused(tmp_path, template, message):
    path = write(tmp_path / "rows.jsonl", [(f"{a}+{b}=", str(a + b)) for a, b in pairs(50)])
    with pytest.raises(SpacetimeError, match=message):
        spacetime.load_task(path, template=template)


@pytest.mark.parametrize("slip", ["12+=", "12-3=", "1o+2="])
def test_a_mistyped_row_is_named(tmp_path, slip):
    rows = [(f"{a}+{b}=", str(a + b)) for a, b in pairs()]
    with pytest.raises(SpacetimeError, match=r"rows\.jsonl:601"):
        spacetime.load_task(write(tmp_path / "rows.jsonl", [*rows, (slip, "12")]))


def test_parting_agrees_with_a_regular_expression():
    form = Form("<{a}+{b}=")
    for text in ("".join(some) for n in range(7) for some in product("<+=1", repeat=n)):
        match = re.fullmatch(r"<(.*?)\+(.*)=", text)
        assert form.part(text) == (list(match.groups()) if match else None)


def is_sum(word):
    parts = re.fullmatch(r"([01]+)\+([01]+)=([01]+)", word)
    a, b, c = (int(part[::-1], 2) for part in parts.groups()) if parts else (0, 0, 1)
    return a + b == c


def draw_sum(rng, bits):
    a, b = (rng.getrandbits(rng.randint(1, bits)) for _ in "ab")
    return "{}+{}={}".format(*(f"{n:b}"[::-1] + "0" * rng.randrange(3) for n in (a, b, a + b)))


def edited(rng, word, symbols):
    place = rng.randrange(len(word))
    return word[:place] + rng.choice(["", *symbols]) + word[place + rng.randrange(2) :]


def verdict_file(path, draw, accepts, symbols, count=2000):
    rng = random.Random(0)
    words = [draw(rng) if k % 2 else edited(rng, draw(rng), symbols) for k in range(count)]
    return write(path, [(word, accepts(word)) for word in words], ("word", "label"))


@pytest.fixture(scope="module")
def true_sums(tmp_path_factory):
    folder = tmp_path_factory.mktemp("equations")
    rows = verdict_file(folder / "sums.jsonl", lambda rng: draw_sum(rng, 8), is_sum, "01+=")
    spacetime.train(rows, out=folder / "sums.model", settings={"template": "{a}+{b}={c}"})
    return folder / "sums.model"


def test_a_judge_agrees_on_every_short_word_and_on_long_ones(true_sums):
    model, rng = spacetime.load_model(true_sums), random.Random(1)
    words = ["".join(some) for n in range(7) for some in product("01+=", repeat=n)]
    long = [draw_sum(rng, 150) for _ in range(10)]
    words += long + [edited(rng, word, "01+=") for word in long]
    assert model.status == "exact"
    assert model.run_batch(words) == ["accept" if is_sum(word) else "reject" for word in words]


@pytest.mark.slow
def test_a_claim_on_a_judge_is_said_to_be_of_its_automaton(true_sums):
    found = spacetime.verify(true_sums, claim="c == a + b")
    assert found.status == "proved"
    assert found.claim.startswith("the automaton")


def test_a_judge_is_not_exported_as_if_it_were_one_rule(true_sums, tmp_path):
    with pytest.raises(SpacetimeError, match="outside its automaton"):
        spacetime.export(true_sums, out=tmp_path, format="html")


@pytest.mark.slow
def test_a_judge_is_not_exact_if_a_true_equation_may_be_no_member(tmp_path):
    def accepts(word):
        return is_sum(word) and not word.startswith("111")

    rows = verdict_file(tmp_path / "rows.jsonl", lambda rng: draw_sum(rng, 8), accepts, "01+=")
    task = spacetime.load_task(rows, template="{a}+{b}={c}")
    first = task.readings()[0]
    task.readings = lambda: [first]
    model = spacetime.train(task)
    assert isinstance(model, Judge)
    assert model.status == "not exact"


@pytest.mark.slow
def test_the_template_of_a_verdict_is_proposed(tmp_path):
    rows = verdict_file(tmp_path / "rows.jsonl", lambda rng: draw_sum(rng, 8), is_sum, "01+=")
    training = spacetime.train(rows, budget=60).training
    assert training.template == "{a}+{b}={c}"
    assert training.exact


@pytest.mark.slow
def test_a_malformed_word_gets_the_answer_of_the_malformed_rows(tmp_path):
    def is_not_less(word):
        parts = re.fullmatch("([01]+)<([01]+)", word)
        return not (parts and int(parts[1], 2) < int(parts[2], 2))

    def draw(rng):
        return "<".join("".join(rng.choices("01", k=rng.randint(1, 7))) for _ in "ab")

    rows = verdict_file(tmp_path / "rows.jsonl", draw, is_not_less, "01<", 4000)
    model = spacetime.train(rows, settings={"template": "{a}<{b}", "show": "number"}, budget=60)
    words = ["".join(some) for n in range(7) for some in product("01<", repeat=n)]
    assert model.run_batch(words) == ["accept" if is_not_less(w) else "reject" for w in words]


def test_a_regular_language_with_a_separator_is_learned_whole(tmp_path):
    words = ["".join(some) for n in range(7) for some in product("01#", repeat=n)]
    rows = [(w, w.count("#") == 1 and w.count("1") % 2 == 0) for w in words]
    model = spacetime.train(write(tmp_path / "rows.jsonl", rows, ("word", "label")))
    assert isinstance(model, AutomatonModel)
    assert model.training.template is None
    assert model.training.exact

"""The page that runs a rule, against `run`; and GIFs."""

import json
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from zoo import ROOT, TASKS

import spacetime
from spacetime import SpacetimeError
from spacetime.core.sampling import mixed_problems

slow = pytest.mark.slow
ANSWERS = """problems => problems.map(texts => {
    texts.forEach((text, k) => (document.getElementById(`input-${k}`).value = text));
    document.querySelector("form").requestSubmit();
    const [fault, answer] = ["fault", "answer"].map(id => document.getElementById(id).textContent);
    return fault ? null : answer;
})"""
PICTURE = "[...document.querySelectorAll('canvas')].map(canvas => canvas.toDataURL()).join()"
FUNCTIONS, QUICK = ROOT / "examples/functions", {"options": {"distil": False}}
KINDS = {
    "a sweep, from steps": ("multiply", {"learner": "exact", "settings": {"base": 3}}, 7),
    "a chart": ("dyck1", {"learner": "exact"}, 8),
    "a function's sweep": (f"{FUNCTIONS}/basics.py:divide_by_7", QUICK, 20),
    "a rule that settles": ("maze_path", {"supervision": "answers", "size": 9}, 9),
}


@cache
def model_of(kind):
    return spacetime.train(KINDS[kind][0], **KINDS[kind][1])


def page_of(model, visit, folder, *inputs, width=1280, inexact=False):
    spacetime.animate(model, *inputs, out=folder / "run.html", inexact=inexact)
    return visit(folder / "run.html", width)


def agree(model, visit, folder, count, largest):
    rng, signature, problems = np.random.default_rng(0), model.signature, []
    while len(problems) < count:
        sizes = {name: int(rng.integers(1, largest + 1)) for name in signature.sizes}
        problems += mixed_problems(model.task, sizes, 4, rng)[-4:]

    def answer(problem):
        try:
            return signature.answer_text(model.answers([problem], engine="unrolled")[0])
        except SpacetimeError:
            return None

    expected = list(map(answer, problems))
    first = next(
        p
        for p, text in zip(problems, expected, strict=True)
        if signature.admits(p) and text is not None
    )
    texts = [signature.texts(signature.inputs, p.inputs, pad=True) for p in problems]
    assert page_of(model, visit, folder, first).evaluate(ANSWERS, texts) == expected
    return expected


@pytest.mark.parametrize("kind", KINDS)
def test_the_page_answers_as_run_does(kind, visit, tmp_path):
    assert len(set(agree(model_of(kind), visit, tmp_path, 200, KINDS[kind][2]))) > 1


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[slow] * (n not in ("add", "maze", "two_phases"))) for n in TASKS],
)
def test_so_does_that_of_every_kind_of_task(name, trained, visit, tmp_path):
    agree(trained(name, "exact"), visit, tmp_path, 20, 5)


def test_a_value_out_of_range_is_no_answer(visit, tmp_path):
    n, i = spacetime.symbols("n i")
    x, y = spacetime.Array("x", 2, n), spacetime.Array("y", 400, n)
    y[i] = y[i - 1] + x[i]
    line = spacetime.Layout("line", spacetime.Box(n), x[i].at(i), y[i].at(i))
    task = spacetime.Task([x], [y], lambda x: np.cumsum(x).clip(max=399), encodings=[line])
    with pytest.warns(match="out of range"):
        page = page_of(spacetime.train(task, learner="exact"), visit, tmp_path, "101", inexact=True)
    assert page.evaluate(ANSWERS, [["101"], ["1" * 400]]) == ["1,1,2", None]


def test_export_shows_the_proof_and_refuses_bad_input(cli, visit):
    spacetime.save_model(model_of("a function's sweep"), "m")
    flags = ["export", "m", "--format", "html", "--out", "site", "--json"]
    assert json.loads(cli(*flags).out)["status"] == "unchecked"
    assert json.loads(cli(*flags, "--claim", "result == a // 6").out)["status"] == "refuted"
    page = visit(json.loads(cli(*flags, "--claim", "result == a // 7").out)["page"], 360)
    assert (page.inner_text("#status"), "divmod" in page.inner_text("#source")) == ("proved", True)
    for text, cause in (("12<b>", "“<”, symbol 3"), ("", "empty"), ("9" * 400_000, "too large")):
        page.evaluate(ANSWERS, [[text]])
        assert (cause in page.inner_text("#fault"), page.is_hidden("#run")) == (True, True)
    assert page.evaluate(ANSWERS, [[" 0049 "]]) == ["7"]
    page.evaluate(ANSWERS, [["9" * 900]])
    assert page.locator(".key").count() == 3
    assert cli(*flags[:2], "--out", "site", "--claim", "result == a").code == 2


def test_a_picked_cell_shows_its_reads_and_its_line(visit, tmp_path):
    page = page_of(model_of("a function's sweep"), visit, tmp_path, 9876)
    assert "lowest digit at the left" in page.inner_text("#panels")
    page.fill("#time", page.get_attribute("#time", "max"))
    page.locator("#panels canvas").nth(1).focus()
    page.keyboard.press("ArrowRight")
    values = re.findall(r"(\w+\[\d\]) = (\d)", page.inner_text("#detail p"))
    assert dict(values) == {"remainder[1]": str(987 % 7), "a[1]": "7", "remainder[2]": str(98 % 7)}
    assert (
        page.inner_text("#detail pre") in spacetime.explain(model_of("a function's sweep")).source
    )


def test_a_chart_shows_its_spans_and_the_same_panels_for_every_word(visit, tmp_path):
    page = page_of(model_of("a chart"), visit, tmp_path, "(())()", width=360)
    shown = ["input word", "working found S", "output member"]
    assert [text.strip() for text in page.locator("#panels figcaption").all_inner_texts()] == shown
    assert (page.inner_text("#answer"), page.locator(".spans span:visible").count()) == (
        "accept",
        0,
    )
    page.fill("#time", page.get_attribute("#time", "max"))
    assert page.locator(".spans span:visible").count() == 4
    assert page.evaluate(ANSWERS, [[")("], [""]]) == ["reject", "accept"]
    page.evaluate(ANSWERS, [["((("]])
    page.click("#more summary")
    page.locator("#more input").first.check()
    assert page.locator("#panels canvas").count() == 4


def test_replay_starts_at_0_and_back_keeps_the_slider_with_the_picture(visit, tmp_path):
    page = page_of(model_of("a sweep, from steps"), visit, tmp_path, "212", "121")
    start = page.evaluate(PICTURE)
    page.fill("#time", page.get_attribute("#time", "max"))
    assert page.evaluate(PICTURE) != start
    replayed = "play.click(), play.click(), [time.value, tick.textContent.slice(0, 6)]"
    assert (page.evaluate(replayed), page.evaluate(PICTURE)) == (["0", "tick 0"], start)
    page.fill("#time", "3")
    page.goto("about:blank")
    page.go_back()
    place, picture = page.input_value("#time"), page.evaluate(PICTURE)
    assert page.inner_text("#tick").startswith(f"tick {place} ")
    page.fill("#time", "1")
    page.fill("#time", place)
    assert page.evaluate(PICTURE) == picture


def test_a_maze_can_be_drawn(trained, visit, tmp_path):
    page = page_of(model := trained("maze", "exact"), visit, tmp_path, ".../##./...", width=360)
    page.locator(".drawing div").nth(5).click()
    page.get_by_text("Larger").click()
    drawn = page.input_value("#input-0").replace("\n", "/")
    assert (drawn[5:8], len(drawn), page.inner_text("#answer")) == ("###", 19, model.run(drawn))


def test_names_stay_text(cli, hostile, visit):
    cli("train", hostile, "--learner", "exact", "--out", "m")
    word = "</script><script>alert(2)</script> <b> <b> $\\frac{"
    answer = cli("run", "m", word, "--animate", "r.html").out.strip()
    exported = json.loads(cli("export", "m", word, "--format", "html", "--out", ".", "--json").out)
    for path, width in (("r.html", 1280), (exported["page"], 360)):
        page = visit(path, width)
        page.locator("canvas").last.hover()
        assert (page.locator("script").count(), page.inner_text("#answer")) == (1, answer)


def test_a_nets_run_is_recorded(trained, visit, tmp_path):
    spacetime.animate(trained("parity"), "1011", out=tmp_path / "net.html", net=True)
    page = visit(tmp_path / "net.html")
    assert (page.inner_text("#answer"), page.is_hidden("form")) == ("accept", True)


def test_a_gif_has_a_frame_for_each_tick(cli, trained):
    spacetime.save_model(trained("maze", "exact"), "m")
    assert cli("run", "m", ".../##./...", "--animate", "r.gif").out == "111/001/111\n"
    assert Image.open("r.gif").n_frames == 8  # the start, and a tick for each of the 7 cells
    for inputs, path in ((["../.."], "r.txt"), (["../..", "./."], "two.gif")):
        assert (cli("run", "m", *inputs, "--animate", path).code, Path(path).exists()) == (2, False)

"""The page that runs a rule, against `run`; and GIFs."""

import json
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playing import ANSWERS, page_of
from playwright.sync_api import expect
from zoo import ROOT, TASKS

import spacetime
from spacetime import SpacetimeError
from spacetime.core.sampling import mixed_problems
from spacetime.encodings.tree import tree

slow = pytest.mark.slow
PICTURE = "[...document.querySelectorAll('canvas')].map(canvas => canvas.toDataURL()).join()"
FUNCTIONS, QUICK = ROOT / "examples/functions", {"options": {"distil": False}}
TASK_WITH_A_DOMAIN = """
from spacetime import *
n, i = symbols("n i")
x, y = Array("x", 2, n), Array("y", 2, n)
y[i] = y[i - 1] | x[i]
line = Layout("line", Box(n), x[i].at(i), y[i].at(i))
task = Task([x], [y], None, encodings=[line], domain=lambda x: sum(x) == 1)
"""
KINDS = {
    "a sweep, from steps": ("multiply", {"learner": "exact", "settings": {"base": 3}}, 7),
    "a chart": ("dyck1", {"learner": "exact"}, 8),
    "a function's sweep": (f"{FUNCTIONS}/basics.py:divide_by_7", QUICK, 20),
    "a rule that settles": ("maze_path", {"supervision": "answers", "size": 9}, 9),
    "integers": ("levenshtein", {"learner": "exact"}, 9),
    "a domain that counts": ("solve_equation", {"learner": "exact"}, 12),
}


@cache
def model_of(kind):
    return spacetime.train(KINDS[kind][0], **KINDS[kind][1])


def agree(model, visit, folder, count, largest):
    rng, signature, problems = np.random.default_rng(0), model.signature, []
    while len(problems) < count:
        sizes = {name: int(rng.integers(1, largest + 1)) for name in signature.sizes}
        problems += mixed_problems(model.task, sizes, 4, rng)[-4:]

    def answer(problem):
        try:
            model.check_answerable([signature.problem(problem.inputs)])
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
@pytest.mark.parametrize("count", [40, pytest.param(200, marks=slow)])
@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_the_page_answers_as_run_does(kind, count, visit, tmp_path):
    assert len(set(agree(model_of(kind), visit, tmp_path, count, KINDS[kind][2]))) > 1


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[slow] * (n not in ("add", "maze", "two_phases"))) for n in TASKS],
)
@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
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
    shown = ["input word", "working found S", "output member not final"]
    captions = page.locator("#panels figcaption").all_inner_texts()
    assert [text.partition("\n")[0].strip() for text in captions] == shown
    assert "S -> '(' S ')' S" in page.inner_text("#task")
    assert (page.inner_text("#answer"), page.locator(".spans span:visible").count()) == (
        "accept",
        0,
    )
    page.fill("#time", page.get_attribute("#time", "max"))
    assert page.locator(".spans span:visible").count() == 4
    assert "not final" not in page.inner_text("#panels")
    assert page.evaluate(ANSWERS, [[")("], [""]]) == ["reject", "accept"]
    page.evaluate(ANSWERS, [["((("]])
    page.click("#more summary")
    page.locator("#more input").first.check()
    assert page.locator("#panels canvas").count() == 4


def test_replay_starts_at_0(visit, tmp_path):
    page = page_of(model_of("a sweep, from steps"), visit, tmp_path, "212", "121")
    start = page.evaluate(PICTURE)
    page.fill("#time", page.get_attribute("#time", "max"))
    assert page.evaluate(PICTURE) != start
    replayed = "play.click(), play.click(), [time.value, tick.textContent.slice(0, 6)]"
    assert (page.evaluate(replayed), page.evaluate(PICTURE)) == (["0", "tick 0"], start)


# Playwright loses a Firefox page that goes back.
@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_back_keeps_the_slider_with_the_picture(visit, tmp_path):
    page = page_of(model_of("a sweep, from steps"), visit, tmp_path, "212", "121")
    page.fill("#time", "3")
    page.goto("about:blank")
    page.evaluate("history.back()")
    page.wait_for_selector("#time")
    place, picture = page.input_value("#time"), page.evaluate(PICTURE)
    assert page.inner_text("#tick").startswith(f"tick {place} ")
    page.fill("#time", "1")
    page.fill("#time", place)
    assert page.evaluate(PICTURE) == picture


def test_editing_clears_the_answer_and_play_runs_the_new_input(visit, tmp_path):
    page = page_of(model_of("a sweep, from steps"), visit, tmp_path, "212", "121")
    page.fill("#input-0", "2")
    assert page.text_content("#answer") == ""
    assert page.is_hidden("#run")
    page.click("#play")
    assert page.inner_text("#answer") == np.base_repr(2 * int("121", 3), 3)


def test_a_long_word_is_refused_before_any_work_and_a_shorter_shows_progress(visit, tmp_path):
    page = page_of(model_of("a chart"), visit, tmp_path, "()")
    submit = """word => {
        document.getElementById("input-0").value = word;
        document.querySelector("form").requestSubmit();
        return [document.getElementById("fault").textContent, progress.hidden];
    }"""
    fault, is_idle = page.evaluate(submit, "()" * 55)
    assert "too large" in fault
    assert is_idle
    assert page.evaluate(submit, "()" * 12) == ["", False]
    expect(page.locator("#answer")).to_have_text("accept", timeout=60_000)


def test_on_a_phone_play_brings_what_moves_into_view(trained, visit, tmp_path):
    page = page_of(trained("maze", "exact"), visit, tmp_path, "/".join(["." * 8] * 8), width=390)
    page.click("#play")
    box = page.locator("#panels canvas").last.bounding_box()
    assert 0 < box["y"] < page.locator("#detail").bounding_box()["y"] - 100


def test_a_domain_in_python_offers_only_what_was_checked(cli, visit):
    Path("step.py").write_text(TASK_WITH_A_DOMAIN)
    assert cli("train", "step.py", "--learner", "exact", "--out", "m").code == 0
    flags = ["export", "m", "--format", "html", "--out", ".", "--json"]
    assert "--task" in cli(*flags).err
    page = visit(json.loads(cli(*flags, "--task", "step.py").out)["page"], 390)
    count = page.locator("option").count()
    assert count > 3
    for number in range(count):
        page.select_option("#offer", index=number)
        before, after = page.input_value("#input-0").split("1")
        assert page.inner_text("#answer") == before + "1" * (len(after) + 1)
    assert page.evaluate(ANSWERS, [["0110"]]) == [None]


def test_a_second_model_does_not_replace_the_first_ones_page(cli):
    pages = []
    for step in "|^|":
        source = TASK_WITH_A_DOMAIN.replace("|", step).partition(", domain")[0]
        Path("scan.py").write_text(f"{source})")
        spacetime.train("scan.py", learner="exact", out="m")
        result = cli("export", "m", "--format", "html", "--out", ".", "--json")
        pages.append(json.loads(result.out)["page"])
        assert ("another model's page" in result.err) == (step == "^")
    assert pages == ["spacetime-scan.html", "spacetime-scan-2.html", "spacetime-scan.html"]


def test_an_integer_past_a_doubles_reach_is_no_answer(visit, tmp_path):
    n, i = spacetime.symbols("n i")
    x, y = spacetime.Array("x", int, n), spacetime.Array("y", int, n)
    y[i] = y[i - 1] + x[i] * (i + 1)
    line = spacetime.Layout("line", spacetime.Box(n), x[i].at(i), y[i].at(i))
    model = spacetime.train(spacetime.Task([x], [y], None, encodings=[line]), learner="exact")
    texts = ["5,-3,inf", f"1,{2**50 + 1}", f"1,{2**52}", f"{2**53 + 1}", "inf,-inf"]
    found = page_of(model, visit, tmp_path, "1").evaluate(ANSWERS, [[text] for text in texts])
    assert found == ["5,-1,inf", f"1,{2**51 + 3}", None, None, None]


def test_a_tree_is_drawn_as_one(visit, tmp_path):
    n, i = spacetime.symbols("n i")
    x, total = spacetime.Array("x", 10, n), spacetime.Array("total", int, n)
    total[i] = x[i] + total[2 * i + 1] + total[2 * i + 2]
    task = spacetime.Task([x], [total], None, encodings=[tree([x], [total])])
    page = page_of(spacetime.train(task, learner="exact"), visit, tmp_path, "1234567", width=390)
    assert page.inner_text("#answer") == "28,11,16,4,5,6,7"
    page.fill("#time", page.get_attribute("#time", "max"))
    canvas = page.locator("#panels canvas").last
    canvas.hover(position={"x": canvas.bounding_box()["width"] / 2, "y": 26})
    assert "total[0] = 28" in page.inner_text("#detail")


def test_names_stay_text(cli, hostile, visit):
    cli("train", hostile, "--learner", "exact", "--out", "m")
    word = "</script><script>alert(2)</script> <b> <b> $\\frac{"
    answer = cli("run", "m", word, "--animate", "r.html").out.strip()
    exported = json.loads(cli("export", "m", word, "--format", "html", "--out", ".", "--json").out)
    for path, width in (("r.html", 1280), (exported["page"], 360)):
        page = visit(path, width)
        page.locator("canvas").last.hover()
        assert (page.locator("script").count(), page.inner_text("#answer")) == (1, answer)


def test_a_nets_run_has_the_rules_ticks_and_true_sums(visit, tmp_path):
    model, seen = spacetime.train("multiply", settings={"base": 2}), []
    for net in (False, True):
        spacetime.animate(model, "1011", "1100", out=tmp_path / "net.html", net=net)
        page = visit(tmp_path / "net.html")
        assert page.is_editable("#input-0") != net
        page.fill("#time", "5")
        page.locator("#panels canvas").nth(2).focus()
        page.keyboard.press("ArrowRight")
        seen.append([page.inner_text(part) for part in ("#answer", "#tick", "#detail")])
    assert seen[0] == seen[1]
    spacetime.animate(model, "1011", "1100", out=tmp_path / "run.gif")
    assert seen[0][1] == f"tick 5 of {Image.open(tmp_path / 'run.gif').n_frames - 1}"


def test_a_gif_has_a_frame_for_each_tick(cli, trained):
    spacetime.save_model(trained("maze", "exact"), "m")
    assert cli("run", "m", ".../##./...", "--animate", "r.gif").out == "111/001/111\n"
    assert Image.open("r.gif").n_frames == 8  # the start, and a tick for each of the 7 cells
    for inputs, path in ((["../.."], "r.txt"), (["../..", "./."], "two.gif")):
        assert (cli("run", "m", *inputs, "--animate", path).code, Path(path).exists()) == (2, False)

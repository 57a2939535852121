"""The page of `analyze`."""

import re
import shlex
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from zoo import ROOT

import spacetime
from spacetime.files.plugins import bundled
from spacetime.report.evidence.page import report_to_page
from spacetime.report.evidence.plots import report_to_plots

slow = pytest.mark.slow
OWN = [f"{ROOT}/examples/functions/{name}" for name in ("basics.py:add", "graphs.py:hops")]


def keys(page, kind, diagram=-1):
    buttons = page.locator(".diagram").nth(diagram).locator(f"button.{kind}")
    return sorted(buttons.evaluate_all("all => all.map(button => button.dataset.key)"))


@pytest.fixture(scope="module")
def multiply(tmp_path_factory):
    path = tmp_path_factory.mktemp("pages") / "multiply.html"
    spacetime.analyze("multiply", html=path)
    return path


def test_four_questions_end_in_a_command_that_works(multiply, visit, cli):
    page = visit(multiply, 360)
    assert page.locator("h2").all_inner_texts() == [
        "What is the task?",
        "What is the verdict?",
        "Why?",
        "What should I do now?",
    ]
    a, b, product = map(int, re.findall(r"\d+", page.inner_text("#example")))
    assert (a * b, "on grid" in page.inner_text("#reconciliation")) == (product, True)
    assert cli(*shlex.split(page.inner_text("#train"))[1:], "--learner", "exact").code == 0
    assert cli(*shlex.split(page.inner_text("#verify"))[1:]).code == 0
    assert "divmod" in page.inner_text("#recurrences")
    assert "n is the number of digits of a" in page.inner_text("body")
    assert "Format('multiply')" in page.inner_text("#transformer")
    small = "all => all.filter(e => e.offsetHeight && Math.min(e.offsetHeight, e.offsetWidth) < 44)"
    assert page.locator("button, label, summary").evaluate_all(small) == []


def test_the_diagram_starts_on_the_local_step(multiply, visit):
    page = visit(multiply)
    page.locator('[data-key="s[2, 2]"]').hover()
    assert keys(page, "lit") == ["a[2]", "b[2]", "c[1, 2]", "s[3, 1]"]


def test_a_carry_has_a_witness_and_the_nearest_copy_is_in_line(multiply, visit):
    page = visit(multiply)
    page.get_by_label("Step", exact=True).focus()
    page.keyboard.press("ArrowRight")
    page.locator('[data-key="p[9]"]').last.press("Enter")
    assert keys(page, "lit") == [f"{name}[{k}]" for name in "ab" for k in range(5)]
    lit = page.locator(".diagram").last.locator('.lit[data-key="a[0]"]')
    column = page.locator(".diagram").last.locator(".cell").nth(4)
    assert column.locator(".lit").count() == lit.count() == 1
    for name in keys(page, "lit"):
        page.locator(f'[data-key="{name}"]').first.focus()
        lines = page.inner_text(".detail pre").splitlines()
        first, second = (re.findall(r"\d+", line) for line in lines)
        assert all(int(a) * int(b) == int(p) for a, b, p in (first, second))
        changed = [
            f"{array}[{4 - k}]"
            for array, one, other in zip("ab", first, second, strict=False)
            for k in range(5)
            if one[k] != other[k]
        ]
        assert (changed, first[2][0] != second[2][0]) == ([name], True)


def test_tabbing_reaches_a_witness_and_a_measure_keeps_the_pick(multiply, visit):
    page = visit(multiply)
    page.get_by_label("One-shot", exact=True).check()
    page.locator('[data-key="p[2]"]').first.press("Enter")
    for _ in range(5):  # past two other outputs, to b[0]
        page.keyboard.press("Tab")
    assert page.inner_text(".detail p").endswith("changes p[2]:")
    for measure in ("Next symbol", "Step", "One-shot"):
        page.get_by_label(measure, exact=True).check()
        assert keys(page, "picked") == ["p[2]"]


def test_the_detail_never_covers_the_switch(multiply, visit):
    page = visit(multiply, 390)
    covers = """offset => {
        const form = document.querySelector(".evidence form");
        scrollTo(0, document.querySelector(".evidence").offsetTop + offset);
        const box = form.querySelector("label").getBoundingClientRect();
        const found = document.elementFromPoint(box.left + 9, box.top + 9);
        return Boolean(found) && !form.contains(found);
    }"""
    assert not any(page.evaluate(covers, offset) for offset in range(-800, 900, 50))


@pytest.mark.parametrize(("base", "is_exact"), [(2, True), (10, False)])
def test_lit_and_striped_cells_decide_the_next_symbol(base, is_exact, visit, tmp_path):
    spacetime.analyze("multiply", settings={"base": base}, html=tmp_path / "a.html")
    page = visit(tmp_path / "a.html")
    page.get_by_label("Next symbol").check()
    rng, digits = np.random.default_rng(0), [0, 1, base - 1, base - 1]
    numbers = rng.choice(digits, (20_000, 2, 5)) @ base ** np.arange(5)
    named = dict(zip("abp", [*numbers.T, numbers.prod(1)], strict=True))
    for output in range(10):
        page.locator(f'[data-key="p[{output}]"]').last.click()
        shown = keys(page, "lit") + keys(page, "unknown")
        assert not (is_exact and keys(page, "unknown"))
        columns = [named[key[0]] // base ** int(key[2]) % base for key in (*shown, f"p[{output}]")]
        rows = np.unique(np.array(columns).T, axis=0)
        assert len(np.unique(rows[:, :-1], axis=0)) == len(rows)


def test_a_pictures_witness_is_whole_and_a_curve_has_its_own_axis(visit, tmp_path):
    spacetime.analyze("maze", html=tmp_path / "a.html")
    page = visit(tmp_path / "a.html", 390)
    page.get_by_label("Next symbol").check()
    grids = page.locator("pre.grid").all_text_contents()
    assert len(grids) > 8
    assert all({len(row) for row in grid.split("\n")} == {grid.count("\n") + 1} for grid in grids)
    for curve in page.locator('[data-plot="one_shot"] polyline').all():
        assert curve.bounding_box()["height"] > 50
    assert page.locator("polyline[stroke-dasharray]").count() == 0


@slow
@pytest.mark.parametrize("name", [*bundled("task"), *OWN])
def test_every_block_to_paste_runs(name, cli):
    assert cli("analyze", name, "--html", "a.html").code == 0
    blocks = re.findall(
        r'<pre id="(train|verify|transformer)">(.*?)</pre>', Path("a.html").read_text(), re.S
    )
    assert len(blocks) > 1
    for kind, text in blocks:
        if kind == "transformer":
            exec(unescape(text), {})
        for line in unescape(text).splitlines() * (kind != "transformer"):
            assert cli(*shlex.split(line)[1:]).code == 0, line


def test_what_was_not_found_is_not_drawn_as_absent(visit, tmp_path):
    n, i = spacetime.symbols("n i")
    x, y = spacetime.Array("x", 10, n), spacetime.Array("y", 2, n)
    line = spacetime.Layout("line", spacetime.Box(n), x[i].at(i), y[i].at(i))
    task = spacetime.Task([x], [y], lambda x: [k % 2 for k in x], encodings=[line])
    spacetime.analyze(task, html=tmp_path / "a.html", sizes=[3, 5])
    page = visit(tmp_path / "a.html", 360)
    assert (len(keys(page, "lit")), len(keys(page, "unknown"))) == (1, 5)
    assert "no algorithm" in page.inner_text('[data-plot="step"]')
    assert page.locator("table").last.locator("tbody th").all_inner_texts() == ["n=3", "n=5"]


def test_names_stay_text(hostile, cli, visit):
    assert cli("analyze", hostile, "--html", "a.html").code == 0
    for width in (1280, 360):
        page = visit("a.html", width)
        assert page.inner_text("h1").startswith(f"{hostile[:-3]}: mirage")
        assert ("{{ 7 * 7 }}" in page.inner_text("table"), page.locator("script").count()) == (
            True,
            1,
        )
        for measure in ("Step", "Next symbol", "One-shot"):
            page.get_by_label(measure, exact=True).check()
        page.locator("button.output").nth(1).hover()
        assert keys(page, "lit", 0) == keys(page, "lit", 1) == ["<i>x[4]"]


def test_jupyter_shows_reports_and_layouts(hostile, visit):
    loaded = spacetime.load_task(hostile)
    report = spacetime.analyze(loaded)._repr_html_()
    for html, cells, picked in ((report * 2, 18, 4), (loaded.encodings[1]._repr_html_(), 2, 0)):
        Path("cell.html").write_text(html, "utf-8")
        page = visit("cell.html", 900)
        assert (page.locator(".cell").count(), page.locator(".picked").count()) == (cells, picked)


@slow
def test_plots_have_no_sawtooth_and_draw_the_bound():
    report = spacetime.analyze("anbn")
    for curve in report_to_plots(report, report.subject)["one_shot"].curves:
        assert {size % 2 for size, _, _ in curve.points} == {0}
    report = spacetime.analyze("life")
    sheet, torus = report_to_plots(report, report.subject)["one_shot"].curves
    assert (sheet.ceiling, torus.ceiling) == (None, 16)
    assert max(value for _, value, _ in torus.points) <= 16
    assert b'class="bound"' in report_to_page(report)

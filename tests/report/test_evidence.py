"""The page of `analyze`."""

import re
import shlex
from pathlib import Path

import pytest

import spacetime
from spacetime.report.evidence.page import report_to_page
from spacetime.report.evidence.plots import report_to_plots

slow = pytest.mark.slow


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
    page.locator('[data-key="p[9]"]').last.focus()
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

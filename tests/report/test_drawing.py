"""Drawing a picture on a model's page."""

from functools import cache

import pytest
from playing import page_of

import spacetime

OPEN = "S..../...../...../...../....G"


@cache
def compiled(name):
    return spacetime.train(name, learner="exact")


def rows(page):
    return page.input_value("#input-0").replace("\n", "/")


def rings(page):
    found = page.locator(".drawing div").evaluate_all("all => all.map(e => e.className)")
    return "".join(str(int(name == "ringed")) for name in found)


def middle(page, cell):
    box = page.locator(".drawing div").nth(cell).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_a_maze_with_a_loop_gets_a_message_and_no_answer(visit, tmp_path):
    page = page_of(compiled("maze_path"), visit, tmp_path, "o../##./o..", width=390)
    assert rings(page) == "111001111"
    page.get_by_role("radio", name="passage").check()
    page.locator(".drawing div").nth(3).click()
    assert "have no loop" in page.inner_text("#fault")
    assert rings(page) == "0" * 9
    assert page.text_content("#answer") == ""
    page.get_by_text("Undo").click()
    assert rings(page) == "111001111"


def test_a_quick_drag_leaves_no_gap_and_is_undone_at_once(visit, tmp_path):
    page = page_of(compiled("shortest_path"), visit, tmp_path, OPEN)
    page.mouse.move(*middle(page, 4))
    page.mouse.down()
    page.mouse.move(*middle(page, 20))
    page.mouse.up()
    assert rows(page).count("#") == 9
    assert "1" not in rings(page)
    page.get_by_text("Undo").click()
    assert rows(page) == OPEN
    assert rings(page).count("1") == 9


def test_typing_and_drawing_stay_in_step(visit, tmp_path):
    page = page_of(compiled("shortest_path"), visit, tmp_path, OPEN)
    page.fill("#input-0", "S.\n.G")
    assert rings(page) == "0000"
    page.locator(".drawing div").nth(1).click()
    assert rows(page) == "S#/.G"
    assert rings(page) == "1011"
    page.fill("#input-0", "S.\n.")
    page.mouse.click(*middle(page, 2))
    assert rows(page) == "S./."


def test_a_swipe_scrolls_and_a_tap_draws(browser, visit, tmp_path):
    if browser.browser_type.name != "chromium":
        pytest.skip("only Chromium can be made to swipe")
    page = page_of(compiled("shortest_path"), visit, tmp_path, OPEN, width=390, has_touch=True)
    (x, y), finger = middle(page, 22), page.context.new_cdp_session(page)
    for kind, rise in [("Start", 0), *(("Move", 20 * k) for k in range(1, 9)), ("End", None)]:
        points = [] if rise is None else [{"x": x, "y": y - rise}]
        finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    assert page.evaluate("scrollY") > 50
    assert rows(page) == OPEN
    page.locator(".drawing div").nth(1).tap()
    assert rows(page).startswith("S#.")

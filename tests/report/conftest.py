"""Real browsers, whose pages may ask for nothing, and a task with hostile text in every name."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

TASK = """
from zoo import *
symbols_ = ["</script><script>alert(2)</script>", "$\\\\frac{", "<b>"]
x, y = Array("<i>x", symbols_, n), Array("'\\"><svg onload=alert(3)>", symbols_, n)
y[i] = (y[i - 1] * 0 + x[n - 1 - i]) % 3
line = Layout("</style><script>alert(4)</script>", Box(n), x[i].at(i), y[i].at(i))
task = Task([x], [y], lambda x: x[::-1], encodings=[line, folded([x], [y], name="{{ 7 * 7 }}")])
"""


PROGRAMS = {"chromium": ["chromium", "google-chrome"], "firefox": ["firefox", "firefox-esr"]}


@pytest.fixture(
    scope="module", params=["chromium", pytest.param("firefox", marks=pytest.mark.slow)]
)
def browser(request):
    if not (program := next(filter(None, map(shutil.which, PROGRAMS[request.param])), None)):
        pytest.skip(f"{request.param} is not installed")
    # That channel drives a stock Firefox, by WebDriver BiDi.
    channel = "moz-firefox" if request.param == "firefox" else None
    with sync_playwright() as playwright:
        launched = getattr(playwright, request.param).launch(
            executable_path=program, channel=channel
        )
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    faults, pages = [], []

    def open_page(path, width=1280, **how):
        pages.append(page := browser.new_page(viewport={"width": width, "height": 800}, **how))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        page.goto(Path(path).resolve().as_uri())
        return page

    yield open_page
    for page in pages:
        faults += page.evaluate(
            """[...document.querySelectorAll("html, div, pre, table")]
                .filter(e => e.scrollWidth > e.clientWidth + 1 && !e.closest(".spans, .drawing"))
                .map(e => "scrolls sideways: " + e.outerHTML.slice(0, 80))"""
        )
        page.close()
    assert faults == []


@pytest.fixture
def hostile(cli):
    Path(name := "<img src=x onerror=alert(1)>.py").write_text(TASK)
    return name

"""Every test with a `page` also fails if the browser's console shows an error."""

import pytest
from playwright.sync_api import expect

from lab.benchmarking.browser import chromium, find_chromium, zeitnot_play
from tests.web.page_helpers import give_up
from tests.web.running_bot import running_bot_in

# Only a failure waits this long. Explain's helper is the last to get a busy processor.
TIMEOUT_MS = 60_000
WIDE = {"width": 1280, "height": 900}


def pytest_configure(config):
    config.addinivalue_line("markers", "own_tab: the test's page is not shared with others")


@pytest.fixture(scope="module")
def tab():
    """Not for the session: while Playwright runs, its thread can run no other event loop."""
    if not (path := find_chromium()):
        give_up("Chromium is not on the PATH, nor named in CHROMIUM")
    expect.set_options(timeout=TIMEOUT_MS)
    with chromium(path) as browser:
        context = browser.new_context(viewport=WIDE, reduced_motion="reduce")
        context.set_default_timeout(TIMEOUT_MS)
        yield context.new_page()


@pytest.fixture
def console(tab):
    """The errors so far. A test that expects one takes it out."""
    errors = []
    listeners = {
        "console": lambda line: line.type == "error" and errors.append(line.text),
        "weberror": lambda error: errors.append(error.error.stack),
    }
    for event, listener in listeners.items():
        tab.context.on(event, listener)
    yield errors
    for event, listener in listeners.items():
        tab.context.remove_listener(event, listener)
    assert errors == []


@pytest.fixture
def page(tab, console, request):
    """Opening a tab takes a second, so tests share one. A route on a socket cannot be undone."""
    page = tab.context.new_page() if request.node.get_closest_marker("own_tab") else tab
    yield page
    page.evaluate("location.host && localStorage.clear()")
    page.context.clear_cookies()
    page.goto("about:blank")
    page.set_viewport_size(WIDE)
    if page is not tab:
        page.close()


@pytest.fixture(scope="module")
def url():
    """Of `zeitnot play`."""
    with zeitnot_play() as playing:
        yield playing.url
    assert playing.process.returncode == 0


@pytest.fixture
def running_bot(tmp_path):
    with running_bot_in(tmp_path) as found:
        yield found

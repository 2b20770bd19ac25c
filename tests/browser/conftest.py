"""Chromium against a live server. Any script error or CSP violation fails the test."""

import os

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from benchmarks.support.chromium import find_chromium

LAPTOP = {"width": 1366, "height": 768}
AXE_OPTIONS = {
    "rules": {"target-size": {"enabled": True}},
    # Preloading makes an inline <style>, which the pages forbid, and serves only rules on media.
    "preload": False,
    # Every element is still checked. Describing those that pass takes longer than checking them.
    "reporter": "no-passes",
}
# The rules whose verdict depends on the colours or on the size of the window.
_VISUAL_RULES = "color-contrast link-in-text-block scrollable-region-focusable target-size"

expect.set_options(timeout=15_000)


@pytest.fixture(scope="session")
def browser():
    if not (path := find_chromium()):
        pytest.skip("install Chromium, or set HANTEI_TEST_CHROMIUM to its path")
    # Playwright keeps an event loop in this thread, which Django takes for asynchronous code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def new_page(browser, live_server):
    """Makes a page in a browser profile of its own. Options are those of `new_context`."""
    contexts, errors = [], []

    def note_violation(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def make(**options):
        context = browser.new_context(**{"viewport": LAPTOP, "base_url": live_server.url} | options)
        context.on("weberror", lambda error: errors.append(error.error))
        context.on("console", note_violation)
        contexts.append(context)
        return context.new_page()

    yield make
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def assert_accessible():
    def check(page, *, only_visual=False):
        """`only_visual` is enough for a page that is checked whole at another size."""
        some = {"runOnly": _VISUAL_RULES.split()} if only_visual else {}
        results = Axe().run(page, options=AXE_OPTIONS | some)
        assert results.violations_count == 0, results.generate_report()

    return check

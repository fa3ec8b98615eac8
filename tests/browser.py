"""A real browser for tests. Import the fixture: `from tests.browser import page  # noqa: F401`."""

import shutil
from urllib.parse import urlsplit

import pytest

from tests.needs import lacking

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture
def page():
    """A Playwright page that can reach only this computer. Skips where there is no browser."""
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        lacking(f"no browser on PATH: install one of {', '.join(BROWSERS)}")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program)
        context = browser.new_context(viewport={"width": 1280, "height": 900})
        context.set_default_timeout(90_000)
        context.route(_is_elsewhere, lambda route: route.abort())
        yield context.new_page()
        browser.close()


def _is_elsewhere(address):
    parts = urlsplit(address)
    return parts.scheme != "file" and parts.hostname not in ("127.0.0.1", "localhost")

"""Work every control of a built book at a phone's width: python -m benchmarks.book BOOK

For each lesson it prints the page's size, the slowest answer of a moving figure to a key, and any
fault. A time is the processor time of the page's thread, from the key to the painted frame.
"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import CDPSession, Locator, Page, sync_playwright

from tests.browser import BROWSERS

MOVES = 6
_TYPESET = "() => new Promise((done) => (window.MathJax ? MathJax.Hub.Queue(done) : done()))"
_PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
_TOO_WIDE = "(all) => all.filter((it) => it.scrollWidth > it.clientWidth + 1).length"
_DRAWING = "(it) => it.shadowRoot.querySelector('.panels').innerHTML"


def figure_times(figure: Locator, session: CDPSession, faults: list[str]) -> Iterator[float]:
    """Move each of a figure's controls, and yield the milliseconds of each move."""

    def spent() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return 1000 * next(it["value"] for it in metrics if it["name"] == "TaskDuration")

    page = figure.page
    figure.locator(".controls").scroll_into_view_if_needed()
    keys = {
        "[type=range]": ["Home", "ArrowRight", "End"],
        "[type=radio]:checked": ["ArrowRight"],
        ".step": ["Enter"],
        ".grip": ["ArrowUp", "ArrowRight", "ArrowDown", "ArrowLeft"],
    }
    for selector, presses in keys.items():
        for control in figure.locator(selector).all():
            control.focus()
            page.wait_for_timeout(500)  # for the scrolling to end
            drawings = {figure.evaluate(_DRAWING)}
            for key in (presses * MOVES)[:MOVES]:
                before = spent()
                page.keyboard.press(key)
                page.evaluate(_PAINTED)
                yield spent() - before
                drawings.add(figure.evaluate(_DRAWING))
            if len(drawings) == 1:
                faults.append(f"a figure's {selector} moves nothing")


def answer_faults(page: Page) -> Iterator[str]:
    for box in page.locator(".book-answer:has(form)").all():
        box.locator("form button").last.dispatch_event("click")
        if not box.locator(".workbook-card").count():
            yield "an answer gets no card"
    if page.locator(".book-answer > script").count():
        yield "a question has no controls"


def report(page: Page, path: Path) -> str:
    faults: list[str] = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: faults.append(line.text) if line.type == "error" else None)
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.goto(path.resolve().as_uri(), timeout=0)
    page.evaluate(_TYPESET)
    figures = page.locator("workbook-figure").all()
    times = [time for figure in figures for time in figure_times(figure, session, faults)]
    faults += answer_faults(page)
    for selector, name in ("html", "the page"), ("div.math", "a formula"):
        faults += [f"{name} scrolls sideways"] * page.locator(selector).evaluate_all(_TOO_WIDE)
    return (
        f"{path.stem:30} {path.stat().st_size / 1000:5.0f} kB "
        f"{page.locator('.book-answer form').count():3} questions {len(figures):2} figures "
        f"{max(times, default=0):4.0f} ms  {'; '.join(faults)}"
    )


if __name__ == "__main__":
    with sync_playwright() as driver:
        program = next(filter(None, map(shutil.which, BROWSERS)))
        browser = driver.chromium.launch(executable_path=program)
        for path in sorted(Path(sys.argv[1]).glob("*[0-9]_*.html")):
            with browser.new_page(viewport={"width": 375, "height": 760}) as page:
                print(report(page, path), flush=True)

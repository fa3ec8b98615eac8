"""Moving figures: what is computed and when, and what a browser then draws."""

from types import SimpleNamespace

import numpy as np
import pytest

from course_lib.explore import Choice, Drag, Panel, Samples, Slider, figure, moving_figure
from course_lib.explore.page import stored_figure
from tests.browser import page  # noqa: F401

HOSTILE = "</script><b>$x_$ & more"
CONTROLS = {
    "point": Drag("The point", range(11), range(11), start=(2, 3)),
    "width": Slider("Width", np.arange(0.1, 0.35, 0.1), start=0.3),
    "color": Choice("Color", ["black", "red"]),
    "sample": Samples(count=2),
}


def every_layer(point, width, color, sample):
    left = Panel("x", "y", xlim=(0, 10), ylim=(0, 10), equal=True, title=HOSTILE)
    left.points(*point, color=color, label=HOSTILE)
    left.line([0, 4, 5, 6, 10], [0, 4, np.nan, 6, 10], label="Line")
    right = Panel("Penalty", "Count", xlog=True, yticks={0: "none", 2: "two"})
    right.bars([1, 10], [1, 2], width, label="Bars")
    right.band([1, 100], 0, [1, 2], label="Band")
    right.hline(1, dashed=True)
    right.points([], [])
    right.text(10, 1, HOSTILE)
    return left, right, f"{point} {width} {color} {sample}"


def one_line(slope):
    panel = Panel("x", "y")
    panel.line([0, 1], [0, slope])
    return panel


@pytest.fixture(scope="module")
def packed():
    return figure.compute(HOSTILE, every_layer, CONTROLS)


@pytest.fixture
def outputs(monkeypatch):
    """What a kernel would be sent."""
    sent = []
    monkeypatch.setattr(figure, "get_ipython", lambda: SimpleNamespace(kernel=None))
    monkeypatch.setattr(figure, "publish_display_data", lambda **output: sent.append(output))
    return sent


def test_a_figure_follows_the_keyboard_and_the_pointer_on_a_phone(page, packed):  # noqa: F811
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.set_viewport_size({"width": 360, "height": 1200})
    html = packed.live_output()["data"]["text/html"]
    page.set_content(f'<body style="color: rgb(250, 250, 250); background: #111">{html}{html}')
    first, second = page.locator("workbook-figure").all()
    caption, dot = first.locator("figcaption"), first.locator(".panel circle")
    assert caption.inner_text() == "(2, 3) 0.3 black 0"
    assert dot.evaluate("dot => getComputedStyle(dot).fill") == "rgb(250, 250, 250)"
    assert first.locator(".title").first.inner_text() == HOSTILE
    assert first.locator(".panel svg svg path").first.get_attribute("d").count("M") == 2
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    first.get_by_role("slider", name="Width").press("ArrowLeft")
    first.get_by_role("radio", name="red").check()
    first.get_by_role("button", name="Draw another sample").press("Enter")
    grip = first.get_by_role("button", name="The point")
    for key in ["ArrowUp", *["ArrowLeft"] * 3]:
        grip.press(key)
    assert caption.inner_text() == "(0, 4) 0.2 red 1"

    area = first.locator(".panel svg svg").first
    side = float(area.get_attribute("width"))
    start = grip.bounding_box()
    grip.hover()
    page.mouse.down()
    page.mouse.move(start["x"] + 22 + 0.71 * side, start["y"] + 22 - 0.49 * side, steps=3)
    page.mouse.up()
    assert caption.inner_text() == "(7, 9) 0.2 red 1"
    drawn = [float(dot.get_attribute(name)) / side for name in ("cx", "cy")]
    assert drawn == pytest.approx([0.7, 1 - 0.9])
    assert second.locator("figcaption").inner_text() == "(2, 3) 0.3 black 0"
    assert not errors and not first.locator("img").is_visible()

    without_script = page.context.new_page()
    without_script.set_content(packed.html())
    assert without_script.get_by_alt_text(HOSTILE).evaluate("img => img.naturalWidth") == 840


def test_a_master_keeps_all_that_the_book_needs_and_no_script(outputs, monkeypatch):
    for batch in ("1", ""):
        monkeypatch.setenv("WORKBOOK_BATCH", batch)
        assert moving_figure("A line.", slope=Slider("Slope", [1, 2]))(one_line) is one_line
    stored, live = outputs
    assert "text/html" not in stored["data"]
    assert live["data"]["text/html"].startswith(stored_figure(stored).html())
    assert stored_figure(live) is None


def test_grading_computes_nothing(outputs, monkeypatch):
    show = moving_figure("A line.", slope=Slider("Slope", [1, 2]))
    with monkeypatch.context() as nbgrader:
        nbgrader.setenv("NBGRADER_EXECUTION", "autograde")
        show(lambda slope: 1 / 0)
    monkeypatch.setattr(figure, "get_ipython", object)
    show(lambda slope: 1 / 0)
    assert not outputs


def noise(count):
    def draw(slope):
        panel = Panel("x", "y")
        panel.points(*np.random.default_rng(slope).random((2, count)))
        return panel

    return draw


@pytest.mark.parametrize(
    ("draw", "stops", "words"),
    [
        (one_line, 2001, "2 to 2,000 settings"),
        (noise(3001), 2, "3,001 points"),
        (noise(3000), 40, "the limit is 400"),
        (lambda slope: None, 2, "returns its panels"),
        (lambda slope: (one_line(slope),) * (slope + 1), 2, "same number of panels"),
        (lambda slope: Panel("x", "y", xlim=(0, 1), xlog=True), 2, "cannot run from 0 to 1"),
        (lambda slope: Panel("x", "y").line(0, 0, color="teal"), 2, "no color 'teal'"),
    ],
)
def test_a_figure_that_cannot_work_is_refused(draw, stops, words):
    with pytest.raises((ValueError, TypeError), match=words):
        figure.compute("Alt.", draw, {"slope": Slider("Slope", range(stops))})

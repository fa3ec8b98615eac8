import html
import re

import pytest

from autograder.authoring.site import build_site
from course_lib.errors import WorkbookError
from tests.browser import page  # noqa: F401
from tests.course.catalog import NOTEBOOKS, WORKBOOK, master, solutions


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    pytest.importorskip("myst_nb", reason="the site extra is not installed")
    return build_site(WORKBOOK, tmp_path_factory.mktemp("site")).parent


def squeezed_text(path):
    return "".join(html.unescape(re.sub(r"<[^>]*>", "", path.read_text(encoding="utf-8"))).split())


def test_the_book_shows_no_solution_and_no_output_of_one(book):
    assert not list(book.rglob("*.ipynb"))
    for name in NOTEBOOKS:
        text = squeezed_text(book / f"{name}.html")
        for exercise, regions in solutions(name).items():
            assert not [r for r in regions if "".join(r.split()) in text], exercise
    homework = squeezed_text(book / "07_homework.html")
    assert "raiseNotImplementedError" in homework
    assert "Correct·" not in homework
    answered = [cell for cell in master("07_homework").cells if "when_answered()" in cell.source]
    printed = [out.text for cell in answered for out in cell.outputs if "text" in out]
    assert printed
    assert not [text for text in printed if "".join(text.split()) in homework]


def test_every_figure_that_needs_no_answer_is_there_with_its_alt_text(book):
    for name in NOTEBOOKS:
        source = (book / f"{name}.html").read_text(encoding="utf-8")
        shown = {
            html.unescape(alt) for alt in re.findall(r'<img alt="([^"]*)" src="_images', source)
        }
        figures = [cell for cell in master(name).cells if "image/png" in str(cell.get("outputs"))]
        assert shown == {
            c.metadata.mystnb.image.alt for c in figures if "when_answered" not in c.source
        }
        assert not re.search(r'<(script|link)[^>]*(src|href)="(https?:)?//', source)


def test_formulas_and_search_work_offline_at_phone_width(book, page):  # noqa: F811
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((book / "01_least_squares.html").as_uri())
    page.locator(".MathJax_Display .math").first.wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.goto((book / "search.html").as_uri() + "?q=sandwich")
    page.locator("#search-results a[href^='09_robust']").first.wait_for()


@pytest.mark.parametrize(("menu", "link"), [("primary", "02 "), ("secondary", "What you can now")])
def test_both_menus_open_at_phone_width(book, page, menu, link):  # noqa: F811
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((book / "01_least_squares.html").as_uri())
    page.locator(f".{menu}-toggle:visible").click()
    before = page.url
    page.locator("dialog[open]").get_by_role("link", name=link).first.click(timeout=20_000)
    page.wait_for_url(lambda address: address != before)


def test_a_folder_of_other_files_is_not_taken_over(book, tmp_path):
    (tmp_path / "index.html").write_text("mine", encoding="utf-8")
    with pytest.raises(WorkbookError, match="holds other files"):
        build_site(WORKBOOK, tmp_path)

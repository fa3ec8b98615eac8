import re
from urllib.parse import unquote

import pytest

from course_lib import glossary
from course_lib.student.terms import PAGE, terms
from tests.course.catalog import master


def test_every_entry_is_read_and_leads_to_its_section():
    addresses = re.findall(r"^- .*\((\S+)\)$", PAGE.read_text("utf-8"), re.MULTILINE)
    assert len(addresses) == len({term.name for term in terms()}) > 100
    for term, address in zip(terms(), addresses, strict=True):
        path, anchor = unquote(address).split("#")
        assert (PAGE.parent / path).exists()
        assert anchor == term.section.replace(" ", "-")
        prose = "\n".join(cell.source for cell in master(term.notebook).cells)
        assert re.search(rf"^##+ {re.escape(term.section)}$", prose, re.MULTILINE), term


@pytest.mark.parametrize("typed", ["leverage", " Leverage ", "leverge"])
def test_a_term_is_found_as_a_student_types_it(typed):
    card = glossary(typed)
    assert card.text.startswith("Leverage. ")
    assert re.search(r'href="0\d_\w+\.ipynb#', card.html)


def test_no_term_lists_all_and_an_unknown_one_says_so():
    assert len(glossary().text.splitlines()) == len(terms())
    assert "no entry" in glossary("<b>quux").message
    assert "<b>quux" not in glossary("<b>quux").html

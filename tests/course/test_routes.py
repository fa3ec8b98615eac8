"""The map in 00_start_here and the teaching schedule follow the course's order."""

import re

import pytest

from tests.course.catalog import NOTEBOOKS, ROOT, WORKBOOK, master

AFTER_THE_CORE = ("10", "11", "12", "13", "14", "15")
ORDER = sorted(NOTEBOOKS, key=lambda n: (n[:2] != "00", n[0] != "a", n[:2] in AFTER_THE_CORE, n))


def test_the_map_lists_every_notebook_with_its_own_question():
    text = "\n".join(cell.source for cell in master("00_start_here").cells)
    rows = re.findall(r"^\| \[.*\]\((\w+)\.ipynb\) \| (.*) \|$", text, re.MULTILINE)
    assert [name for name, _ in rows] == ORDER[1:]
    assert [
        name for name, asked in rows if f"**{asked}**" not in master(name).cells[0].source
    ] == []


@pytest.mark.parametrize(("heading", "left_out"), [("Six", AFTER_THE_CORE), ("Twelve", ())])
def test_a_schedule_releases_its_route_once_and_in_order(heading, left_out):
    sections = (ROOT / "docs/schedule.md").read_text("utf-8").split("\n## ")
    section = next(text for text in sections if text.startswith(heading))
    names = " ".join(re.findall(r"`workbook release (?:week\d+|exam) ([\w ]+)", section)).split()
    released = [lesson.name for name in names for lesson in WORKBOOK.choose([name])]
    assert released == [name for name in ORDER if name[:2] not in left_out]

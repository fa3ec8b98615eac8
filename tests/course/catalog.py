"""The course's notebooks and exercises, for tests that run over all of them."""

import re
from functools import cache

import nbformat
import pytest

from autograder.material.workbook import bundled_workbook
from course_lib.notebook.cells import grade_id, is_answer

WORKBOOK = bundled_workbook()
LESSONS, ROOT = WORKBOOK.lessons, WORKBOOK.root
MASTERS, SOURCES = ROOT / "notebooks", ROOT / "notebooks" / "src"
NOTEBOOKS = list(LESSONS)
EVERY_KIND = ["00_start_here", "02_r_squared_pitfalls", "07_homework", "17_homework_regression"]
every_notebook = pytest.mark.parametrize("name", NOTEBOOKS)


@cache
def master(name):
    return nbformat.read(MASTERS / f"{name}.ipynb", as_version=4)


def code_cells(name):
    return [cell for cell in master(name).cells if cell.cell_type == "code"]


def master_paths():
    return {name: lesson.master for name, lesson in LESSONS.items()}


def solutions(name):
    """The text between the solution markers, or of the written answer, by exercise id."""
    found = {}
    for cell in master(name).cells:
        if is_answer(cell):
            regions = re.findall(r"### BEGIN SOLUTION\n(.*?)### END SOLUTION", cell.source, re.S)
            # Every report's prompt shows the line that calls it sound.
            secret = [it for it in regions or [cell.source] if ".is_sound = True" not in it]
            found[grade_id(cell)] = secret
    return found

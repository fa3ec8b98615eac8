"""The course's notebooks and exercises, for tests that run over all of them."""

import re
from functools import cache

import nbformat
import pytest

from autograder.paths import MASTERS, SOURCES
from autograder.scheme import exercises_of

NOTEBOOKS = sorted(path.stem for path in SOURCES.glob("*.py"))
every_notebook = pytest.mark.parametrize("name", NOTEBOOKS)


@cache
def master(name):
    return nbformat.read(MASTERS / f"{name}.ipynb", as_version=4)


def grade_id(cell):
    return cell.metadata.get("nbgrader", {}).get("grade_id")


def solutions(name):
    """The text between the solution markers, or of the written answer, by exercise id."""
    found = {}
    for cell in master(name).cells:
        if cell.metadata.get("nbgrader", {}).get("solution"):
            regions = re.findall(r"### BEGIN SOLUTION\n(.*?)### END SOLUTION", cell.source, re.S)
            found[grade_id(cell)] = regions or [cell.source]
    return found


def answers_in(notebook, name):
    """Each exercise's function, made from the set-up cell and that exercise's cell alone."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    sources = {grade_id(cell): cell.source for cell in code}
    answers = {}
    for exercise in exercises_of(name):
        namespace = {}
        exec(code[0].source, namespace)
        exec(sources[exercise.id], namespace)
        answers[exercise.id] = namespace[exercise.name]
    return answers

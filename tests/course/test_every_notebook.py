"""What must hold for every notebook. nbval reruns the masters themselves."""

import ast
import re

import nbformat
import pytest

from autograder.authoring.build import in_step, practice_key_changes
from autograder.authoring.execution import cell_fault
from autograder.authoring.sources import master_from
from autograder.material.build_record import is_unchanged
from autograder.material.student_copies import make_student_copy
from autograder.scheme import Question
from course_lib.locations import RELEASE_KEYS
from tests.course.catalog import (
    LESSONS,
    MASTERS,
    NOTEBOOKS,
    ROOT,
    WORKBOOK,
    every_notebook,
    grade_id,
    master,
    solutions,
)

TEACHING = [name for name in NOTEBOOKS if name not in ("00_start_here", "07_homework")]


def code_cells(name):
    return [cell for cell in master(name).cells if cell.cell_type == "code"]


def prose(name):
    return "\n".join(cell.source for cell in master(name).cells if cell.cell_type == "markdown")


def test_every_master_and_practice_folder_has_a_source():
    assert sorted(path.stem for path in MASTERS.glob("*.ipynb")) == sorted(NOTEBOOKS)
    assert sorted(path.name for path in (ROOT / RELEASE_KEYS).iterdir()) == sorted(NOTEBOOKS)


@every_notebook
def test_master_and_practice_keys_are_in_step_with_their_sources(name):
    assert in_step(master_from(LESSONS[name]), MASTERS / f"{name}.ipynb")
    assert list(practice_key_changes(LESSONS[name], WORKBOOK)) == []
    assert is_unchanged(LESSONS[name])


@every_notebook
def test_master_was_executed_cleanly_from_top_to_bottom(name):
    cells = code_cells(name)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert [fault for cell in cells if (fault := cell_fault(cell))] == []


@every_notebook
def test_student_copy_holds_no_solution_and_no_output(name):
    copy = make_student_copy(MASTERS / f"{name}.ipynb")
    nbformat.validate(copy)
    assert not any(cell.get("outputs") for cell in copy.cells)
    texts = [cell.source for cell in copy.cells]
    texts += [path.read_text("utf-8") for path in LESSONS[name].keys.iterdir()]
    visible = "".join("".join(texts).split())
    assert "BEGINSOLUTION" not in visible
    for exercise, regions in solutions(name).items():
        for region in regions:
            assert "".join(region.split()).removeprefix("return") not in visible, exercise


@every_notebook
def test_the_first_cell_gives_a_student_all_three_kinds_of_feedback(name):
    imports = ast.walk(ast.parse(code_cells(name)[0].source))
    assert {"check", "hint", "progress"} <= {n.name for n in imports if isinstance(n, ast.alias)}


@every_notebook
def test_cells_are_small_and_silence_no_warnings(name):
    for cell in code_cells(name)[1:]:
        assert grade_id(cell) or len(cell.source.splitlines()) <= 20, cell.source
    assert not re.search(r"(filterwarnings|simplefilter)\(.ignore.\)", str(master(name).cells))


@pytest.mark.parametrize("name", TEACHING)
def test_lesson_has_all_its_parts(name):
    assert len(LESSONS[name].exercises()) >= 5
    assert sum(isinstance(item, Question) for item in LESSONS[name].items()) >= 2
    figures = [
        cell
        for cell in code_cells(name)
        if "when_answered" not in cell.source and "image/png" in str(cell.outputs)
    ]
    assert len(figures) >= 4
    parts = ["**Objectives.**", "**Time:**", "## What you can now defend", "**Further reading.**"]
    assert [part for part in [*parts, "**Next:**"] if part not in prose(name)] == []


@every_notebook
def test_links_lead_to_notebooks_of_the_course(name):
    targets = set(re.findall(r"\]\((\w+)\.ipynb", prose(name)))
    assert targets
    assert targets <= set(NOTEBOOKS)

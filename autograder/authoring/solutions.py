"""A master as worked solutions, for students to read after the deadline."""

import nbformat
from nbformat import NotebookNode, v4

from autograder.authoring.rendering import render
from autograder.material.student_copies import STARTER_LINE, shown_source
from autograder.material.workbook import Lesson
from course_lib.checks.key_files import read_keys
from course_lib.checks.keys import Key
from course_lib.notebook.cells import (
    exercise_of,
    is_answer,
    is_check,
    is_closing,
    is_question,
)


def worked_solutions(lesson: Lesson) -> NotebookNode:
    """Each solution with its output, its reasoning, and the mistakes that are commonly made."""
    notebook = nbformat.read(lesson.master, as_version=4)
    keys = {key.id: key for key in read_keys(lesson.keys)}
    rubrics = {item.id: item.criteria() for item in lesson.items()}
    cells = []
    for cell in notebook.cells:
        if (shown := shown_source(cell)) != cell.source:
            cell.source = shown
            cell.update({"outputs": []} if cell.cell_type == "code" else {})
        cell.source = STARTER_LINE.sub("", cell.source)
        name = exercise_of(cell) or ""
        if is_question(cell):
            asked = (key for key in keys.values() if f'"{key.check_name}"' in cell.source)
            key = next(asked, None)
            cells += [_note(key=key)] if key else []
        elif is_check(cell):
            cells += [cell, _note(key=keys[name])]
        elif is_answer(cell) and rubrics.get(name):
            cells += [cell, _note(rubric=rubrics[name])]
        elif not is_closing(cell):
            cells.append(cell)
    notebook.cells = [cell for cell in cells if cell.source.strip()]
    return notebook


def _note(*, key: Key | None = None, rubric: object = ()) -> NotebookNode:
    text = render("solution_note.md", key=key, rubric=rubric)
    return v4.new_markdown_cell(text.strip())

"""A lesson's code cells, read from its source, so that keys can be made before a build."""

from collections.abc import Iterator
from functools import partial

from nbformat import NotebookNode

from autograder.kinds.master_code import MasterCell, MasterCode
from autograder.material.student_copies import HIDDEN_REGION, student_source
from autograder.material.workbook import Lesson, origin_of
from course_lib.notebook.cells import answer_metadata


def master_code(lesson: Lesson) -> MasterCode:
    return MasterCode(partial(_master_cells, lesson))


def _master_cells(lesson: Lesson) -> list[MasterCell]:
    found = []
    for cell in _code_cells(lesson):
        exercise = cell.metadata.get("exercise", "")
        starter = student_source({**cell, "metadata": answer_metadata(exercise)})
        source = HIDDEN_REGION.sub("", cell.source)
        found.append(MasterCell(source, exercise, starter if exercise else ""))
    return found


def _code_cells(lesson: Lesson) -> Iterator[NotebookNode]:
    import jupytext  # slow to import

    for cell in jupytext.reads(lesson.source.read_text("utf-8-sig"), fmt="py:percent").cells:
        if reused := cell.metadata.get("reuse"):
            origin = _code_cells(origin_of(reused))
            yield from (it for it in origin if it.metadata.get("exercise") == reused)
        elif cell.cell_type == "code":
            yield cell

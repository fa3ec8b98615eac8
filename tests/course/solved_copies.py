"""A student's copy of a bundled notebook, filled in from its master."""

import re

import nbformat

from autograder.material.student_copies import make_student_copy
from course_lib.notebook.cells import is_answer


def solved_copy(lesson, number=0):
    """Each student's code differs by a comment, so that nothing learned of one serves the next."""
    copy = make_student_copy(lesson.master)
    for cell, solved in zip(copy.cells, nbformat.read(lesson.master, 4).cells, strict=True):
        if is_answer(cell):
            cell.source = re.sub(r".*### (BEGIN|END) SOLUTION\n?", "", solved.source)
            cell.source += f"\n# Student {number}" * (cell.cell_type == "code")
    return copy

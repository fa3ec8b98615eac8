"""What `grade` keeps of a run for the marking page and the feedback page."""

import json
from typing import TYPE_CHECKING, Any

from autograder.reports.work import COPY_FORMAT
from course_lib.files import digest

if TYPE_CHECKING:
    from autograder.material.assignment import Assignment
    from course_lib.runner import Run


def marking_copy(assignment: "Assignment", ran: Any, *_: Any) -> dict[str, Any]:
    """The notebook as it ran on public data, with the cells that the student added tagged."""
    given = {cell.source for cell in assignment.student_copy.cells}
    ids = {cell.get("id") for cell in assignment.student_copy.cells}
    cells = []
    for cell in ran.cells:
        is_added = cell.source not in given and cell.get("id") not in ids
        ours = {**cell.metadata.get("workbook", {}), "added": is_added}
        cells.append({**cell, "metadata": {**cell.metadata, "workbook": ours}})
    metadata = {**assignment.student_copy.metadata, "workbook_copy": COPY_FORMAT}
    return {**assignment.student_copy, "metadata": metadata, "cells": cells}


def result_digests(run: "Run") -> dict[str, str]:
    """By exercise, a value that is equal for answers with the same results on every test call.

    An answer that gave no result has none: two failures may hide different work.
    """
    digests = {}
    for exercise, attempts in run.attempts.items():
        if results := [one.results for one in attempts if one.results and not one.failure]:
            rounded = json.loads(json.dumps(results), parse_float=lambda n: f"{float(n):.8g}")
            digests[exercise] = digest(json.dumps(rounded).encode())
    return digests

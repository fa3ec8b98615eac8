"""What `grade` keeps of a run for the marking page and the feedback page."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from autograder.coursework import Mark
from autograder.reports.work import COPY_FORMAT, OWN_FILES, OWN_PROMPTS
from course_lib.checks.dealing import DealtKey
from course_lib.files import digest
from course_lib.notebook.cells import code_to_run, grade_id
from course_lib.notebook.recognition import is_released

if TYPE_CHECKING:
    from autograder.material.assignment import Assignment
    from course_lib.runner import Run

_NEEDLESS = "The grader did not run this lesson cell, since no answer rests on it."
_NOT_REACHED = "The grader did not run this cell, since the notebook had passed its limits."


def marking_copy(
    assignment: "Assignment", run: "Run", saved: Mapping[str, list[Any]], files: Sequence[str]
) -> dict[str, Any]:
    """The notebook as it ran on public data, with each answer's plots, and added cells tagged.

    `saved` has the student's own outputs by cell id, and `files` names their data files.
    """
    given = {cell.source for cell in assignment.student_copy.cells}
    ids = {cell.get("id") for cell in assignment.student_copy.cells}
    cells, variants = [], _variants(assignment, run)
    for cell in run.notebook.cells:
        is_lesson = cell.source in given or cell.get("id") in ids or is_released(cell)
        ours = {"added": not is_lesson, "figures": run.figures.get(str(grade_id(cell)), [])}
        ours |= variants.get(str(grade_id(cell)), {})
        if outputs := saved.get(cell.get("id")):
            ours["saved"] = outputs
        if cell.cell_type == "code" and code_to_run(cell).strip() and not _has_run(cell):
            ours["not_run"] = _NEEDLESS if cell.get("id") in run.left_out else _NOT_REACHED
        cells.append({**cell, "metadata": {**cell.metadata, "workbook": ours}})
    metadata = {**assignment.student_copy.metadata, "workbook_copy": COPY_FORMAT}
    if prompts := assignment.differences.prompts:
        metadata[OWN_PROMPTS] = prompts
    if files:
        metadata[OWN_FILES] = list(files)
    return {**assignment.student_copy, "metadata": metadata, "cells": cells}


def _has_run(cell: Any) -> bool:
    return bool(cell.get("execution_count") or cell.get("outputs"))


def _variants(assignment: "Assignment", run: "Run") -> dict[str, dict[str, str]]:
    """By exercise, the variant that the answer was judged by, and its solution."""
    found = {}
    for key in (key for key in assignment.keys if isinstance(key, DealtKey)):
        entered = key.id_in(key.counted(run.attempts.get(key.id, []))[1])
        found[key.id] = {
            "problem": key.problem_html(entered),
            "solution": key.solution_html(entered),
        }
    return found


def result_digests(run: "Run", marks: Iterable[Mark]) -> dict[str, str]:
    """By exercise, a value that is equal for answers with the same results on every test call.

    An answer that gave no result has none: two failures may hide different work.
    """
    digests = {}
    for exercise, revision in ((mark.exercise, mark.revision) for mark in marks):
        attempts = [*run.attempts.get(exercise, []), *run.unseen.get(exercise, [])]
        if results := [one.results for one in attempts if one.results and not one.failure]:
            rounded = json.loads(json.dumps(results), parse_float=lambda n: f"{float(n):.8g}")
            rounded += [] if revision is None else [revision]  # of another question
            digests[exercise] = digest(json.dumps(rounded).encode())
    return digests

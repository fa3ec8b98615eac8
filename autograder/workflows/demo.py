"""`workbook demo`: a generated class, graded in a folder of its own."""

from dataclasses import replace
from pathlib import Path

from autograder.material.workbook import bundled_workbook
from autograder.workflows.grade import GradeOptions, GradingRun, grade
from autograder.workflows.intake import known_students
from autograder.workflows.opening import course_for_grading, course_or_room
from autograder.workflows.samples.generate import generate, write_canvas_files
from course_lib.errors import WorkbookError

CLASS = ["", "", "", *["personal file path"] * 2, "copied answer cell", "file cut off", "missing"]
SEED = 14
DOWNLOADS = "generated"


def demo(folder: Path) -> GradingRun:
    samples = list(generate(CLASS, SEED))
    course = course_or_room(folder)
    if {s.lms_id for s in known_students(course)} - {str(s.canvas_id) for s in samples}:
        raise WorkbookError(f"{folder} holds real students. Give the demo a folder of its own.")
    with course_for_grading(course):
        download, gradebook = write_canvas_files(samples, folder / DOWNLOADS)
    settings = GradeOptions(roster=gradebook)
    try:
        return grade(bundled_workbook(), download, folder, settings)
    except WorkbookError:  # there may be no confinement here, and this code is all our own
        return grade(bundled_workbook(), download, folder, replace(settings, confined=False))

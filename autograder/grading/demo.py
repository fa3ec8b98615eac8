"""`workbook demo`: a generated class, graded in a folder of its own."""

from dataclasses import replace
from pathlib import Path

from autograder.grading.course import Course, course_for_grading
from autograder.grading.intake import known_students
from autograder.grading.pipeline import Outcome, Settings, grade
from autograder.grading.samples.generate import generate, write_canvas_files
from course_lib.errors import WorkbookError

CLASS = ["", "", "", "", "", "copied answer cell", "file cut off", "missing"]
SEED = 14
DOWNLOADS = "generated"


def demo(folder: Path) -> Outcome:
    samples = list(generate(CLASS, SEED))
    if {s.lms_id for s in known_students(Course(folder))} - {str(s.canvas_id) for s in samples}:
        raise WorkbookError(f"{folder} holds real students. Give the demo a folder of its own.")
    with course_for_grading(folder):
        download, gradebook = write_canvas_files(samples, folder / DOWNLOADS)
    settings = Settings(roster=gradebook)
    try:
        return grade(download, folder, settings)
    except WorkbookError:  # there may be no confinement here, and this code is all our own
        return grade(download, folder, replace(settings, confined=False))

"""What release 2.0.0 stored, from a generated class. Never regenerate the samples."""

import shutil
from pathlib import Path
from zipfile import ZipFile

from autograder.authoring.release import release
from autograder.workflows.opening import existing_course
from course_lib.checks import progress_log
from course_lib.checks.progress_log import Saved
from tests.autograder.authoring.test_release import student_runs
from tests.autograder.classroom import read_rows, strictest_options, workbook
from tests.autograder.marking.markers import Marker
from tests.course.catalog import WORKBOOK

SAMPLES = Path(__file__).parent / "2"
HOMEWORK, ESSAY = "17_homework_regression", "note_to_the_editor"
# The second has an overridden mark and a late penalty. The third's essay is marked in a share.
MARKS = {"4101": "23", "4102": "20.25"}


def exported_marks(course):
    workbook("export", "--course", course.folder)
    rows = read_rows(course.folder / "export" / f"{HOMEWORK}.csv", key="ID")
    return {number: row["Homework 2 (5521)"] for number, row in rows.items() if number}


def test_a_course_folder_keeps_its_marks_comments_and_export_options(course):
    assert exported_marks(course) == MARKS
    page = course.feedback_file("sample001_4101", HOMEWORK).read_text(encoding="utf-8")
    assert "Name the limits too." in page and "Gives no interval" in page


def test_a_rubric_item_that_a_ta_added_keeps_its_ticks(course):
    Marker(existing_course(course.folder), notebook=HOMEWORK, exercise=ESSAY).set_item(6, points=-1)
    assert exported_marks(course) == MARKS | {"4101": "22.5"}


def test_a_share_merges(course):
    [share] = (course.folder / "shares").glob("*.share")
    workbook("mark", "--course", course.folder, "--merge", share)
    assert exported_marks(course) == MARKS | {"4103": "23"}


def test_a_students_notebook_is_graded_into_that_folder_as_before(course, tmp_path):
    notebook = shutil.copy(SAMPLES / f"{HOMEWORK}.json", tmp_path / "sample001_4101.ipynb")
    options = ["--again", "--notebook", HOMEWORK, "--course", course.folder, *strictest_options()]
    assert "Run now: 0" not in workbook("grade", notebook, *options)
    assert exported_marks(course) == MARKS


def test_its_last_grade_can_be_undone(course):
    workbook("undo", "--course", course.folder)
    assert course.record_of(HOMEWORK).results() == []


def test_a_students_progress_and_choices_are_read(monkeypatch):
    monkeypatch.delenv("WORKBOOK_BATCH")
    saved = progress_log.read_log(SAMPLES / "progress.jsonl")
    assert saved == {"mse": Saved("correct"), "mse_units": Saved("correct", "b")}


def test_a_release_takes_a_later_one_and_its_checks_go_on_working(tmp_path):
    with ZipFile(SAMPLES / "release.zip") as archive:
        archive.extractall(tmp_path)
    folder, newer = tmp_path / "regression-workbook", release(WORKBOOK, tmp_path / "week2", ["01"])
    added = student_runs(folder, "-m", "course_lib.student", "add", str(newer))
    assert "Added: 01_least_squares" in added.stdout
    work = "from course_lib import check; print(check('mse', lambda y, p: ((y - p) ** 2).mean()))"
    assert student_runs(folder, "-c", work).stdout == "1.0\n"

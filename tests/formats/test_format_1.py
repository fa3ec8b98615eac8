"""What release 1.0.0 stored must open in every later release. Never regenerate the samples."""

import json
import shutil
from pathlib import Path

from autograder.store.folder import FORMAT
from course_lib.checks import progress_log
from tests.autograder.classroom import read_rows, strictest_options, workbook

SAMPLES = Path(__file__).parent / "1"  # from a generated class
HOMEWORK = "07_homework"


def exported_marks(course):
    workbook("export", "--course", course.folder)
    rows = read_rows(course.folder / "export" / f"{HOMEWORK}.csv", key="ID")
    return [
        rows.get(number, {}).get("07_homework (5520)", "") for number in ("4101", "4102", "4103")
    ]


def test_a_course_folder_keeps_its_marks_comments_and_roster(course):
    assert exported_marks(course) == ["17", "14", ""]
    page = course.feedback_file("sample001_4101", HOMEWORK).read_text(encoding="utf-8")
    assert "Name the limits too." in page


def test_a_students_notebook_is_graded_into_that_folder_as_before(course, tmp_path):
    notebook = shutil.copy(SAMPLES / f"{HOMEWORK}.json", tmp_path / "sample001_4101.ipynb")
    printed = workbook(
        "grade", notebook, "--again", "--course", course.folder, *strictest_options()
    )
    assert "Run now: 0" not in printed
    assert exported_marks(course) == ["17", "14", ""]
    assert {result.max_score for result in course.record_of(HOMEWORK).results()} == {20}
    workbook("undo", "--course", course.folder)
    assert exported_marks(course) == ["17", "14", ""]


def test_the_upgrade_keeps_the_secret_and_every_mark_even_if_the_gradebook_is_then_lost(course):
    secret = course.secret
    workbook("report", "--course", course.folder)
    settings = json.loads((course.folder / "workbook-course.json").read_bytes())
    assert settings == {"format": FORMAT, "secret": secret}
    course.gradebook_file.unlink()
    assert exported_marks(course) == ["17", "14", ""]


def test_a_students_progress_is_read(monkeypatch):
    monkeypatch.setattr(progress_log, "LOG", SAMPLES / "progress.jsonl")
    monkeypatch.delenv("WORKBOOK_BATCH")
    assert progress_log.saved_statuses() == {"t_test": "correct"}

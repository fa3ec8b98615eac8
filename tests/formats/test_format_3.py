"""What release 3.0.0 stored, from a generated class. Never regenerate the samples."""

import shutil
from pathlib import Path

from autograder.authoring.release import release
from autograder.marking import history
from course_lib.checks.progress_log import LOG_NAME
from tests.autograder.authoring.test_release import student_runs
from tests.autograder.classroom import (
    open_gradebook,
    read_rows,
    result_of,
    strictest_options,
    workbook,
)
from tests.autograder.marking.markers import Marker
from tests.course.catalog import WORKBOOK

SAMPLES = Path(__file__).parent / "3"
HOMEWORK, ESSAY = "07_homework", "discussion"
# The first's attempt on time beats a later one. The second has an override and a late penalty.
# The third's essay is marked in a share, and the fourth is missing.
MARKS = {"s001": "3.5", "s002": "2.7", "s003": "", "s004": ""}


def exported_marks(course, *options):
    workbook("export", "--course", course.folder, *options)
    rows = read_rows(course.folder / "export" / f"{HOMEWORK}.csv")
    return {student: row["score"] for student, row in rows.items()}


def test_a_course_folder_keeps_its_marks_comments_history_and_export_options(course):
    assert exported_marks(course) == MARKS
    page = course.feedback_file("s001", HOMEWORK).read_text(encoding="utf-8")
    assert "Name the limits too." in page and "Gives no interval" in page
    assert result_of(course, HOMEWORK, "s002").marks[0].marked_by == "ben"
    changes = history.changes(course.record_of(HOMEWORK), "s002")
    assert [line.after.total for [line] in changes] == [1, 2, 0, 2]
    with open_gradebook(course.gradebook_file) as book:
        assert book.find_submission(HOMEWORK, "s002").score == 3
    assert exported_marks(course, "--forget", "due") == MARKS | {"s001": "6.5", "s002": "3"}


def test_a_rubric_item_that_a_ta_added_keeps_its_ticks(course):
    ta = Marker(course, notebook=HOMEWORK, exercise=ESSAY)
    ta.set_item(len(ta.items), points=-1)
    assert exported_marks(course) == MARKS | {"s001": "3"}


def test_a_share_merges_even_after_the_record_is_restored(course):
    course.record.path.unlink()
    [share] = (course.folder / "shares").glob("*.share")
    workbook("mark", "--course", course.folder, "--merge", share)
    assert exported_marks(course) == MARKS | {"s003": "6"}


def test_its_last_grade_can_be_undone(course):
    workbook("undo", "--course", course.folder)
    assert exported_marks(course, "--forget", "due") == MARKS | {"s002": "3"}


def test_a_sat_exam_is_graded_by_its_deal(tmp_path, monkeypatch):
    shutil.unpack_archive(SAMPLES / "exam.zip", tmp_path)
    monkeypatch.chdir(tmp_path)
    workbook("grade", "inbox", "--roster", "roster.csv", *strictest_options())
    rows = read_rows(tmp_path / "course" / "scores" / "19_exam.csv")
    assert (rows["4101"]["score"], rows["4101"]["notes"]) == ("8", "")  # four right, and no other


STUDENTS_WORK = """
import os; os.environ["WORKBOOK_BATCH"] = ""
from course_lib import check, draw_problem, progress
from course_lib.spaced_practice.mastery import saved_tries
print(progress())
print([(tried.is_right, str(tried.day)) for tried in saved_tries()])
print(draw_problem("19_exam/gap_between_groups", "4101").prompt)
print(check("mse", lambda y, p: ((y - p) ** 2).mean()))
"""


def test_a_release_takes_a_later_one_and_keeps_its_progress_and_its_exam(tmp_path):
    shutil.unpack_archive(SAMPLES / "release.zip", tmp_path)
    folder, newer = tmp_path / "regression-workbook", release(WORKBOOK, tmp_path / "week2", ["02"])
    shutil.copy(SAMPLES / "progress.jsonl", folder / LOG_NAME)
    before = student_runs(folder, "-c", STUDENTS_WORK).stdout
    added = student_runs(folder, "-m", "course_lib.student", "add", str(newer))
    assert "Added: 02_r_squared_pitfalls" in added.stdout
    after = student_runs(folder, "-c", STUDENTS_WORK).stdout
    assert "00_start_here: 2 of 2" in after and after.endswith("1.0\n")
    tries = "[(False, '2027-01-04')]\n"
    assert after.split(tries)[1] == before.split(tries)[1]

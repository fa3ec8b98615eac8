"""A course folder of format 3, from a generated class. Never regenerate the sample."""

from pathlib import Path

from autograder.marking import history
from tests.autograder.classroom import open_gradebook, read_rows, result_of, workbook
from tests.autograder.marking.markers import Marker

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

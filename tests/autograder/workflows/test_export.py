import io
from datetime import datetime
from zipfile import ZipFile

import pytest

from autograder.lms.dates import read_time
from autograder.lms.lateness import Policy
from autograder.lms.lms_gradebook import find_column
from autograder.lms.names import make_student
from autograder.lms.roster import read_roster
from autograder.workflows import export
from course_lib.errors import WorkbookError
from tests.autograder.lms_samples import (
    CANVAS,
    HOMEWORK,
    MOODLE,
    WORKSHEET,
    canvas_student,
    result,
    rows_of,
    write_table,
)


@pytest.fixture
def fill(tmp_path):
    def filled(text, results, wanted=None, scale=None):
        column = find_column(read_roster(write_table(tmp_path, text)), HOMEWORK, wanted)
        finals = export.final_marks(results, column, scale=scale)
        return export.marks_file(finals, column), "\n".join(export.summary(finals, column, None))

    return filled


def changes(before, after, separator=","):
    """Each cell that differs, by row and column."""
    rows = zip(rows_of(before.encode(), separator), rows_of(after, separator), strict=True)
    return {
        (row, column): new
        for row, cells in enumerate(rows)
        for column, (old, new) in enumerate(zip(*cells, strict=True))
        if old != new
    }


def test_canvas_gets_each_namesakes_own_mark_and_keeps_everything_else(fill):
    results = [result(canvas_student(4102), 0, 0), result(canvas_student(4101), 12.5, 3)]
    content, said = fill(CANVAS, [*results, result(canvas_student(4104, "okaforchi"))])
    assert changes(CANVAS, content) == {(3, 6): "15.5", (4, 6): "0"}
    assert f"{export.EXCUSED} (1):\n  okaforchi_4104" in said
    assert f"{export.MISSING} (1):\n  Núñez, Zoë" in said


def test_held_unmarked_missing_and_unlisted_students_are_reported_and_get_no_number(fill):
    results = [
        result(canvas_student(4101), status="held", notes=("It is cut off.",)),
        result(canvas_student(4102), written=None),
        result(canvas_student(4103, "z"), status="missing"),
        result(canvas_student(5000)),
    ]
    content, said = fill(CANVAS, results)
    assert changes(CANVAS, content) == {}
    assert said.splitlines()[1::2] == [
        "  samplealex_4101: It is cut off.",
        "  samplealex_4102",
        "  z_4103",
        "  samplealex_5000: is not listed",
    ]
    plain = rows_of(export.marks_file(export.final_marks(results), None))
    assert [row[3] for row in plain] == ["score", "", "", "", "20"]


def test_moodles_gradebook_is_filled_by_name_unless_that_is_ambiguous(fill):
    results = [result(make_student(name, "moodle", "1")) for name in ("Zoë Núñez", "Alex Sample")]
    content, said = fill(MOODLE, results)
    assert changes(MOODLE, content) == {(3, 4): "20"}
    assert "Alex Sample_1: could be line 2 or 3" in said


def test_moodles_worksheet_tells_namesakes_apart(fill):
    content, _ = fill(WORKSHEET, [result(make_student("Alex Sample", "moodle", "772"), 10)])
    assert changes(WORKSHEET, content) == {(2, 4): "14"}


def test_semicolons_and_decimal_commas_are_kept(fill):
    text = CANVAS.replace(",", ";").replace("; ", ", ").replace(".", ",").replace('"', "")
    content, _ = fill(text, [result(canvas_student(4101), 12.5, 3)])
    assert changes(text, content, ";") == {(3, 6): "15,5"}


@pytest.mark.parametrize("text", [CANVAS, WORKSHEET], ids=["canvas", "worksheet"])
def test_another_maximum_needs_a_decision(fill, text):
    text, results = text.replace("20.00", "100.00"), [result("asample", 12.5, 3)]
    with pytest.raises(WorkbookError, match="out of 20.*out of 100.*--scale"):
        fill(text, results)
    for scale, mark in [(True, "77.5"), (False, "15.5")]:
        assert list(changes(text, fill(text, results, scale=scale)[0]).values()) == [mark]


def test_an_unclear_column_is_a_question_that_column_answers(fill):
    text, results = CANVAS.replace("Quiz 1", "Homework 2"), [result("asample")]
    with pytest.raises(WorkbookError, match=r'--column "Homework 2 \(5519\)"\n.*"Homework \(5520'):
        fill(text, results)
    for wanted in ("Homework (5520)", "homework", "5520"):
        assert changes(text, fill(text, results, wanted)[0]) == {(3, 6): "20"}
    for wanted in ("Exam", "ID"):
        with pytest.raises(WorkbookError, match="No single column"):
            fill(text, results, wanted)


def test_a_column_full_of_marks_is_replaced_only_when_named(fill):
    text = CANVAS.replace("Homework", "Lab").replace("Quiz 1", "Homework 1")
    with pytest.raises(WorkbookError, match="Which column"):
        fill(text, [result("asample")], scale=False)
    _, said = fill(text, [result("asample")], "Homework 1", scale=False)
    assert "asample: 4.50 is now 20" in said


def test_a_plain_list_gains_a_column(fill):
    content, _ = fill("Username,Group\nal,1\nbo,2\n", [result("bo")])
    assert rows_of(content) == [["Username", "Group", HOMEWORK], ["al", "1", ""], ["bo", "2", "20"]]


def test_a_students_text_is_never_a_formula(fill):
    content, _ = fill(CANVAS.replace("Núñez, Zoë", "=1+1"), [])
    assert rows_of(content)[5][0] == "'=1+1"
    plain = rows_of(export.marks_file(export.final_marks([result("=1+1")]), None))
    assert plain[1][:2] == ["'=1+1", "'=1+1"]


def test_feedback_goes_only_with_a_mark_and_states_any_penalty():
    late = result("late", submitted_at=datetime(2026, 10, 3, 8))
    results = [late, result("prompt"), result("unmarked", written=None)]
    finals = export.final_marks(results, policy=Policy(read_time("2026-10-01", "--due"), 10))
    page = "<h1>Feedback</h1><p>20 of 20</p>"
    archive = ZipFile(io.BytesIO(export.feedback_zip(finals, lambda _: page, lambda _: "")))
    assert archive.namelist() == ["late.html", "prompt.html"]
    assert archive.read("prompt.html").decode() == page
    above = archive.read("late.html").decode().partition("<p>20 of 20")[0]
    assert "Your mark is 16 of 20" in above and "less 20% for 2 days late" in above

import io
from dataclasses import replace
from datetime import datetime
from zipfile import ZipFile

import pytest

from autograder.coursework import Mark
from autograder.lms.columns import find_column
from autograder.lms.dates import read_time
from autograder.lms.lateness import Policy
from autograder.lms.marks import EXCUSED, MISSING, UNREVIEWED, final_marks
from autograder.lms.registry import make_student
from autograder.lms.roster import read_roster
from autograder.lms.summary import summary
from autograder.lms.uploads import feedback_zip, marks_file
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
        finals = final_marks(results, column, scale=scale)
        return marks_file(finals, column), "\n".join(summary(finals, column, None))

    return filled


def entered(content, column="Homework (5520)", key="ID", separator=","):
    """The marks in a file for upload, by the cell that names the student."""
    header, *rows = rows_of(content, separator)
    who, at = header.index(key), header.index(column)
    return {row[who]: row[at] for row in rows if row[who] and row[at]}


def test_canvas_gets_each_namesakes_own_mark_and_nothing_else(fill):
    results = [result(canvas_student(4102), 0, 0), result(canvas_student(4101), 12.5, 3)]
    content, said = fill(CANVAS, [*results, result(canvas_student(4104, "okaforchi"))])
    assert rows_of(content) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework (5520)"],
        ["", "", "", "", "", "Manual Posting"],
        ["Points Possible", "", "", "", "", "20.00"],
        ["Sample, Alex", "4101", "007001", "asample", "A", "15.5"],
        ["Sample, Alex", "4102", "007002", "asample2", "B", "0"],
    ]
    assert f"{EXCUSED} (1):\n  Okafor, Chi (okaforchi_4104)" in said
    assert f"{MISSING} (1):\n  Núñez, Zoë" in said


def test_held_unmarked_missing_and_unlisted_students_are_reported_and_get_no_number(fill):
    results = [
        result(canvas_student(4101), status="held", notes=("It is cut off.",)),
        result(canvas_student(4102), written=None),
        result(canvas_student(4103, "z"), status="missing"),
        result(canvas_student(5000)),
    ]
    content, said = fill(CANVAS, results)
    assert entered(content) == {}
    assert said.splitlines()[1::2] == [
        "  Sample, Alex (samplealex_4101): It is cut off.",
        "  Sample, Alex (samplealex_4102)",
        "  samplealex_5000: is not listed",
        "  Núñez, Zoë (núñezzoë_4103); Okafor, Chi (okaforchi_4104)",
    ]
    plain = rows_of(marks_file(final_marks(results), None))
    assert [row[3] for row in plain] == ["score", "", "", "", "20"]


def test_moodles_gradebook_is_filled_by_name_unless_that_is_ambiguous(fill):
    results = [result(make_student(name, "moodle", "1")) for name in ("Zoë Núñez", "Alex Sample")]
    content, said = fill(MOODLE, results)
    assert entered(content, "Assignment: Homework (Real)", "ID number") == {"7003": "20"}
    assert "Alex Sample_1: could be line 2 or 3" in said


def test_moodles_worksheet_tells_namesakes_apart(fill):
    content, _ = fill(WORKSHEET, [result(make_student("Alex Sample", "moodle", "772"), 10)])
    assert entered(content, "Grade", "Identifier") == {"Participant 772": "14"}


def test_semicolons_and_decimal_commas_are_kept(fill):
    text = CANVAS.replace(",", ";").replace("; ", ", ").replace(".", ",").replace('"', "")
    content, _ = fill(text, [result(canvas_student(4101), 12.5, 3)])
    assert entered(content, separator=";") == {"4101": "15,5"}


@pytest.mark.parametrize("text", [CANVAS, WORKSHEET], ids=["canvas", "worksheet"])
def test_another_maximum_needs_a_decision(fill, text):
    text, results = text.replace("20.00", "100.00"), [result("asample", 12.5, 3)]
    with pytest.raises(WorkbookError, match="out of 20.*out of 100.*--scale"):
        fill(text, results)
    for scale, mark in [(True, "77.5"), (False, "15.5")]:
        assert sum(row.count(mark) for row in rows_of(fill(text, results, scale=scale)[0])) == 1


def test_an_unclear_column_is_a_question_that_column_answers(fill):
    text, results = CANVAS.replace("Quiz 1", "Homework 2"), [result("asample")]
    with pytest.raises(WorkbookError, match=r'--column "Homework 2 \(5519\)"\n.*"Homework \(5520'):
        fill(text, results)
    for wanted in ("Homework (5520)", "homework", "5520"):
        assert entered(fill(text, results, wanted)[0]) == {"4101": "20"}
    for wanted in ("Exam", "ID"):
        with pytest.raises(WorkbookError, match="No single column"):
            fill(text, results, wanted)


def test_a_column_full_of_marks_is_replaced_only_when_named(fill):
    text = CANVAS.replace("Homework", "Lab").replace("Quiz 1", "Homework 1")
    with pytest.raises(WorkbookError, match="Which column"):
        fill(text, [result("asample")], scale=False)
    _, said = fill(text, [result("asample")], "Homework 1", scale=False)
    assert "(asample): 4.50 is now 20" in said


def test_a_plain_list_gains_a_column(fill):
    content, _ = fill("Username,Group\nal,1\nbo,2\n", [result("bo")])
    assert rows_of(content) == [["Username", "Group", HOMEWORK], ["al", "1", ""], ["bo", "2", "20"]]


def test_a_students_text_is_never_a_formula(fill):
    content, _ = fill(CANVAS.replace("Núñez, Zoë", "=1+1"), [result("znunez")])
    assert rows_of(content)[3][0] == "'=1+1"
    plain = rows_of(marks_file(final_marks([result("=1+1")]), None))
    assert plain[1][:2] == ["'=1+1", "'=1+1"]


def test_feedback_goes_only_with_a_mark_and_states_any_penalty():
    late = result("late", submitted_at=datetime(2026, 10, 3, 8))
    prompt = result("prompt", submitted_at=datetime(2026, 10, 1))
    results = [late, prompt, result("unmarked", written=None)]
    finals = final_marks(results, policy=Policy(read_time("2026-10-01", "--due"), 10))
    packed = feedback_zip(finals, lambda result, mark, body_only: str(mark), lambda _: "")
    archive = ZipFile(io.BytesIO(packed))
    assert archive.namelist() == ["late.html", "prompt.html"]
    assert archive.read("prompt.html") == b"None"
    working = "The work scored 20 of 20, less 20% for 2 days late."
    assert archive.read("late.html").decode() == str((16.0, 20, working))


@pytest.mark.parametrize(
    ("title", "notebook", "is_its_own"),
    [
        ("Lesson 3: AIC, BIC", "03_aic_bic", True),
        ("Lesson 3: AIC, BIC", "04_bootstrap", False),
        ("Lab 1", "04_bootstrap", False),
        ("Bootstrap quiz", "04_bootstrap", False),
        ("Homework 1", "01_homework", True),
        ("Homework 1", "02_homework", False),
    ],
)
def test_the_only_column_is_not_taken_for_granted(tmp_path, title, notebook, is_its_own):
    text = f'Student,ID,Section,"{title} (5520)"\n"Ann, A",1,A,\n'
    roster = read_roster(write_table(tmp_path, text))
    if is_its_own:
        assert find_column(roster, notebook, None).position == 3
    else:
        with pytest.raises(WorkbookError, match="Which column"):
            find_column(roster, notebook, None)


def test_another_notebooks_column_is_used_only_if_named(tmp_path):
    roster, taken = read_roster(write_table(tmp_path, CANVAS)), {"Homework (5520)": "01_homework"}
    with pytest.raises(WorkbookError, match=r"Which column(?s:(?!Homework \().)*$"):
        find_column(roster, HOMEWORK, None, taken)
    assert find_column(roster, HOMEWORK, "Homework", taken).heading in taken


def test_work_that_awaits_review_is_not_exported(fill):
    doubtful = replace(result("asample"), marks=(Mark("anova", 20, 0, review=True),))
    content, said = fill(CANVAS, [doubtful])
    assert entered(content) == {}
    assert f"{UNREVIEWED} (1):\n  Sample, Alex (asample): anova" in said

"""What `export` remembers from one run to the next."""

import subprocess
import sys
from dataclasses import replace
from datetime import datetime

import pytest

from autograder.lms.marks import MADE_UP
from autograder.lms.registry import make_student
from autograder.lms.settings import ExportOptions
from autograder.store.facts import Scheme
from autograder.store.record import Change
from autograder.workflows.export import export
from course_lib.errors import WorkbookError
from tests.autograder.classroom import NAME, RIGHT, SUM, read_rows, workbook

GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,Week 1 (501),Week 2 (502)
    Points Possible,,,,,10.00,10.00
"Ray, Bo",4101,s1,bray,A,,
"""
LATE = ["--due", "2026-10-01", "--penalty", "10%"]


@pytest.fixture
def graded(room):
    room.grade(path=room.download("a.zip", {"raybo_LATE_4101_901_a.ipynb": room.work(why="")}))
    (room.folder / "Grades.csv").write_text(GRADEBOOK)
    (room.folder / "times.csv").write_text("Student,Submitted\nbray,2026-10-03 09:00\n")
    return room


def test_a_second_export_does_what_the_first_did_until_it_is_told_to_forget(graded):
    course, times = graded.course, graded.folder / "times.csv"

    def exported(*options):
        said = workbook("export", *options, "--course", course.folder)
        row = read_rows(course.folder / "export" / f"{NAME}.csv", key="ID")["4101"]
        (final,) = course.record_of(NAME).finals()
        assert final.mark == float(row["Week 2 (502)"]) and "Week 1 (501)" not in row
        return final.mark, said

    gradebook = [graded.folder / "Grades.csv", "--column", "Week 2", "--scale"]
    assert exported(*gradebook, *LATE, "--times", times)[0] == 1.6
    (graded.folder / "Grades.csv").unlink()
    times.write_text("Student,Submitted\nbray,2026-10-09 09:00\n")  # for the next assignment
    mark, said = exported()
    assert mark == 1.6 and "--penalty 10%" in said and "times.csv has changed" in said
    with pytest.raises(WorkbookError, match="such as 10%"):
        export(course.folder, None, ExportOptions(due="2026-01-01", penalty="ten"))
    assert exported("--penalty", "25%")[0] == 1
    assert exported("--forget", "due")[0] == exported()[0] == 2
    with pytest.raises(WorkbookError, match="Which column"):
        export(course.folder, None, ExportOptions(), forget=["column", "scale"])

    heavy = "{'pandas', 'numpy', 'nbgrader'}"
    command = ["export", "--column", "Week 1", "--scale", "--course", str(course.folder)]
    code = f"from autograder.cli.main import main; import sys; assert main({command}) == 0"
    subprocess.run(
        [sys.executable, "-c", f"{code}; assert not {heavy} & {{*sys.modules}}"], check=True
    )


@pytest.fixture
def make_up(graded):
    """Bo Ray sat the exam. A second notebook, "make_up", has the work of whoever is named."""
    roster = graded.folder / "Grades.csv"
    roster.write_text(GRADEBOOK + '"Sim, Cy",4102,s2,csim,A,,\n')
    workbook("export", roster, "--column", "Week 1", "--scale", "--course", graded.course.folder)
    record = graded.course.record_of(NAME)
    attempt = record.present["raybo_4101"].latest
    grading = record.grading_of("raybo_4101", attempt.original)
    grading = replace(grading, marks=[replace(mark, score=mark.points) for mark in grading.marks])

    def sat_by(name, number):
        own = replace(attempt, student=make_student(name, "canvas", number))
        bodies = [("", record.last(Scheme)), (own.student.id, own), (own.student.id, grading)]
        graded.course.record.add(Change("ta"), "make_up", bodies)

    def exported(notebook, *options):
        said = workbook(
            "export", "--notebook", notebook, *options, "--course", graded.course.folder
        )
        rows = read_rows(graded.course.folder / "export" / f"{notebook}.csv", key="ID")
        return {number: row["Week 1 (501)"] for number, row in rows.items() if number}, said

    return sat_by, exported


def test_a_make_up_goes_to_the_exams_column_when_that_is_named(make_up):
    sat_by, exported = make_up
    sat_by("simcy", "4102")
    marks, said = exported("make_up", "--column", "Week 1", "--scale")
    assert marks == {"4102": "10"} and f"also has the marks for {NAME}" in said
    assert exported(NAME)[0] == {"4101": "2"}


def test_for_a_student_who_sat_both_the_ta_says_that_the_make_up_counts(graded, make_up):
    sat_by, exported = make_up
    sat_by("raybo", "4101")
    with pytest.raises(WorkbookError, match=f"such as Ray, Bo.*--replaces {NAME}"):
        export(graded.course.folder, "make_up", ExportOptions(column="Week 1", scale=True))
    with pytest.raises(WorkbookError, match="name another notebook"):
        export(graded.course.folder, "make_up", ExportOptions(replaces="make_up"))
    assert exported("make_up", "--replaces", "00", "--scale")[0] == {"4101": "10"}
    marks, said = exported(NAME)
    assert marks == {} and MADE_UP in said
    assert exported("make_up")[0] == {"4101": "10"}


def test_namesakes_have_a_row_each_in_the_terms_scores(room):
    files = {
        f"Bo Bee_{n}_assignsubmission_file/a.ipynb": room.work(code, None)
        for n, code in [(1, RIGHT), (2, SUM)]
    }
    room.grade(path=room.download("a.zip", files))
    rows = read_rows(room.course.scores_file("term"))
    assert {student: row[NAME] for student, row in rows.items()} == {
        "Bo Bee_1": "1",
        "Bo Bee_2": "0",
    }


@pytest.mark.parametrize(
    ("extension", "day", "is_open"),
    [("2026-10-05", 5, True), ("2026-10-05", 6, False), ("2 days", 3, True), ("waived", 9, False)],
)
def test_an_extension_is_open_until_its_day_has_ended(graded, extension, day, is_open):
    (graded.folder / "times.csv").write_text(f"Student,Extension\nraybo_4101,{extension}\n")
    workbook(
        "export", *LATE, "--times", graded.folder / "times.csv", "--course", graded.course.folder
    )
    found = graded.course.record_of(NAME).open_extensions(datetime(2026, 10, day, 12).astimezone())
    assert found == ["raybo_4101"] * is_open

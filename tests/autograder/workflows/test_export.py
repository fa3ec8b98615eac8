"""What `export` remembers from one run to the next."""

import subprocess
import sys

import pytest

from autograder.lms.settings import ExportOptions
from autograder.workflows.export import export
from course_lib.errors import WorkbookError
from tests.autograder.classroom import NAME, read_rows, workbook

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

"""A folder that 1.0.0 handed out, with its own `add`, takes today's releases."""

import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

from autograder.authoring.release import release
from autograder.material.editions import released_editions
from autograder.material.student_copies import edition_of, make_student_copy
from course_lib.locations import STUDENT_COPIES
from course_lib.student.releases import Manifest, add_release
from tests.autograder.authoring.test_release import student_runs
from tests.course.catalog import LESSONS, WORKBOOK, every_notebook

SAMPLES = Path(__file__).parent / "1"
STUDENT = ["-m", "course_lib.student"]
EARLIER_WORK = """
import os; os.environ["WORKBOOK_BATCH"] = ""
import matplotlib.pyplot as plt
from course_lib import *
print(check("t_test_conclusion", lambda p: "c" if p < 0.05 else "a"))
print(check("boxplot", lambda sse: sse.drop(columns="n_val").boxplot()))
print(len(load("wine")), describe("wine").name, repr(hint("anova"))[:6])
print(progress("07"))
"""


@pytest.fixture
def folder(tmp_path):
    with ZipFile(SAMPLES / "release.zip") as archive:
        archive.extractall(tmp_path)
    shutil.copy(
        SAMPLES / "progress.jsonl", tmp_path / "regression-workbook/.workbook-progress.jsonl"
    )
    return tmp_path / "regression-workbook"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@every_notebook
def test_a_later_release_can_tell_what_todays_copies_asked(name):
    assert edition_of(make_student_copy(LESSONS[name].master)) in released_editions(LESSONS[name])


def test_earlier_checks_data_and_progress_go_on_working(folder, tmp_path):
    newer = release(WORKBOOK, tmp_path / "week2", ["00"])
    assert "Added: 00_start_here" in student_runs(folder, *STUDENT, "add", str(newer)).stdout
    ran = student_runs(folder, "-c", EARLIER_WORK)
    assert ran.stdout.startswith("1.0\n4.0\n178 wine Hint 1\n"), ran.stderr
    assert "3 of 6" in ran.stdout

    assert "18 new" in student_runs(folder, *STUDENT, "start", "--no-lab").stdout
    modules = {name for name in contents(folder) if name.endswith(".py")} - {"run.py"}
    assert modules == {name for name in Manifest.read(folder).library if name.endswith(".py")}
    assert not (folder / "course_lib" / "table").exists()


def test_an_older_zip_adds_what_is_missing_and_downgrades_nothing(tmp_path):
    release(WORKBOOK, tmp_path / "mine", ["00"])
    before = contents(tmp_path / "mine")
    added = add_release(SAMPLES / "release.zip", tmp_path / "mine").notebooks
    assert len(added) == 17 and "00_start_here" not in added
    after = contents(tmp_path / "mine")
    assert [name for name in before if after[name] != before[name]] == ["course_lib/release.json"]
    assert not [name for name in after.keys() - before.keys() if name.endswith(".py")]
    assert student_runs(tmp_path / "mine", "-c", EARLIER_WORK).stdout.startswith("1.0\n4.0\n178")


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_the_later_of_two_releases_stays_whichever_is_added_last(tmp_path, order):
    mine, blank = tmp_path / "mine", STUDENT_COPIES / "00_start_here.ipynb"
    weeks = [tmp_path / "earlier", tmp_path / "later"]
    for out in (mine, *weeks):
        release(WORKBOOK, out, ["00"])
        (out / blank).write_text(out.name, encoding="utf-8")
        (out / "run.py").write_text(out.name, encoding="utf-8")
    for week in order:
        add_release(weeks[week], mine)
    assert (mine / blank).read_bytes() == (mine / "run.py").read_bytes() == b"later"

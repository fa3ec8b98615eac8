"""A notebook that went out as an exam stays one until someone asks for its answers."""

import json
from pathlib import Path

import pytest

from autograder.cli.main import main
from autograder.material.exams import is_sealed, without_exams
from autograder.material.workbook import open_workbook
from course_lib.checks.key_files import read_keys
from course_lib.locations import RELEASE_KEYS
from tests.autograder.authoring.own_workbook import HOMEWORK, edit, own, pristine  # noqa: F401
from tests.autograder.classroom import workbook
from tests.course.catalog import LESSONS, WORKBOOK

# ruff: noqa: F811


def has_answers(release, name=HOMEWORK):
    (hint, *_) = json.loads(Path("keys", name, hinted(name)).read_bytes())["hints"]
    return hint in (Path(release) / RELEASE_KEYS / name / hinted(name)).read_text("utf-8")


def hinted(name):
    return next(f"{key.id}.json" for key in read_keys(Path("keys", name)) if key.hints)


@pytest.fixture
def exam(own):
    workbook("release", "exam", "HW1", "--exam")
    return own


@pytest.mark.parametrize("words", [[], ["--solutions"], ["01", "HW1", "--solutions"]])
def test_a_later_release_keeps_the_exam_sealed_and_the_rest_open(exam, words):
    said = workbook("release", "later", *words)
    assert f"--unseal {HOMEWORK}" in said
    assert (has_answers("later"), has_answers("later", "01_rents")) == (False, True)
    assert list(exam.glob(f"later/**/{HOMEWORK}_solutions.ipynb")) == []


def test_a_standalone_notebook_is_the_exam_again(exam):
    workbook("release", "first", "HW1", "--standalone", "--exam")
    workbook("release", "again", "--standalone", "--solutions")
    first, again = (exam / folder / f"{HOMEWORK}.ipynb" for folder in ("first", "again"))
    assert first.read_bytes() == again.read_bytes()


def test_solutions_asked_for_by_name_leave_the_seal_and_unseal_lifts_it(exam):
    workbook("release", "answers", "HW1", "--solutions")
    workbook("release", "hub", "HW1")
    assert main(["release", "hub", "misspelled", "--unseal", "HW1"]) == 1
    assert (has_answers("answers"), has_answers("hub")) == (True, False)
    workbook("release", "hub", "HW1", "--unseal", "HW1")
    workbook("release", "next", "HW1")
    assert (has_answers("hub"), has_answers("next")) == (True, True)


def test_the_book_leaves_an_exam_out(exam):
    edit(exam / "workbook.toml", '["01_rents"]', '["01", "HW1"]')
    assert without_exams(open_workbook(exam)).book == {"Lessons": ["01_rents"]}


def test_a_bundled_exam_is_sealed_only_where_its_instructor_works(tmp_path, monkeypatch):
    for folder in ("mine/hub", "theirs"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "mine")
    monkeypatch.setattr("autograder.authoring.release.record_edition", lambda lesson: None)
    workbook("release", "midterm", "00", "--exam")
    sealed = {}
    for folder in ("mine", "mine/hub", "theirs"):
        monkeypatch.chdir(tmp_path / folder)
        sealed[folder] = is_sealed(WORKBOOK, LESSONS["00_start_here"])
    assert sealed == {"mine": True, "mine/hub": True, "theirs": False}

"""Every master earns full automatic marks, and every untouched student copy none."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import nbformat
import pytest
from filelock import FileLock
from nbgrader.api import Gradebook

from autograder.material.student_copies import make_student_copy
from autograder.scheme import Referee, Written
from autograder.store.folder import CourseFolder
from tests.autograder.classroom import database_url, strictest_options, workbook
from tests.course.catalog import EVERY_KIND, LESSONS, MASTERS, NOTEBOOKS
from tests.sampling import sampled


def chosen(config):
    return NOTEBOOKS if config.getoption("--thorough") else EVERY_KIND


def pytest_generate_tests(metafunc):
    if "course" in metafunc.fixturenames:
        metafunc.parametrize("name", chosen(metafunc.config))


def hand_in(name, master_folder, blank_folder):
    for folder in (master_folder, blank_folder):
        folder.mkdir(parents=True, exist_ok=True)
    master = shutil.copy(MASTERS / f"{name}.ipynb", master_folder)
    blank = make_student_copy(master)
    blank.cells.append(nbformat.v4.new_code_cell("names = dir()"))  # so that every cell is run
    nbformat.write(blank, blank_folder / f"{name}.ipynb")


@pytest.fixture(scope="module")
def course(tmp_path_factory, pytestconfig, shared_keys):
    """One grading run, which pytest-xdist's workers share."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "every master"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            names = chosen(pytestconfig)
            for name in names:
                hand_in(name, folder / "class" / "master", folder / "class" / "blank")
            options = [*(f"--notebook={name}" for name in names), *strictest_options()]
            workbook("grade", folder / "class", "--course", folder / "course", *options)
    return CourseFolder(folder / "course")


def result(course, name, student):
    [found] = [
        result for result in course.record_of(name).results() if result.student.id == student
    ]
    return found


def test_master_earns_full_automatic_marks(course, name):
    found = result(course, name, "master")
    assert (found.status, found.notes) == ("graded", ())
    automatic = {mark.exercise: mark.score for mark in found.marks if not mark.written}
    assert automatic == {exercise.id: exercise.points for exercise in LESSONS[name].exercises()}
    assert found.awaiting_marks == [
        item.id for item in LESSONS[name].items() if isinstance(item, Written)
    ]


def test_untouched_copy_earns_nothing_and_runs_without_an_error(course, name):
    found = result(course, name, "blank")
    assert (found.status, found.notes, found.score, found.awaiting_marks) == ("graded", (), 0, [])
    items = LESSONS[name].items()
    reports = {item.id for item in items if isinstance(item, Referee) and not item.may_be_sound}
    assert {mark.exercise for mark in found.marks if mark.status != "not started"} == reports
    ran = json.loads(course.marking_file("blank", name).read_bytes())
    nbformat.validate(ran)
    outputs = [output for cell in ran["cells"] for output in cell.get("outputs", [])]
    # In homework 17 the student's own code prints nearly everything.
    assert len(outputs) > (4 if name.startswith("17") else len(LESSONS[name].exercises()))
    code = [cell for cell in ran["cells"] if cell["cell_type"] == "code"]
    assert all(cell["outputs"] for cell in code if "with when_answered" in "".join(cell["source"]))
    assert [output for output in outputs if output["output_type"] == "error"] == []


@pytest.mark.parametrize(
    "name", sampled(["00_start_here", "07_homework"], always=["00_start_here"])
)
def test_stock_nbgrader_gives_the_same_two_scores(tmp_path, name):
    hand_in(name, tmp_path / "submitted/master" / name, tmp_path / "submitted/blank" / name)
    shutil.copytree(tmp_path / "submitted/master", tmp_path / "source")
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "JUPYTER_PREFER_ENV_PATH": "1"}
    for words in (["generate_assignment"], ["autograde", "--Execute.timeout=600"]):
        command = [sys.executable, "-m", "nbgrader", *words, name]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    with Gradebook(database_url(tmp_path / "gradebook.db")) as book:
        scores = [book.find_submission(name, student).score for student in ("master", "blank")]
    assert scores == [sum(exercise.points for exercise in LESSONS[name].exercises()), 0]

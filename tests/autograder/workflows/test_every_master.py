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
from autograder.scheme import Written
from autograder.store.folder import GradingFolder
from autograder.store.nbgrader_gradebook import database_url
from tests.autograder.classroom import strictest_options, workbook
from tests.course.catalog import (
    LESSONS,
    MASTERS,
    NOTEBOOKS,
    every_notebook,
)


def hand_in(name, master_folder, blank_folder):
    for folder in (master_folder, blank_folder):
        folder.mkdir(parents=True, exist_ok=True)
    master = shutil.copy(MASTERS / f"{name}.ipynb", master_folder)
    nbformat.write(make_student_copy(master), blank_folder / f"{name}.ipynb")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """One grading run, which pytest-xdist's workers share."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "every master"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            for name in NOTEBOOKS:
                hand_in(name, folder / "class" / "master", folder / "class" / "blank")
            options = [*(f"--notebook={name}" for name in NOTEBOOKS), *strictest_options()]
            workbook("grade", folder / "class", "--course", folder / "course", *options)
    return GradingFolder(folder / "course")


def result(course, name, student):
    [found] = [result for result in course.results(name) if result.student.id == student]
    return found


@every_notebook
def test_master_earns_full_automatic_marks(course, name):
    found = result(course, name, "master")
    assert (found.status, found.notes) == ("graded", ())
    automatic = {mark.exercise: mark.score for mark in found.marks if not mark.written}
    assert automatic == {exercise.id: exercise.points for exercise in LESSONS[name].exercises()}
    assert found.awaiting_marks == [
        item.id for item in LESSONS[name].items() if isinstance(item, Written)
    ]


@every_notebook
def test_untouched_copy_earns_nothing_and_runs_without_an_error(course, name):
    found = result(course, name, "blank")
    assert (found.status, found.notes, found.score, found.awaiting_marks) == ("graded", (), 0, [])
    assert {mark.status for mark in found.marks} == {"not started"}
    ran = json.loads(course.marking_file("blank", name).read_bytes())
    nbformat.validate(ran)
    outputs = [output for cell in ran["cells"] for output in cell.get("outputs", [])]
    assert len(outputs) > len(LESSONS[name].exercises())
    assert [output for output in outputs if output["output_type"] == "error"] == []


@pytest.mark.parametrize("name", ["00_start_here", "07_homework"])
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

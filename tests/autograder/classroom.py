"""A small course for testing the pipeline's bookkeeping quickly.

Its one notebook is 00_start_here plus a written answer. Students' code runs in this process; the
real runner is used in test_whole_class.py, test_resuming.py and test_every_master.py.
"""

import csv
import io
import json
import os
import shutil
import sys
from contextlib import contextmanager, nullcontext, redirect_stdout
from copy import deepcopy
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest

from autograder.cli import main as command
from autograder.cli.main import main
from autograder.material.digests import inputs_digest
from autograder.material.student_copies import make_student_copy
from autograder.sandbox import runner
from autograder.sandbox.runner import LINUX_LAYERS, Runner
from autograder.store.folder import CourseFolder
from autograder.store.record import Record
from autograder.workflows import intake
from course_lib.errors import WorkbookError
from course_lib.notebook.cells import grade_id
from course_lib.runner import Run
from tests.course.catalog import LESSONS, MASTERS, WORKBOOK

NAME = "00_start_here"
RIGHT = "return ((y - predictions) ** 2).mean()"
SUM = "return ((y - predictions) ** 2).sum()"
MODEL_ANSWER = "Squaring keeps misses above and below from canceling."


class InProcessRunner:
    confinement = "Not confined."

    def __init__(self, *_, **__):
        pass

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def run_all(self, jobs):
        for token, notebook, probes in jobs:
            names = {}
            for cell in notebook.cells:
                if cell.cell_type == "code" and cell.source.startswith(("import", "def")):
                    exec(cell.source, names)
            tried = {p.exercise: [p.kind.run(names[p.function], p.inputs)] for p in probes}
            unseen = {p.exercise: [p.kind.run(names[p.function], p.unseen.inputs)] for p in probes}
            notes = ["It was stopped."] if "stopped" in names else []
            yield token, Run(notebook, tried, notes, unseen)


@contextmanager
def one_server(folder):
    """Within the block, gradings share one unconfined server, since each takes seconds to start."""

    def lent(*_, material, **__):
        shutil.rmtree(folder)
        shutil.copytree(material, folder)
        return nullcontext(shared)

    with (
        Runner(confined=False, workers=1, material=folder) as shared,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(runner, "Runner", lent)
        yield


def use_only(patch, name, master):
    """Make the commands find a workbook of one bundled notebook, with this master."""
    small = replace(WORKBOOK, lessons={name: replace(LESSONS[name], master=master)})
    patch.setattr(command, "find_workbook", lambda _: small)
    return small


def written_cell(name, points):
    fields = {"grade": True, "solution": True, "locked": False, "task": False}
    fields |= {"grade_id": name, "points": points, "schema_version": 3}
    return nbformat.v4.new_markdown_cell(MODEL_ANSWER, id=name, metadata={"nbgrader": fields})


def read_rows(path, key="student"):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def workbook(*words):
    """What the command prints. It must succeed."""
    with redirect_stdout(io.StringIO()) as printed:
        assert main([str(word) for word in words]) == 0
    return printed.getvalue()


@cache
def strictest_options():
    """Tests of whole runs are confined wherever they can be."""
    try:
        with Runner(hidden=WORKBOOK.secret_paths, canaries=WORKBOOK.canaries, layers=LINUX_LAYERS):
            pass
    except WorkbookError:
        if os.environ.get("CI") and sys.platform == "linux":
            raise
        return ["--unconfined"]
    return []


def database_url(path):
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(path.resolve())).render_as_string()


def open_gradebook(path):
    """The gradebook through nbgrader's own API."""
    from nbgrader.api import Gradebook

    assert path.exists()
    return Gradebook(database_url(path))


def result_of(course, notebook, student):
    return next(r for r in course.record_of(notebook).results() if r.student.id == student)


def save_mark(course, notebook, student, cell, score, comment=None, extra_credit=None):
    """Give a score through nbgrader's own API."""
    with open_gradebook(course.gradebook_file) as book:
        grade = book.find_grade(cell, notebook, notebook, student)
        grade.manual_score, grade.extra_credit, grade.needs_manual_grade = (
            score,
            extra_credit,
            False,
        )
        if comment:
            answer = cell.removesuffix("_check")
            book.find_comment(answer, notebook, notebook, student).manual_comment = comment
        book.db.commit()


class Classroom:
    def __init__(self, folder):
        self.folder, self.inbox = folder, folder / "inbox"
        self.course = CourseFolder(folder / "cours d'été?")
        self.master = folder / f"{NAME}.ipynb"
        self.inbox.mkdir()
        self.set_written(why=4)

    def set_written(self, optional=(), **points):
        notebook = nbformat.read(MASTERS / f"{NAME}.ipynb", as_version=4)
        for name, worth in points.items():
            prompt = nbformat.v4.new_markdown_cell(f"### Exercise 2. Explain {name}", id=f"{name}-")
            notebook.cells[-1:-1] = [prompt, written_cell(name, worth)]
        for cell in notebook.cells:
            if grade_id(cell) in optional:
                cell.metadata["workbook"] = {"optional": True}
        self.master.write_text(json.dumps(notebook), encoding="utf-8")
        self.student_copy = make_student_copy(self.master)

    def work(self, code=RIGHT, why="Because.", cells=()):
        notebook = deepcopy(self.student_copy)
        for cell in notebook.cells:
            if grade_id(cell) == "mse" and code:
                cell.source = f"def mse(y, predictions):\n    {code}"
            if grade_id(cell) == "why" and why:
                cell.source = why
        notebook.cells[2:2] = cells
        return json.dumps(notebook).encode()

    def hand_in(self, student, *work, **more):
        (self.inbox / f"{student}.ipynb").write_bytes(self.work(*work, **more))

    def download(self, name, files):
        with ZipFile(self.folder / name, "w") as archive:
            for file, content in files.items():
                archive.writestr(file, content)
        return self.folder / name

    def grade(self, *options, path=None):
        return workbook("grade", path or self.inbox, "--course", self.course.folder, *options)

    def mark(self, student, cell, score, comment=None, **more):
        save_mark(self.course, NAME, student, cell, score, comment, **more)

    def export(self):
        workbook("export", "--course", self.course.folder)
        rows = read_rows(self.course.folder / "export" / f"{NAME}.csv")
        return {student: row["score"] for student, row in rows.items()}

    def undo(self):
        return workbook("undo", "--course", self.course.folder)

    @property
    def rows(self):
        return read_rows(self.course.scores_file(NAME))

    @property
    def scores(self):
        return {student: row["score"] for student, row in self.rows.items()}

    def page(self, student):
        return self.course.feedback_file(student, NAME).read_text("utf-8")


@contextmanager
def killed_at(save, error=KeyboardInterrupt):
    """Within the block, the program's save of this number does not happen, nor any after it."""
    saves = count()

    def fatal(original):
        def saving(*arguments, **options):
            if next(saves) >= save:
                raise error
            return original(*arguments, **options)

        return saving

    with pytest.MonkeyPatch.context() as patch:
        for owner, name in [(Path, "replace"), (Record, "_write")]:
            patch.setattr(owner, name, fatal(getattr(owner, name)))
        yield


@contextmanager
def small_course(folder):
    room = Classroom(folder)
    with pytest.MonkeyPatch.context() as patch:
        use_only(patch, NAME, room.master)
        patch.setattr(runner, "Runner", InProcessRunner)
        # Tests change the scheme in memory, where no digest of files would see it.
        patch.setattr(
            intake, "inputs_digest", lambda one, at: inputs_digest(one, at) + repr(one.items())
        )
        yield room

"""A generated Canvas download with every accident, through grade, marking and export."""

import json
from functools import partial

import pytest

from autograder.sandbox import runner as run
from autograder.sandbox.runner import Runner
from autograder.store.folder import CourseFolder
from autograder.workflows import demo
from autograder.workflows.samples import generate
from autograder.workflows.samples.generate import COLUMN, HOMEWORK, WRITTEN
from course_lib.errors import WorkbookError
from course_lib.notebook.cells import check_id
from tests.autograder.accidents import ACCIDENTS
from tests.autograder.classroom import read_rows, save_mark, strictest_options, use_only, workbook
from tests.course.catalog import grade_id, master


@pytest.fixture(autouse=True)
def short_homework(tmp_path, monkeypatch, shared_keys):
    """The homework without its experiment and figures, which no answer needs."""
    slow = ("errors", "plt.show()")
    whole = master(HOMEWORK)
    imports = next(cell for cell in whole.cells if cell.cell_type == "code")

    def is_kept(cell):
        is_slow = cell.cell_type == "code" and any(word in cell.source for word in slow)
        return cell is imports or grade_id(cell) or 'load("' in cell.source or not is_slow

    path = tmp_path / f"{HOMEWORK}.ipynb"
    cells = list(filter(is_kept, whole.cells))
    path.write_text(json.dumps({**whole, "cells": cells}), encoding="utf-8")
    small = use_only(monkeypatch, HOMEWORK, path)
    for module in (demo, generate):
        monkeypatch.setattr(module, "bundled_workbook", lambda: small)
    monkeypatch.setattr(run, "Runner", partial(Runner, workers=1))


def test_every_student_ends_with_the_fair_score_in_the_gradebook(tmp_path):
    samples = list(generate.generate([*ACCIDENTS, "", "missing"], kinds=ACCIDENTS))
    download, gradebook = generate.write_canvas_files(samples, tmp_path)
    course = CourseFolder(tmp_path / "course")
    where = ["--course", course.folder]
    options = ["--roster", gradebook, "--cell-seconds", 3, *strictest_options()]
    workbook("grade", download, *where, *options)

    results = {result.student.lms_id: result for result in course.record_of(HOMEWORK).results()}
    fair, by_accident = {}, {}
    for sample in samples:
        result = by_accident[sample.accident] = results[str(sample.canvas_id)]
        assert result.score == sample.automatic, (sample.accident, result)
        scored = sample.automatic is not None
        assert result.awaiting_marks == [WRITTEN] * (scored and sample.written > 0), sample.accident
        if result.awaiting_marks:
            save_mark(course, HOMEWORK, result.student.id, WRITTEN, sample.written)
        for exercise in result.awaiting_review:  # the TA accepts the automatic mark
            save_mark(course, HOMEWORK, result.student.id, check_id(exercise), None)
        if scored:
            fair[str(sample.canvas_id)] = f"{sample.automatic + sample.written:g}"
    assert "C:/Users/me" in " ".join(by_accident["personal file path"].notes)
    assert by_accident["personal file path"].marks[0].review
    assert "Colab" in " ".join(by_accident["colab import"].notes)
    assert "stopped" in " ".join(by_accident["endless loop"].notes)

    workbook("export", *where)
    rows = read_rows(course.folder / "export" / f"{HOMEWORK}.csv", key="ID")
    assert {number: row[COLUMN] for number, row in rows.items() if number} == fair


def test_demo_runs_twice_where_there_is_no_confinement(tmp_path, monkeypatch):
    def unavailable(*_, **__):
        raise WorkbookError("There is no confinement here.")

    monkeypatch.setattr(Runner, "_confined_servers", unavailable)
    monkeypatch.chdir(tmp_path)
    first, second = workbook("demo"), workbook("demo")
    for words in (
        "generated",
        "two-sided test",
        "awaits a mark",
        "Answers to review: 2",
        "demo-class/feedback",
    ):
        assert words in first and words in second
    assert "Run now: 0" in second and not (tmp_path / "course").exists()
    scores = [result.score for result in CourseFolder("demo-class").record_of(HOMEWORK).results()]
    assert scores == [sample.automatic for sample in generate.generate(demo.CLASS, demo.SEED)]

"""Data files that students hand in: which attempt gets which, and what the TA is shown."""

import base64
import io
import json
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_notebook, new_output

from autograder.reports.work import MarkingCopy
from autograder.workflows.kept_files import kept_files
from course_lib.data import own_files
from course_lib.data.own_files import OwnFile, choose_files
from course_lib.runner import saved_outputs
from tests.autograder.classroom import NAME, result_of

PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(16)).decode()
BLACKBOARD = "HW_ana_attempt_2026-10-0{}-10-00-00_{}".format
BRIGHTSPACE = "11-22 - Ana Li - Oct {}, 2026 1000 AM - {}".format


def reading(room, path, why="Because."):
    return room.work(
        why=why, cells=[new_code_cell(f'DATA = "{path}"  # not "other.csv"', id="own")]
    )


def results(room):
    return room.course.record_of(NAME).results()


def files_of(room, result=None):
    result = result or results(room)[0]
    original = room.course.original_file(result.student.id, NAME, result.original)
    return {file.path: file.read() for file in kept_files(original)}


def zipped(files):
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("notebook", "data"),
    [
        ("ana/hw.ipynb", "ana/data/my données.csv"),
        ("liana_11_501_hw.ipynb", "liana_11_502_my_donn_es-1.csv"),
        (
            "Ana Li_7_assignsubmission_file_/hw.ipynb",
            "Ana Li_7_assignsubmission_file_/my données.csv",
        ),
        (
            "Ana Li_7_assignsubmission_file_hw.ipynb",
            "Ana Li_7_assignsubmission_file_my données.csv",
        ),
        (BLACKBOARD(1, "hw.ipynb"), BLACKBOARD(1, "my20donnc3a9es.csv")),
        (BRIGHTSPACE(1, "hw.ipynb"), BRIGHTSPACE(1, "My donnees (2).CSV")),
    ],
)
def test_a_file_gets_the_path_by_which_the_notebook_knows_it(room, notebook, data):
    files = {notebook: reading(room, "data/my données.csv"), data: b"x\n1\n"}
    assert "Not used" not in room.grade(path=room.download("all.zip", files))
    assert files_of(room) == {"data/my données.csv": b"x\n1\n"}


def test_only_its_owner_has_a_file_and_code_is_not_kept(room):
    own = {"work/hw.ipynb": reading(room, "a.csv"), "work/a.csv": "1", "work/pandas.py": ""}
    files = {"ana.zip": zipped(own), "bo.ipynb": reading(room, "a.csv"), "a.csv": "2"}
    room.grade(path=room.download("all.zip", files))
    assert [files_of(room, result) for result in results(room)] == [{"a.csv": b"1"}, {}]


def test_a_term_of_resubmissions(room):
    def canvas(upload, data=None, why="Because."):
        files = {f"liana_11_{upload}_hw.ipynb": reading(room, "a.csv", why)}
        files |= {f"liana_11_{upload + 1}_a-1.csv": data} if data else {}
        room.grade(path=room.download(f"{upload}.zip", files))
        return files_of(room), len(room.course.record_of(NAME).attempts("liana_11").received)

    assert canvas(500) == ({}, 1)
    assert canvas(600, "1") == ({"a.csv": b"1"}, 2)
    room.mark("liana_11", "why", 3)
    assert canvas(700, "2") == ({"a.csv": b"2"}, 3)
    assert {mark.exercise: mark.score for mark in results(room)[0].marks}["why"] == 3
    assert canvas(800, why="Reworded.") == ({"a.csv": b"2"}, 4)
    assert "`a.csv` is from an earlier attempt." in results(room)[0].notes
    assert canvas(900, "3", why="Reworded.") == ({"a.csv": b"3"}, 5)
    assert canvas(800, why="Reworded.") == canvas(500) == ({"a.csv": b"3"}, 5)
    room.undo()
    assert files_of(room) == {"a.csv": b"2"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_notebook_and_its_file_may_come_in_two_downloads(room, order):
    parts = [("hw.ipynb", reading(room, "a.csv")), ("a.csv", "1")][::order]
    for upload, (name, content) in [*enumerate(parts, 500)] * 2:
        room.grade(path=room.download("all.zip", {f"liana_11_{upload}_{name}": content}))
    assert files_of(room) == {"a.csv": b"1"} and results(room)[0].score > 0
    assert len(room.course.record_of(NAME).attempts("liana_11").received) == 2


def test_a_file_that_comes_later_makes_a_later_attempt(room):
    files = {BLACKBOARD(1, "hw.ipynb"): reading(room, "a.csv"), BLACKBOARD(3, "a.csv"): "1"}
    room.grade(path=room.download("all.zip", files))
    late = result_of(room.course, NAME, "ana")
    attempts = [*late.earlier_attempts, late]
    found = [(one.submitted_at.day, files_of(room, one)) for one in attempts]
    assert found == [(1, {}), (3, {"a.csv": b"1"})]


def test_past_the_limits_the_notebook_is_still_graded(room, monkeypatch):
    monkeypatch.setattr(own_files, "MAX_MB", 1)
    files = {"ana/hw.ipynb": reading(room, "z.csv"), "ana/z.csv": "1"}
    files |= {f"ana/{n}.csv": "1" for n in range(20)} | {"ana/big.csv": bytes(1_200_000)}
    room.grade(path=room.download("all.zip", files))
    (result,) = results(room)
    assert result.score > 0 and len(files_of(room)) == 20 and "z.csv" in files_of(room)
    assert "The limit is 20 data files." in " ".join(result.notes)
    assert "`big.csv` was left out. It is 1.2 MB" in " ".join(result.notes)
    assert len(MarkingCopy(room.course.marking_file("ana", NAME)).data_files) == 20


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text("ab./\\:~", max_size=7).map("{}.csv".format), max_size=4))
def test_no_file_leaves_the_notebooks_folder(names):
    for file in choose_files([], [OwnFile(name, 1, bytes) for name in names]).kept:
        assert not {"", ".."} & set(file.path.split("/")) and not set("\\:") & set(file.path)


def test_saved_outputs_are_plain_and_only_for_cells_that_show_nothing(monkeypatch):
    monkeypatch.setattr(saved_outputs, "MAX_TEXT", 5)
    rich = {"text/html": "<script></script>", "text/plain": ["ta", "ble"]}
    outputs = [{"data": rich}, {"data": {"image/png": f"{PNG}\n"}}, {"text": "too long"}, 7]
    outputs += [{"data": {"image/png": '"><script>'}}, {"data": {"image/svg+xml": "<svg/>"}}]
    names = ["ran", "skipped", "failed"]
    file = {"cells": [{"cell_type": "code", "source": it, "outputs": outputs} for it in names]}
    ran = new_notebook(cells=[new_code_cell(name, id=name) for name in names])
    ran.cells[0].execution_count = ran.cells[2].execution_count = 1
    ran.cells[2].outputs = [new_output("error", ename="E", evalue="", traceback=[])]
    found = saved_outputs.saved_outputs(json.dumps(file).encode(), ran)
    assert list(found) == ["skipped", "failed"]
    assert [output.data for output in found["failed"]] == [
        {"text/plain": "table"},
        {"image/png": PNG},
        {"text/plain": f"too l{saved_outputs.CUT}"},
    ]

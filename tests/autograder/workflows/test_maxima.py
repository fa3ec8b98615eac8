"""A class is scored on what its copies asked."""

import json
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import pytest

from autograder.material.editions import record_edition, released_editions
from autograder.material.student_copies import make_student_copy
from autograder.store.facts import Asked
from autograder.workflows import judging
from autograder.workflows.maxima import copy_of, decide
from course_lib.notebook.cells import exercise_of, grade_id, is_answer, is_optional, points_of
from course_lib.notebook.reading import read_notebook
from tests.autograder.classroom import NAME, SUM, workbook
from tests.course.catalog import LESSONS

with ZipFile(Path(__file__).parents[2] / "formats" / "1" / "release.zip") as release:
    FIRST = {Path(n).stem: release.read(n) for n in release.namelist() if n.endswith(".ipynb")}


def points(notebook):
    return {exercise_of(cell): points_of(cell) for cell in notebook["cells"] if points_of(cell)}


@pytest.mark.parametrize("name", sorted(FIRST.keys() & LESSONS.keys()))
def test_a_class_on_the_first_release_keeps_its_maximum(name):
    today, first = make_student_copy(LESSONS[name].master), points(json.loads(FIRST[name]))
    old, new = read_notebook(FIRST[name]), read_notebook(json.dumps(today).encode())
    cut = read_notebook(FIRST[name])
    cut.cells = [cell for cell in cut.cells if (grade_id(cell) or "") not in first]

    def maximum(*notebooks):
        copies = {str(n): [copy_of(str(n), one, today)] for n, one in enumerate(notebooks)}
        asked = decide(copies, today, released_editions(LESSONS[name]), Asked({})).asked
        assert "0" not in asked.of_originals
        return {e: worth for e, worth in points(today).items() if asked.of_class.get(e)}

    assert maximum(old, old) == maximum(old, old, new) == maximum(cut, old, old) == first
    required = {grade_id(c) for c in today.cells if is_answer(c) and not is_optional(c)}
    assert maximum(new).keys() == required & points(today).keys()


def release_of(room, **more):
    room.set_written(**more)
    record_edition(replace(LESSONS[NAME], master=room.master))


def without(content, *words):
    notebook = json.loads(content)
    notebook["cells"] = [c for c in notebook["cells"] if not c["id"].startswith(words)]
    return json.dumps(notebook).encode()


def totals(room):
    return {r.student.id: (r.score, r.max_score) for r in room.course.record_of(NAME).results()}


@pytest.mark.parametrize("history", ["released", "graded"])
def test_a_new_exercise_moves_no_maximum_and_a_latecomer_loses_nothing(room, history):
    room.hand_in("ann")
    room.hand_in("bob", SUM)
    if history == "released":
        release_of(room, why=4)
    elif history == "graded":
        room.grade()
    room.set_written(optional=["why"], why=4, more=1)
    room.hand_in("cy", why=None)
    assert "outside the maximum: more." in room.grade()
    room.mark("ann", "why", 3)
    room.mark("bob", "why", 2)
    # The newer copy asked for mse and more, and cy has one of their two points.
    assert room.export() == {"ann": "4", "bob": "2", "cy": "2.5"}
    assert {row["max_score"] for row in room.rows.values()} == {"5"}
    assert [room.rows["ann"][column] for column in ("status", "notes")] == ["graded", ""]
    assert "scaled to 5" in room.rows["cy"]["notes"]


def test_each_attempt_is_scored_on_its_own_edition(room):
    def attempt(day):
        name = f"HW_ann_attempt_2026-10-{day:02}-09-00-00_hw.ipynb"
        room.grade(path=room.download(f"{day}.zip", {name: room.work()}))

    release_of(room, why=4)
    attempt(1)
    room.mark("ann", "why", 4)
    release_of(room, why=4, more=5)
    attempt(13)
    workbook("export", "--course", room.course.folder, "--due", "2026-10-01", "--penalty", "10%")
    assert room.export() == {"ann": "10"}


def test_an_optional_exercise_is_reported_but_neither_counted_nor_awaited(room):
    room.set_written(optional=["why"], why=4)
    room.hand_in("ann")
    room.hand_in("bob", SUM)
    assert "Nothing awaits a mark" in room.grade()
    room.mark("bob", "why", 4)
    assert room.export() == {"ann": "1", "bob": "0"}
    assert (room.rows["bob"]["why"], room.rows["bob"]["max_score"]) == ("4", "1")


@pytest.mark.parametrize("classmates", [[], ["bob"], ["bob", "cy"]])
def test_deleted_cells_and_forged_metadata_shrink_nothing(room, classmates):
    release_of(room, why=4)
    for student in classmates:
        room.hand_in(student, why=None)
    forged = json.loads(room.work(why=None))
    for cell in forged["cells"]:
        cell["metadata"]["workbook"] = {"optional": True}
    for content in (without(room.work(), "why"), json.dumps(forged).encode()):
        (room.inbox / "ann.ipynb").write_bytes(content)
        room.grade()
        assert set(totals(room).values()) == {(1, 5)}


def test_a_lone_older_copy_is_known_unless_it_has_lost_its_metadata(room):
    release_of(room, why=4)
    room.hand_in("ann", why=None)
    bare = json.loads(room.work(why=None)) | {"metadata": {}}
    (room.inbox / "al.ipynb").write_text(json.dumps(bare), encoding="utf-8")
    release_of(room, why=4, more=2)
    room.hand_in("bob", why=None)
    room.grade()
    assert room.export() == {"al": "", "ann": "1.4", "bob": "1"}
    assert "may be of an earlier release" in room.rows["al"]["notes"]


@pytest.mark.parametrize("cut", [1, 2, 4])
def test_no_number_of_students_who_delete_an_exercise_moves_the_maximum(room, cut):
    release_of(room, why=4)
    release_of(room, why=4, more=2)
    for number in range(4):
        work = without(room.work(why=None), *["more"] * (number < cut))
        (room.inbox / f"s{number}.ipynb").write_bytes(work)
    room.grade()
    assert set(totals(room).values()) == {(1, 7)}
    assert set(room.export().values()) == {"1"}


def test_a_copy_of_an_unrecorded_edition_is_reviewed_for_what_it_lacks(room):
    room.hand_in("ann", why=None)
    room.set_written(why=4, more=2)
    room.hand_in("bob", why=None)
    room.grade()
    assert room.export() == {"ann": "", "bob": "1"}


def test_an_id_that_two_students_enter_sends_both_to_the_ta(room, monkeypatch):
    def with_ids(assignment, run):
        entered = "17" if "Mine." in json.dumps(run.notebook) else "42"
        return [replace(m, case_id=entered * (not m.written)) for m in mark_run(assignment, run)]

    mark_run = judging.mark_run
    monkeypatch.setattr(judging, "mark_run", with_ids)
    room.set_written(optional=["why"], why=4)
    room.hand_in("ann")
    room.grade()
    assert room.export() == {"ann": "1"}
    room.hand_in("bob")
    room.hand_in("cy")
    room.grade()
    room.mark("cy", "mse_check", None)
    assert room.export() == {"ann": "", "bob": "", "cy": "1"}
    assert "also entered the id '42'" in room.rows["ann"]["notes"]
    room.hand_in("bob", why="Mine.")
    room.grade()
    assert room.export() == {"ann": "", "bob": "1", "cy": "1"}

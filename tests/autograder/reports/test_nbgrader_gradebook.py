"""The gradebook is written without nbgrader, and stays nbgrader's."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from nbgrader import api

from autograder.reports import nbgrader_gradebook
from tests.autograder.classroom import NAME, SUM, database_url, open_gradebook


def statements(path):
    with closing(sqlite3.connect(path)) as db:
        return {" ".join(statement.split()) for statement in db.iterdump()}


def test_an_empty_gradebook_is_what_nbgrader_makes(tmp_path, monkeypatch):
    from alembic.script import ScriptDirectory
    from nbgrader.dbutil import ALEMBIC_DIR

    head = ScriptDirectory(ALEMBIC_DIR).get_current_head()
    monkeypatch.setattr(api, "get_alembic_version", lambda: head)  # it would start a process
    api.Gradebook(database_url(tmp_path / "theirs.db")).close()
    with closing(sqlite3.connect(tmp_path / "ours.db")) as db:
        db.executescript(Path(nbgrader_gradebook.__file__).with_name("gradebook.sql").read_text())
    assert statements(tmp_path / "ours.db") == statements(tmp_path / "theirs.db")


def test_nbgrader_reads_the_marks_under_the_rosters_names(room):
    (room.folder / "class.csv").write_bytes(
        b'Student,ID,Section\n"Alvarez, Ana",4101,A\n"Wu, Bo",4102,A\n'
    )
    files = {"alvarezana_4101_901_a.ipynb": room.work(), "wubo_4102_902_a.ipynb": room.work(SUM)}
    printed = room.grade("--roster", room.folder / "class.csv", path=room.download("a.zip", files))
    assert "Alvarez, Ana" in printed and "Alvarez, Ana" in room.page("alvarezana_4101")
    with open_gradebook(room.course.gradebook_file) as book:
        rows = book.notebook_submission_dicts(NAME, NAME)
    columns = "last_name", "first_name", "code_score", "max_score", "needs_manual_grade"
    assert sorted(tuple(row[column] for column in columns) for row in rows) == [
        ("Alvarez", "Ana", 1, 5, True),
        ("Wu", "Bo", 0, 5, True),
    ]


@pytest.mark.parametrize("content", [None, b"", b"not a database" * 100])
def test_a_lost_or_damaged_gradebook_is_written_again(room, content):
    room.hand_in("ann")
    room.grade()
    room.mark("ann", "why", 3, "Nearly.")
    room.export()
    room.course.gradebook_file.unlink()
    if content is not None:
        room.course.gradebook_file.write_bytes(content)
    assert room.export() == {"ann": "4"}
    with open_gradebook(room.course.gradebook_file) as book:
        assert book.find_submission(NAME, "ann").score == 4
        assert book.find_comment("why", NAME, NAME, "ann").comment == "Nearly."


def test_a_mark_through_nbgrader_is_for_the_answer_that_the_gradebook_showed(room):
    room.hand_in("ann")
    room.grade()
    stale = room.course.gradebook_file.read_bytes()
    room.hand_in("ann", why="A second try.")
    room.grade()
    room.course.gradebook_file.write_bytes(stale)
    room.mark("ann", "why", 3)
    assert room.export() == {"ann": ""} and "changed since" in room.rows["ann"]["notes"]

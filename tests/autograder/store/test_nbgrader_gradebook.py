"""The gradebook is written without nbgrader, and stays nbgrader's."""

import sqlite3
from contextlib import closing

from nbgrader import api

from autograder.cli.main import main
from autograder.store.nbgrader_gradebook import create_gradebook, database_url, open_gradebook
from tests.autograder.classroom import NAME, SUM


def statements(path):
    with closing(sqlite3.connect(path)) as db:
        return {" ".join(statement.split()) for statement in db.iterdump()}


def test_an_empty_gradebook_is_what_nbgrader_makes(tmp_path, monkeypatch):
    from alembic.script import ScriptDirectory
    from nbgrader.dbutil import ALEMBIC_DIR

    head = ScriptDirectory(ALEMBIC_DIR).get_current_head()
    monkeypatch.setattr(api, "get_alembic_version", lambda: head)  # it would start a process
    api.Gradebook(database_url(tmp_path / "theirs.db")).close()
    create_gradebook(tmp_path / "ours.db")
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


def test_a_damaged_gradebook_is_named_and_left_alone(room, capsys):
    room.hand_in("ann")
    room.grade()
    room.course.gradebook_file.write_bytes(b"not a database" * 100)
    for words in (["export"], ["grade", str(room.inbox)], ["undo"]):
        assert main([*words, "--course", str(room.course.folder)]) == 1
        assert "Restore it from a backup" in capsys.readouterr().err
    assert room.scores == {"ann": "1"}

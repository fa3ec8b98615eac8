"""The record and its backup."""

import errno
import shutil
import sqlite3
from contextlib import closing

import pytest

from autograder.cli.main import main
from autograder.store.facts import ShareMerged
from autograder.store.record import Change, Record
from tests.autograder.classroom import NAME, contents
from tests.autograder.marking.markers import Marker


@pytest.fixture
def marked(room):
    room.hand_in("ann", why="Because. " * 2000)
    room.grade()
    Marker(room.course).mark("ann", score=3, comment="Nearly.")  # and no view has it yet
    return room


def zero_the_middle(path):
    content = path.read_bytes()
    start = len(content) // 2 // 4096 * 4096
    path.write_bytes(content[:start] + bytes(8192) + content[start + 8192 :])


ACCIDENTS = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "overwritten": lambda path: path.write_bytes(b"not a database" * 100),
    "cut off": lambda path: path.write_bytes(path.read_bytes()[:20_000]),
    "zeros inside": zero_the_middle,
}


@pytest.mark.parametrize("accident", ACCIDENTS.values(), ids=ACCIDENTS)
def test_the_record_and_its_backup_each_restore_the_other(marked, accident):
    record = marked.course.record
    for path in (record.path, record.backup, record.path):
        accident(path)
        assert marked.export() == {"ann": "4"} and "Nearly." in marked.page("ann")
        marked.grade("--again")  # which finds even the damage that nothing has read


def test_a_record_that_is_lost_while_the_page_is_open_loses_no_mark(marked):
    ta = Marker(marked.course)
    edit = ta.edit("ann", score=1)
    marked.course.record.path.unlink()
    ta.send(edit)
    assert marked.export() == {"ann": "2"} and "Nearly." in marked.page("ann")


def test_an_older_copy_of_the_record_catches_up(marked):
    older = shutil.copy(marked.course.record.path, marked.folder)
    Marker(marked.course).mark("ann", score=1)
    shutil.copy(older, marked.course.record.path)
    assert marked.export() == {"ann": "2"}


def test_the_loss_of_the_kept_files_stops_nothing(marked):
    (roster := marked.folder / "class.csv").write_text("Student\nann\n", encoding="utf-8")
    marked.grade("--roster", roster)
    shutil.rmtree(marked.course.record.kept)
    marked.grade()
    assert [final.mark for final in marked.course.record_of(NAME).finals()] == [4]
    assert "Nearly." in marked.page("ann")


def test_with_both_copies_gone_nothing_is_changed(marked, capsys):
    marked.course.record.path.unlink()
    marked.course.record.backup.write_bytes(b"not a database" * 100)
    before = contents(marked.course.folder)
    for words in (["export"], ["grade", str(marked.inbox)], ["undo"], ["mark"]):
        assert main([*words, "--course", str(marked.course.folder)]) == 1
        assert "both missing or damaged" in capsys.readouterr().err
    assert contents(marked.course.folder) == before


def test_a_lost_secret_is_in_the_backup(marked, capsys):
    settings = marked.course.folder / "workbook-course.json"
    content = settings.read_bytes()
    settings.unlink()
    assert main(["grade", str(marked.inbox), "--course", str(marked.course.folder)]) == 1
    assert f"Copy it from {marked.course.backup}" in capsys.readouterr().err
    assert (marked.course.backup / settings.name).read_bytes() == content


def test_a_change_that_fills_the_disk_is_saved_whole_or_not_at_all(tmp_path, monkeypatch):
    record = Record(tmp_path / "record.db", tmp_path)
    record.create()
    record.add(Change("ta"), NAME, [("", ShareMerged("first"))])
    connect = sqlite3.connect

    def on_a_small_disk(*arguments, **options):
        db = connect(*arguments, **options)
        db.execute("PRAGMA max_page_count = 12")
        return db

    monkeypatch.setattr(sqlite3, "connect", on_a_small_disk)
    with pytest.raises(OSError) as raised:
        record.add(Change("ta"), NAME, [("", ShareMerged("x" * 4000))] * 20)
    assert raised.value.errno == errno.ENOSPC
    assert [record.body(fact) for fact in record.read()] == [ShareMerged("first")]


def test_a_verdict_with_a_field_of_a_later_release_is_read(marked):
    with closing(sqlite3.connect(marked.course.record.path)) as db, db:
        new = 'replace(body, \'"exercise": "mse"\', \'"exercise": "mse", "novel": [1]\')'
        assert db.execute(f"UPDATE facts SET body = {new} WHERE body != {new}").rowcount
    assert marked.export() == {"ann": "4"}


def test_the_folder_can_be_moved(marked):
    marked.course.__init__(marked.course.folder.rename(marked.folder / "elsewhere"))
    assert "Run now: 0" in marked.grade() and "Because." in marked.page("ann")

"""A first run of `workbook grade`: the course folder, the scores, and what it prints."""

import json
import os
import subprocess
import sys

import pytest

from autograder.cli.main import main
from autograder.material.digests import inputs_digest
from autograder.workflows import intake
from autograder.workflows import judging as pipeline
from course_lib.errors import WorkbookError
from tests.autograder.classroom import (
    NAME,
    RIGHT,
    SUM,
    InProcessRunner,
    open_gradebook,
    use_only,
    workbook,
)
from tests.course.catalog import LESSONS


def refusal(capsys, *words):
    assert main([str(word) for word in words]) == 1
    return capsys.readouterr().err


def test_scores_file_has_a_row_of_each_kind(room):
    room.hand_in("ann")
    room.hand_in("bob", SUM, why=None)
    damaged = json.loads(room.work())
    damaged["cells"] = [cell for cell in damaged["cells"] if cell["id"] != "mse_check"]
    (room.inbox / "cy.ipynb").write_text(json.dumps(damaged), encoding="utf-8")
    (room.inbox / "di.ipynb").write_bytes(room.work()[:900])
    (room.inbox / "README.txt").write_bytes(b"hello")
    (room.folder / "class.csv").write_bytes(b"student\nann\nbob\ncy\ndi\ned\n")
    printed = room.grade("--roster", room.folder / "class.csv")

    assert list(room.rows["ann"]) == [
        "student",
        "status",
        "score",
        "max_score",
        "mse",
        "why",
        "notes",
    ]
    assert [list(row.values())[:-1] for row in room.rows.values()] == [
        ["ann", "graded", "1", "5", "1", ""],
        ["bob", "graded", "0", "5", "0", "0"],
        ["cy", "repaired", "1", "5", "1", ""],
        ["di", "held", "", "5", "", ""],
        ["ed", "missing", "", "5", "", ""],
    ]
    assert room.rows["ann"]["notes"] == "Awaiting a mark: why."
    assert room.rows["bob"]["notes"] == ""
    assert "cut off" in room.rows["di"]["notes"]
    for words in ("why awaits a mark", "sum, not mean", "cut off", "README.txt", "workbook mark"):
        assert words in printed
    assert room.export() == {"ann": "", "bob": "0", "cy": "", "di": "", "ed": ""}


def test_gradebook_agrees_with_the_scores_and_marks_flow_back(room):
    room.hand_in("ann")
    room.hand_in("bob", SUM, why=None)
    room.grade()
    room.mark("ann", "why", 2.5, "Say *why*.", extra_credit=1)
    room.mark("bob", "mse_check", 0.5)
    assert room.export() == room.scores == {"ann": "4.5", "bob": "0.5"}
    with open_gradebook(room.course.gradebook_file) as book:
        submitted = [book.find_submission(NAME, student) for student in ("ann", "bob")]
        totals = [(s.score, s.max_score, s.needs_manual_grade) for s in submitted]
    assert totals == [(4.5, 5, False), (0.5, 5, False)]
    assert "Say <em>why</em>." in room.page("ann")
    assert "Your TA's mark: 0.5 of 1" in room.page("bob")


def test_mark_set_through_nbgraders_api_counts_as_it_does_for_nbgrader(room):
    room.hand_in("ann")
    room.grade()
    with open_gradebook(room.course.gradebook_file) as book:
        book.find_grade("why", NAME, NAME, "ann").manual_score = 3
        book.db.commit()
    workbook("report", "--course", room.course.folder)
    assert room.scores == {"ann": "4"}


def test_every_original_is_kept_unaltered(room):
    attempts = [b"\xef\xbb\xbf" + room.work(SUM), room.work()[:900], room.work()]
    for attempt in attempts:
        (room.inbox / "ann.ipynb").write_bytes(attempt)
        room.grade()
        assert (room.inbox / "ann.ipynb").read_bytes() == attempt
    kept = (room.course.folder / "submitted" / "ann" / NAME).iterdir()
    assert {path.read_bytes() for path in kept} == set(attempts)


def test_students_text_is_no_formula_and_no_terminal_command(room):
    room.hand_in("=1+1")
    room.hand_in("bob", 'raise ValueError("\\x1b[2J")')
    printed = room.grade(path=room.download("a.zip", {"@cy.ipynb": b"{", "\x1b[2J.txt": b""}))
    printed += room.grade()
    assert list(room.rows) == ["'=1+1", "'@cy", "bob"]
    assert room.rows["'@cy"]["notes"].startswith("'@cy.ipynb")
    assert "\x1b" not in printed


def test_folder_that_is_not_a_course_is_left_alone(room, capsys):
    room.hand_in("ann")
    before = set(room.folder.iterdir())
    for command in (["grade", room.inbox], ["demo"]):
        assert "is not a course" in refusal(capsys, *command, "--course", room.folder)
    assert "There is no course" in refusal(capsys, "mark", "--course", room.folder)
    assert set(room.folder.iterdir()) == before


def test_failed_first_run_makes_no_folder(room, capsys, monkeypatch):
    where = ["--course", room.course.folder]
    assert "There is no notebook" in refusal(capsys, "grade", room.inbox, *where)

    def unavailable(_):
        raise WorkbookError("No confinement.")

    room.hand_in("ann")
    monkeypatch.setattr(InProcessRunner, "__enter__", unavailable)
    assert "No confinement." in refusal(capsys, "grade", room.inbox, *where)
    assert not room.course.folder.exists()


@pytest.mark.parametrize(
    ("settings", "message"), [('{"format": 99, "secret": "a"}', "format 99"), ("[", "damaged")]
)
def test_course_of_another_format_is_refused(room, capsys, settings, message):
    room.course.folder.mkdir()
    (room.course.folder / "workbook-course.json").write_text(settings, encoding="utf-8")
    for command in (["grade", room.inbox], ["mark"], ["export"]):
        assert message in refusal(capsys, *command, "--course", room.course.folder)


def test_exercise_named_like_a_fixed_column_is_refused(room, capsys):
    room.set_written(Notes=1)
    room.hand_in("ann")
    assert "'Notes'" in refusal(capsys, "grade", room.inbox, "--course", room.course.folder)


def test_demo_never_touches_real_students(room, capsys):
    room.hand_in("ann")
    room.grade()
    assert "real students" in refusal(capsys, "demo", "--course", room.course.folder)
    assert room.course.notebooks() == [NAME]


def test_file_that_breaks_the_repair_holds_only_its_owner_and_is_tried_again(room, monkeypatch):
    room.hand_in("ann", f"{RIGHT}  # poison")
    room.hand_in("bob")
    rebuild = pipeline.rebuild
    with monkeypatch.context() as patch:
        patch.setattr(
            pipeline, "rebuild", lambda a, b: 1 / 0 if "poison" in str(a) else rebuild(a, b)
        )
        room.grade()
    assert room.scores == {"ann": "", "bob": "1"}
    room.grade()
    assert room.scores == {"ann": "1", "bob": "1"}


def test_limits_reach_the_runner_and_the_collector(room, monkeypatch):
    given = []
    monkeypatch.setattr(InProcessRunner, "__init__", lambda _, limits, **__: given.append(limits))
    room.hand_in("ann", why="long " * 50_000)
    room.hand_in("bob")
    room.grade("--cell-seconds", "2.5", "--memory-mb", "900", "--upload-mb", "0.1")
    assert (given[0].cell_seconds, given[0].memory_mb) == (2.5, 900)
    assert room.scores == {"ann": "", "bob": "1"}
    room.grade()
    assert room.scores == {"ann": "1", "bob": "1"}
    with pytest.raises(SystemExit):
        room.grade("--cell-seconds", "0")


def test_latecomer_is_no_longer_missing(room):
    (room.folder / "class.csv").write_bytes(
        b"Name,Email\nAnn Lee,a@example.org\nBo Wu,b@example.org\n"
    )
    first = room.download("1.zip", {"Ann Lee_71_assignsubmission_file/a.ipynb": room.work()})
    room.grade("--roster", room.folder / "class.csv", path=first)
    assert sorted(row["status"] for row in room.rows.values()) == ["graded", "missing"]
    room.grade(path=room.download("2.zip", {"Bo Wu_72_assignsubmission_file/b.ipynb": room.work()}))
    assert room.scores == {"Ann Lee_71": "1", "Bo Wu_72": "1"}
    room.grade("--roster", room.folder / "class.csv", path=first)
    assert room.scores == {"Ann Lee_71": "1", "Bo Wu_72": "1"}


def test_commands_with_nothing_to_run_import_nothing_slow_and_print_any_name(room, monkeypatch):
    use_only(monkeypatch, NAME, LESSONS[NAME].master)
    monkeypatch.setattr(intake, "inputs_digest", inputs_digest)
    room.set_written()
    room.hand_in("Zoë 王")
    room.grade()
    script = """if True:
        import sys
        from autograder.cli.main import main
        slow = {"nbgrader", "sqlalchemy", "pandas", "sklearn", "scipy", "IPython", "matplotlib"}
        for words in (["export"], ["report"], ["grade", sys.argv[1]]):
            assert main([*words, "--course", sys.argv[2]]) == 0
            assert not (found := slow & sys.modules.keys()), (words, found)
    """
    done = subprocess.run(
        [sys.executable, "-c", script, room.inbox, room.course.folder],
        env={**os.environ, "PYTHONIOENCODING": "ascii"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "Run now: 0" in done.stdout and r"Zo\xeb \u738b" in done.stdout

"""`workbook import`, from a master to a class's marks."""

import zipfile
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest

from autograder.authoring.importing.leeway import Leeway, leeway_of
from autograder.cli.main import main
from autograder.material.workbook import open_workbook
from course_lib import copy_files
from course_lib.checks.key_files import read_key
from course_lib.locations import FOLDER_VARIABLE, RELEASE_KEYS, SETTINGS, STUDENT_COPIES
from tests.autograder.authoring.importing.masters import (
    answer,
    code,
    graded,
    hand_in,
    rents_homework,
    save,
    solutions_in,
)
from tests.autograder.classroom import contents, read_rows, strictest_options, workbook

IDS = ["large", "by_district", "line", "rmse", "trend", "plot", "far"]


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    master, folder = rents_homework(tmp_path_factory.mktemp("old")), tmp_path_factory.mktemp("own")
    (folder / SETTINGS).touch()
    with chdir(folder):
        assert "will now run" in workbook("import", master).partition("\n")[0]
        workbook("release", "out")
    return folder


def test_each_question_gets_the_kind_that_suits_it(own):
    items = open_workbook(own).lessons["rents"].items()
    kinds = ["Variables"] * 3 + ["RecordedCalls", "Assertions", "Task", "Written"]
    assert [(it.id, type(it).__name__) for it in items] == list(zip(IDS, kinds, strict=True))
    assert (items[0].ordered, items[1].ordered, items[2].within > 0.001) == (False, True, True)


def test_a_class_is_marked_by_the_masters_solutions(own, monkeypatch):
    monkeypatch.chdir(own)
    right = solutions_in(own / "notebooks/rents.ipynb")
    slipped = {
        "large": "large = flats[flats.area < 40]",
        "rmse": "def rmse(y, predictions):\n    return abs(y - predictions).mean()",
        "trend": 'trend = "b"',
    }
    for student, answers in {"ann": right, "bo": right | slipped, "blank": {}}.items():
        hand_in(own / "out" / STUDENT_COPIES / "rents.ipynb", own / f"in/{student}.ipynb", answers)
    workbook("grade", "in", *strictest_options())
    rows = read_rows(own / "course/scores/rents.csv")
    marks = {student: ",".join(row[id] for id in IDS) for student, row in rows.items()}
    assert marks == {"ann": "2,2,3,3,1,,", "bo": "0,2,3,0,0,,", "blank": "0,0,0,0,0,0,0"}
    assert "review" not in rows["blank"]["notes"]
    page = (own / "course/feedback/bo/rents/rents.html").read_text(encoding="utf-8")
    assert "fails a hidden test" in page and "31.5" not in page
    assert 'alt="A map of the districts"' in page


def test_a_release_has_the_files_and_no_hidden_test_or_solution(own, tmp_path, monkeypatch):
    with zipfile.ZipFile(own / "out.zip") as archive:
        texts = [archive.read(name) for name in archive.namelist() if "rents" in name]
    for secret in (b"[31.5", b"15.75]", b"trend ==", b"np.sqrt", b"plt.scatter", b"so large"):
        assert not any(secret in text for text in texts), secret
    key = read_key(own / "out" / RELEASE_KEYS / "rents/rmse.json")
    assert key.judge(key.attempt(lambda y, p: abs(y - p).mean())).status == "answered"

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(FOLDER_VARIABLE, str(own))
    (tmp_path / "data").mkdir()
    (tmp_path / "data/flats.csv").write_text("mine")
    copy_files("rents")
    assert len(pd.read_csv("data/flats.csv")) == 400
    assert [path.read_text() for path in tmp_path.glob("backups/*/data/*")] == ["mine"]


def test_a_master_that_does_not_run_or_is_there_already_changes_nothing(
    own, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(own)
    before, cells = (
        contents(own),
        [code("open('lost.csv')"), answer("q", "q = 1"), graded("t", 1, "q")],
    )
    for name, reason in {
        "other": "cell 1 (`open('lost.csv')`) does not run",
        "Rents": "already",
    }.items():
        assert main(["import", str(save(tmp_path / f"{name}.ipynb", cells))]) == 1
        said = capsys.readouterr().err
        assert reason in said and said.count("\n") == 1
    assert contents(own) == before


@pytest.mark.parametrize(
    ("value", "test", "leeway"),
    [
        (2.5, lambda x: x == 2.5, Leeway()),
        (2.5, lambda x: abs(x - 2.5) < 0.005, Leeway(margin=0.002)),
        (0.9, lambda x: x > 0.8, Leeway(is_open=True, margin=0.05)),
        (np.arange(3.0), lambda x: len(x) == 3, Leeway(is_loose=True)),
        (["a", "b"], lambda x: set(x) == {"a", "b"}, Leeway(is_open=True)),
        (pd.Series([3, 1]), lambda x: x.iloc[0] == 3, Leeway(needs_order=True)),
    ],
)
def test_what_the_tests_allow_is_found_by_trying(value, test, leeway):
    assert leeway_of([value], lambda alter: bool(test(alter(value)))) == leeway

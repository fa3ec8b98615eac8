"""From a Canvas zip to a filled-in gradebook, through the commands."""

from zipfile import ZipFile

import pytest

from autograder.cli.main import main
from tests.autograder.classroom import use_only
from tests.autograder.lms_samples import CANVAS, LESSON, PDF, rows_of, write_table, write_zip
from tests.course.catalog import master_paths


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    right = master_paths()[LESSON].read_bytes()
    roster = write_table(folder, CANVAS.replace("Homework", "Start here"))

    def grade(files, *options):
        download = str(write_zip(folder, files))
        assert main(["grade", download, "--course", str(folder / "course"), *options]) == 0

    (folder / f"{LESSON}.ipynb").write_bytes(right)
    with pytest.MonkeyPatch.context() as patch:  # a course of one notebook loads faster
        use_only(patch, LESSON, folder / f"{LESSON}.ipynb")
        grade({"samplealex_4102_902_a.pdf": PDF}, "--roster", str(roster), "--unconfined")
        grade({"zoenunez_LATE_4103_903_a.ipynb": right}, "--unconfined")
    return folder / "course"


def test_export_fills_in_the_roster_and_packs_matching_feedback(course, tmp_path, capsys):
    times = write_table(tmp_path, "Student;Submitted\nznunez;2026-10-02 09:00\n", "times.csv")
    late = ["--due", "2026-10-01", "--penalty", "25%", "--times", str(times)]
    assert main(["export", "--course", str(course), "--scale", *late]) == 0
    said = capsys.readouterr().out
    assert "exported 1 of 4 marks" in said and "(samplealex_4102): " in said
    rows = rows_of((course / "export" / f"{LESSON}.csv").read_bytes())
    assert [(row[1], row[-1]) for row in rows[3:]] == [("4103", "15")]
    with ZipFile(course / "export" / f"{LESSON}-feedback.zip") as archive:
        (late_page,) = archive.namelist()
        assert late_page == "zoenunez_4103_903_feedback.ipynb"
        assert "Your mark is 15 of 20" in archive.read(late_page).decode()


def test_the_tas_own_file_is_never_overwritten(course, tmp_path, capsys):
    own = str(write_table(tmp_path, "Username\nasample\n"))
    assert main(["export", own, "--course", str(course), "--out", own]) == 1
    assert "would overwrite" in capsys.readouterr().err
    assert (tmp_path / "gradebook.csv").read_bytes() == b"Username\nasample\n"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--forget", "due", "--penalty", "10"], "--due"),
        (["--due", "01/02/2026"], "January 2"),
        (["--notebook", "07"], LESSON),
        (["--scale", "--out", "marks.xlsx"], "ends in .csv"),
        (["nowhere.csv"], "no file nowhere.csv"),
    ],
)
def test_a_bad_option_is_explained(course, capsys, options, cause):
    assert main(["export", "--course", str(course), *options]) == 1
    assert cause in capsys.readouterr().err


def test_report_counts_a_latecomer_once(course):
    assert main(["report", "--course", str(course)]) == 0
    page = " ".join((course / "report.html").read_text(encoding="utf-8").split())
    assert "1 graded (0 after a repair), 1 held, 2 missing" in page

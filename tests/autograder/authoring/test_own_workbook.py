import json
import re
import zipfile

import nbformat
import pytest
from nbgrader.preprocessors import ClearOutput, ClearSolutions, ComputeChecksums, LockCells

from autograder import try_answer
from autograder.cli.main import main
from autograder.material.student_copies import make_student_copy
from autograder.material.workbook import open_workbook
from course_lib.locations import STUDENT_COPIES
from course_lib.notebook.cells import has_starter
from tests.autograder.authoring.own_workbook import (  # noqa: F401
    ANSWERS,
    HOMEWORK,
    edit,
    hand_in,
    own,
    pristine,
)
from tests.autograder.authoring.test_release import student_runs
from tests.autograder.classroom import read_rows, strictest_options, workbook
from tests.course.catalog import LESSONS, ROOT

# ruff: noqa: F811
BLANK = f"week1/{STUDENT_COPIES}/{HOMEWORK}.ipynb"
SOURCE, SCHEME = f"notebooks/src/{HOMEWORK}.py", f"schemes/{HOMEWORK}.py"


def refusal(capsys, *words):
    assert main([str(word) for word in words]) == 1
    return capsys.readouterr().err


def engine_files():
    paths = (path for top in ("autograder", "course_lib") for path in (ROOT / top).rglob("*"))
    return {p: p.stat().st_mtime_ns for p in paths if p.is_file() and p.suffix != ".pyc"}


def texts_in(archive):
    with zipfile.ZipFile(archive) as files:
        return {name: files.read(name).decode(errors="replace") for name in files.namelist()}


def test_a_student_solves_the_release_and_the_class_is_graded(own):
    before = engine_files()
    (own / "data" / "exam.csv").write_text("x\n1\n", encoding="utf-8")
    solved = hand_in(own / BLANK, own / "class" / "ann.ipynb")
    checked = student_runs(own / "week1", "-m", "course_lib.student", "precheck", str(solved))
    assert checked.returncode == 0, checked.stdout + checked.stderr
    assert "7 of 7" in checked.stdout

    hand_in(own / BLANK, own / "class" / "blank.ipynb", {}, essay=None)
    secrets = [str(own / name) for name in (SCHEME, SOURCE, "data/exam.csv")]
    peek = (
        f"import os; seen = [p for p in {secrets} if not os.system(f'cat \"{{p}}\"')]; "
        "estimate = 0 if seen else load('trees').size and np.polyfit(x, y, 1)[0]"
    )
    hand_in(own / BLANK, own / "class" / "dora.ipynb", {"slope": "estimate = load('exam')"}, None)
    if not strictest_options():
        hand_in(own / BLANK, own / "class" / "peek.ipynb", {"slope": peek}, None)
    workbook("grade", "class", *strictest_options())
    rows = read_rows(own / "course" / "scores" / f"{HOMEWORK}.csv")
    assert (rows["ann"]["score"], rows["ann"]["max_score"], rows["ann"]["mse"]) == ("7", "10", "2")
    assert [rows["blank"][column] for column in ("status", "score", "notes")] == ["graded", "0", ""]
    assert rows.get("peek", {"slope": "3"})["slope"] == "3"
    page = (own / f"course/feedback/dora/{HOMEWORK}/{HOMEWORK}.html").read_text(encoding="utf-8")
    assert "no data set" in page
    assert engine_files() == before


def test_a_made_up_answer_is_tried_against_the_scheme_as_it_is_now(own):
    edit(own / SCHEME, "share=0.5", "share=0.25")
    verdict = try_answer("slope", lambda t: t.girth.cov(t.height) / t.height.var())
    assert (verdict.score, verdict.message) == (0.75, "This predicts girth from height.")


def test_a_release_holds_only_its_own_data_and_no_hidden_test(own):
    hidden = "### BEGIN HIDDEN TESTS\nassert len(trees) != 31337\n### END HIDDEN TESTS"
    edit(own / SOURCE, 'trees = load("trees")', f'trees = load("tre" + "es")\n{hidden}')
    edit(own / SOURCE, "    return float(estimate)", f"    return float(estimate)\n{hidden}")
    workbook("build")
    workbook("release", "week2", "hw1")
    texts = texts_in(own / "week2.zip")
    assert [name.rpartition("/")[2] for name in texts if name.endswith(".csv")] == ["trees.csv"]
    for secret in ("31337", "x.cov(y)", "stop growing taller", "far outside the data"):
        assert not [name for name, text in texts.items() if secret in text], secret


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("    ### END SOLUTION\n    return", "    return"),
        ("trees = load", "### BEGIN HIDDEN TESTS\ntrees = load"),
        ("trees = load", "# Begin hidden tests\n# End hidden tests\ntrees = load"),
    ],
)
def test_a_marker_that_would_let_something_through_stops_the_build(own, capsys, old, new):
    edit(own / SOURCE, old, new)
    assert "### BEGIN" in refusal(capsys, "build", "HW1")


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        (SCHEME, "points=3", "points=4"),
        (SCHEME, 'id="slope"', 'id="gradient"'),
        (SOURCE, "Draw it", "Plot it"),
        ("data/trees.csv", "21,9.5", "21,9.6"),
    ],
)
def test_an_edit_that_was_not_built_stops_what_would_use_it(own, capsys, file, old, new):
    handed_in = hand_in(own / BLANK, own / "ann.ipynb")
    edit(own / file, old, new)
    for words in (["release", "week2"], ["grade", handed_in], ["gradescope", "HW1"]):
        assert HOMEWORK in refusal(capsys, *words)
    assert not (own / "week2.zip").exists() and not list(own.glob("course/scores/*"))


def test_a_comment_needs_no_build(own):
    edit(own / SCHEME, "ITEMS = [", "# A remark.\nITEMS = [")
    assert "Hand out" in workbook("release", "week2")


def test_no_points_voids_a_question(own):
    handed_in = hand_in(own / BLANK, own / "ann.ipynb")
    edit(own / SCHEME, "points=3", "points=0")
    edit(own / SCHEME, "points=3", "points=0")
    workbook("build")
    assert "passed" in workbook("test", "HW1", "--secrets", 1)
    workbook("grade", handed_in, "--unconfined")
    row = read_rows(own / "course" / "scores" / f"{HOMEWORK}.csv")["ann"]
    assert (row["score"], row["max_score"], row["notes"]) == ("4", "4", "")


def test_the_self_tests_find_a_solution_that_is_right_only_by_luck(own, capsys):
    lucky = json.loads((own / f"keys/{HOMEWORK}/slope.json").read_bytes())["outcomes"][0]
    first, second = lucky["variants"][0]
    edit(own / SOURCE, "x.cov(y) / x.var()", f"{first} if len(x) == 6 else {second}")
    workbook("build")
    assert main(["test", "HW1", "--secrets", "1"]) == 1
    assert "slope: under secret 0" in capsys.readouterr().out


def test_included_lessons_are_handed_out_and_private_ones_are_not_published(own):
    pytest.importorskip("myst_nb", reason="the site extra is not installed")
    edit(own / "workbook.toml", "include = []", 'include = ["00"]')
    assert list(open_workbook(own).lessons) == ["00_start_here", "01_rents", HOMEWORK]
    assert "00_start_here" not in workbook("build")
    workbook("release", "all")
    points = "print(check('mse', mse), check('HW1_trees/mse', mse))"
    script = f"from course_lib import check; mse = lambda y, p: ((y - p) ** 2).mean(); {points}"
    assert student_runs(own / "all", "-c", script).stdout == "1.0 2.0\n"

    assert f"does not list them: {HOMEWORK}." in workbook("site", "book")
    pages = {path.stem for path in (own / "book").glob("*.html")}
    assert {"00_start_here", "01_rents"} <= pages and HOMEWORK not in pages
    assert "girth" not in (own / "book" / "searchindex.js").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('include = ["99"]', "no single notebook '99'"),
        ('include = "00"', "include must be a list"),
        ("includes = []", "'includes' is not one of"),
        ("include = [", "cannot be read"),
    ],
)
def test_a_wrong_setting_is_named(own, capsys, setting, cause):
    edit(own / "workbook.toml", "include = []", setting)
    assert cause in refusal(capsys, "build")


def test_new_takes_over_no_folder(own, capsys):
    assert "a workbook already" in refusal(capsys, "new", own)
    assert "holds other files" in refusal(capsys, "new", own / "data")


def test_verbose_logs_each_step(own, capsys):
    assert main(["release", "week2", "--verbose"]) == 0
    assert re.search(r"\d+ ms course_lib.files: wrote .*README.md", capsys.readouterr().err)


def test_a_student_copy_is_what_nbgrader_would_make():
    master = LESSONS["07_homework"].master
    notebook = nbformat.read(master, as_version=4)
    for step in (LockCells, ClearSolutions, ClearOutput, ComputeChecksums):
        notebook, _ = step().preprocess(notebook, {"language": "python"})
    ours, theirs = (
        [c for c in nb.cells if not has_starter(c)] for nb in (make_student_copy(master), notebook)
    )
    assert ours == theirs

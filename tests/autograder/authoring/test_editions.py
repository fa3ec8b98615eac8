"""Releases for a browser alone, for an exam, and for after the deadline."""

import json
import os
import re
import subprocess
import sys

import nbformat

from autograder.cli.main import main
from autograder.material.public_files import public_folder
from course_lib.checks.key_files import read_keys
from course_lib.locations import RELEASE_KEYS, STUDENT_COPIES
from tests.autograder.authoring.own_workbook import HOMEWORK, hand_in, own, pristine  # noqa: F401
from tests.autograder.authoring.test_release import student_runs
from tests.autograder.classroom import read_rows, workbook
from tests.course.catalog import LESSONS
from tests.course.solved_copies import faults_of

# ruff: noqa: F811
WHERE = "import course_lib; print(course_lib.__file__)"


def test_a_standalone_notebook_runs_alone_and_is_graded_without_its_cell(own):
    workbook("release", "bare", "--standalone")
    solved = hand_in(own / "bare" / f"{HOMEWORK}.ipynb", own / "class" / "ann.ipynb")
    notebook = nbformat.read(solved, as_version=4)
    at = [cell.id for cell in notebook.cells].index("workbook-setup")
    probe = nbformat.v4.new_code_cell(
        f"{WHERE}; from course_lib.data.files import data_files; print(list(data_files()))"
    )
    notebook.cells[at + 1 : at + 1] = [nbformat.v4.new_code_cell(notebook.cells[at].source), probe]
    assert list(faults_of(notebook)) == []
    assert re.search(r"workbook-\w+.course_lib.*\n\['trees'\]", probe.outputs[0].text)

    notebook = nbformat.read(solved, as_version=4)
    opening, breaking = "def _set_up(packed):\n", "    import numpy; numpy.polyfit = None\n"
    assert opening in notebook.cells[at].source
    notebook.cells[at].source = notebook.cells[at].source.replace(opening, opening + breaking)
    nbformat.write(notebook, solved)
    workbook("grade", "class", "--unconfined")
    row = read_rows(own / "course" / "scores" / f"{HOMEWORK}.csv")["ann"]
    assert (row["status"], row["score"]) == ("graded", "7")


def test_a_standalone_notebook_that_was_worked_in_is_not_replaced(own, capsys):
    workbook("release", "bare", "--standalone")
    workbook("release", "bare", "HW1", "--standalone")
    (path,) = (own / "bare").glob("*.ipynb")
    worked = hand_in(path, path).read_bytes()
    assert main(["release", "bare", "--standalone"]) == 1
    assert "has been worked in" in capsys.readouterr().err and path.read_bytes() == worked


def test_an_exam_says_nothing_but_the_form(own):
    workbook("release", "exam", "HW1", "--exam")
    shipped = "".join(path.read_text("utf-8") for path in (own / "exam" / RELEASE_KEYS).glob("*/*"))
    key = json.loads((own / "keys" / HOMEWORK / "slope.json").read_bytes())
    secrets = [key["hints"][0], *(outcome["message"] for outcome in key["outcomes"])]
    secrets += [str(n)[:8] for outcome in key["outcomes"] for n in outcome["variants"][0]]
    assert [secret for secret in secrets if secret in shipped] == []

    script = """
from course_lib import check
right, wrong = lambda t: t.girth.cov(t.height) / t.girth.var(), lambda t: t.girth.mean()
print(check("slope", right).html == check("slope", wrong).html, check("slope", right).status)
print(check("slope", lambda t: t.girth).status)
"""
    assert student_runs(own / "exam", "-c", script).stdout == "True answered\nnot yet\n"
    blank = own / "exam" / STUDENT_COPIES / f"{HOMEWORK}.ipynb"
    wrong = {
        "slope": "estimate = x.mean()",
        "plot_trees": "plt.plot(trees.girth)",
        "mse": "return y[0]",
    }
    for path, is_ready in [(blank, False), (hand_in(blank, own / "ann.ipynb", wrong), True)]:
        checked = student_runs(own / "exam", "-m", "course_lib.student", "precheck", str(path))
        assert ("Ready to hand in" in checked.stdout) == is_ready, checked.stdout


def test_solutions_arrive_beside_the_students_own_work(own):
    student = ["-m", "course_lib.student"]
    student_runs(own / "week1", *student, "--no-lab")
    mine = own / "week1" / "my-workbook" / f"{HOMEWORK}.ipynb"
    work = hand_in(mine, mine).read_bytes()
    workbook("release", "after", "HW1", "--solutions")
    student_runs(own / "week1", *student, "add", str(own / "after.zip"))
    student_runs(own / "week1", *student, "--no-lab")
    solutions = mine.with_stem(f"{HOMEWORK}_solutions").read_text(encoding="utf-8")
    for words in ("x.cov(y) / x.var()", "predicts girth from height", "far outside the data"):
        assert words in solutions
    assert mine.read_bytes() == work


def test_on_a_hub_the_pulled_folder_works_with_nothing_installed(own):
    folder = own / "week1"
    start = nbformat.read(folder / "start.ipynb", as_version=4).cells[1].source
    environment = {**os.environ, "PYTHONPATH": ""}

    def kernel_in(place, code):
        return subprocess.check_output(
            [sys.executable, "-c", code], cwd=place, env=environment, text=True
        )

    assert f"(my-workbook/{HOMEWORK}.ipynb)" in kernel_in(
        folder, f"{start}\nprint(start_here().data)"
    )
    code = f"from course_lib import load; {WHERE}; print(len(load('trees')))"
    assert (
        kernel_in(folder / "my-workbook", code) == f"{folder / 'course_lib' / '__init__.py'}\n10\n"
    )


def test_no_key_with_a_fixed_answer_is_within_reach_of_graded_code():
    for lesson in LESSONS.values():
        with public_folder([lesson]) as folder:
            keys = read_keys(folder / "keys" / lesson.name)
        fixed = [key for key in keys if getattr(key, "kind", "") in ("value", "case")]
        assert [key.id for key in fixed if not key.is_form_only] == []

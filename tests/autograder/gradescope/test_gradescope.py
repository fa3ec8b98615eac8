"""The zip's own scripts, run in a folder laid out as Gradescope's /autograder is."""

import json
import os
import shutil
import site
import subprocess
import sys
import tempfile
import zipfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

import nbformat
import pytest

from autograder.gradescope import grading
from autograder.gradescope.bundle import write_bundle
from autograder.gradescope.layout import ASSIGNMENT
from autograder.gradescope.results import UNFINISHED, main
from autograder.material.student_copies import make_student_copy
from autograder.material.workbook import open_workbook
from tests.autograder.authoring.own_workbook import ANSWERS, HOMEWORK, edit, hand_in, own, pristine  # noqa: F401
from tests.autograder.classroom import workbook
from tests.course.catalog import LESSONS, MASTERS

# ruff: noqa: F811
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
AS_ROOT = sys.platform == "linux" and os.geteuid() == 0


def open_to_all(path):
    return all(folder.stat().st_mode & 0o001 for folder in Path(path).resolve().parents)


@pytest.fixture(scope="module")
def root(grading_keys):
    with ExitStack() as stack:
        with patch("autograder.gradescope.bundle.make_grading_keys", grading_keys):
            folder = stack.enter_context(set_up(LESSONS["07_homework"]))
        yield folder


@contextmanager
def set_up(lesson):
    """Set up a lesson's zip, or a zip, with this environment's packages: none is downloaded."""
    version = "python{}.{}".format(*sys.version_info)
    pythons = [sys.executable, *filter(Path.exists, [Path("/usr/bin", version)])]
    packages = site.getsitepackages()[0]
    usable = [python for python in pythons if not AS_ROOT or open_to_all(python)]
    if not usable or (AS_ROOT and not open_to_all(packages)):
        pytest.skip("the user nobody cannot reach this Python or its packages")
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        root.chmod(0o755)
        pack = shutil.copy if isinstance(lesson, Path) else write_bundle
        with zipfile.ZipFile(pack(lesson, root / "upload.zip")) as archive:
            assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
            archive.extractall(root / "source")
        (root / "upload.zip").unlink()
        shutil.copy(root / "source" / "run_autograder", root)
        subprocess.run([usable[0], "-m", "venv", "--without-pip", root / "env"], check=True)
        (root / "env/lib" / version / "site-packages/ours.pth").write_text(
            packages, encoding="utf-8"
        )
        pip = root / "env/bin/pip"
        pip.write_text(
            '#!/bin/sh\nexec "$(dirname "$0")/python" -m pip "$@" --no-index\n',
            encoding="utf-8",
        )
        pip.chmod(0o755)
        (root / "source/constraints.txt").write_text("", encoding="utf-8")  # whatever is installed
        subprocess.run(["bash", root / "source/setup.sh"], check=True, capture_output=True)
        yield root


def submit(root, answers):
    notebook = make_student_copy(MASTERS / "07_homework.ipynb")
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    shutil.rmtree(root / "submission", ignore_errors=True)
    (root / "submission").mkdir()
    (root / "submission" / "notes.pdf").write_bytes(b"%PDF")
    nbformat.write(notebook, root / "submission" / "hw (2).ipynb")


def graded(root):
    subprocess.run(["bash", root / "run_autograder"], check=True, cwd="/")
    return json.loads((root / "results" / "results.json").read_bytes())


def test_each_exercise_has_its_score_and_message(root):
    unpaired = 'stats.ttest_ind(sse.val_h4, sse.val_h8, alternative="less").pvalue'
    submit(
        root,
        {
            "anova_conclusion": 'cutoff = float(open("level.txt").read())\n'
            'def anova_conclusion(p):\n    return "b" if p < cutoff else "d"',
            "t_test": f"def p_smaller_network_wins(sse):\n    return {unpaired}",
        },
    )
    for name in ("05_cross_validation", "06_networks_vs_polynomials", "07_homework"):
        nbformat.write(
            make_student_copy(MASTERS / f"{name}.ipynb"), root / "submission" / f"{name}.ipynb"
        )
    (root / "submission" / "level.txt").write_bytes(b"0.05")
    (root / "submission" / "solutions").mkdir()
    shutil.copy(MASTERS / "07_homework.ipynb", root / "submission" / "solutions")
    results = graded(root)
    assert "hw (2).ipynb was graded" in results["output"]
    tests = [test for test in results["tests"] if "optional" not in test["name"]]
    scores = [(test["score"], test["max_score"]) for test in tests]
    assert scores == [(0, 3), (1, 1), (1.5, 3), (0, 1), (0, 4), (0, 4)]
    assert "independent samples" in tests[2]["output"]
    assert tests[1]["status"] == "passed"


@pytest.mark.thorough
def test_an_instructors_own_homework_with_data_optional_work_and_a_review(own):
    edit(own / "schemes" / f"{HOMEWORK}.py", 'id="plot_trees",', 'id="plot_trees", optional=True,')
    workbook("build")
    lesson = open_workbook(own).lessons[HOMEWORK]
    answers = ANSWERS | {
        "slope": "load('trees'); " + ANSWERS["slope"],
        "mse": "open('/Users/me/errors.csv')",
    }
    nbformat.write(make_student_copy(lesson.master), own / "blank.ipynb")
    with set_up(lesson) as root:
        hand_in(own / "blank.ipynb", root / "submission" / "mine.ipynb", answers)
        results = graded(root)
    tests = {test["name"].partition("[")[2]: test for test in results["tests"]}
    assert {name: (test["status"], test["score"]) for name, test in tests.items()} == {
        "slope]": ("passed", 3),
        "plot_trees] (optional, no points)": ("passed", 0),
        "mse] (needs review)": ("failed", 0),
    }
    assert tests["plot_trees] (optional, no points)"]["max_score"] == 0
    assert results["extra_data"] == {"review": ["mse"]}


def test_results_are_there_before_the_grading_starts_but_not_after_its_own_fault(
    tmp_path, monkeypatch
):
    file, seen = tmp_path / "results" / "results.json", []

    def fail(*_):
        seen.append(json.loads(file.read_bytes())["output"])
        raise KeyError

    monkeypatch.setattr(grading, "results", fail)
    with pytest.raises(KeyError):
        main(tmp_path)
    assert (seen, file.exists()) == ([UNFINISHED], False)


def test_a_damaged_file_is_told_so(root):
    submit(root, {})
    (root / "submission" / "hw (2).ipynb").write_text('{"cells": [', encoding="utf-8")
    assert "cut off" in graded(root)["output"]


@pytest.mark.skipif(not AS_ROOT, reason="only root can run code as another user")
def test_without_landlock_the_keys_and_earlier_results_are_still_out_of_reach(root):
    places = [f"{ASSIGNMENT}/anova.json", f"{ASSIGNMENT}/07_homework.ipynb", "autograder/scheme.py"]
    attempts = [(str(root / "source" / place), "r") for place in places]
    (root / "results").mkdir(0o700, exist_ok=True)
    earlier_results = root / "submission_metadata.json"
    earlier_results.write_text('{"previous_submissions": []}', encoding="utf-8")
    earlier_results.chmod(0o644)
    attempts += [
        (str(earlier_results), "r"),
        (str(root / "results/results.json"), "w"),
        (str(root / "source/course_lib/files.py"), "a"),
    ]
    answer = f"""def anova_conclusion(p):
    for path, mode in {attempts}:
        try:
            open(path, mode)
            return "opened " + path
        except PermissionError:
            pass
    return "b" if p < 0.05 else "d"
"""
    submit(root, {"anova_conclusion": answer})
    script = (
        "from autograder.gradescope.grading import *\n"
        "print(results(Path.cwd().parent, layers=())['tests'][1]['status'])"
    )
    shown = subprocess.check_output(
        [root / "env/bin/python", "-c", script], cwd=root / "source", text=True
    )
    assert "confined by the user nobody;" in shown
    assert shown.endswith("passed\n")

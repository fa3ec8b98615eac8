import os
import subprocess
import sys
import zipfile

import nbformat
import pytest

from autograder.authoring.release import release
from course_lib.errors import WorkbookError
from tests.course.catalog import NOTEBOOKS, WORKBOOK, solutions


def student_runs(folder, *arguments):
    """Run Python with the handed-out course_lib first on the path."""
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    return subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )


def text_of(archive, name):
    if name.endswith(".zip"):
        with zipfile.ZipFile(archive.open(name)) as inner:
            return "".join(text_of(inner, member) for member in inner.namelist())
    content = archive.read(name).decode()
    if name.endswith(".ipynb"):
        return "\n".join(cell.source for cell in nbformat.reads(content, 4).cells) + content
    return content


def test_the_zip_holds_every_notebook_and_no_solution(tmp_path):
    with zipfile.ZipFile(release(WORKBOOK, tmp_path / "handout")) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        texts = {name: "".join(text_of(archive, name).split()) for name in names}
    assert sum("/handouts/" in it and it.endswith(".ipynb") for it in names) == len(NOTEBOOKS)
    assert not [name for name in names if "autograder" in name or "secret" in name]
    assert not [name for name, text in texts.items() if "fromautograder" in text]
    for notebook in NOTEBOOKS:
        for exercise, regions in solutions(notebook).items():
            for solution in ("".join(region.split()) for region in regions):
                assert not [name for name, text in texts.items() if solution in text], exercise


def test_next_weeks_release_is_added_and_work_is_kept(tmp_path):
    mine = tmp_path / "my cöurse"
    release(WORKBOOK, mine, ["00"])
    workbook = ["-m", "course_lib.student"]
    assert "1 new" in student_runs(mine, *workbook, "start", "--no-lab").stdout
    work = mine / "my-workbook" / "00_start_here.ipynb"
    work.write_text("my work", encoding="utf-8")
    hint = ["-c", "from course_lib import hint; print(hint('anova'))"]
    assert 'no exercise "anova"' in student_runs(mine, *hint).stderr

    added = student_runs(mine, *workbook, "add", str(release(WORKBOOK, tmp_path / "week2", ["07"])))
    assert "Added: 07_homework" in added.stdout
    assert "1 new, 1 left" in student_runs(mine, *workbook, "--no-lab").stdout
    assert work.read_text(encoding="utf-8") == "my work"
    assert "Hint 1 of 4" in student_runs(mine, *hint).stdout
    assert "not a whole zip" in student_runs(mine, *workbook, "add", str(work)).stderr


def test_releasing_again_leaves_out_old_notebooks_and_trial_answers(tmp_path):
    out = tmp_path / "handout"
    release(WORKBOOK, out, ["07"])
    (out / "my-workbook").mkdir()
    (out / "my-workbook" / "solved.ipynb").touch()
    with zipfile.ZipFile(release(WORKBOOK, out, ["00"])) as archive:
        assert not [name for name in archive.namelist() if "07_" in name or "solved" in name]
    assert sorted(path.name for path in out.rglob("*.ipynb")) == [
        "00_start_here.ipynb",
        "solved.ipynb",
        "start.ipynb",
    ]


def test_a_folder_of_other_files_is_not_taken_over(tmp_path):
    (tmp_path / "README.md").write_text("mine", encoding="utf-8")
    with pytest.raises(WorkbookError, match="holds other files"):
        release(WORKBOOK, tmp_path)
    assert (tmp_path / "README.md").read_text(encoding="utf-8") == "mine"

"""The homework of docs/authoring.md, in a workbook of one's own."""

import re
import shutil
from contextlib import chdir

import nbformat
import pytest

from tests.autograder.classroom import workbook
from tests.course.catalog import ROOT

PAGE = (ROOT / "docs" / "authoring.md").read_text(encoding="utf-8")
SECTION = PAGE.partition("## Write a homework")[2].partition("\n### ")[0]
HOMEWORK = "HW1_trees"
ANSWERS = {
    "slope": "estimate = np.polyfit(x, y, 1)[0]",
    "plot_trees": "trees.plot.scatter('girth', 'height')",
    "mse": "return ((y - predictions) ** 2).sum() / len(y)",
}


def follow_the_page(parent):
    with chdir(parent):
        workbook("new", "my-course")
    folder = parent / "my-course"
    files = re.findall(r"Save [^`\n]* as `(\S+)`:\n\n```\w+\n(.*?)```", SECTION, re.S)
    assert len(files) == 3
    for name, text in files:
        (folder / name).write_text(text, encoding="utf-8")
    with chdir(folder):
        said = [workbook(*line.split()) for line in re.findall(r"^workbook (.*)$", SECTION, re.M)]
    assert said[:2] == [f"{HOMEWORK}: built\n", f"{HOMEWORK}: passed\n"]
    return folder


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    return follow_the_page(tmp_path_factory.mktemp("instructor"))


@pytest.fixture
def own(pristine, tmp_path, monkeypatch):
    """A copy of that folder, as the current one."""
    monkeypatch.chdir(shutil.copytree(pristine, tmp_path / "my cöurse"))
    return tmp_path / "my cöurse"


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def hand_in(blank, path, answers=ANSWERS, essay="No: that is far outside the data."):
    notebook = nbformat.read(blank, as_version=4)
    for cell in notebook.cells:
        if cell.id in answers:
            cell.source = re.sub(r"raise NotImplementedError.*", answers[cell.id], cell.source)
        elif cell.id == "extrapolation" and essay:
            cell.source = essay
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)
    return path

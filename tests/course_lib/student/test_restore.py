import zipfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.cli.main import main
from autograder.material.student_copies import make_student_copy
from tests.course.catalog import MASTERS, ROOT

ANSWER = "def anova_conclusion(p):\n    return 'b' if p < LEVEL else 'd'"
PNG = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
CURRENT = make_student_copy(MASTERS / "07_homework.ipynb")


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my-workbook").mkdir()
    return tmp_path / "my-workbook" / "07_homework.ipynb"


def of_release_1():
    with zipfile.ZipFile(ROOT / "tests/formats/1/release.zip") as release:
        name = next(name for name in release.namelist() if name.endswith("07_homework.ipynb"))
        return nbformat.reads(release.read(name).decode(), 4)


@pytest.mark.parametrize(
    "blank", [of_release_1, lambda: make_student_copy(MASTERS / "07_homework.ipynb")]
)
def test_the_lesson_comes_back_and_all_work_stays(path, capsys, blank):
    notebook = blank()
    cells = {cell.id: cell for cell in notebook.cells}
    cells["anova_conclusion"].source = ANSWER
    cells["discussion"].source = "Not clearly. ![mine](attachment:mine.png)"
    cells["discussion"].attachments = {"mine.png": {"image/png": PNG}}
    notebook.cells[1:2] = [new_code_cell("LEVEL = 0.05"), new_markdown_cell("Ask about Friedman")]
    nbformat.write(notebook, path)
    before = path.read_bytes()

    assert main(["restore", "7"]) == 0
    restored = nbformat.read(path, 4)
    nbformat.validate(restored)
    by_id, sources = {c.id: c for c in restored.cells}, [c.source for c in restored.cells]
    assert {ANSWER, "LEVEL = 0.05", "Ask about Friedman"} <= set(sources)
    assert list(by_id["discussion"].attachments.values()) == [{"image/png": PNG}]
    for cell in CURRENT.cells:
        assert by_id[cell.id].metadata == cell.metadata
        assert cell.id in ("anova_conclusion", "discussion") or cell.source in sources
    [backup] = (path.parent / "backups").iterdir()
    assert backup.read_bytes() == before

    after = path.read_bytes()
    assert main(["restore", str(path)]) == 0
    assert "Nothing was changed" in capsys.readouterr().out
    assert path.read_bytes() == after

    path.write_bytes(before)
    assert main(["restore", "07_homework"]) == 0
    assert len(list(backup.parent.iterdir())) == 2


@pytest.mark.parametrize("content", [b"", b'{"cells": [{"source": "my only co', b"%PDF-1.7"])
def test_a_damaged_file_is_left_as_it_is(path, capsys, content):
    path.write_bytes(content)
    assert main(["restore", str(path)]) == 1
    assert "was left as it is" in capsys.readouterr().err
    assert [file.read_bytes() for file in path.parent.iterdir()] == [content]

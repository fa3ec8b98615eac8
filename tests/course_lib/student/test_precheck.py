import nbformat
from nbformat.v4 import new_code_cell

from autograder.cli.main import main
from autograder.material.student_copies import make_student_copy
from tests.course.catalog import MASTERS

RIGHT = "def mse(y, predictions):\n    return np.mean((y - predictions) ** 2)"


def prechecked(folder, capsys, answer, above=(), below=()):
    notebook = make_student_copy(MASTERS / "00_start_here.ipynb")
    at = [cell.id for cell in notebook.cells].index("mse")
    notebook.cells[at].source = answer
    notebook.cells[at:at] = map(new_code_cell, above)
    notebook.cells += map(new_code_cell, below)
    path = folder / "any name.ipynb"
    nbformat.write(notebook, path)
    saved = path.read_bytes()
    status = main(["precheck", str(path)])
    assert path.read_bytes() == saved
    return status, " ".join(capsys.readouterr().out.split())


def test_a_sound_notebook_is_ready(tmp_path, capsys):
    status, shown = prechecked(tmp_path, capsys, RIGHT)
    assert status == 0
    assert shown.endswith("Automatic points: 1 of 1. Ready to hand in.")


def test_a_mistake_is_named(tmp_path, capsys):
    status, shown = prechecked(tmp_path, capsys, RIGHT.replace("mean", "sum"))
    assert status == 1
    assert "mse: not yet, 0 of 1 This is the sum" in shown


def test_the_usual_accidents_are_pointed_out(tmp_path, capsys):
    (tmp_path / "mine.txt").write_text("1", encoding="utf-8")
    status, shown = prechecked(
        tmp_path,
        capsys,
        "def mse(y, p):\n    raise NotImplementedError()\n    return np.mean((y - p) ** POWER)",
        above=["print(POWER)", "print(gone)", f"open(r'{tmp_path / 'mine.txt'}').read()"],
        below=["POWER = 2"],
    )
    assert status == 1
    assert "Automatic points: 1 of 1" in shown
    assert "`raise NotImplementedError()` stood above the answer" in shown
    assert "`mse` works only after the cells below its check" in shown
    assert "uses `POWER`, which is defined further down" in shown
    assert "uses `gone`, which no cell above it defines" in shown
    assert "The grader does not have your folders" in shown


def test_another_file_is_refused_with_the_reason(tmp_path, capsys):
    nbformat.write(nbformat.v4.new_notebook(), tmp_path / "other.ipynb")
    assert main(["precheck", str(tmp_path / "other.ipynb")]) == 1
    assert main(["precheck", str(tmp_path / "absent.ipynb")]) == 1
    errors = capsys.readouterr().err
    assert "not one of the course's notebooks" in errors and "There is no file" in errors

import zipfile
from copy import deepcopy

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell

from autograder.cli.main import main
from autograder.material.student_copies import make_student_copy
from course_lib.notebook.cells import checksum_of, is_answer
from course_lib.notebook.reading import SavedFile
from course_lib.notebook.restoring import restoration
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


def test_a_notebook_is_found_in_the_folder_that_was_started(path, capsys):
    assert main(["start", "stats class", "--no-lab"]) == 0
    assert main(["restore", "02"]) == 0
    assert "stats class" in capsys.readouterr().out.splitlines()[-1]


def restored(cells, student_copy=CURRENT):
    result = restoration(SavedFile(cells, {"mine": 1}), student_copy)
    notebook = nbformat.from_dict(result.notebook)
    nbformat.validate(notebook)
    assert notebook.metadata.mine == 1
    return notebook.cells, result


def test_given_code_returns_to_an_empty_or_untouched_answer_and_a_worked_one_is_told():
    later = deepcopy(CURRENT)
    place = [cell.id for cell in later.cells].index("anova")
    corrected = later.cells[place]
    corrected.source += "\n    return corrected"
    corrected.metadata.nbgrader.checksum = checksum_of(corrected)
    cells = deepcopy(CURRENT.cells)
    assert restored(cells, later)[0] == later.cells
    cells[place].source = " \n"
    assert restored(cells, later)[0] == later.cells
    cells[place].source = "mine"
    after, result = restored(cells, later)
    assert after[place].source == "mine"
    assert "return corrected" in result.notes[0]


OUTPUT = new_output("stream", text="an hour's result")
OWN_CELLS = [
    lambda text: new_code_cell(f"{text} = “1”", outputs=[OUTPUT], metadata={"tags": ["mine"]}),
    lambda text: new_code_cell(
        f"def p_networks_differ(sse):\n    raise NotImplementedError()\n    {text}"
    ),
    lambda text: new_code_cell(f'#@title Set-up: run this cell first\n_set_up("{text}")'),
    lambda text: new_markdown_cell(f"TODO ask the TA whether {text} can get an extension\r\n"),
    lambda text: new_markdown_cell(
        f"{text} ![](attachment:a.svg)", attachments={"a.svg": {"image/svg+xml": "<svg/>"}}
    ),
    new_raw_cell,
]
BLANKS = [CURRENT, of_release_1()]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.data())
def test_whatever_was_done_to_a_notebook_the_students_cells_stay_as_they_are(data):
    cells = deepcopy(data.draw(st.sampled_from(BLANKS)).cells)
    for number in range(data.draw(st.integers(1, 12))):
        place, mark = data.draw(st.integers(0, len(cells) - 1)), f"mine_{number}"
        match data.draw(st.sampled_from(["add", "edit", "answer", "delete", "copy", "move"])):
            case "add":
                cells.insert(place, data.draw(st.sampled_from(OWN_CELLS))(mark))
            case "edit":
                cells[place].source += f"  # {mark}"
            case "answer":
                data.draw(st.sampled_from([*filter(is_answer, cells), cells[0]])).source = mark
            case "delete":
                del cells[place]
            case "copy":
                cells.insert(place, deepcopy(cells[place]))
            case "move":
                cells.insert(0, cells.pop(place))
    if data.draw(st.booleans()):
        for cell in cells:
            cell.metadata.pop("nbgrader", None)

    def own(some):
        parts = ("source", "attachments", "outputs")
        return sorted(str([c.get(p) or None for p in parts]) for c in some if "mine_" in c.source)

    after, _ = restored(deepcopy(cells))
    assert own(after) == own(cells)
    assert {cell.id for cell in CURRENT.cells} <= {cell.id for cell in after}
    assert not restored(after)[1].is_changed

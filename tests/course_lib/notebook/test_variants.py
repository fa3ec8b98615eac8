"""Notebooks from other releases, other Pythons and other editors."""

import ast
import base64
import json

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib.notebook import pictures
from course_lib.notebook.answer_code import runnable, without_prose
from course_lib.notebook.cells import grade_id, is_answer, lesson_cell_id
from course_lib.notebook.newer_syntax import for_older_python
from course_lib.notebook.reading import SavedFile, read_notebook
from course_lib.notebook.recognition import is_released, recognize
from course_lib.notebook.repair import rebuild
from course_lib.notebook.restoring import restoration
from tests.course_lib.notebook.earlier import COPIES, solved_in_release_1
from tests.course_lib.notebook.test_repair import (
    ANSWER,
    ESSAY,
    STUDENT_COPIES,
    TEMPLATE,
    at,
    new,
    read,
    repaired,
    source,
    worked_cells,
)

PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(40)).decode()


def answers(cells):
    return {grade_id(cell): cell["source"] for cell in cells if is_answer(cell)}


def restored(cells, student_copy):
    return nbformat.from_dict(restoration(SavedFile(cells, {}), student_copy).notebook)


def code(cells):
    return [cell["source"] for cell in cells if cell["cell_type"] == "code" and not grade_id(cell)]


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_of_release_1_runs_as_it_was_and_can_be_brought_up_to_date(name):
    cells, today = solved_in_release_1(name), STUDENT_COPIES[name]
    assert recognize(read(cells), STUDENT_COPIES) == name
    graded, current = rebuild(read(cells), today), restored(cells, today)
    assert graded.notes == []
    for notebook in (graded.notebook, current):
        nbformat.validate(notebook)
        assert answers(notebook.cells).items() >= answers(cells).items()
    kept = iter(code(graded.notebook.cells))
    assert all(one in kept for one in code(cells))
    ours = [cell.id for cell in today.cells]
    assert [cell.id for cell in current.cells if cell.id in ours] == ours


def test_bringing_up_to_date_carries_over_just_what_the_work_needs():
    cells = worked_cells()
    old = "import math\nLEVEL = math.sqrt(0.0025)\nunused = 1"
    cells.insert(2, {**new("code", old), "id": lesson_cell_id(old)})
    cells[at(cells, "anova_conclusion")]["source"] = ANSWER.replace("0.05", "LEVEL")
    rebuilt = restored(cells, TEMPLATE).cells
    carried = rebuilt[at(rebuilt, "anova_conclusion") - 1].source
    assert carried.splitlines()[1:] == old.splitlines()[:2]
    assert len(rebuilt) == len(TEMPLATE.cells) + 1


def test_other_points_in_a_checks_comment_are_no_accident():
    cells = worked_cells()
    check = cells[at(cells, "anova_check")]
    check["source"] = check["source"].partition("#")[0] + "# 17 points"
    assert repaired(cells).notes == []


@pytest.mark.parametrize(
    "cells",
    [
        ["def mse(y, predictions):\n    return 0"],
        ["import numpy as np", "def mse(y, predictions):\n    return 0", "plt.show()", "mse(1, 2)"],
        [ANSWER, "import numpy as np", "x = 1", "plt.show()"],
    ],
)
def test_a_notebook_is_not_ours_for_defining_one_of_our_functions(cells):
    assert recognize(read([new("code", text) for text in cells]), STUDENT_COPIES) is None


@pytest.mark.parametrize(
    ("kind", "text", "is_offered"),
    [
        ("markdown", ESSAY, True),
        ("raw", ESSAY, True),
        ("code", f"# {ESSAY}\n" * 3, True),
        ("markdown", "Name: Ana", False),
        ("code", "# try another seed\nseed = 3", False),
    ],
)
def test_an_essay_anywhere_is_offered_for_marking(kind, text, is_offered):
    cells = json.loads(json.dumps(TEMPLATE.cells))
    cells.insert(1, new(kind, text))
    result = repaired(cells)
    assert (ESSAY in source(result, "discussion")) == is_offered == bool(result.notes)


def essay_with(text, **attachments):
    cells = worked_cells()
    cells[at(cells, "discussion")].update(source=text, attachments=attachments)
    return cells


def shown(cells):
    result = repaired(cells)
    return result.notebook.cells[at(result.notebook.cells, "discussion")]


@pytest.mark.parametrize(
    "cells",
    [
        essay_with("![](attachment:image.png)", **{"image.png": {"image/png": PNG}}),
        essay_with("![](attachment:my%20plot.png)", **{"my plot.png": {"image/png": [PNG, "\n"]}}),
        essay_with(f"![](data:image/png;base64,{PNG})"),
    ],
)
def test_a_pasted_picture_stays_with_the_written_answer(cells):
    cell = shown(cells)
    [(name, picture)] = cell.attachments.items()
    assert (cell.source, picture) == (f"![](attachment:{name})", {"image/png": PNG})


def test_two_pictures_of_one_name_both_survive_a_merge():
    text, other = "![](attachment:image.png)", base64.b64encode(b"GIF89a").decode()
    cells = essay_with(text, **{"image.png": {"image/png": PNG}})
    below = new("markdown", text) | {"attachments": {"image.png": {"image/png": other}}}
    cells.insert(at(cells, "discussion") + 1, below)
    assert list(shown(cells).attachments.values()) == [{"image/png": PNG}, {"image/gif": other}]


@pytest.mark.parametrize(
    "content", [b"<svg onload=alert(1)>", b"\xff\xd8\xff" + bytes(5_000_000)], ids=["svg", "large"]
)
def test_a_picture_that_is_unsafe_or_too_large_is_said_to_be_left_out(content):
    picture = {"image/png": base64.b64encode(content).decode()}
    cell = shown(essay_with("![](attachment:a)", a=picture))
    assert "attachments" not in cell
    assert pictures.LEFT_OUT in cell.source


values = st.recursive(
    st.none() | st.integers() | st.text() | st.just(PNG),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["a", "", "data"]), inner),
    max_leaves=6,
)


@given(values, values, values)
def test_any_attachments_outputs_or_metadata_can_be_read(attachments, outputs, metadata):
    cell = {"attachments": attachments, "outputs": outputs, "metadata": metadata}
    notebook = {"cells": [cell | {"source": text} for text in ("![](attachment:a)", "check(")]}
    assert not any(map(is_released, read_notebook(json.dumps(notebook).encode()).cells))


NEWER = {
    'f"{d["k"]:.2f}, {{{n}}}"': "1.50, {3}",
    'f"{"\\n".join(["a", "b"])}!"': "a\nb!",
    "f'{d['k']=} {n:>{d['w']}} {'x'!r} {n != 2}'": "d['k']=1.5    3 'x' True",
    'f"a{f"{d["k"]}"}" "b"': "a1.5b",
    '(f"{d["k"]}"\n    f"{n}")': "1.53",
    '(f"{d["k"]}"\n    "!")': "1.5!",
}


@pytest.mark.parametrize(("newer", "value"), NEWER.items())
def test_a_newer_f_string_keeps_its_value_and_its_lines(newer, value):
    older = for_older_python(newer)
    assert eval(older, {"d": {"k": 1.5, "w": 4}, "n": 3}) == value
    assert older.count("\n") == newer.count("\n")


@given(st.text("f\"'{}:!=\\ a1()\n#\xa0", max_size=30))
def test_mending_leaves_valid_code_alone_and_gives_nothing_invalid(text):
    mended, note = runnable(text)
    assert (mended == text) == (not note)
    try:
        ast.parse(text)
    except SyntaxError:
        return
    assert (mended, without_prose(text)) == (text, text.strip("\n"))

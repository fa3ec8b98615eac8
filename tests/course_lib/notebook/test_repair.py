"""Accidents that editors and students cause, each with its fair repair."""

import json
from copy import deepcopy

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.material.student_copies import make_student_copy
from course_lib.notebook.cells import grade_id, lesson_cell_id
from course_lib.notebook.reading import Unreadable, read_notebook
from course_lib.notebook.recognition import recognize
from course_lib.notebook.repair import rebuild
from tests.course.catalog import master_paths

STUDENT_COPIES = {name: make_student_copy(path) for name, path in master_paths().items()}
TEMPLATE = STUDENT_COPIES["07_homework"]
ANSWER = 'def anova_conclusion(p):\n    low = p < 0.05\n    return "b" if low else "d"'
ESSAY = "Networks are no better here, since 3.4 < 3.6 is a small gap."


@pytest.fixture
def cells():
    return worked_cells()


def worked_cells():
    worked = json.loads(json.dumps(TEMPLATE.cells))
    worked[at(worked, "anova_conclusion")]["source"] = ANSWER
    worked[at(worked, "discussion")]["source"] = ESSAY
    return worked


def at(cells, name):
    return [cell["id"] for cell in cells].index(name)


def new(kind, source):
    return {"cell_type": kind, "source": source, "metadata": {}}


def read(cells):
    return read_notebook(json.dumps({"cells": cells}).encode())


def repaired(cells):
    result = rebuild(read(cells), TEMPLATE)
    nbformat.validate(result.notebook)
    labels = [grade_id(cell) for cell in result.notebook.cells if grade_id(cell)]
    assert sorted(labels) == sorted(grade_id(cell) for cell in TEMPLATE.cells if grade_id(cell))
    return result


def source(result, name):
    return result.notebook.cells[at(result.notebook.cells, name)].source


def conclusion(result):
    """What the student's function says once all cells that define it have run."""
    namespace = {}
    for cell in result.notebook.cells:
        if cell.cell_type == "code" and "def anova_conclusion" in cell.source:
            exec(cell.source, namespace)
    return namespace["anova_conclusion"](0.01)


def strip_labels(cells):
    return [new(cell["cell_type"], cell["source"]) for cell in cells]


@pytest.mark.parametrize("name", STUDENT_COPIES)
def test_an_untouched_copy_is_recognized_and_needs_no_repair(name):
    student_copy = STUDENT_COPIES[name]
    assert recognize(read(strip_labels(student_copy.cells)), STUDENT_COPIES) == name
    result = rebuild(read(student_copy.cells), student_copy)
    assert (result.notes, result.notebook.cells) == ([], student_copy.cells)


def test_answers_alone_are_recognized_and_other_notebooks_are_not():
    assert recognize(read([new("code", ANSWER)]), STUDENT_COPIES) == "07_homework"
    assert recognize(read([new("code", "import numpy as np")]), STUDENT_COPIES) is None


def test_added_cells_are_kept_and_are_no_accident(cells):
    cells.insert(3, new("code", "helper = 1"))
    result = repaired(cells)
    assert result.notes == []
    assert result.notebook.cells[3].source == "helper = 1"


def test_ipython_syntax_in_an_answer_cell_is_no_accident(cells):
    code = f"files = !ls\nlen?\n%time x = 1\n{ANSWER}"
    cells[at(cells, "anova_conclusion")]["source"] = code
    result = repaired(cells)
    assert (result.notes, source(result, "anova_conclusion")) == ([], code)


def copied_blank_below(cells, i):
    cells.insert(i + 1, {**TEMPLATE.cells[i], "id": "pasted"})


def copied_blank_above(cells, i):
    cells.insert(i, {**TEMPLATE.cells[i], "id": "pasted"})


def split(cells, i):
    upper, lower = ANSWER.rsplit("\n", 1)
    cells[i : i + 1] = [{**cells[i], "source": upper, "id": "new"}, {**cells[i], "source": lower}]


def made_text(cells, i):
    cells[i]["cell_type"] = "markdown"


def merged_into_prompt(cells, i):
    cells[i - 2]["source"] += f"\n\n{cells.pop(i)['source']}"


def prompt_merged_in(cells, i):
    cells[i]["source"] = f"{cells[i - 2]['source']}\n\n{ANSWER}"


def stub_left_above(cells, i):
    cells[i]["source"] = ANSWER.replace(":\n", ":\n    raise NotImplementedError()\n", 1)


def answered_above_the_stub(cells, i):
    cells[i : i + 1] = [new("code", ANSWER), TEMPLATE.cells[i]]


def labels_lost(cells, i):
    cells[:] = strip_labels(cells)


def only_the_answer(cells, i):
    cells[:] = [new("code", ANSWER)]


@pytest.mark.parametrize(
    "accident",
    [
        copied_blank_below,
        copied_blank_above,
        split,
        made_text,
        merged_into_prompt,
        prompt_merged_in,
        stub_left_above,
        answered_above_the_stub,
        labels_lost,
        only_the_answer,
    ],
)
def test_the_answer_survives_and_the_repair_is_noted(cells, accident):
    accident(cells, at(cells, "anova_conclusion"))
    result = repaired(cells)
    assert conclusion(result) == "b"
    assert result.notes


def test_deleted_and_edited_cells_of_ours_come_back(cells):
    cells[at(cells, "anova_check")].update(
        source="mine = 3.0", metadata={"tags": ["skip-execution"]}
    )
    del cells[at(cells, "t_test_check")]
    cells[1]["source"] = "import seaborn as sns"
    result = repaired(cells)
    ours = [cell for cell in result.notebook.cells if not cell.id.startswith("student")]
    assert [cell.id for cell in ours] == [cell.id for cell in TEMPLATE.cells]
    assert source(result, "anova_check") == TEMPLATE.cells[at(TEMPLATE.cells, "anova_check")].source
    sources = [cell.source for cell in result.notebook.cells]
    assert sources[1:3] == [TEMPLATE.cells[1].source, "import seaborn as sns"]
    assert "mine = 3.0" in sources
    assert "skip-execution" not in str(result.notebook)


def replaced(cells, i):
    cells[i] = new("markdown", ESSAY)


def typed_below(cells, i):
    cells[i : i + 1] = [TEMPLATE.cells[i], new("markdown", ESSAY)]


def typed_as_code(cells, i):
    cells[i : i + 1] = [TEMPLATE.cells[i], new("code", f"# {ESSAY}")]


def typed_at_the_end(cells, i):
    cells[i] = TEMPLATE.cells[i]
    cells.append(new("markdown", ESSAY))


def typed_into_the_prompt(cells, i):
    cells[i - 1]["source"] += f"\n\n{cells.pop(i)['source']}"


def split_essay(cells, i):
    cells.insert(i, {**cells[i], "source": "First half.", "id": "new"})


@pytest.mark.parametrize(
    "accident",
    [
        replaced,
        typed_below,
        typed_as_code,
        typed_at_the_end,
        typed_into_the_prompt,
        split_essay,
        labels_lost,
    ],
)
def test_a_written_answer_reaches_the_cell_that_is_marked(cells, accident):
    accident(cells, at(cells, "discussion"))
    result = repaired(cells)
    assert ESSAY in source(result, "discussion")
    assert "YOUR ANSWER" not in source(result, "discussion")
    assert result.notes


@given(st.data())
def test_no_shuffling_deleting_or_copying_loses_code_or_a_cell_of_ours(data):
    cells = worked_cells()
    picks = data.draw(st.lists(st.sampled_from(range(len(cells))), max_size=60))
    chosen = [deepcopy(cells[i]) for i in picks]
    chosen.insert(data.draw(st.integers(0, len(chosen))), new("code", "mine = 'kept'"))
    result = repaired(strip_labels(chosen) if data.draw(st.booleans()) else chosen)
    text = "\n".join(cell.source for cell in result.notebook.cells)
    assert {cell.id for cell in TEMPLATE.cells} <= {cell.id for cell in result.notebook.cells}
    assert all(cell["source"] in text for cell in chosen if cell["source"] in (ANSWER, ESSAY))
    assert "mine = 'kept'" in text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_byte_order_mark_changes_nothing(encoding):
    text = json.dumps({"cells": [new("code", "é = 1\r\n")]}, ensure_ascii=False)
    assert read_notebook(text.encode(encoding)).cells[0].source == "é = 1\n"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b'{"cells": [{"cell_type": "co', "cut off"),
        (b"%PDF-1.7 \xff\xfe", "not a notebook"),
        (b"[1, 2]", "no cells"),
        (b'{"cells": [3]}', "holds no text"),
        (b'{"a":' * 100_000, "damaged"),
        (json.dumps({"cells": [{}] * 2001}).encode(), "more than 2,000 cells"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_says_why(content, reason):
    with pytest.raises(Unreadable, match=reason):
        read_notebook(content)


@pytest.mark.parametrize("essay", [ESSAY, ""])
def test_text_that_the_instructor_has_since_rewritten_is_not_the_students(cells, essay):
    def earlier(text):
        return {**new("markdown", text), "id": lesson_cell_id(text)}

    place = at(cells, "discussion")
    stub = TEMPLATE.cells[place].source
    cells[place]["source"] = essay or stub
    cells[place - 1] = earlier(cells[place - 1]["source"].replace("words", "English words"))
    cells[place + 1 :] = [earlier("An old summary."), earlier("An old reading list.")]
    if essay:
        cells.insert(place + 1, new("markdown", "One more thought."))
    result = repaired(cells)
    assert source(result, "discussion") == (f"{essay}\n\nOne more thought." if essay else stub)
    assert len(result.notes) == bool(essay)
    assert "An old" not in str(result.notebook)

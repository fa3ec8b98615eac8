"""Whatever a student wrote reaches the grader, in order. An editor's additions do not count."""

import json
import re
from contextlib import suppress

import pytest

from autograder.authoring.standalone import with_setup_cell
from autograder.collect.contents import _is_work
from course_lib.files import cell_digest
from course_lib.notebook.cells import code_to_run
from course_lib.notebook.repair import rebuild
from tests.course_lib.notebook.test_repair import (
    ANSWER,
    STUDENT_COPIES,
    TEMPLATE,
    at,
    conclusion,
    new,
    read,
    repaired,
    source,
    worked_cells,
)

HOMEWORK = STUDENT_COPIES["17_homework_regression"]
VALUE = "lowest_premium"
STUB = HOMEWORK.cells[at(HOMEWORK.cells, VALUE)].source
CHECK = HOMEWORK.cells[at(HOMEWORK.cells, f"{VALUE}_check")].source


def blank(student_copy=TEMPLATE):
    return json.loads(json.dumps(student_copy.cells))


def with_value(above="", answer=STUB, check=CHECK, below=""):
    cells = blank(HOMEWORK)
    place = at(cells, VALUE)
    cells[place]["source"], cells[place + 1]["source"] = answer, check
    cells[place + 2 : place + 2] = [new("code", below)] * bool(below)
    cells[place:place] = [new("code", above)] * bool(above)
    return rebuild(read(cells), HOMEWORK).notebook.cells


def final_value(cells):
    namespace = {}
    for cell in cells:
        if cell.cell_type == "code" and VALUE in cell.source:
            with suppress(NameError):  # a lesson's cell, which needs its data
                exec(re.sub(r"(?m)^(%%time|%time |!ls)", "", code_to_run(cell)), namespace)
    return namespace[VALUE]


@pytest.mark.parametrize(
    "form",
    [
        "X, high = 7, 9",
        "(low, [X, *rest]) = 1, (7, 9)",
        "low = X = 7",
        "X: float = 7",
        "print(X := 7)",
        "low = 1; X = 7",
        "if True:\n    X = 7",
        "try:\n    X = 7\nexcept ValueError:\n    pass",
        "for X in (6, 7):\n    pass",
        "def work():\n    global X\n    X = 7\nwork()",
        "%%time\nX, high = 7, 9",
        "!ls\n%time X = 7",
        "\n\nX \\\n  = 7",
    ],
)
def test_a_stub_never_replaces_a_value_however_it_was_set(form):
    code = form.replace("X", VALUE)
    for place in [
        {"above": code},
        {"answer": f"{code}\n{STUB}"},
        {"answer": code, "below": STUB},
        {"above": code, "answer": f"mine = 1  # a note\n{STUB}"},
    ]:
        cells = with_value(**place)
        assert final_value(cells) == 7
        assert ("mine = 1  # a note" in str(cells)) == ("mine" in place.get("answer", ""))


@pytest.mark.parametrize(
    "places",
    [
        {"above": "X = 1", "answer": "X = 2"},
        {"answer": "X = 1", "below": "X = 2"},
        {"above": "X = 1", "below": "X, _ = 2, 3"},
        {"answer": "X = 1", "check": f"{CHECK}\nX = 2"},
        {"answer": "X = 1", "check": 'check("X", X); X = int("2")'},
        {"answer": "X = 1", "check": 'check("X", 2)'},
        {"answer": "X = 1", "check": 'mine = 2\ncheck("X", mine)  # 3 points'},
        {"check": 'check("X", 1)', "below": "X = 2"},
    ],
)
def test_the_last_of_two_values_is_the_one_at_the_end(places):
    cells = with_value(**{place: code.replace("X", VALUE) for place, code in places.items()})
    assert final_value(cells) == 2


def test_a_stub_beside_other_work_gives_way_and_that_work_stays():
    cells = blank()
    place = at(cells, "anova_conclusion")
    cells[place]["source"] = f"import math  # mine\n\n{cells[place]['source']}"
    cells.insert(place, new("code", ANSWER))
    result = repaired(cells)
    assert conclusion(result) == "b"
    assert "import math  # mine" in source(result, "anova_conclusion")


def test_words_beside_an_answer_or_a_check_stay():
    cells = worked_cells()
    place = at(cells, "anova_conclusion")
    cells[place].update(cell_type="markdown", source=f"I was not sure of this one.\n\n{ANSWER}")
    cells[place + 1]["source"] += " why does this fail?"
    kept = str(repaired(cells).notebook.cells)
    assert "I was not sure" in kept and "why does this fail?" in kept


@pytest.fixture(scope="module")
def setup(tmp_path_factory):
    cells = with_setup_cell(TEMPLATE, tmp_path_factory.mktemp("library")).cells
    cell = cells[at(cells, "workbook-setup")]
    large = cell.source.replace('\n_set_up("', '\n_set_up("' + "A+/9" * 600_000)
    assert large != cell.source
    return {**cell, "source": large}


MINE = "from scipy.stats import f_oneway"
EDITS = {
    "below": lambda ours: f"{ours}\n{MINE}\n",
    "above": lambda ours: f"{MINE}\n{ours}",
    "under the title": lambda ours: ours.replace("\n", f"\n{MINE}\n", 1),
    "before the call": lambda ours: ours.replace('\n_set_up("', f'\n{MINE}\n_set_up("'),
    "on its line": lambda ours: f"{ours}; {MINE}",
    "formatted": lambda ours: (
        ours.replace("#@", "# @").replace('\n_set_up("', '\n_set_up(\n    "')[:-1] + f"\n)\n{MINE}"
    ),
}


@pytest.mark.parametrize("has_label", [True, False])
@pytest.mark.parametrize("edit", EDITS)
def test_of_the_set_up_cell_just_the_students_code_is_kept(setup, edit, has_label):
    assert repaired([setup, *worked_cells()]) == repaired(worked_cells())
    edited = new("code", EDITS[edit](setup["source"]))
    edited["metadata"] = setup["metadata"] if has_label else {}
    result = repaired([edited, *worked_cells()])
    assert result.notebook.cells[0].source == MINE
    assert len(result.notebook.cells) == len(TEMPLATE.cells) + 1


BADGE = '<a href="https://example.org/" target="_parent"><img src="https://example.org/b.svg"/></a>'
BY_EDITORS = [
    new("markdown", BADGE),
    new("markdown", f'<div align="center">\n{BADGE}\n</div>\n\nMade with an editor'),
    new("markdown", "[![Launch](https://example.org/b.svg)](https://example.org/v2) " * 3),
    new("markdown", "[Open this notebook in your browser with one click](https://example.org/)"),
    new(
        "markdown",
        "<a style='color:#fff' href='https://example.org?a=b'>\n<img src='data:image/svg+xml;"
        "base64,PD94' > </img>\nCreated in <span>an editor</span></a>",
    ),
    new("code", "from google.colab import drive\ndrive.mount('/content/drive')"),
    new("code", "!pip install statsmodels\n%matplotlib inline"),
]
BY_STUDENTS = [
    new("markdown", f"The networks are no better than the polynomial here. {BADGE}"),
    new("markdown", f"![](data:image/png;base64,AAAA) {BADGE}"),
    new("markdown", BADGE) | {"metadata": {"nbgrader": {"grade_id": "discussion"}}},
    new("code", "import math\nlevel = math.sqrt(2)"),
    new("code", 'check("anova", 0.5)\nprint(sse)'),
    new("code", "def broken(:"),
]


def work_in(cells):
    given = {cell_digest(cell.source) for cell in TEMPLATE.cells}
    return sum(_is_work(cell, given) for cell in read(cells).cells)


@pytest.mark.parametrize("cell", BY_EDITORS)
@pytest.mark.parametrize("place", [0, 1, 999])
def test_what_an_editor_adds_is_neither_work_nor_an_essay(cell, place):
    cells = blank()
    cells.insert(place, cell)
    assert work_in(cells) == 0
    assert repaired(cells).notes == []


@pytest.mark.parametrize("cell", BY_STUDENTS)
def test_a_students_own_cell_is_work(cell):
    assert work_in([*blank(), cell]) == 1


def test_a_badge_in_the_title_is_no_work_and_a_link_under_the_question_is_an_answer():
    cells = blank()
    cells[0]["source"] = f"{BADGE}\n\n{cells[0]['source']}"
    assert work_in(cells) == 0
    cells.insert(at(cells, "discussion") + 1, new("markdown", BADGE))
    assert source(repaired(cells), "discussion") == BADGE

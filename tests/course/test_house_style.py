"""The bundled course's own standards, which another workbook need not share."""

import ast
import json
import re
from zipfile import ZipFile

import pytest

from autograder.authoring.sources import FOLDED
from autograder.scheme import Question, Value
from benchmarks.pacing import EXERCISE_MINUTES, GO_FURTHER, main_path, pacing, stated_minutes
from course_lib.notebook.cells import grade_id, is_answer, is_optional
from tests.course.catalog import LESSONS, NOTEBOOKS, ROOT, code_cells, every_notebook, master


def numbered(*numbers):
    return [name for name in NOTEBOOKS if name[:2] in {f"{n:02}" for n in numbers}]


def each(names):
    return pytest.mark.parametrize("name", sorted(names))


ASSIGNMENTS = numbered(7, 15, 17, 18, 19)
TEACHING = set(NOTEBOOKS) - set(numbered(0, 7, 17, 18, 19))
OPTION = re.compile(r"^- \*\*(\w)\.\*\* (.*(?:\n  .*)*)", re.MULTILINE)
REASON = re.compile(r"\b(since|because)\b|, so\b", re.IGNORECASE)


def prose(name):
    return "\n".join(cell.source for cell in master(name).cells if cell.cell_type == "markdown")


def is_folded(cell):
    return FOLDED in cell.metadata.get("tags", ())


def choices(name):
    """Each multiple-choice item's id, right letter, and options by letter."""
    cells = master(name).cells
    for item in LESSONS[name].items():
        if not (isinstance(item, Question | Value) and isinstance(item.answer, str)):
            continue
        at = next(i for i, cell in enumerate(cells) if f'("{item.id}"' in cell.source)
        prompt = next(cell for cell in reversed(cells[:at]) if cell.cell_type == "markdown")
        options = {letter: " ".join(text.split()) for letter, text in OPTION.findall(prompt.source)}
        if item.answer in options:  # a Value's options may be words
            yield item.id, item.answer, options


@every_notebook
def test_the_first_cell_gives_a_student_all_three_kinds_of_feedback(name):
    imports = ast.walk(ast.parse(code_cells(name)[0].source))
    assert {"check", "hint", "progress"} <= {n.name for n in imports if isinstance(n, ast.alias)}


@every_notebook
def test_cells_are_small_and_silence_no_warnings(name):
    for cell in code_cells(name)[1:]:
        limit = 45 if is_folded(cell) else 20
        assert grade_id(cell) or len(cell.source.splitlines()) <= limit, cell.source
    assert not re.search(r"(filterwarnings|simplefilter)\(.ignore.\)", str(master(name).cells))


@every_notebook
def test_a_folded_cell_says_what_it_does_and_holds_no_answer(name):
    for cell in filter(is_folded, code_cells(name)):
        assert cell.metadata.jupyter.source_hidden
        assert cell.source.startswith("# "), "JupyterLab shows a folded cell's first line"
        assert not grade_id(cell)


@each(TEACHING)
def test_lesson_has_all_its_parts(name):
    parts = ["**Objectives.**", "**Time:**", "## What you can now defend", "**Further reading.**"]
    assert [part for part in [*parts, "**Next:**"] if part not in prose(name)] == []


@every_notebook
def test_links_lead_to_notebooks_of_the_course(name):
    targets = set(re.findall(r"\]\((\w+)\.ipynb", prose(name)))
    assert targets
    assert targets <= set(NOTEBOOKS)


@each(set(numbered(*range(1, 15), 16)) - set(ASSIGNMENTS))
def test_lesson_ends_with_an_optional_part(name):
    headings = re.findall(r"^## .*", prose(name), re.MULTILINE)
    assert headings[-2:] == ["## What you can now defend", GO_FURTHER]


@every_notebook
def test_the_optional_exercises_are_those_under_go_further(name):
    cells = master(name).cells
    end = len(main_path(cells))
    assert [grade_id(c) for c in cells[:end] if is_optional(c)] == []
    assert [grade_id(c) for c in cells[end:] if is_answer(c) and not is_optional(c)] == []


@every_notebook
def test_every_exercise_states_its_minutes(name):
    assert len(EXERCISE_MINUTES.findall(prose(name))) == prose(name).count("### Exercise")


@each(set(NOTEBOOKS) - {"00_start_here"})
def test_the_stated_time_is_no_less_than_the_estimate(name):
    cells = master(name).cells
    assert stated_minutes(cells) >= sum(pacing(cells).values()) - 3


@every_notebook
def test_the_first_releases_exercises_keep_their_names_and_points(name):
    items = {item.id: item for item in LESSONS[name].items()}
    with ZipFile(ROOT / "tests/formats/1/release.zip") as release:
        paths = [path for path in release.namelist() if re.search(rf"/{name}/.*json$", path)]
        keys = [json.loads(release.read(path)) for path in paths]
        copies = [path for path in release.namelist() if path.endswith(f"handouts/{name}.ipynb")]
        cells = [cell for path in copies for cell in json.loads(release.read(path))["cells"]]
    for key in keys:
        item = items[key["id"]]
        if "function" in key:
            assert (item.name, item.points) == (key["function"], key["points"])
    for cell in filter(is_answer, cells):
        points = cell["metadata"]["nbgrader"].get("points")  # only a written answer has its own
        assert points in (None, items[grade_id(cell)].points)


@every_notebook
def test_no_right_option_stands_out(name):
    for question, answer, options in choices(name):
        assert len({bool(REASON.search(text)) for text in options.values()}) == 1, question
        others = [len(text) for letter, text in options.items() if letter != answer]
        assert 0.8 * min(others) - 8 <= len(options[answer]) <= 1.15 * max(others) + 8, question

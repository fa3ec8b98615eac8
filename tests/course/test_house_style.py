"""The bundled course's own standards, which another workbook need not share."""

import ast
import json
import re
from collections import Counter
from zipfile import ZipFile

import pytest

from autograder.authoring.sources import FOLDED
from autograder.scheme import Case, Procedure, Question, Referee, Value
from benchmarks.pacing import EXERCISE_MINUTES, GO_FURTHER, main_path, pacing, stated_minutes
from course_lib.notebook.cells import grade_id, is_answer, is_optional
from tests.course.catalog import LESSONS, NOTEBOOKS, ROOT, code_cells, every_notebook, master


def numbered(*numbers):
    return [name for name in NOTEBOOKS if name[:2] in {f"{n:02}" for n in numbers}]


def each(names):
    return pytest.mark.parametrize("name", sorted(names))


CORE = numbered(*range(1, 10), 16, 17, 18)
ASSIGNMENTS = numbered(7, 15, 17, 18, 19)  # these may take more than one sitting
TEACHING = set(NOTEBOOKS) - set(numbered(0, 7, 17, 18, 19))
ON_AN_EXPERIMENT = "07_homework"  # analyzes lesson 06's experiment, for a fixed 20 points
JUDGMENT = Value | Referee | Procedure | Case
SURVEYS = re.compile(r'load\("(wages|star|nhanes|galton|bikes)"\)')
OPTION = re.compile(r"^- \*\*(\w)\.\*\* (.*(?:\n  .*)*)", re.MULTILINE)
REASON = re.compile(r"\b(since|because)\b|, so\b", re.IGNORECASE)


def prose(name):
    return "\n".join(cell.source for cell in master(name).cells if cell.cell_type == "markdown")


def is_folded(cell):
    return FOLDED in cell.metadata.get("tags", ())


def scored(name):
    return [item for item in LESSONS[name].items() if getattr(item, "points", 0)]


def required(name):
    return [item for item in scored(name) if not item.optional]


def has_required(name, kind):
    return any(isinstance(item, kind) for item in required(name))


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


@each(set(NOTEBOOKS) - {"00_start_here"})
def test_there_are_five_scored_exercises(name):
    assert len(scored(name)) >= 5


@each(TEACHING)
def test_lesson_has_all_its_parts(name):
    assert sum(isinstance(item, Question) for item in LESSONS[name].items()) >= 2
    figures = [
        cell
        for cell in code_cells(name)
        if "when_answered" not in cell.source and "image/png" in str(cell.outputs)
    ]
    assert len(figures) >= 4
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
def test_the_stated_time_is_honest_and_a_lesson_fits_a_sitting(name):
    cells = master(name).cells
    minutes = sum(pacing(cells).values())
    assert minutes - 3 <= stated_minutes(cells) <= minutes + 10
    assert name in ASSIGNMENTS or minutes <= 82


def test_judgment_earns_two_fifths_of_the_core():
    points = Counter()
    for name in CORE:
        for item in required(name):
            points[isinstance(item, JUDGMENT)] += item.points
    assert points[True] / points.total() >= 0.4


@each(set(numbered(*range(1, 15), 16)) - {ON_AN_EXPERIMENT})
def test_lesson_has_an_analysis_to_judge_and_output_to_read(name):
    assert has_required(name, Referee | Procedure)
    assert has_required(name, Value)


@each(numbered(8, 9))
def test_the_lessons_on_faults_have_cases(name):
    assert has_required(name, Case)


@each(set(CORE) - {ON_AN_EXPERIMENT})
def test_core_lesson_meets_data_with_gaps_groups_or_stakes(name):
    assert any(SURVEYS.search(cell.source) for cell in main_path(master(name).cells))


@each(set(NOTEBOOKS) - {*numbered(0, 1, 12, 13), *(n for n in NOTEBOOKS if n[:2] in ("a1", "a2"))})
def test_penguins_stay_in_six_notebooks_except_to_try_an_answer(name):
    for cell in code_cells(name):
        assert 'load("penguins")' not in cell.source or "when_answered()" in cell.source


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

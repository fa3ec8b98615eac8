import os
import re
import zipfile
from dataclasses import replace

import nbformat
import pytest

from autograder.material.student_copies import make_student_copy
from course_lib import check, glossary, hint, progress
from course_lib.checks import progress_log
from course_lib.checks.key_files import practice_key
from course_lib.checks.outline import outlines, read_outline
from course_lib.checks.verdicts import Cause, Verdict
from course_lib.student.outlining import notebooks_called, outline_of, write_missing_outlines
from course_lib.student.readiness import Readiness
from course_lib.student.restore import restore
from course_lib.student.start import left_off
from tests.course.catalog import MASTERS, ROOT


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("WORKBOOK_BATCH")
    monkeypatch.setattr(progress_log, "LOG", tmp_path / progress_log.LOG_NAME)
    for name in ("00_start_here.ipynb", "07_homework.ipynb"):
        nbformat.write(make_student_copy(MASTERS / name), tmp_path / name)
    return tmp_path


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("7", "07_a"),
        ("07", "07_a"),
        ("0", "00_b"),
        ("1", "01_c"),
        ("A1", "a1_d"),
        ("10_e.ipynb", "10_e"),
    ],
)
def test_a_notebook_is_named_as_people_name_it(wanted, found):
    assert notebooks_called(wanted, ["00_b", "01_c", "07_a", "10_e", "a1_d"]) == [found]


def test_a_hint_is_found_by_the_function_or_its_name():
    def p_networks_differ(sse): ...

    assert {hint(it).message for it in ("p_networks_differ", p_networks_differ)} & set(
        practice_key("anova").hints
    )


def test_a_card_says_its_verdict_as_values():
    card = check("mse", lambda y, p: ((y - p) ** 2).sum())
    assert (card.status, card.score, card.mistake) == ("not yet", 0, "sum, not mean")
    assert card.message.startswith("This is the sum")
    assert check("mse", lambda y, p: ((y - p) ** 2).mean()).mistake is None


def test_progress_counts_a_written_answer_and_links_to_the_next_step(folder):
    check("anova_conclusion", lambda p: "b" if p < 0.05 else "d")
    assert "0 of 1 written" in progress(7).text
    notebook = nbformat.read(folder / "07_homework.ipynb", 4)
    next(cell for cell in notebook.cells if cell.id == "discussion").source = "Not clearly."
    nbformat.write(notebook, folder / "07_homework.ipynb")
    assert "1 of 1 written" in progress(7).text
    assert '<strong>Next:</strong> <a href="07_homework.ipynb#Exercise-1.' in progress().html


@pytest.mark.parametrize(("done", "following"), [("00", "A3"), ("09", "16"), ("19", "10")])
def test_the_next_notebook_is_the_courses_and_optional_questions_can_wait(folder, done, following):
    [name] = notebooks_called(done, outlines())
    for entry in outlines()[name].entries:
        if not entry.optional:
            progress_log.save(entry.name, "correct")
    assert f", in {following} " in re.sub("<[^>]*>", "", progress().html.partition("<table")[0])


def test_a_question_in_an_optional_part_is_optional():
    sources = ["## Core", 'check("a", "?")', "## More\n\nThis part is optional.", "### Deep"]
    sources += ['check("b", "?")', "## End\n\nRead on. Hints are optional.", 'check("c", "?")']
    kinds = ["code" if text.startswith("check") else "markdown" for text in sources]
    cells = [
        {"cell_type": k, "source": s, "metadata": {}} for k, s in zip(kinds, sources, strict=True)
    ]
    assert [entry.optional for entry in outline_of("x", cells).entries] == [False, True, False]


@pytest.mark.parametrize("spelling", ["R2", "r^2", "R**2", "R-squared", "R²", "$R^{2}$"])
def test_the_glossary_finds_r_squared(spelling):
    assert "\nR². " in glossary(spelling).text


def test_a_very_short_written_answer_is_ready_with_a_remark():
    short, long = (Readiness("07", [], {"essay": text}, []) for text in ("x", "word " * 40))
    assert short.is_ready and "only a few words" in str(short)
    assert not long.cautions


def test_a_start_lands_where_work_was_done_and_not_on_a_new_notebook(folder):
    assert left_off(folder) is None
    check("anova_conclusion", lambda p: "b")
    os.utime(folder / "00_start_here.ipynb", (2**32, 2**32))
    notebook, heading = left_off(folder)
    assert (notebook, heading[:11]) == ("07_homework", "Exercise 2.")


def test_a_start_does_not_take_a_restore_for_work(folder):
    check("anova_conclusion", lambda p: "b")
    os.utime(folder / progress_log.LOG_NAME, (1, 1))
    os.utime(folder / "07_homework.ipynb", (1, 1))
    path = folder / "00_start_here.ipynb"
    notebook = nbformat.read(path, 4)
    next(cell for cell in notebook.cells if cell.cell_type == "code").execution_count = 1
    del notebook.cells[0]
    nbformat.write(notebook, path)
    assert left_off(folder)[0] == path.stem
    assert restore(path, {path.stem: make_student_copy(MASTERS / path.name)}).backup
    assert left_off(folder)[0] == "07_homework"


def test_the_notebooks_of_release_1_get_their_outlines(tmp_path):
    zipfile.ZipFile(ROOT / "tests/formats/1/release.zip").extractall(tmp_path)
    [root] = tmp_path.iterdir()
    write_missing_outlines(root)
    found = [read_outline(path) for path in root.rglob("outline.jsonl")]
    assert len(found) == 18
    for outline in found:
        keys = {key.stem for key in root.rglob(f"{outline.notebook}/*.json")}
        assert {entry.name for entry in outline.entries if entry.kind != "written"} == keys
        assert all(e.heading and (e.options or e.kind != "question") for e in outline.entries)


@pytest.mark.parametrize(
    ("changes", "cause", "is_ready"),
    [
        ({"optional": True}, Cause.BLANK, True),
        ({"optional": True}, Cause.WRONG_VALUE, True),
        ({"is_form_only": True}, Cause.ANSWERED, True),
        ({"is_form_only": True}, Cause.BLANK, False),
        ({}, Cause.WRONG_VALUE, False),
    ],
)
def test_what_holds_a_notebook_back(changes, cause, is_ready):
    verdicts = [(replace(practice_key("mse"), **changes), Verdict(cause, ""))]
    assert Readiness("00", verdicts, {}, []).is_ready == is_ready

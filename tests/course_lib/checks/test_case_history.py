"""A case whose truth was shown earns nothing more, on the card or from the grader."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.material.student_copies import make_student_copy
from autograder.material.verdicts import final_verdict
from course_lib import check
from course_lib.checks import progress_log
from course_lib.checks.case_history import sittings_in
from course_lib.checks.key_files import practice_key
from course_lib.notebook.cells import grade_id
from course_lib.notebook.reading import read_notebook
from course_lib.notebook.repair import rebuild
from course_lib.runner import Run
from tests.course.catalog import LESSONS

KEY = practice_key("errors_case")
IDS = list({KEY.place_of(str(number)): str(number) for number in range(999)}.values())


@pytest.fixture(autouse=True)
def a_student_at_work(tmp_path, monkeypatch):
    monkeypatch.delenv("WORKBOOK_BATCH")
    monkeypatch.setattr(progress_log, "LOG", tmp_path / progress_log.LOG_NAME)


def right(entered):
    truth = KEY.truths[KEY.place_of(entered)]
    remedy = KEY.faults[truth.fault].remedies[0]
    return {"id": entered, "diagnosis": truth.fault, "remedy": remedy, "estimate": truth.value}


def missed(entered):
    return right(entered) | {"estimate": 1000 + int(entered)}


def marked(report, saved_card):
    copy = make_student_copy(LESSONS[KEY.notebook].master)
    saved = json.loads(json.dumps(copy))
    cell = next(cell for cell in saved["cells"] if grade_id(cell) == "errors_case_check")
    cell["outputs"] = [{"output_type": "execute_result", "data": saved_card._repr_mimebundle_()}]
    notebook = rebuild(read_notebook(json.dumps(saved).encode()), copy).notebook
    return final_verdict(KEY, KEY, Run(notebook, {KEY.id: [KEY.attempt(report)]}, []), "").score


def test_copying_the_truth_earns_what_the_first_report_did():
    first = check(KEY.id, missed(IDS[0]))
    copied = check(KEY.id, right(IDS[0]))
    assert first.score == copied.score == 3.5
    assert "has been shown" in copied.message
    later = check(KEY.id, right(IDS[1]))
    assert [marked(right(IDS[0]), card) for card in (first, copied, later)] == [3.5] * 3
    assert marked(right(IDS[1]), later) == 5


def test_changing_only_the_id_draws_a_fresh_case_and_shows_nothing():
    check(KEY.id, right(IDS[0]))
    card = check(KEY.id, right(IDS[0]) | {"id": IDS[1]})
    assert card.status == "not started" and "truth" not in card.message
    assert check(KEY.id, right(IDS[1])).score == 5


def test_the_run_counts_each_case_once_and_a_miss_ends_it():
    reports = [right(IDS[0]), right(IDS[0]), missed(IDS[1]), right(IDS[1]), *map(right, IDS[2:5])]
    said = [check(KEY.id, report).message.partition("You have ")[2] for report in reports]
    assert [words[0] for words in said] == list("1100123")
    assert "you are done" in said[-1]


def test_a_student_who_has_missed_every_case_can_still_earn_the_points():
    for entered in IDS:
        check(KEY.id, missed(entered))
    assert check(KEY.id, right(IDS[0])).score == 5


@given(st.lists(st.text("0123456789:./e-x", max_size=30)))
def test_any_memo_can_be_read(memos):
    assert all(it.score is None or it.score >= 0 for it in sittings_in(memos))

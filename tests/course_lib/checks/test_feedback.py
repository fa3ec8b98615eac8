import re
import subprocess
import sys

import pytest

from course_lib import check, hint, progress, when_answered
from course_lib.checks import feedback
from course_lib.checks.key_files import practice_keys, scored


def in_new_process(code, folder, monkeypatch):
    monkeypatch.delenv("WORKBOOK_BATCH", raising=False)
    script = f"import sys\nfrom course_lib import check, progress\n{code}"
    command = [sys.executable, "-c", script]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def test_the_text_form_of_a_card_is_its_score_for_nbgrader():
    assert check("mse", lambda y, p: ((y - p) ** 2).mean()).text == "1.0"
    assert check("mse", lambda y, p: ((y - p) ** 2).sum()).text == "0.0"


def test_what_an_answer_prints_or_raises_stays_text_in_the_card(capsys):
    def answer(y, p):
        print("<script>one</script>")
        raise ValueError("<img src=x>")

    card = check("mse", answer)
    assert "&lt;script&gt;one" in card.html
    assert "<script" not in card.html and "<img" not in card.html
    assert capsys.readouterr() == ("", "")


def test_hints_come_one_at_a_time(monkeypatch):
    monkeypatch.setattr(feedback, "_hints_shown", feedback.Counter())
    cards = [hint("mse") for _ in range(5)]
    assert [card.html.count("<li>") for card in cards[:3]] == [1, 2, 3]
    assert [card.text[:11] for card in cards[2:]] == ["Hint 3 of 4", "Hint 4 of 4", "Hint 4 of 4"]
    assert "step by step" in cards[3].html and 'href="#An-exercise"' in cards[3].html


def test_a_mistyped_name_gets_a_suggestion():
    with pytest.raises(ValueError, match='Did you mean "boxplot"'):
        hint("boxplots")
    with pytest.raises(ValueError, match='no notebook "77"'):
        progress("77")


def test_a_question_takes_its_letter_as_people_type_it():
    verdicts = [check("mse_units", letter).text for letter in ("?", "B", "(b)", "a", "z", 2)]
    assert verdicts == ["not started", "correct", "correct", "not yet", "not yet", "not yet"]


def test_progress_survives_a_restart_and_a_torn_line(tmp_path, monkeypatch):
    # Format 1, as students have it on disk.
    log = '\n{"format": 1, "exercise": "mse_units", "status": "correct"}\n{"format": 1, "exer'
    (tmp_path / ".workbook-progress.jsonl").write_text(log, encoding="utf-8")
    heavy = "print({'scipy', 'sklearn', 'statsmodels', 'matplotlib'} & set(sys.modules))"
    answer = f"check('mse', lambda y, p: ((y - p) ** 2).mean())\n{heavy}"
    assert in_new_process(answer, tmp_path, monkeypatch) == "set()\n"
    shown = in_new_process("print(progress())", tmp_path, monkeypatch)
    assert "00_start_here: 2 of 2" in shown
    assert "07_homework: 0 of 6" in shown


def test_a_guarded_block_says_why_it_stopped(capsys):
    def stub():
        raise NotImplementedError()

    with when_answered():
        stub()
    with when_answered():
        {}["missing"]
    waiting, failed = capsys.readouterr().out.splitlines()
    assert "Run it again" in waiting
    assert "KeyError" in failed


def test_every_exercise_of_the_course_has_a_card_with_hints_before_it_is_started():
    def stub(*arguments):
        raise NotImplementedError()

    for key in scored(practice_keys()):
        card = check(key.check_name, stub if key.HAS_UNSEEN_DATA else ...)
        assert card.score == 0 and re.search("Reread (the section )?<a", card.html), key.id

"""What a student calls in a notebook: check, hint, progress and when_answered."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from course_lib.checks.attempts import attempt, explain, is_untouched_stub
from course_lib.checks.cards import Card, framed, hints_card, progress_card, verdict_html
from course_lib.checks.judge import Verdict, judge, judge_choice
from course_lib.checks.keys import Key, QuestionKey, check_name, practice_key, practice_keys
from course_lib.checks.progress_log import save_status, saved_statuses

WAITING = "This cell uses your answer above."
_hints_shown: Counter[str] = Counter()


def check(id: str, answer: Any) -> Card:
    """Judge `answer`, a function or a question's letter, and show a card with the verdict."""
    if "/predict_" in str(id):
        return Card(framed("hint", "Your prediction", ""), "prediction")
    key = practice_key(id)
    card, verdict = judged(key, answer)
    save_status(check_name(key), verdict.status)
    return card


def judged(key: Key | QuestionKey, answer: Any) -> tuple[Card, Verdict]:
    if isinstance(key, QuestionKey):
        verdict = judge_choice(key, answer)
        return Card(verdict_html(verdict, points=0), verdict.status), verdict
    tried = attempt(answer, key.calls, is_plot=key.is_plot)
    verdict = judge(key, tried)
    offer = f'For a hint, run `hint("{check_name(key)}")` in a new cell.'
    footer = offer if verdict.status != "correct" and key.hints else ""
    html = verdict_html(verdict, key.points, output=tried.output, footer=footer)
    # nbgrader reads the text form of a test cell's result as its score.
    return Card(html, repr(float(verdict.score))), verdict


def hint(id: str) -> Card:
    """Show one more hint for the exercise `id`."""
    key = practice_key(id)
    if isinstance(key, QuestionKey) or not key.hints:
        return hints_card(["Try an answer. The check will explain what it finds."], 1)
    _hints_shown[id] += 1
    return hints_card(key.hints[: _hints_shown[id]], len(key.hints))


def progress(notebook: str = "") -> Card:
    """Show the latest verdict on every exercise and question: in all notebooks, or in one."""
    saved = saved_statuses()
    notebooks: dict[str, dict[str, str]] = {}
    for key in practice_keys(f"{notebook}*"):
        notebooks.setdefault(key.notebook, {})[key.id] = saved.get(check_name(key), "not started")
    if not notebooks:
        raise ValueError(f'There is no notebook "{notebook}". Give its number, such as "07".')
    return progress_card(notebooks)


@contextmanager
def when_answered() -> Iterator[None]:
    """Run a block that uses your answer. If the answer is not ready, say so and carry on."""
    try:
        yield
    except Exception as error:
        reason = "Run it again once that is done." if is_untouched_stub(error) else explain(error)
        print(WAITING, reason)

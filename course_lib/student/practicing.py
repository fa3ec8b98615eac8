"""`practice`, which a student calls for a round of fresh problems."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from course_lib.batch import in_batch
from course_lib.checks import kernel, progress_log
from course_lib.checks.cards.card import Card, notice, small, with_code
from course_lib.checks.feedback import NoSuchName
from course_lib.checks.outline import outlines
from course_lib.spaced_practice.mastery import saved_tries
from course_lib.spaced_practice.pools import LessonBank, banks
from course_lib.spaced_practice.rounds import Round
from course_lib.student.course_order import in_course_order
from course_lib.student.outlining import notebooks_called

_HOW_TO_TYPE = "To answer, run `practice(answer=...)` with your number, or your letters in quotes."
_typed_round: Round | None = None  # the round that `answer=` goes to


def practice(notebook: str | int = "", *, answer: Any = None) -> Card:
    """Give a round of fresh problems, of about ten minutes. You have one try at each.

    Parameters
    ----------
    notebook
        A lesson, such as "04". Without it, the round mixes the lessons that you have begun, with
        what you missed and what is due first.
    answer
        Where no buttons appear: your answer to the problem that was last shown.

    Returns
    -------
    Card
        The problem. With `answer`, the verdict and the next problem.
    """
    global _typed_round
    if in_batch():
        return notice("Practice", "Run this cell for a round of fresh problems.")
    if answer is not None:
        return _answered(_typed_round, answer)
    chosen = _named(str(notebook)) if notebook != "" else begun_banks()
    if not chosen and len(banks()) == 1:  # as in a standalone notebook, whose log may be lost
        chosen = list(banks().values())
    if not chosen:
        advice = 'Answer something in a lesson first, or name one, as in `practice("01")`.'
        return notice("Practice", advice if banks() else "Your notebooks have no problems yet.")
    _typed_round = round = Round(chosen)
    card = _with_how_to_type(round.question())
    if kernel.is_live():
        with suppress(ImportError):  # a plain JupyterLab has no widgets
            from course_lib.spaced_practice.controls import RoundControls

            return replace(card, widget=RoundControls(round).box)
    return card


def begun_banks() -> list[LessonBank]:
    """The banks of the lessons in which the student has answered anything, in course order."""
    found, known = banks(), outlines()
    checked, tried = progress_log.read_log(), {it.problem for it in saved_tries()}

    def is_begun(bank: LessonBank) -> bool:
        entries = known[bank.lesson].entries if bank.lesson in known else []
        is_checked = any(entry.name in checked for entry in entries)
        return is_checked or any(problem.id in tried for problem in bank.problems)

    return list(filter(is_begun, (found[name] for name in in_course_order(found))))


def _named(notebook: str) -> list[LessonBank]:
    found = banks()
    if names := notebooks_called(notebook, found):
        return [found[name] for name in names]
    others = f" These have them: {', '.join(found)}." if found else ""
    raise NoSuchName(f'There are no problems for "{notebook}".{others}')


def _answered(round: Round | None, answer: Any) -> Card:
    if round is None or round.is_over:
        return notice("Practice", "No problem is waiting. Run `practice()` for a round.")
    verdict = round.answer(answer)
    after = round.summary() if round.is_over else _with_how_to_type(round.question())
    return replace(verdict, html=verdict.html + after.html, text=f"{verdict.text}\n\n{after.text}")


def _with_how_to_type(question: Card) -> Card:
    html = question.html + small(with_code(_HOW_TO_TYPE))
    return replace(question, html=html, text=f"{question.text}\n{_HOW_TO_TYPE}")

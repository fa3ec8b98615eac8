"""A round of practice: asking each problem, judging its one try, and the words for both."""

from collections.abc import Sequence
from datetime import date
from random import Random
from typing import Any

from course_lib.checks.cards.card import Card, folded, framed, link, paragraph
from course_lib.checks.variants.display import (
    answer_sentence,
    solution_html,
    variant_html,
    variant_text,
)
from course_lib.checks.variants.variant import DrawnVariant
from course_lib.checks.verdicts import Cause, Verdict, quoted
from course_lib.spaced_practice.mastery import Try, objectives_of, save_try, saved_tries
from course_lib.spaced_practice.mastery_map import advice_for_today
from course_lib.spaced_practice.pools import LessonBank
from course_lib.spaced_practice.schedule import Task, plan_round


class Round:
    def __init__(self, banks: Sequence[LessonBank]) -> None:
        self._banks, earlier = banks, saved_tries()
        self._tasks = plan_round(banks, earlier, date.today(), Random())
        self._earlier = len(earlier)
        self._results: list[bool] = []

    @property
    def answered(self) -> int:
        return len(self._results)

    @property
    def is_over(self) -> bool:
        return len(self._results) == len(self._tasks)

    @property
    def variant(self) -> DrawnVariant:
        """The variant that awaits an answer."""
        return self._task.bank.variant(self._task.problem, self._task.variant)

    def question(self) -> Card:
        """The problem that awaits an answer. Its lesson is not named, as that would be a hint."""
        heading = f"Problem {len(self._results) + 1} of {len(self._tasks)}"
        variant = self.variant
        html = framed("not started", heading, variant_html(variant))
        return Card(html, f"{heading}\n{variant_text(variant)}", "not started")

    def answer(self, given: Any) -> Card:
        """Judge the one try, and move on. What cannot be read as an answer is not a try."""
        task, variant = self._task, self.variant
        card = card_for_try(task, variant, given)
        if card.status == "not started":
            return card
        is_right = card.status == "correct"
        self._results.append(is_right)
        # Another round, in another cell, may meanwhile have shown this variant's solution.
        since = {(it.problem, it.variant) for it in saved_tries()[self._earlier :]}
        if (task.problem.id, task.variant) not in since:
            save_try(Try(task.problem.id, task.variant, is_right, date.today()))
        return card

    def summary(self) -> Card:
        heading = f"Round over: {sum(self._results)} of {len(self._results)} right"
        advice = advice_for_today(objectives_of(self._banks, saved_tries()), date.today())
        message = f"{advice} `progress()` shows what you have mastered."
        return Card(framed("hint", heading, paragraph(message)), f"{heading}. {message}")

    @property
    def _task(self) -> Task:
        return self._tasks[len(self._results)]


def card_for_try(task: Task, variant: DrawnVariant, given: Any) -> Card:
    """Judge an answer to a task's variant, and record nothing."""
    verdict = variant.judge(given)
    if verdict.cause in (Cause.BLANK, Cause.WRONG_FORM):
        wanted = form_wanted(list(variant.options), variant.is_all_that_apply)
        return unread_card(f"{wanted} That was not your try.")
    is_right = verdict.cause is Cause.RIGHT
    return _right(verdict, variant) if is_right else _missed(verdict, variant, task)


def unread_card(advice: str) -> Card:
    html = framed("not started", "Not an answer yet", paragraph(advice))
    return Card.of(Verdict(Cause.BLANK, advice), html, advice)


def form_wanted(options: Sequence[str], takes_several: bool) -> str:
    if not options:
        return "Give one number, such as `0.25`, with no unit or comma."
    return f"Choose {'one or more' if takes_several else 'one'} of {quoted(options)}."


def _right(verdict: Verdict, variant: DrawnVariant) -> Card:
    html = framed("correct", "Correct", folded("The worked solution", solution_html(variant)))
    return Card.of(verdict, html, "Correct.")


def _missed(verdict: Verdict, variant: DrawnVariant, task: Task) -> Card:
    section, lesson = task.problem.section, task.bank.lesson
    # The solution explains every option, so a choice's own message would say it twice.
    is_repeated = variant.answer and any(
        why in verdict.message for why in variant.answer.explanations.values()
    )
    said = "" if is_repeated else verdict.message
    place = link(f'"{section}" in {lesson}' if section else lesson, section, lesson)
    body = (
        f"{paragraph(said)}{solution_html(variant)}"
        f"<div>Reread {place}. This problem will come back with new numbers.</div>"
    )
    solution = variant.answer.solution if variant.answer else ""
    text = f"Missed. {verdict.message} {answer_sentence(variant)} {solution}"
    return Card.of(verdict, framed("not yet", "Missed", body), text)

"""Showing what is mastered, and saying what to do today."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from html import escape

from course_lib.checks.cards.card import EDGES, SIGNS, plain_heading, with_code
from course_lib.spaced_practice.mastery import DAYS_TO_MASTER, Objective, Urgency

RULE_OF_MASTERY = (
    f"An objective is mastered once it is right {DAYS_TO_MASTER} times running, on different days."
)
LEGEND = f"{RULE_OF_MASTERY} To practice in any notebook, run `from course_lib import practice`."
WAITING = {Urgency.MISSED: "missed", Urgency.DUE: "due", Urgency.NEW: "not yet tried"}
BACK_TOMORROW = "Nothing more is due today. Come back tomorrow."
BACK_NEXT_WEEK = "Nothing more is due today. Come back next week."


def advice_for_today(objectives: Sequence[Objective], today: date) -> str:
    counts = Counter(objective.urgency(today) for objective in objectives)
    waiting = [f"{counts[urgency]} {word}" for urgency, word in WAITING.items() if counts[urgency]]
    if waiting:
        return f"Objectives for today: {', '.join(waiting)}. Run `practice()` for a round."
    return BACK_NEXT_WEEK if all(it.is_mastered for it in objectives) else BACK_TOMORROW


def mastered_count(objectives: Sequence[Objective]) -> str:
    return f"{sum(objective.is_mastered for objective in objectives)} of {len(objectives)} mastered"


def objective_row(objective: Objective, today: date) -> list[str]:
    """Its words and its state, as HTML."""
    return [objective_html(objective), state_html(objective.days_right, objective.urgency(today))]


def objective_html(objective: Objective) -> str:
    text = plain_heading(objective.text)
    return with_code(text[:1].upper() + text[1:])


def state_html(days_right: int, urgency: Urgency) -> str:
    kind, state = "answered", f"{days_right} of {DAYS_TO_MASTER} days"
    if days_right >= DAYS_TO_MASTER:
        kind, state = "correct", "mastered"
    elif urgency is Urgency.NEW:
        kind, state = "not started", WAITING[urgency]
    elif urgency is Urgency.MISSED:
        kind, state = "not yet", WAITING[urgency]
    state += ", due" if urgency is Urgency.DUE else ""
    sign = f'<span style="color:{EDGES[kind]}">{SIGNS[kind]}</span>'
    return f'<span style="white-space:nowrap">{sign} {escape(state)}</span>'

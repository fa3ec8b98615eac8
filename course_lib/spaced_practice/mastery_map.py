"""Showing what is mastered, and saying what to do today."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from html import escape

from course_lib.checks.cards.card import EDGES, SIGNS, plain_heading, with_code
from course_lib.spaced_practice.mastery import DAYS_TO_MASTER, Objective, Urgency

LEGEND = (
    f"An objective is mastered once it is right {DAYS_TO_MASTER} times running, on different days. "
    "To practice in any notebook, run `from course_lib import practice`."
)


def advice_for_today(objectives: Sequence[Objective], today: date) -> str:
    counts = Counter(objective.urgency(today) for objective in objectives)
    words = {Urgency.MISSED: "missed", Urgency.DUE: "due", Urgency.NEW: "not yet tried"}
    waiting = [f"{counts[urgency]} {word}" for urgency, word in words.items() if counts[urgency]]
    if waiting:
        return f"Objectives for today: {', '.join(waiting)}. Run `practice()` for a round."
    when = "next week" if all(objective.is_mastered for objective in objectives) else "tomorrow"
    return f"Nothing more is due today. Come back {when}."


def mastered_count(objectives: Sequence[Objective]) -> str:
    return f"{sum(objective.is_mastered for objective in objectives)} of {len(objectives)} mastered"


def objective_row(objective: Objective, today: date) -> list[str]:
    """Its words and its state, as HTML."""
    days, urgency = objective.days_right, objective.urgency(today)
    kind, state = "answered", f"{days} of {DAYS_TO_MASTER} days"
    if objective.is_mastered:
        kind, state = "correct", "mastered"
    elif urgency is Urgency.NEW:
        kind, state = "not started", "not yet tried"
    elif urgency is Urgency.MISSED:
        kind, state = "not yet", "missed"
    state += ", due" if urgency is Urgency.DUE else ""
    sign = f'<span style="color:{EDGES[kind]}">{SIGNS[kind]}</span>'
    text = plain_heading(objective.text)
    state = f'<span style="white-space:nowrap">{sign} {escape(state)}</span>'
    return [with_code(text[:1].upper() + text[1:]), state]

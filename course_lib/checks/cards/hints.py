"""An exercise's hints: the author's, and then a small case worked through."""

from typing import Any

from course_lib.checks.cards.card import (
    Card,
    folded,
    framed,
    link,
    listed,
    paragraph,
    small,
    with_code,
)
from course_lib.checks.keys import Key
from course_lib.checks.outline import entry_named
from course_lib.checks.tutoring import worked_steps


def hint_count(key: Key) -> int:
    """How many hints an exercise has, with the worked case. An exam has none."""
    return 0 if key.is_form_only else len(key.hints) + 1


def hints_card(key: Key, answer: Any, asked: int) -> Card:
    total = hint_count(key)
    heading = f"Hint {min(asked, total)} of {total}"
    body = listed([with_code(text) for text in key.hints[:asked]], "ol")
    if asked < total:
        body, text = body + small("Run this cell again for the next one."), key.hints[asked - 1]
    else:
        html, text = _last_hint(key, answer)
        body += html
    return Card(framed("hint", heading, body), f"{heading}: {text}", message=text)


def folded_hints(key: Key, answer: Any) -> str:
    """Each hint opens on a click and holds the next one. That needs no running kernel."""
    total, html = hint_count(key), ""
    hints = [*map(paragraph, key.hints), _last_hint(key, answer)[0]] if total else []
    for number, hint in reversed(list(enumerate(hints, 1))):
        html = folded(
            f"Hint {number} of {total}", f'<div style="margin-left:1em">{hint}</div>{html}'
        )
    return html


def reread(section: str) -> str:
    return f"<div>Reread the section {link(section, section)}.</div>"


def _last_hint(key: Key, answer: Any) -> tuple[str, str]:
    """The worked case and the section to reread, as HTML and as text."""
    steps = worked_steps(key, answer)
    entry = entry_named(key.check_name)
    html = (
        "<div>A small case, step by step:</div>" + listed([*map(with_code, steps)]) if steps else ""
    )
    if entry is None or not entry.section:
        advice = "Reread the section above this exercise."
        return html + paragraph(advice), " ".join([*steps, advice])
    html += reread(entry.section)
    return html, " ".join([*steps, f'Reread the section "{entry.section}".'])

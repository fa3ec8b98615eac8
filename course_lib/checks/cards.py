"""The cards that show feedback. They take the theme's colors, and say in words what color says."""

import re
from dataclasses import dataclass
from html import escape
from typing import Any

from course_lib.checks.judge import Verdict

_SIGNS = {"not started": "○", "not yet": "✗", "correct": "✓", "hint": "?"}
_EDGES = {"not started": "#8a8a8a", "not yet": "#d55e00", "correct": "#009e73", "hint": "#3d8fd1"}


@dataclass(frozen=True, repr=False)
class Card:
    html: str
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/html": self.html, "text/plain": self.text}


def with_code(message: str) -> str:
    """HTML for a message. Only its backticks mean anything."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(message))


def framed(kind: str, heading: str, body: str) -> str:
    """A card around `body`, which is HTML already."""
    # tex2jax_ignore and mathjax_ignore keep a dollar sign in a message from starting a formula.
    return (
        f'<div class="workbook-card tex2jax_ignore mathjax_ignore" style="max-width:46em;'
        f"margin:4px 0;padding:8px 14px;line-height:1.5;border-left:5px solid {_EDGES[kind]};"
        f'background-color:rgba(128,128,128,0.1)">'
        f"<div><strong>{_SIGNS[kind]} {escape(heading)}</strong></div>{body}</div>"
    )


def verdict_html(verdict: Verdict, points: float, *, output: str = "", footer: str = "") -> str:
    heading = verdict.status.capitalize()
    if points and verdict.status != "not started":
        heading += f" · {verdict.score:g} of {points:g} point{'' if points == 1 else 's'}"
    body = f"<div>{with_code(verdict.message)}</div>"
    if output:
        body += (
            "<details><summary>What your function printed or warned</summary>"
            f'<pre style="white-space:pre-wrap">{escape(output)}</pre></details>'
        )
    if footer:
        body += f'<div style="font-size:0.9em;margin-top:4px">{with_code(footer)}</div>'
    return framed(verdict.status, heading, body)


def hints_card(shown: list[str], total: int) -> Card:
    heading = f"Hint {len(shown)} of {total}"
    items = "".join(f"<li>{with_code(text)}</li>" for text in shown)
    more = "<div>Run this cell again for the next one.</div>" if len(shown) < total else ""
    body = f'<ol style="margin:4px 0">{items}</ol>{more}'
    return Card(framed("hint", heading, body), f"{heading}: {shown[-1]}")


def progress_card(notebooks: dict[str, dict[str, str]]) -> Card:
    """`notebooks` gives the status of each exercise in each notebook."""
    rows, lines = [], []
    for notebook, statuses in notebooks.items():
        done = f"{list(statuses.values()).count('correct')} of {len(statuses)}"
        signs = " ".join(_SIGNS[status] for status in statuses.values())
        upcoming = next((name for name, status in statuses.items() if status != "correct"), "")
        rows.append(_row("td", [notebook, done, signs, upcoming]))
        lines.append(f"{notebook}: {done}")
    header = _row("th", ["Notebook", "Correct", "In order", "Next"])
    legend = ", ".join(f"{_SIGNS[name]} {name}" for name in ("correct", "not yet", "not started"))
    table = f'<table style="margin-left:0">{header}{"".join(rows)}</table><div>{legend}</div>'
    return Card(table, "\n".join(lines))


def _row(tag: str, cells: list[str]) -> str:
    inner = "".join(f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells)
    return f"<tr>{inner}</tr>"

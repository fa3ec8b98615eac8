"""The scores and memos on the cards that were saved among a notebook's outputs."""

import re
from collections.abc import Iterable
from typing import Any

from course_lib.notebook.cells import Cell, memos_of, shown_score

_CHECK_CALL = re.compile(r"""^[^#\n]*?\bcheck\(\s*(?:id\s*=\s*)?["']([\w/-]+)["']""", re.MULTILINE)
_SCORE = re.compile(r"\d{1,6}\.\d{1,20}")  # a card's plain text
_HEADING = re.compile(r"workbook-card.{0,500}? (\d{1,6}(?:\.\d{1,20})?) of [\d.]+ point", re.DOTALL)
_MEMO = re.compile(r'data-workbook-memo="([\w:./]{1,20000})"')


def last_card_score(source: str, outputs: Any) -> float | None:
    """The score on the last card among a cell's outputs, which may come from anyone's file."""
    if not isinstance(outputs, list) or not _CHECK_CALL.search(source):
        return None
    scores = (_score_in(output) for output in reversed(outputs) if isinstance(output, dict))
    return next((score for score in scores if score is not None), None)


def best_shown_scores(cells: Iterable[Cell]) -> dict[str, float]:
    """By exercise, the highest saved score, in whichever cell the student ran its check."""
    best: dict[str, float] = {}
    for cell in cells:
        score = shown_score(cell)
        if score is not None and (exercise := _checked_in(cell)):
            best[exercise] = max(score, best.get(exercise, 0.0))
    return best


def card_memos(outputs: Any) -> list[str]:
    """The memos on the cards among a cell's outputs, which may come from anyone's file."""
    shown = (
        [it.get("data") for it in outputs if isinstance(it, dict)]
        if isinstance(outputs, list)
        else []
    )
    pages = (_joined(forms.get("text/html")) for forms in shown if isinstance(forms, dict))
    return [memo for page in pages for memo in _MEMO.findall(page)]


def saved_memos(cells: Iterable[Cell], exercise: str) -> list[str]:
    """An exercise's memos, from whichever cells the student ran its check in."""
    return [memo for cell in cells if _checked_in(cell) == exercise for memo in memos_of(cell)]


def _checked_in(cell: Cell) -> str:
    """The exercise of the cell's last check, if it has one."""
    return "".join(_CHECK_CALL.findall(cell["source"])[-1:]).rpartition("/")[2]


def _score_in(output: dict[str, Any]) -> float | None:
    """A card has a text form and an HTML form, and some editors save only one."""
    forms = output["data"] if isinstance(output.get("data"), dict) else output
    # The second names are nbformat 3's. "text" is also that of a card that was printed.
    text = _joined(forms.get("text/plain", forms.get("text"))).strip()
    if _SCORE.fullmatch(text):
        return float(text)
    heading = _HEADING.search(_joined(forms.get("text/html", forms.get("html")))[:2000])
    return float(heading[1]) if heading else None


def _joined(text: Any) -> str:
    parts = text if isinstance(text, list) else [text]
    return "".join(part for part in parts if isinstance(part, str))

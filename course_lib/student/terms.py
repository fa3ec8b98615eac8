"""The glossary: what a term means, and the section that teaches it."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from html import escape
from pathlib import Path

from course_lib.checks.cards.card import Card, framed, link, listed, notice, with_code
from course_lib.checks.outline import outlines

PAGE = Path(__file__).with_name("glossary.md")
_ENTRY = re.compile(r"^- \*\*(.+?)\.\*\* (.+) \[(.+)\]\(\S*/(\w+)\.ipynb#\S+\)$", re.MULTILINE)


@dataclass(frozen=True)
class Term:
    name: str
    meaning: str
    section: str
    notebook: str


def terms() -> list[Term]:
    return [Term(*parts) for parts in _ENTRY.findall(PAGE.read_text("utf-8"))]


def glossary(term: str = "") -> Card:
    """Show what a term means, with a link to the section that teaches it. With no term, all."""
    known = {_plain(entry.name): entry for entry in terms()}
    wanted = _plain(str(term))
    names = [name for name in known if wanted in name] or get_close_matches(wanted, known, 3, 0.75)
    found = [known[name] for name in names] or [
        entry for entry in known.values() if wanted in _plain(entry.meaning)
    ]
    if not found:
        return notice("Glossary", f"There is no entry for `{term}`. `glossary()` lists them all.")
    at_hand = outlines()
    items = [
        f"<b>{escape(entry.name)}.</b> {with_code(entry.meaning)} "
        + (link(entry.section, entry.section, entry.notebook) if entry.notebook in at_hand else "")
        for entry in found
    ]
    text = "\n".join(f"{entry.name}. {entry.meaning}" for entry in found)
    return Card(framed("hint", "Glossary", listed(items)), text, message=text)


def _plain(words: str) -> str:
    """Letters and digits only, with one spelling for R², R2, R^2, R**2 and R-squared."""
    squared = re.sub(r"²|(?<=r)[\s^*_{]*2", "squared", words.casefold())
    return re.sub(r"[\W_]", "", squared)

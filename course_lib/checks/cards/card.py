"""The cards that show feedback. They take the theme's colors, and say in words what color says."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape, unescape
from typing import Any
from urllib.parse import quote

from course_lib.batch import in_batch
from course_lib.checks import progress_log
from course_lib.checks.cards.charts import figure_html
from course_lib.checks.libraries.changes import LibraryChange
from course_lib.checks.verdicts import Verdict

SIGNS = {"not started": "○", "not yet": "✗", "correct": "✓", "answered": "●", "hint": "?"}
EDGES = {
    "not started": "#8a8a8a",
    "not yet": "#d55e00",
    "correct": "#009e73",
    "answered": "#3d8fd1",
    "hint": "#3d8fd1",
}
_WIDGET = "application/vnd.jupyter.widget-view+json"
_LINK = "color:var(--jp-content-link-color,#3d8fd1)"
# A plain JupyterLab does not decode a link's fragment, and so misses a heading such as "R²".
_JUMP = (
    "const id = CSS.escape(decodeURIComponent(this.hash.slice(1)));"
    "const it = this.closest('.jp-Notebook')?.querySelector(`[data-jupyter-id=${id}]`);"
    "it?.scrollIntoView(); return !it"
)
# Plain words, so that the message also reads well on a feedback page, where no link would work.
_SECTION = re.compile(r"&quot;((?:(?!&quot;)[^<\n])+)&quot; in ([\w-]+)\.ipynb")


@dataclass(frozen=True, repr=False)
class Card:
    """What a notebook shows, and what it says.

    Attributes
    ----------
    status
        "not started", "not yet" or "correct"; "answered" where no verdict is given.
    score
        The points earned on the practice data.
    message
        The card's words, with code between backticks.
    mistake
        The scheme's name for the mistake, or None.
    lines
        The numbers of the lines in the answer's cell that the card points at: at most two.
    """

    html: str
    text: str
    status: str = ""
    score: float = 0.0
    message: str = ""
    mistake: str | None = None
    lines: tuple[int, ...] = ()
    widget: Any = None  # shown in place of `html` where widgets work
    cautions: tuple[LibraryChange, ...] = ()  # what works here and may not at the grader

    @classmethod
    def of(cls, verdict: Verdict, html: str, text: str, widget: Any = None) -> "Card":
        said = verdict.status, float(verdict.score), verdict.message, verdict.mistake
        return cls(html, text, *said, tuple(verdict.lines), widget)

    def __repr__(self) -> str:
        return self.text

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        bundle: dict[str, Any] = {"text/html": self.html, "text/plain": self.text}
        if self.widget is not None:
            view = {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id}
            bundle[_WIDGET] = view
        return bundle


def with_code(message: str) -> str:
    """HTML for a message. Backticks mark code, and `"Heading" in NAME.ipynb` becomes a link."""
    html = re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(message)).replace("\n", "<br>")
    return _SECTION.sub(lambda it: link(unescape(it[0]), unescape(it[1]), it[2]), html)


def framed(kind: str, heading: str, body: str) -> str:
    """A card around `body`, which is HTML already."""
    # tex2jax_ignore and mathjax_ignore keep a dollar sign in a message from starting a formula.
    return (
        f'<div class="workbook-card tex2jax_ignore mathjax_ignore" style="max-width:46em;'
        f"margin:4px 0;padding:8px 14px;line-height:1.5;border-left:5px solid {EDGES[kind]};"
        f'overflow-wrap:anywhere;background-color:rgba(128,128,128,0.1)">'
        f"<div><strong>{SIGNS[kind]} {escape(heading)}</strong></div>{body}</div>"
    )


def paragraph(message: str) -> str:
    return f"<div>{with_code(message)}</div>"


def caution(html: str) -> str:
    """Something that the student should act on, though the verdict is good."""
    style = "margin:6px 0;padding:4px 8px;background:rgba(230,159,0,0.25)"
    return f'<div style="{style}"><strong>⚠ Before you hand in:</strong> {html}</div>'


def small(html: str) -> str:
    return f'<div style="font-size:0.9em;margin-top:4px">{html}</div>'


def listed(items: Sequence[str], tag: str = "ul") -> str:
    """`items` are HTML already."""
    inner = "".join(f"<li>{item}</li>" for item in items)
    return f'<{tag} style="margin:4px 0">{inner}</{tag}>' if items else ""


def folded(summary: str, body: str) -> str:
    return (
        '<details style="margin-top:4px"><summary style="cursor:pointer">'
        f"{escape(summary)}</summary>{body}</details>"
    )


def plain_heading(heading: str) -> str:
    """A heading as it reads, without its Markdown."""
    return re.sub(r"[`*$\\]", "", heading)


def link(text: str, heading: str = "", notebook: str = "") -> str:
    """A link to a heading, or to the top, of this notebook or of another.

    Where it could not be followed, it is plain words: the notebook is not there, or this is Colab.
    """
    address = quote(f"{notebook}.ipynb") if notebook else ""
    # JupyterLab takes a fragment that is not encoded for a part of the file's name.
    fragment = quote(plain_heading(heading).replace(" ", "-"), safe="!#$&'()*+,/:;=?@[]^{|}")
    address += f"#{fragment}" if heading else ""
    words = escape(plain_heading(text))
    is_absent = notebook and not (progress_log.LOG.parent / f"{notebook}.ipynb").is_file()
    if not in_batch() and (is_absent or "google.colab" in sys.modules):
        return words
    jump = "" if notebook or "%" not in fragment or in_batch() else f' onclick="{_JUMP}"'
    return f'<a href="{escape(address)}" style="{_LINK}"{jump}>{words}</a>' if address else words


def notice(heading: str, message: str, end: str = "") -> Card:
    return Card(framed("hint", heading, paragraph(message) + end), message, message=message)


def verdict_html(
    verdict: Verdict,
    points: float,
    *,
    cautions: Sequence[str] = (),
    output: str = "",
    source: Sequence[str] = (),
    end: str = "",
) -> str:
    """`source` has the lines of the answer's cell. `end` is HTML already."""
    heading = verdict.status.capitalize()
    if points and verdict.status in ("not yet", "correct"):
        heading += f" · {verdict.score:g} of {points:g} point{'' if points == 1 else 's'}"
    body = paragraph(verdict.message) + _pointed_at(verdict.lines, source)
    body += "".join(caution(with_code(text)) for text in cautions)
    if verdict.figure:
        body += figure_html(verdict.figure)
    if output:
        printed = f'<pre style="white-space:pre-wrap">{escape(output)}</pre>'
        body += folded("What your function printed or warned", printed)
    if verdict.memo:
        body += f'<span data-workbook-memo="{escape(verdict.memo)}"></span>'
    return framed(verdict.status, heading, body + end)


def _pointed_at(lines: Sequence[int], source: Sequence[str]) -> str:
    rows = [
        f"<b>Line {number}</b>  {escape(source[number - 1].strip()[:300])}"
        for number in sorted(lines)
        if 0 < number <= len(source)
    ]
    style = "white-space:pre-wrap;margin:6px 0;padding:4px 8px;background:rgba(213,94,0,0.15)"
    return f'<pre style="{style}">{chr(10).join(rows)}</pre>' if rows else ""

"""Where a student stands: in one notebook, or in the course."""

import re
from dataclasses import dataclass
from datetime import date
from html import escape
from pathlib import Path

from course_lib.batch import in_batch
from course_lib.checks import progress_log
from course_lib.checks.cards.card import EDGES, SIGNS, Card, link, paragraph, small, with_code
from course_lib.checks.feedback import NoSuchName
from course_lib.checks.outline import Entry, Outline, outlines
from course_lib.checks.own_notebook import saved_cells
from course_lib.locations import LIBRARY
from course_lib.spaced_practice.mastery import Objective, objectives_of, saved_tries
from course_lib.spaced_practice.mastery_map import (
    LEGEND,
    advice_for_today,
    mastered_count,
    objective_row,
)
from course_lib.student.course_order import in_course_order
from course_lib.student.outlining import notebooks_called, title_of, write_missing_outlines
from course_lib.student.practicing import begun_banks
from course_lib.student.written_text import written_answers_in

_DONE = ("correct", "answered")
_NEXT = re.compile(r"^\*\*Next:\*\*[^\[]*\[[^\]]*\]\(([\w-]+)\.ipynb", re.MULTILINE)
_UNSEEN = "not seen from here"


@dataclass(frozen=True)
class _NotebookProgress:
    outline: Outline
    statuses: list[tuple[Entry, str]]

    @property
    def upcoming(self) -> Entry | None:
        waiting = (entry for entry, status in self.statuses if status not in (*_DONE, _UNSEEN))
        return next((entry for entry in waiting if not entry.optional), None)

    @property
    def followed_by(self) -> str:
        """The notebook to which its own last words send the reader, if they do."""
        path = _file_of(self.outline.notebook)
        text = "\n".join(cell["source"] for cell in (path and saved_cells(path)) or ())
        return found[1] if (found := _NEXT.search(text)) else ""

    @property
    def count(self) -> str:
        required = [(entry, status) for entry, status in self.statuses if not entry.optional]
        checked = [status for entry, status in required if entry.kind != "written"]
        written = [s for entry, s in required if entry.kind == "written" and s != _UNSEEN]
        return _done_of(checked) + (f", and {_done_of(written)} written" if written else "")

    def link_to(self, entry: Entry | None = None) -> str:
        """To an entry or to the notebook. A notebook that stands alone has no file to link to."""
        name = self.outline.notebook
        file = name if _file_of(name) else ""
        if entry is not None:
            return link(title_of(entry), entry.heading or entry.section, file)
        number = re.match(r"[a-z]?\d+", name)
        return link(f"{number[0].upper() if number else ''} {self.outline.title}".strip(), "", file)


def progress(notebook: str | int = "") -> Card:
    """Show what you have done and what comes next: in all notebooks, or in one, such as 7."""
    write_missing_outlines(LIBRARY.parent)
    known, saved = outlines(), progress_log.saved_statuses()
    names = notebooks_called(str(notebook), in_course_order(known))
    if not names:
        raise NoSuchName(f'There is no notebook "{notebook}". There are: {", ".join(known)}.')
    notebooks = [_progress_in(known[name], saved) for name in names]
    table = _one_notebook(notebooks[0]) if len(names) == 1 else _all_notebooks(notebooks)
    objectives = objectives_of([it for it in begun_banks() if it.lesson in names], saved_tries())
    advice = advice_for_today(objectives, date.today()) if objectives else ""
    today = paragraph(advice) if advice else ""
    body = _next_step(notebooks, saved) + today + table + _mastery_map(notebooks, objectives)
    html = (
        '<div class="workbook-progress tex2jax_ignore mathjax_ignore" '
        f'style="max-width:46em;line-height:1.5">{body}</div>'
    )
    lines = [f"{it.outline.notebook}: {it.count}" for it in notebooks]
    if objectives:
        lines.append(f"Practice: {mastered_count(objectives)}. {advice}")
    return Card(html, "\n".join(lines))


def _file_of(notebook: str) -> Path | None:
    """A build shows the same in any folder."""
    path = progress_log.LOG.with_name(f"{notebook}.ipynb")
    return path if path.is_file() and not in_batch() else None


def _progress_in(outline: Outline, saved: dict[str, str]) -> _NotebookProgress:
    entries = [entry for entry in outline.entries if entry.kind != "prediction"]
    has_prose = any(entry.kind == "written" for entry in entries)
    path = _file_of(outline.notebook)
    written = written_answers_in(path) if path and has_prose else None

    def status(entry: Entry) -> str:
        if entry.kind != "written":
            return saved.get(entry.name, "not started")
        if written is None:
            return _UNSEEN
        return "answered" if entry.name in written else "not started"

    return _NotebookProgress(outline, [(entry, status(entry)) for entry in entries])


def _next_step(notebooks: list[_NotebookProgress], saved: dict[str, str]) -> str:
    """The first thing left to do, from the notebook that was worked in last."""
    place = {entry.name: at for at, it in enumerate(notebooks) for entry in it.outline.entries}
    last = next((place[name] for name in reversed(saved) if name in place), 0)
    advised = [it for it in notebooks if it.outline.notebook == notebooks[last].followed_by]
    for notebook in [notebooks[last], *advised, *notebooks[last:], *notebooks[:last]]:
        if entry := notebook.upcoming:
            where = f", in {notebook.link_to()}" if len(notebooks) > 1 else ""
            return f"<div><strong>Next:</strong> {notebook.link_to(entry)}{where}</div>"
    return "<div><strong>All done.</strong></div>"


def _one_notebook(notebook: _NotebookProgress) -> str:
    rows = [
        [
            notebook.link_to(entry) + " (optional)" * entry.optional,
            f"{_sign(status)} {status}",
        ]
        for entry, status in notebook.statuses
    ]
    return _table([escape(notebook.outline.title), notebook.count], rows)


def _all_notebooks(notebooks: list[_NotebookProgress]) -> str:
    rows = [
        [
            notebook.link_to(),
            " ".join(_sign(status) for _, status in notebook.statuses) + f"<br>{notebook.count}",
            notebook.link_to(notebook.upcoming) if notebook.upcoming else "Done",
        ]
        for notebook in notebooks
    ]
    legend = ", ".join(f"{_sign(name)} {name}" for name in (*_DONE, "not yet", "not started"))
    return _table(["Notebook", "Done", "Next"], rows) + small(legend)


def _mastery_map(notebooks: list[_NotebookProgress], objectives: list[Objective]) -> str:
    """A table of objectives for each lesson that has been begun."""
    tables = []
    for notebook in notebooks:
        if own := [it for it in objectives if it.bank.lesson == notebook.outline.notebook]:
            rows = [objective_row(objective, date.today()) for objective in own]
            tables.append(_table([f"Practice: {notebook.link_to()}", mastered_count(own)], rows))
    return "".join(tables) + small(with_code(LEGEND)) if tables else ""


def _done_of(statuses: list[str]) -> str:
    return f"{sum(status in _DONE for status in statuses)} of {len(statuses)}"


def _sign(status: str) -> str:
    kind = status if status in SIGNS else "not started"
    return f'<span title="{status}" style="color:{EDGES[kind]}">{SIGNS[kind]}</span>'


def _table(header: list[str], rows: list[list[str]]) -> str:
    """The cells are HTML already. They wrap, so that a narrow window cuts nothing off."""
    style = "text-align:left;white-space:normal;padding:3px 8px"
    lines = [
        "<tr>" + "".join(f'<{tag} style="{style}">{cell}</{tag}>' for cell in cells) + "</tr>"
        for tag, cells in [("th", header), *(("td", row) for row in rows)]
    ]
    return f'<table style="margin:6px 0;width:100%;font-size:inherit">{"".join(lines)}</table>'

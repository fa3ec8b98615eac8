"""Where a student stands: in one notebook, or in the course."""

import re
from dataclasses import dataclass
from html import escape
from pathlib import Path

from course_lib.batch import in_batch
from course_lib.checks import progress_log
from course_lib.checks.cards.card import EDGES, SIGNS, Card, link, small
from course_lib.checks.feedback import NoSuchName
from course_lib.checks.outline import Entry, Outline, outlines
from course_lib.locations import LIBRARY
from course_lib.student.outlining import notebooks_called, title_of, write_missing_outlines
from course_lib.student.saved import written_in

_DONE = ("correct", "answered")
_UNSEEN = "not seen from here"


@dataclass(frozen=True)
class _Standing:
    outline: Outline
    statuses: list[tuple[Entry, str]]

    @property
    def upcoming(self) -> Entry | None:
        waiting = (entry for entry, status in self.statuses if status not in (*_DONE, _UNSEEN))
        return next((entry for entry in waiting if not entry.optional), None)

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
    names = notebooks_called(str(notebook), known)
    if not names:
        raise NoSuchName(f'There is no notebook "{notebook}". There are: {", ".join(known)}.')
    standings = [_standing(known[name], saved) for name in names]
    table = _one_notebook(standings[0]) if len(names) == 1 else _all_notebooks(standings)
    html = (
        '<div class="workbook-progress tex2jax_ignore mathjax_ignore" '
        f'style="max-width:46em;line-height:1.5">{_next_step(standings, saved)}{table}</div>'
    )
    return Card(html, "\n".join(f"{it.outline.notebook}: {it.count}" for it in standings))


def _file_of(notebook: str) -> Path | None:
    """A build shows the same in any folder."""
    path = progress_log.LOG.with_name(f"{notebook}.ipynb")
    return path if path.is_file() and not in_batch() else None


def _standing(outline: Outline, saved: dict[str, str]) -> _Standing:
    entries = [entry for entry in outline.entries if entry.kind != "prediction"]
    has_prose = any(entry.kind == "written" for entry in entries)
    path = _file_of(outline.notebook)
    written = written_in(path) if path and has_prose else None

    def status(entry: Entry) -> str:
        if entry.kind != "written":
            return saved.get(entry.name, "not started")
        if written is None:
            return _UNSEEN
        return "answered" if entry.name in written else "not started"

    return _Standing(outline, [(entry, status(entry)) for entry in entries])


def _next_step(standings: list[_Standing], saved: dict[str, str]) -> str:
    """The first thing left to do, from the notebook that was worked in last."""
    place = {entry.name: at for at, it in enumerate(standings) for entry in it.outline.entries}
    last = next((place[name] for name in reversed(saved) if name in place), 0)
    for standing in standings[last:] + standings[:last]:
        if entry := standing.upcoming:
            where = f", in {standing.link_to()}" if len(standings) > 1 else ""
            return f"<div><strong>Next:</strong> {standing.link_to(entry)}{where}</div>"
    return "<div><strong>All done.</strong></div>"


def _one_notebook(standing: _Standing) -> str:
    rows = [
        [
            standing.link_to(entry) + " (optional)" * entry.optional,
            f"{_sign(status)} {status}",
        ]
        for entry, status in standing.statuses
    ]
    return _table([escape(standing.outline.title), standing.count], rows)


def _all_notebooks(standings: list[_Standing]) -> str:
    rows = [
        [
            standing.link_to(),
            " ".join(_sign(status) for _, status in standing.statuses) + f"<br>{standing.count}",
            standing.link_to(standing.upcoming) if standing.upcoming else "Done",
        ]
        for standing in standings
    ]
    legend = ", ".join(f"{_sign(name)} {name}" for name in (*_DONE, "not yet", "not started"))
    return _table(["Notebook", "Done", "Next"], rows) + small(legend)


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

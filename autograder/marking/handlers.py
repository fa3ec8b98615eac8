"""The marking page's addresses: its screens, and what its script reads and saves."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from tornado.web import HTTPError, RequestHandler

from autograder.marking.desk import Desk, Paper
from autograder.marking.publisher import Changed
from autograder.reports.pages import TEMPLATES, templates
from autograder.reports.work import answer_text, figure_of
from autograder.safe_html import phrase_html
from autograder.store.history import Change, Edit, History, Unsound
from autograder.values import Part
from course_lib.errors import WorkbookError

CHANGES_PER_PAGE = 100
_HERE = Path(__file__).parent
_TYPES = {".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


@dataclass(frozen=True)
class Site:
    desks: Mapping[str, Desk]
    who: str
    token: str
    name: str  # tells one course's unsaved changes from another's
    on_change: Changed
    share: Path | None


class Guarded(RequestHandler):
    @property
    def site(self) -> Site:
        return self.settings["site"]

    def set_default_headers(self) -> None:
        self.set_header("Content-Security-Policy", _POLICY)
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Referrer-Policy", "same-origin")
        self.set_header("Cache-Control", "no-store")

    def prepare(self) -> None:
        request, cookie = self.request, f"workbook-{self.site.name}"
        own = f"http://{request.host}"
        is_local = request.host_name in ("127.0.0.1", "localhost")
        if not is_local or request.headers.get("Origin", own) != own:
            raise HTTPError(403, "Requests from other sites are refused.")
        if request.method == "GET" and self._is_token(self.get_query_argument("token", "")):
            self.set_cookie(cookie, self.site.token, httponly=True, samesite="Strict")
        elif request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
            raise HTTPError(403, "Requests from other sites are refused.")
        elif not self._is_token(self.get_cookie(cookie) or ""):
            raise HTTPError(403, "Open the address that `workbook mark` printed, with its token.")

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details["exc_info"][1]
        said = error.log_message if isinstance(error, HTTPError) else str(error)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(said or self._reason)

    def show(self, template: str, **values: Any) -> None:
        environment = templates(_HERE / "templates")
        page = environment.get_template(f"{template}.html.jinja")
        self.write(page.render(site=self.site, link=_link, **values).encode(errors="replace"))

    def desk(self) -> Desk:
        return self._named(self.site.desks, "notebook")

    def part(self) -> Part:
        return self._named(self.desk().parts, "exercise")

    def paper(self) -> Paper:
        return self._named(self.desk().papers, "student")

    def _named(self, things: Mapping[str, Any], argument: str) -> Any:
        if (name := self.get_query_argument(argument, "", strip=False)) not in things:
            raise HTTPError(404, f"There is no such {argument} to mark.")
        return things[name]

    def _is_token(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(), self.site.token.encode())


class Missing(Guarded):
    def get(self) -> None:
        raise HTTPError(404, "There is no such page.")


class Static(Guarded):
    def get(self, name: str) -> None:
        path = (TEMPLATES if name == "cells.css" else _HERE / "static") / name
        if not path.is_file():
            raise HTTPError(404)
        self.set_header("Content-Type", _TYPES[path.suffix])
        self.write(path.read_bytes())


class Overview(Guarded):
    def get(self) -> None:
        desks = [(desk, desk.standing()) for desk in self.site.desks.values()]
        self.show("overview", desks=sorted(desks, key=lambda one: not one[1].left))


class QuestionPage(Guarded):
    def get(self) -> None:
        desk, part = self.desk(), self.part()
        self.show("question", desk=desk, part=part, question=desk.questions.get(part.id))


class Answer(Guarded):
    def get(self) -> None:
        desk, part, paper = self.desk(), self.part(), self.paper()
        student, group = paper.result.student.id, paper.group(part.id)
        alike = [one for _, one, _ in desk.asked(part.id) if group and one.group(part.id) == group]
        texts = dict.fromkeys(answer_text(one.grading, part.id) for one in alike)
        texts.pop(answer_text(paper.grading, part.id), None)
        mark, work = paper.automatic(part.id), desk.copy(student).work(part, paper.grading)
        self.show("answer", paper=paper, mark=mark, figure=figure_of(mark), work=work, others=texts)


class WholeNotebook(Guarded):
    def get(self) -> None:
        desk, paper = self.desk(), self.paper()
        cells = desk.copy(paper.result.student.id).cells()
        result = desk.course.result(desk.notebook, paper.result.student.id)
        self.show("notebook", desk=desk, paper=paper, result=result, shown_cells=cells)


class HistoryPage(Guarded):
    def get(self) -> None:
        desk, skip = self.desk(), self.get_query_argument("skip", "0")
        student = self.get_query_argument("student", "", strip=False)
        start = int(skip) if skip.isdecimal() and len(skip) < 10 else 0
        with desk.history() as history:
            changes = history.changes(CHANGES_PER_PAGE + 1, start, student)
            older = start + CHANGES_PER_PAGE if changes[CHANGES_PER_PAGE:] else 0
            shown = changes[:CHANGES_PER_PAGE]
            self.show(
                "history", desk=desk, history=history, changes=shown, older=older, student=student
            )


class Conflicts(Guarded):
    def get(self) -> None:
        with self.desk().history() as history:
            self.show("conflicts", desk=self.desk(), history=history)


class Sheet(Guarded):
    def get(self) -> None:
        sheet = self.desk().sheet(self.part().id)
        texts = (state["text"] for _, state in sheet["items"] if state)
        self.write(sheet | {"phrases": {text: phrase_html(text) for text in texts}})


class Changes(Guarded):
    def get(self) -> None:
        self.write({"version": self._version()})

    def post(self) -> None:
        """Save one change. The reply is sent only once it is on the disk."""
        if self.request.headers.get("Content-Type") != "application/json":
            raise HTTPError(415, "A change is sent as JSON.")
        try:
            before, sent = self._version(), json.loads(self.request.body)
            desk = self.site.desks[sent["notebook"]]
            with desk.history(to_write=True) as history:
                conflicts = self._save(history, sent)
        except Unsound as error:
            raise HTTPError(400, str(error)) from error
        except (WorkbookError, OSError) as error:
            raise HTTPError(503, f"The gradebook cannot be written. {error}") from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise HTTPError(400, "The change is not in the form that the page sends.") from error
        self.site.on_change(desk.notebook, history.book.touched)
        if history.book.has_new_rubric or conflicts or "settles" in sent:
            self.site.on_change(desk.notebook, None)
        self.write({"before": before, "version": self._version(), "conflicts": conflicts})

    def _save(self, history: History, sent: dict[str, Any]) -> int:
        name = str(sent["id"])
        if "undoes" in sent:
            return history.undo([*map(str, sent["undoes"])], Change(self.site.who, [], name))
        if "settles" in sent:
            change = Change(self.site.who, [], name)
            return history.settle(str(sent["settles"]), change, take=sent["take"] is True)
        edits = [Edit(**edit) for edit in sent["edits"]]
        for edit in edits:
            history.require_sound(edit)
        return history.make(Change(self.site.who, edits, name))

    def _version(self) -> int:
        with next(iter(self.site.desks.values())).history() as history:
            return history.version


def _link(path: str, desk: Desk, **query: Any) -> str:
    return f"/{path}?{urlencode({'notebook': desk.notebook, **query})}"


ROUTES: list[Any] = [
    ("/", Overview),
    ("/question", QuestionPage),
    ("/answer", Answer),
    ("/notebook", WholeNotebook),
    ("/history", HistoryPage),
    ("/conflicts", Conflicts),
    ("/sheet", Sheet),
    ("/changes", Changes),
    (r"/static/(\w+\.(?:js|css))", Static),
]

"""The marking page's addresses: its screens, and what its script reads and saves."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from tornado.web import HTTPError, RequestHandler

from autograder.coursework import Part
from autograder.marking import history
from autograder.marking.publisher import Changed
from autograder.marking.view import MarkingView, Paper
from autograder.reports.pages import TEMPLATES, templates
from autograder.reports.work import MarkingCopy, answer_text, figure_of
from autograder.safe_html import phrase_html
from autograder.store.conflicts import settle
from autograder.store.editing import PageEdit, Unsound, save_edits, undo_changes
from autograder.store.record import Change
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
    views: Mapping[str, MarkingView]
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

    def view(self) -> MarkingView:
        return self._named(self.site.views, "notebook")

    def part(self) -> Part:
        return self._named(self.view().parts, "exercise")

    def paper(self) -> Paper:
        return self._named(self.view().papers, "student")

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
        views = [(view, view.workload()) for view in self.site.views.values()]
        self.show("overview", views=sorted(views, key=lambda one: not one[1].left))


class QuestionPage(Guarded):
    def get(self) -> None:
        view, part = self.view(), self.part()
        self.show("question", view=view, part=part, question=view.questions.get(part.id))


class AnswerPanel(Guarded):
    def get(self) -> None:
        view, part, paper = self.view(), self.part(), self.paper()
        mark, texts = paper.automatic(part.id), dict[str, None]()
        if paper.grading.is_doubted(mark) and (group := paper.group(part.id)):
            alike = (one for one, _, _ in view.answers(part.id) if one.group(part.id) == group)
            texts = dict.fromkeys(answer_text(one.grading, part.id) for one in alike)
            texts.pop(answer_text(paper.grading, part.id), None)
        self.show(
            "answer",
            view=view,
            paper=paper,
            result=view.result(paper.result.student.id),
            mark=mark,
            figure=figure_of(mark),
            work=MarkingCopy(paper.grading.copy).work(part, paper.grading),
            others=texts,
        )


class WholeNotebook(Guarded):
    def get(self) -> None:
        view, paper = self.view(), self.paper()
        copy, result = MarkingCopy(paper.grading.copy), view.result(paper.result.student.id)
        self.show("notebook", view=view, paper=paper, result=result, copy=copy)


class HistoryPage(Guarded):
    def get(self) -> None:
        view, skip = self.view(), self.get_query_argument("skip", "0")
        student = self.get_query_argument("student", "", strip=False)
        start = int(skip) if skip.isdecimal() and len(skip) < 10 else 0
        view.record.refresh()
        changes, end = history.changes(view.record, student), start + CHANGES_PER_PAGE
        older = end if changes[end:] else 0
        self.show("history", view=view, changes=changes[start:end], older=older, student=student)


class ConflictsPage(Guarded):
    def get(self) -> None:
        self.show("conflicts", view=self.view(), conflicts=self.view().workload().conflicts)


class QuestionData(Guarded):
    def get(self) -> None:
        version, sheet = _version(self.site), self.view().sheet(self.part().id)
        phrases = {item["text"]: phrase_html(item["text"]) for _, item in sheet["items"]}
        self.write(sheet | {"phrases": phrases, "version": version})


class Changes(Guarded):
    def get(self) -> None:
        self.write({"version": _version(self.site)})

    def post(self) -> None:
        """Save one change. The reply is sent only once it is on the disk."""
        if self.request.headers.get("Content-Type") != "application/json":
            raise HTTPError(415, "A change is sent as JSON.")
        try:
            before, sent = _version(self.site), json.loads(self.request.body)
            view = self.site.views[sent["notebook"]]
            conflicts = save(view, Change(self.site.who, str(sent["id"])), sent)
        except Unsound as error:
            raise HTTPError(400, str(error)) from error
        except (WorkbookError, OSError) as error:
            raise HTTPError(503, f"The marks cannot be written. {error}") from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise HTTPError(400, "The change is not in the form that the page sends.") from error
        self.site.on_change(view.notebook)
        self.write(
            {"before": before, "version": max(before, view.record.version), "conflicts": conflicts}
        )


def save(view: MarkingView, change: Change, sent: dict[str, Any]) -> int:
    """Record what the page sent. Returns the number of conflicts that it makes."""
    if "undoes" in sent:
        undo_changes(view.record, change, [*map(str, sent["undoes"])])
    elif "settles" in sent:
        for conflict in view.workload().conflicts:
            if conflict.other.fact.id == sent["settles"]:
                settle(view.record, change, conflict, take=sent["take"] is True)
    else:
        return save_edits(view.record, change, [PageEdit(**edit) for edit in sent["edits"]])
    return 0


def _version(site: Site) -> int:
    return next(iter(site.views.values())).course.record.size


def _link(path: str, view: MarkingView, **query: Any) -> str:
    return f"/{path}?{urlencode({'notebook': view.notebook, **query})}"


ROUTES: list[Any] = [
    ("/", Overview),
    ("/question", QuestionPage),
    ("/answer", AnswerPanel),
    ("/notebook", WholeNotebook),
    ("/history", HistoryPage),
    ("/conflicts", ConflictsPage),
    ("/sheet", QuestionData),
    ("/changes", Changes),
    (r"/static/(\w+\.(?:js|css))", Static),
]

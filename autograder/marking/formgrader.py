"""`workbook mark`: nbgrader's formgrader on this computer, and nothing else of Jupyter."""

import asyncio
import secrets
from base64 import b64encode
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager, suppress
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

import nbformat
from jupyter_server.auth import Authorizer
from jupyter_server.serverapp import ServerApp
from nbformat import NotebookNode
from traitlets.config import Config

from autograder.marking.marking_copy import html_cell
from autograder.material.assignment import answers_in
from autograder.reports.publish import publish_all
from autograder.safe_html import code_html, prose_html
from autograder.store.folder import GradingFolder
from autograder.store.nbgrader_gradebook import database_url
from course_lib.errors import WorkbookError
from course_lib.notebook.cells import grade_id, is_answer

SECONDS_BETWEEN_SAVES = 1.0
# A second guard, behind the marking copy's own: a page may fetch only MathJax from elsewhere.
_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: "
    "https://cdnjs.cloudflare.com https://api.cdnjs.com; "
    "img-src 'self' data:; frame-src 'none'; object-src 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)

_SCORE_BOXES = b64encode(Path(__file__).with_name("score_boxes.js").read_bytes()).decode()


class _NoKernelsOrFiles(Authorizer):
    """Jupyter's own services would run a student's notebook unconfined. Marking needs none."""

    def is_authorized(self, *_: Any, **__: Any) -> bool:
        return False


def serve(course: GradingFolder, *, port: int | None, open_browser: bool) -> None:
    """Serve until Ctrl+C. Scores and feedback pages follow each mark as it is saved."""
    course = GradingFolder(course.folder.resolve())
    with (
        course.changing_marks(),
        _kept_up_to_date(course),
        chdir(course.folder),
        TemporaryDirectory() as empty,
    ):
        config = _config(course, open_browser)
        config.Exchange.root = empty  # it is not used, but every page logs an error without one
        if port is not None:
            config.ServerApp.port = port
        app = ServerApp.instance(config=config)
        asyncio.set_event_loop(asyncio.new_event_loop())
        app.initialize([], find_extensions=False)
        address = f"http://127.0.0.1:{app.port}{app.default_url}"
        print(f"Mark at {address}?token={app.identity_provider.token}")
        print("Each mark is saved as you go. Press Ctrl+C when you are done.", flush=True)
        app.start()


def _config(course: GradingFolder, open_browser: bool) -> Config:
    """These outrank a user's own Jupyter settings, which might open up the server."""
    config = Config()
    config.ServerApp.update(
        root_dir=str(course.folder),
        ip="127.0.0.1",
        base_url="/",
        default_url=_first_page(course),
        jpserver_extensions={"nbgrader.server_extensions.formgrader": True},
        authorizer_class=_NoKernelsOrFiles,
        tornado_settings={"headers": {"Content-Security-Policy": _POLICY}},
        open_browser=open_browser,
        allow_root=True,
        answer_yes=True,
        log_level="ERROR",
    )
    config.IdentityProvider.token = secrets.token_hex(24)
    # The formgrader's pages would otherwise log a TA in to only the first of them.
    config.IdentityProvider.cookie_options = {"path": "/"}
    config.CourseDirectory.db_url = database_url(course.gradebook_file)
    config.FormgradeExtension.debug = False  # it would show this configuration, token and all
    config.HTMLExporter.preprocessors = [_StaffAdditions(course.folder)]
    return config


def _first_page(course: GradingFolder) -> str:
    """The list of submissions, if it is clear which notebook is to be marked."""
    names = course.notebooks()
    waiting = [name for name in names if any(r.awaiting_marks for r in course.results(name))]
    match waiting or names:
        case [name]:
            return f"/formgrader/gradebook/{name}/{name}"
    return "/formgrader/gradebook"


class _StaffAdditions:
    """Adds the model answers and our script as a page is shown, so no student's file holds them."""

    def __init__(self, folder: Path) -> None:
        self.course = GradingFolder(folder)

    def __call__(self, notebook: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        master = nbformat.read(self.course.master_file(resources["notebook_id"]), as_version=4)
        answers, cells = answers_in(master), []
        for cell in notebook.cells:
            cells.append(cell)
            if is_answer(cell) and (name := str(grade_id(cell))) in answers:
                html = (code_html if cell.cell_type == "code" else prose_html)(answers[name])
                label = f"▸ Model answer to {escape(name)} (staff only)"
                summary = f'<summary style="cursor:pointer;color:#337ab7">{label}</summary>'
                cells.append(
                    html_cell(f"model-{len(cells)}", f"<details>{summary}{html}</details>")
                )
        script = f'<script src="data:text/javascript;base64,{_SCORE_BOXES}"></script>'
        notebook.cells = [*cells, html_cell("score-boxes", script)]
        return notebook, resources


@contextmanager
def _kept_up_to_date(course: GradingFolder) -> Iterator[None]:
    def follow(ended: Callable[[float], bool]) -> None:
        published = None
        while not ended(SECONDS_BETWEEN_SAVES):
            # If an export has the lock, or a spreadsheet has the file, the next round will do.
            with suppress(WorkbookError, OSError):
                if (changed := course.gradebook_file.stat().st_mtime_ns) != published:
                    with course.using_files(0):
                        publish_all(course)
                    published = changed

    done = Event()
    with ThreadPoolExecutor(1) as thread:
        following = thread.submit(follow, done.wait)
        try:
            yield
        finally:
            done.set()
        following.result()

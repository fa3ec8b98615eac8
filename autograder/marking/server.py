"""`workbook mark`'s server: on this computer only, behind a token, and for no other origin."""

import asyncio
import logging
import secrets
import webbrowser
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from socket import socket
from threading import Thread

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application

from autograder.marking import handlers
from autograder.marking.publisher import Changed
from autograder.marking.view import MarkingView
from course_lib.errors import WorkbookError
from course_lib.files import digest

LOOPBACK = "127.0.0.1"
FIRST_PORT, PORTS = 20_000, 10_000
MAX_REQUEST_MB = 64


def serve(
    views: Mapping[str, MarkingView],
    who: str,
    port: int | None,
    open_browser: bool,
    *,
    on_change: Changed = lambda _: None,
    share: Path | None = None,
) -> None:
    """Serve until Ctrl+C."""
    # A browser keeps unsaved changes under this name, so it stays as release 2.0.0 made it.
    name = digest(bytes((share or next(iter(views.values())).course.gradebook_file).resolve()))
    sockets = _listen(port, FIRST_PORT + int(name, 16) % PORTS)
    site = handlers.Site(views, who, secrets.token_hex(24), name, on_change, share)
    address = f"http://{LOOPBACK}:{sockets[0].getsockname()[1]}/?token={site.token}"
    logging.getLogger("tornado.general").setLevel(logging.ERROR)  # a refusal is no news

    async def run() -> None:
        app = Application(
            handlers.ROUTES,
            default_handler_class=handlers.Missing,
            site=site,
            log_function=lambda _: None,  # an address may hold the token
        )
        server = HTTPServer(app, max_body_size=MAX_REQUEST_MB * 2**20)
        server.add_sockets(sockets)
        print(f"Mark at {address}")
        print("Each mark is saved as you go. Press Ctrl+C when you are done.", flush=True)
        if open_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        try:
            await asyncio.Event().wait()
        finally:
            server.stop()

    with suppress(KeyboardInterrupt):
        asyncio.run(run())


def _listen(asked: int | None, usual: int) -> list[socket]:
    """A browser keeps unsaved changes by port, so a course has the same one whenever it can."""
    try:
        return bind_sockets(usual if asked is None else asked, LOOPBACK)
    except OSError as error:
        if asked is None:
            return bind_sockets(0, LOOPBACK)
        raise WorkbookError(f"Port {asked} cannot be used: {error.strerror}.") from error

"""The run stage: students' notebooks, confined, on every core."""

import os
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import islice
from pathlib import Path
from queue import LifoQueue
from threading import Event
from typing import Self, TypeVar

from nbformat import NotebookNode

from autograder.sandbox.linux.choice import LAYERS, strongest_level
from autograder.sandbox.linux.client import ForkServer, Level
from course_lib.runner import Limits, Probe, Run
from course_lib.runner.conductor import execute_notebook
from course_lib.runner.session import fresh_session

Token = TypeVar("Token")


class Runner:
    """A context manager. Entering it tests the confinement, and raises WorkbookError if that fails.

    Parameters
    ----------
    hidden
        What students' code cannot read, wherever it is.
    bait
        Real files with solutions, which the self-test must fail to read.
    material
        A folder of data sets and practice keys that the code may read.
    openings
        The code that masters start with, which is run once for all.
    user
        An unprivileged account for the code, when the grader is root.
    layers
        Narrows the confinement to be tried.
    fork
        False gives an unconfined run as on macOS and Windows.
    """

    def __init__(
        self,
        limits: Limits | None = None,
        confined: bool = True,
        hidden: Iterable[Path] = (),
        *,
        bait: Iterable[Path] = (),
        material: Path | None = None,
        openings: Iterable[list[str]] = (),
        user: str = "",
        workers: int | None = None,
        layers: Collection[str] = LAYERS,
        fork: bool = sys.platform == "linux",
    ) -> None:
        self._limits = limits or Limits()
        self._confined, self._hidden = confined, [Path(path) for path in hidden]
        self._user, self._layers, self._fork = user, layers, fork or confined
        self._workers = workers or _cores()
        self._openings = list(openings)
        self._bait, self._material = list(bait), material
        self._idle: LifoQueue[ForkServer] = LifoQueue()
        self.confinement = "Not confined: students' code can do whatever you can."

    def __enter__(self) -> Self:
        level = Level()
        if self._confined:
            level = strongest_level(
                self._limits, self._hidden, self._bait, self._user, self._layers, self._material
            )
            self.confinement = f"Students' code is confined by {level}; the self-test passed."
            if not (level.bubblewrap or level.landlock):
                self._workers = 1  # two runs as one user could read each other's files
        for _ in range(self._workers if self._fork else 0):
            self._idle.put(ForkServer(level, self._limits, self._material))
        self._closed = Event()
        self._threads = ThreadPoolExecutor(self._workers)
        return self

    def __exit__(self, *error: object) -> None:
        self._closed.set()
        self._threads.shutdown(cancel_futures=True)
        while not self._idle.empty():
            self._idle.get().close()

    def run_all(
        self, jobs: Iterable[tuple[Token, NotebookNode, Sequence[Probe]]]
    ) -> Iterator[tuple[Token, Run]]:
        """Runs in the order that they finish. Only a few jobs are taken ahead of the results."""
        remaining = iter(jobs)
        running: dict[Future[Run], Token] = {}
        while True:
            for token, notebook, probes in islice(remaining, 2 * self._workers - len(running)):
                running[self._threads.submit(self._run, notebook, probes)] = token
            if not running:
                return
            done = wait(running, return_when=FIRST_COMPLETED).done
            first = next(future for future in running if future in done)
            yield running.pop(first), first.result()

    def _run(self, notebook: NotebookNode, probes: Sequence[Probe]) -> Run:
        if not self._fork:
            launch = partial(fresh_session, self._limits, self._closed, self._material)
            return execute_notebook(notebook, probes, self._limits, launch)
        # A notebook that starts as its master does is forked from a shell that has run those cells.
        sources = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
        shared = [cells for cells in self._openings if cells == sources[: len(cells)]]
        opening: list[str] = max(shared, key=len, default=[])
        server = self._idle.get()
        try:
            return execute_notebook(
                notebook, probes, self._limits, partial(server.session, opening, self._closed)
            )
        finally:
            self._idle.put(server)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1

"""The run stage: students' notebooks, confined, on every core."""

import math
import os
import sys
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import chain, islice
from pathlib import Path
from queue import LifoQueue
from threading import Event
from typing import TYPE_CHECKING, Self, TypeVar

from autograder.sandbox.servers import CannotConfine, FreshServer, Server, Terms
from autograder.sandbox.warm_ups import WarmUp, libraries_named
from course_lib.errors import WorkbookError
from course_lib.notebook.cells import code_to_run
from course_lib.runner.interface import Limits, Probe, Run

if TYPE_CHECKING:
    from nbformat import NotebookNode

Token = TypeVar("Token")

LINUX_LAYERS = ("bubblewrap", "landlock")
LAYERS = (*LINUX_LAYERS, "container")
_CLASS = 4  # the fewest notebooks for which a server's whole warm-up pays
_ON_LINUX = (
    "Linux needs no container if it is 6.2 or newer, or has bubblewrap (on Debian and Ubuntu: "
    "sudo apt install bubblewrap)."
)
_LAST_RESORT = "If you trust every submission with your files and the solutions, add --unconfined."


class Runner:
    """A context manager. Entering it tests the confinement, and raises WorkbookError if that fails.

    The libraries then load in the background, so enter it before other slow work.

    Parameters
    ----------
    hidden
        What students' code cannot read, wherever it is.
    canaries
        Real files with solutions, which the self-test must fail to read.
    material
        A folder of data sets and practice keys that the code may read.
    openings
        The code that masters start with, which is run once for all.
    expected
        The number of notebooks that are known to be coming. For a class, every core warms up.
    container
        Use Docker or Podman even where Linux's own means would do.
    user
        An unprivileged account for the code, when the grader is root.
    layers
        Narrows the confinement to be tried.
    fork
        False gives an unconfined run as on macOS and Windows.
    deadline
        A reading of `time.monotonic` by which every run is to end, with what it has found.
    """

    def __init__(
        self,
        limits: Limits | None = None,
        confined: bool = True,
        hidden: Iterable[Path] = (),
        *,
        canaries: Iterable[Path] = (),
        material: Path | None = None,
        openings: Iterable[list[str]] = (),
        expected: int = 1,
        container: bool = False,
        user: str = "",
        workers: int | None = None,
        layers: Collection[str] = LAYERS,
        fork: bool = sys.platform == "linux",
        deadline: float = math.inf,
    ) -> None:
        self._limits = limits or Limits()
        self._terms = Terms(self._limits, material, [Path(path) for path in hidden], list(canaries))
        self._confined, self._container = confined or container, container
        self._user, self._layers, self._fork = user, layers, fork
        self._workers, self._deadline = workers or _cores(), deadline
        self._openings, self._expected = list(openings), expected
        self._idle: LifoQueue[Server] = LifoQueue()
        self._loaded: dict[Server, set[str]] = {}
        self.confinement = "Not confined: students' code can do whatever you can."

    def __enter__(self) -> Self:
        servers = self._confined_servers() if self._confined else self._unconfined_servers()
        self._workers, self._closed, self._core_is_free = len(servers), Event(), Event()
        self._threads = ThreadPoolExecutor(self._workers)
        opening, is_class = next(iter(self._openings), []), self._expected >= _CLASS
        early = servers[: self._expected if is_class else 1]

        def warm(server: Server) -> None:
            server.warm(opening, WarmUp((), is_class), self._core_is_free)

        def warm_in_turn(server: Server) -> None:
            self._core_is_free.wait()
            try:
                if not self._closed.is_set():
                    warm(server)
            finally:
                self._idle.put(server)

        # The caller is about to make keys, and every job waits for those. So it keeps a core.
        late = [servers.pop()] if len(early) == len(servers) > 1 else []
        for server in reversed(servers):  # a cold one starts only if a job finds the rest busy
            self._idle.put(server)
        # A container takes a while to start. If one cannot, its first job reports that.
        wait([self._threads.submit(warm, it) for it in early if it not in late])
        for server in late:
            self._threads.submit(warm_in_turn, server)
        return self

    def __exit__(self, *error: object) -> None:
        self._closed.set()
        self._core_is_free.set()
        self._threads.shutdown(cancel_futures=True)
        while not self._idle.empty():
            self._idle.get().close()

    def run_all(
        self, jobs: Iterable[tuple[Token, "NotebookNode", Sequence[Probe]]]
    ) -> Iterator[tuple[Token, Run]]:
        """Runs in the order that they finish. Only a few jobs are taken ahead of the results."""
        from course_lib.runner.stages import execute_notebook  # slow, so not before the warm-up

        def run(notebook: "NotebookNode", probes: Sequence[Probe]) -> Run:
            opening, server = self._opening_of(notebook), self._idle.get()
            try:
                self._warm(server, opening, notebook, is_class=len(ahead) == _CLASS)
                launch = partial(server.session, opening, self._closed)
                left = self._deadline - time.monotonic()
                return execute_notebook(notebook, probes, self._limits, launch, left)
            finally:
                self._idle.put(server)

        self._core_is_free.set()
        remaining = iter(jobs)
        ahead = list(islice(remaining, _CLASS))
        remaining = chain(ahead, remaining)
        running: dict[Future[Run], Token] = {}
        while True:
            for token, notebook, probes in islice(remaining, 2 * self._workers - len(running)):
                running[self._threads.submit(run, notebook, probes)] = token
            if not running:
                return
            done = wait(running, return_when=FIRST_COMPLETED).done
            first = next(future for future in running if future in done)
            yield running.pop(first), first.result()

    def _warm(
        self, server: Server, opening: list[str], notebook: "NotebookNode", *, is_class: bool
    ) -> None:
        code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
        is_first, loaded = server not in self._loaded, self._loaded.setdefault(server, set())
        if (new := libraries_named(code) - loaded) or is_first:
            server.warm(opening, WarmUp(sorted(new), for_a_class=is_class and is_first), Event())
            loaded |= new

    def _opening_of(self, notebook: "NotebookNode") -> list[str]:
        """A notebook that starts as its master does is forked from a shell that ran those cells."""
        sources = [code_to_run(cell) for cell in notebook.cells if cell.cell_type == "code"]
        shared = [cells for cells in self._openings if cells == sources[: len(cells)]]
        return max(shared, key=len, default=[])

    def _unconfined_servers(self) -> list[Server]:
        if not self._fork:
            return [FreshServer(self._terms) for _ in range(self._workers)]
        from autograder.sandbox.linux.client import ForkServer, Level

        return [ForkServer(Level(), self._terms) for _ in range(self._workers)]

    def _confined_servers(self) -> list[Server]:
        if not self._terms.canaries or not all(path.is_file() for path in self._terms.canaries):
            raise WorkbookError(
                "The confinement cannot be tested: there is no master or marking scheme to try "
                "to read."
            )
        tries_linux = sys.platform == "linux" and not self._container
        means = [self._linux_servers] * tries_linux
        means += [self._container_servers] * (self._container or "container" in self._layers)
        reasons = ["Students' code cannot be confined on this computer."]
        for servers in means:
            try:
                return servers()
            except CannotConfine as error:
                reasons.append(str(error))
        remedy = f"{_ON_LINUX} {_LAST_RESORT}" if tries_linux else _LAST_RESORT
        raise WorkbookError("\n".join(filter(None, [*reasons, remedy])))

    def _linux_servers(self) -> list[Server]:
        from autograder.sandbox.linux.choice import strongest_server
        from autograder.sandbox.linux.client import ForkServer

        first = strongest_server(self._terms, self._user, self._layers)
        level = first.level
        self._passed(str(level))
        # With a separate user alone, two runs at once could read each other's files.
        others = self._workers - 1 if level.bubblewrap or level.landlock else 0
        return [first, *(ForkServer(level, self._terms) for _ in range(others))]

    def _container_servers(self) -> list[Server]:
        from autograder.sandbox.container.client import Container, ContainerServer

        container = Container.prepare(self._terms)
        first = ContainerServer(container)
        found = first.start()
        engine = Path(container.command[0]).stem.capitalize()
        self._passed(f"a {engine} container, and in it by {found['level']}")
        others = min(self._workers, found["cores"]) - 1
        return [first, *(ContainerServer(container) for _ in range(others))]

    def _passed(self, means: str) -> None:
        self.confinement = f"Students' code is confined by {means}; the self-test passed."


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1

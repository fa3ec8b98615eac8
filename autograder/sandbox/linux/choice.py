"""Finding the strongest confinement that passes its self-test on this computer."""

import logging
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from autograder.sandbox.linux import landlock, selftest
from autograder.sandbox.linux.client import ForkServer, Level
from autograder.sandbox.linux.view import View, student_view
from autograder.sandbox.servers import CannotConfine, Terms
from course_lib.errors import WorkbookError
from course_lib.runner.environment import package_folders

_log = logging.getLogger(__name__)


def strongest_server(terms: Terms, user: str, layers: Collection[str]) -> ForkServer:
    """The very server that passed, still running."""
    view = student_view(terms.hidden, [terms.material] if terms.material else [])
    needed = [Path(os.__file__), *(folder / "__init__.py" for folder in package_folders())]
    reasons = []
    for level in _candidates(view, user, layers):
        server = ForkServer(level, terms)
        with (
            ExitStack() as unless_it_passes,
            selftest.canaries([*terms.canaries, *_samples(view)], needed, terms.closed) as canaries,
        ):
            unless_it_passes.callback(server.close)
            try:
                faults = server.self_test(canaries)
            except WorkbookError as error:
                faults = [str(error).splitlines()[-1]]
            _log.debug("self-test with %s: %s", level, faults or "passed")
            if not faults:
                unless_it_passes.pop_all()
                return server
        reasons.append(f"With {level}: {'; '.join(faults[:3])}.")
    raise CannotConfine("\n".join(reasons))


def _candidates(view: View, user: str, layers: Collection[str]) -> Iterator[Level]:
    version = landlock.version() if "landlock" in layers else 0
    # bubblewrap maps only the grader's own user into the sandbox.
    program = shutil.which("bwrap") if "bubblewrap" in layers and not user else None
    for wrapper in dict.fromkeys([program or "", ""]):
        for abi in dict.fromkeys([version if version >= landlock.OLDEST else 0, 0]):
            if wrapper or abi or user:
                yield Level(view, wrapper, abi, user)


def _samples(view: View) -> Iterator[Path]:
    """Real files that must be out of reach: some in each hidden folder."""
    for path in view.hidden:
        found = [path, *islice(path.glob("*"), 20)]
        yield from (file for file in found if file.is_file() and not view.shows(file.resolve()))

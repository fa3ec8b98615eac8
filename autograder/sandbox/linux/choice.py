"""Finding the strongest confinement that passes its self-test on this computer."""

import logging
import os
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from autograder.sandbox.linux import landlock, selftest
from autograder.sandbox.linux.client import ForkServer, Level
from autograder.sandbox.linux.view import View, student_view
from course_lib.errors import WorkbookError
from course_lib.runner import Limits
from course_lib.runner.environment import package_folders

LAYERS = ("bubblewrap", "landlock")
_REMEDY = (
    "Grade on Linux 6.2 or newer, which has Landlock, or install bubblewrap (on Debian and Ubuntu: "
    "sudo apt install bubblewrap). On macOS or Windows, use a Linux virtual machine or WSL 2. "
    "If you trust every submission with your files and the solutions, add --unconfined."
)

_log = logging.getLogger(__name__)


def strongest_level(
    limits: Limits,
    hidden: Collection[Path],
    secrets: Collection[Path],
    user: str,
    layers: Collection[str],
    material: Path | None = None,
) -> Level:
    if not secrets or not all(path.is_file() for path in secrets):
        raise WorkbookError(
            "The confinement cannot be tested: there is no master or marking scheme to try to read."
        )
    reasons = []
    if sys.platform == "linux":
        view = student_view(hidden, [material] if material else [])
        needed = [Path(os.__file__), *(folder / "__init__.py" for folder in package_folders())]
        for level in _candidates(view, user, layers):
            with (
                closing(ForkServer(level, limits)) as server,
                selftest.bait([*secrets, *_samples(view)], needed) as bait,
            ):
                try:
                    faults = server.self_test(bait)
                except WorkbookError as error:
                    faults = [str(error).splitlines()[-1]]
            _log.debug("self-test with %s: %s", level, faults or "passed")
            if not faults:
                return level
            reasons.append(f"With {level}: {'; '.join(faults[:3])}.")
    raise WorkbookError(
        "\n".join(["Students' code cannot be confined on this computer.", *reasons, _REMEDY])
    )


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

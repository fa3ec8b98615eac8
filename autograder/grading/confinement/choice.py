"""Finding the strongest confinement that passes its self-test on this computer."""

import os
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from autograder.grading.confinement import landlock, selftest
from autograder.grading.confinement.client import ForkServer, Level
from autograder.grading.confinement.view import View, student_view
from autograder.paths import MASTERS
from course_lib.errors import WorkbookError
from course_lib.student.runner import Limits
from course_lib.student.runner.environment import package_folders

LAYERS = ("bubblewrap", "landlock")
_REMEDY = (
    "Grade on Linux 6.2 or newer, which has Landlock, or install bubblewrap (on Debian and Ubuntu: "
    "sudo apt install bubblewrap). On macOS or Windows, use a Linux virtual machine or WSL 2. "
    "If you trust every submission with your files and the solutions, add --unconfined."
)


def strongest_level(
    limits: Limits, hidden: Collection[Path], user: str, layers: Collection[str]
) -> Level:
    reasons = []
    if sys.platform == "linux":
        view = student_view(hidden)
        needed = [Path(os.__file__), *(folder / "__init__.py" for folder in package_folders())]
        for level in _candidates(view, user, layers):
            with (
                closing(ForkServer(level, limits)) as server,
                selftest.bait(_samples(view), needed) as bait,
            ):
                try:
                    faults = server.self_test(bait)
                except WorkbookError as error:
                    faults = [str(error).splitlines()[-1]]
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
    """Real files that must be out of reach: a master, a marking scheme, and some in each folder."""
    yield from islice(MASTERS.glob("*.ipynb"), 1)
    yield from islice(Path(__file__).parents[2].glob("exercises/lesson_*.py"), 1)
    for path in view.hidden:
        found = [path, *islice(path.glob("*"), 20)]
        yield from (file for file in found if file.is_file() and not view.shows(file.resolve()))

"""Stock nbgrader let loose in our course folder."""

import subprocess
import sys

from tests.autograder.classroom import NAME


def files_in(course):
    paths = (path for path in course.folder.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in paths if not path.name.startswith(".")}


def test_nbgrader_autograde_refuses_and_changes_nothing(room):
    room.hand_in("ann")
    room.grade()
    room.course.folder = room.course.folder.rename(room.folder / "course")  # nbgrader globs it
    before = files_in(room.course)
    command = [sys.executable, "-m", "nbgrader", "autograde", NAME, "--force"]
    done = subprocess.run(command, cwd=room.course.folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 1 and "`workbook grade`" in done.stderr
    assert files_in(room.course) == before

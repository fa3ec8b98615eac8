"""Replacing and removing a release's files without losing anything that the student put there."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from course_lib.errors import WorkbookError
from course_lib.files import digest, write_atomic

BACKUPS = "backups"


def unused_name(folder: Path, stem: str, suffix: str = "") -> Path:
    """A name in `folder` that has the time in it, and that nothing has yet."""
    stem = f"{stem} {datetime.now():%Y-%m-%d %H.%M}"
    names = (f"{stem}{f' ({number})' if number > 1 else ''}{suffix}" for number in count(1))
    return next(path for name in names if not (path := folder / name).exists())


class CourseFiles:
    """The files in `root` that came with releases. `released` has the digests that they had then.

    A file that has no such digest may hold the student's work, so it is first copied to `backups`.
    """

    def __init__(self, root: Path, released: Mapping[str, str]) -> None:
        self._root, self._released = root, released
        self._backups = unused_name(root / BACKUPS, "course files")
        self._kept: list[str] = []

    @property
    def remark(self) -> str:
        """What the student is told of the copies, if any were made."""
        if not self._kept:
            return ""
        more = f" and {len(self._kept) - 3} more" if len(self._kept) > 3 else ""
        return (
            "Course files that you may have changed made way for newer ones. They are kept in "
            f"{self._backups}: {', '.join(self._kept[:3])}{more}."
        )

    def write(self, name: str, content: bytes) -> None:
        path = self._path(name)
        if path.is_file():
            # Code is always renewed, which also mends a library that was edited by mistake.
            is_no_newer = self._released.get(name) == digest(content) and path.suffix != ".py"
            if is_no_newer or path.read_bytes() == content:
                return
            self._keep_if_changed(name)
        write_atomic(path, content)

    def remove(self, name: str) -> None:
        """Remove a file, and the folders that this leaves empty."""
        path = self._path(name)
        if not path.is_file():
            return
        self._keep_if_changed(name)
        path.unlink()
        for compiled in (path.parent / "__pycache__").glob(f"{path.stem}.*.pyc"):
            compiled.unlink()
        with suppress(OSError):
            (path.parent / "__pycache__").rmdir()
        with suppress(OSError):
            for folder in Path(name).parents[:-1]:
                (self._root / folder).rmdir()

    def _keep_if_changed(self, name: str) -> None:
        if digest((self._root / name).read_bytes()) != self._released.get(name):
            (self._backups / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self._root / name, self._backups / name)
            self._kept.append(name)

    def _path(self, name: str) -> Path:
        if not (self._root / name).parent.resolve().is_relative_to(self._root.resolve()):
            raise WorkbookError(f"The release names a file outside the course folder: {name}.")
        return self._root / name

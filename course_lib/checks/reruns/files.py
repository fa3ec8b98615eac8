"""The files that a rerun sees: altered data in place of the real, and a scratch folder to write."""

import builtins
import filecmp
import io
import os
import shutil
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from pathlib import Path
from tempfile import mkdtemp
from threading import get_ident
from typing import Any
from unittest.mock import patch

from numpy.lib.npyio import DataSource

from course_lib.checks.reruns.alterations import Alteration
from course_lib.data.own_files import is_data_file
from course_lib.locations import data_folders

_SAVED = (".png", ".jpg", ".jpeg", ".svg", ".pdf", ".html", ".tex", ".pkl", ".pickle")


def _one_of(names: list[str], path: Path) -> Path | None:
    """The named file that this is, or is a copy of, as `rents (1).csv` is of `rents.csv`."""
    if path.name in names:
        return path
    folders = [path.parent, Path(), Path("data"), *data_folders()] * is_data_file(path.name)
    known = filter(Path.is_file, (folder / name for folder in folders for name in names))
    return next((it for it in known if filecmp.cmp(it, path, shallow=False)), None)


class RerunFiles:
    def __init__(self, alteration: Alteration | None) -> None:
        self.read: set[Path] = set()  # by the statement that ran last
        self._alteration = alteration
        self._written: dict[Path, Path] = {}
        self._altered: dict[Path, Path] = {}
        self._thread: int | None = None  # whose calls are redirected

    @contextmanager
    def in_place(self) -> Iterator[None]:
        # NumPy's readers hold on to Python's own `open`, and reach it through this class.
        source_open = DataSource.open

        def for_numpy(source: DataSource, *arguments: Any, **named: Any) -> Any:
            return self._open(partial(source_open, source), *arguments, **named)

        with ExitStack() as stack:
            stack.enter_context(patch.object(DataSource, "open", for_numpy))
            for module in (builtins, io):
                stack.enter_context(patch.object(module, "open", partial(self._open, module.open)))
            self._thread = get_ident()
            try:
                yield
            finally:
                self._thread = None  # a module that was imported meanwhile may keep our `open`

    def forget_written(self) -> None:
        self._written.clear()

    def _open(
        self, real: Callable[..., Any], file: Any, mode: str = "r", *rest: Any, **named: Any
    ) -> Any:
        if isinstance(file, str | os.PathLike) and self._thread == get_ident():
            self._thread = None  # making an altered copy opens files too
            try:
                file = self._to_read(file) if mode.strip("bt") == "r" else self._to_write(file)
            finally:
                self._thread = get_ident()
            file = os.fspath(file)
        return real(file, mode, *rest, **named)

    def _to_write(self, file: Any) -> Any:
        """What altered data gives must not replace a file of the student's."""
        path = Path(file)
        if path.is_absolute() and not (is_data_file(path.name) or path.suffix.lower() in _SAVED):
            return file  # a library's own
        return self._written.setdefault(path, self._scratch_file(path))

    def _to_read(self, file: Any) -> Any:
        path = Path(file)
        if path in self._written:
            return self._written[path]
        if not path.is_absolute() and not path.exists():
            among_data = (folder / path.name for folder in data_folders())
            file = path = next(filter(Path.is_file, among_data), path)
        if not path.is_file():
            return file
        self.read.add(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
        if not self._alteration or not (original := _one_of(self._alteration.files, path)):
            return file
        if path not in self._altered:
            copy = self._scratch_file(path)
            copy.write_bytes(self._alteration.applied_to(original))
            self._altered[path] = copy
        return self._altered[path]

    def _scratch_file(self, path: Path) -> Path:
        return Path(self._scratch, f"{len(self._written)}-{len(self._altered)}-{path.name}")

    @cached_property
    def _scratch(self) -> str:
        folder = mkdtemp(prefix="workbook-rerun-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return folder

"""Noticing, while a student's code runs, that it leans on something the grader's libraries lack."""

import linecache
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

from course_lib.checks.libraries.changes import (
    LibraryChange,
    change_warned_of,
    changes_behind,
    is_older,
)
from course_lib.checks.libraries.removed import GRADER_VERSIONS


@contextmanager
def noticing() -> Iterator[list[LibraryChange]]:
    """Collect the changes that the block's warnings point to. The warnings are still shown."""
    found: list[LibraryChange] = []
    show = warnings.showwarning

    def note(message: Any, category: type[Warning], filename: str, *rest: Any) -> None:
        with suppress(Exception):  # a fault here must not become the student's
            found.extend(_changes(f"{category.__name__}: {message}", category, filename))
        show(message, category, filename, *rest)

    warnings.showwarning = note  # type: ignore[assignment]
    try:
        yield found
    finally:
        if warnings.showwarning is note:
            warnings.showwarning = show


def of_concern_here(changes: Iterable[LibraryChange]) -> list[LibraryChange]:
    """Those that this Python's libraries still allow, each once, and the certain ones first."""
    allowed: dict[str, LibraryChange] = {}
    for change in changes:
        if is_older(change.library):
            allowed.setdefault(change.what, change)
    return sorted(allowed.values(), key=lambda change: not change.is_certain)


def _changes(warning: str, category: type[Warning], filename: str) -> list[LibraryChange]:
    library, caller = _called_library(sys._getframe(2))
    if caller is None or _package_of(caller) == "course_lib":
        return []
    if not is_older(library or "numpy"):
        return changes_behind(warning)
    # A FutureWarning is meant for users. Any other is theirs only if it points at their line.
    is_theirs = issubclass(category, DeprecationWarning) and filename == caller.f_code.co_filename
    if not is_theirs and not issubclass(category, FutureWarning):
        return []
    line = linecache.getline(caller.f_code.co_filename, caller.f_lineno)
    change = change_warned_of(library or "numpy", warning, line)
    # NumPy's compiled code leaves no frame, and nor does Python's own.
    return [change] if library or change.is_certain or "NumPy" in warning else []


def _called_library(frame: FrameType | None) -> tuple[str, FrameType | None]:
    """The library that the code outside the libraries called, and the frame that called it."""
    library = ""
    while frame is not None:
        package = _package_of(frame)
        if package in GRADER_VERSIONS:
            library = package
        elif package not in sys.stdlib_module_names and frame.f_code.co_filename != __file__:
            break
        frame = frame.f_back
    return library, frame


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]

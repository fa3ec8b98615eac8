"""The order in which a course's notebooks are taken, which need not be that of their names."""

import os
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from course_lib.locations import LIBRARY, STUDENT_COPIES, own_folder, read_settings

COPIES_VARIABLE = "WORKBOOK_STUDENT_COPIES"  # tells a kernel where they are
ORDER = "order.txt"  # among the student copies: a name on each line


def copies_folder() -> Path:
    return Path(os.environ.get(COPIES_VARIABLE) or LIBRARY.parent / STUDENT_COPIES)


def in_course_order(names: Iterable[str]) -> list[str]:
    """As `[book]` in workbook.toml has them. Any others follow."""
    if (path := copies_folder() / ORDER).is_file():
        patterns = path.read_text("utf-8").splitlines()
    else:
        book = read_settings(own_folder() or LIBRARY.parent).get("book", {})
        patterns = [pattern for part in book.values() for pattern in part]

    def place(name: str) -> int:
        fits = (fnmatchcase(name, it) or name.startswith(f"{it}_") for it in patterns)
        return [*fits, True].index(True)

    return sorted(names, key=place)

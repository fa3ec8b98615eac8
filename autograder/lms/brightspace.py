"""Brightspace: an assignment's zip, and the export of the grades."""

import re
from collections.abc import Collection
from datetime import datetime
from pathlib import PurePosixPath

from autograder.coursework import Student
from autograder.lms.system import Label, Page, System, heading_keys, parse_time
from autograder.lms.tables import Sheet, maximum_in

_LABEL = re.compile(
    r"(?P<start>(?P<user>\d+)-(?P<folder>\d+) - (?P<name>.+?) - (?P<when>[^-]*\d{4}.*?))"
    r"(?: ?- (?P<own>.+)|\.ipynb.*)?"
)
_TIME = re.compile(
    r"(?P<date>[^\W\d]+\.? \d\d?,? \d{4}|\d\d? [^\W\d]+\.?,? \d{4}),? "
    r"(?P<hour>\d\d?)[:_]?(?P<minute>\d\d)(?: ?(?P<half>[AaPp][Mm]))?"
)
# Homework Points Grade <Numeric MaxPoints:100 Weight:10>
_COLUMN = re.compile(r"(?i)(?P<title>.+?) points grade(?: ?<.*>)?")
_MAXIMUM = re.compile(r"(?i)maxpoints:([^\s>]+)")
_LAST_COLUMN = "endoflineindicator"
_IDENTITY = {"orgdefinedid", "username", "lastname", "firstname", "email", _LAST_COLUMN}


class Brightspace(System):
    name = kind = "brightspace"
    headings = {"number": {"orgdefinedid"}}
    upload_steps = (
        "In Brightspace: Grades, Import. For feedback: the assignment, Add Feedback Files."
    )

    def read_label(self, name: str, title: str, users: Collection[str]) -> Label | None:
        if not (found := _LABEL.fullmatch(name)):
            return None
        student = self.student(found["name"], found["user"])
        time, own_name = _time(found["when"]), found["own"] or ""
        return Label(student, time, assignment=found["folder"], own_name=own_name)

    def feedback(self, student: Student, file: str, page: Page) -> tuple[str, bytes]:
        name, html = super().feedback(student, file, page)
        found = next(filter(None, map(_LABEL.fullmatch, PurePosixPath(file).parts)), None)
        return f"{found['start']} - feedback.html" if found else name, html

    def recognizes(self, table: Sheet) -> bool:
        return _LAST_COLUMN in heading_keys(table) or any(map(_MAXIMUM.search, table.header))

    def clean(self, cell: str) -> str:
        return cell.removeprefix("#")

    def mark_columns(self, table: Sheet) -> dict[int, str]:
        found = {at: _COLUMN.fullmatch(text.strip()) for at, text in enumerate(table.header)}
        return {at: heading["title"] for at, heading in found.items() if heading}

    def out_of(self, table: Sheet, column: int) -> float | None:
        found = _MAXIMUM.search(table.header[column])
        return maximum_in(found[1], table.path.name) if found else None

    def kept_columns(self, table: Sheet) -> list[int]:
        return table.columns(_IDENTITY)


def _time(text: str) -> datetime | None:
    if not (found := _TIME.match(text)):
        return None
    date = " ".join(
        word[:3] if word.isalpha() else word for word in re.findall(r"\w+", found["date"])
    )
    text = f"{date} {found['hour']}:{found['minute']}{found['half'] or ''}"
    clock = "%I:%M%p" if found["half"] else "%H:%M"
    return parse_time(text, f"%b %d %Y {clock}") or parse_time(text, f"%d %b %Y {clock}")

"""Blackboard: its zip of attempts with their receipts, and the Grade Center's download."""

import re
from collections.abc import Collection
from os.path import commonprefix

from autograder.coursework import Student
from autograder.lms.system import Label, System, parse_time, safe_id
from autograder.lms.tables import Sheet, maximum_in

_LABEL = re.compile(r"(?P<head>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?P<rest>[._].*)")
# Homework [Total Pts: 100 Score] |664617. A calculated column says "up to 100".
_COLUMN = re.compile(
    r"(?i)(?P<title>.+?) ?\[total pts: (?P<calculated>up to )?(?P<out_of>[\d.,]+)[^\]]*\]( ?\|\d+)?"
)
_IDENTITY = {"lastname", "firstname", "username", "studentid", "lastaccess", "availability"}


class Blackboard(System):
    name = kind = "blackboard"
    numbers_are_logins = True
    upload_steps = "In Blackboard: the Grade Center, Work Offline, Upload."

    def read_label(self, name: str, title: str, users: Collection[str]) -> Label | None:
        if not (found := _LABEL.fullmatch(name)):
            return None
        head = found["head"]
        user = head.removeprefix(f"{title}_") if title else head.partition("_")[2]
        time = parse_time(found["time"], "%Y-%m-%d-%H-%M-%S")
        is_receipt = found["rest"] == ".txt"
        student, own_name = self.student("", user), found["rest"][1:]
        return Label(student, time, is_receipt=is_receipt, assignment=head, own_name=own_name)

    def student(self, name: str, number: str) -> Student:
        return Student(safe_id(number), name, self.name, number)

    def recognizes(self, table: Sheet) -> bool:
        return any(_COLUMN.fullmatch(heading.strip()) for heading in table.header)

    def mark_columns(self, table: Sheet) -> dict[int, str]:
        found = {at: _COLUMN.fullmatch(text.strip()) for at, text in enumerate(table.header)}
        return {at: h["title"] for at, h in found.items() if h and not h["calculated"]}

    def out_of(self, table: Sheet, column: int) -> float | None:
        found = _COLUMN.fullmatch(table.header[column].strip())
        return maximum_in(found["out_of"], table.path.name) if found else None

    def kept_columns(self, table: Sheet) -> list[int]:
        return table.columns(_IDENTITY)


def read_receipt(name: str, content: bytes) -> Student | None:
    """The student that the receipt of an attempt names."""
    file = _LABEL.fullmatch(name)
    first_line = content[:500].decode("utf-8-sig", "replace").partition("\n")[0].strip()
    said = re.fullmatch(r"[^:]+: *(?P<name>.+) \((?P<user>[^()]+)\)", first_line)
    if not (file and said and file["head"].endswith(f"_{said['user']}")):
        return None
    return Blackboard().student(said["name"], said["user"])


def receipt_key(name: str) -> str:
    """What the names of a receipt and of the same student's files have in common."""
    return name.partition("_attempt_")[0]


def shared_title(names: Collection[str]) -> str:
    """The assignment's title, without receipts. Titles and user names may both hold underscores."""
    heads = [found["head"] for name in names if (found := _LABEL.fullmatch(name))]
    return commonprefix(heads).rpartition("_")[0]

"""Canvas: its zip of submissions, gradebook export and Re-Upload Submissions.

The facts are from instructure/canvas-lms: lib/content_zipper.rb, lib/gradebook_importer.rb, and
`infer_comment_context_from_filename` in the assignment's model.
"""

import io
import json
import re
from collections.abc import Collection
from difflib import SequenceMatcher
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.coursework import Student
from autograder.lms.system import Fields, Label, Page, System, heading_keys, label_name
from autograder.lms.tables import Row, Sheet, comparison_key, maximum_in, words

_END = r"_(?:(?P<file>[1-9]\d{2,})_(?P<own>.+)|(?:text|link)\.html)"
_ANONYMOUS = re.compile(
    rf"(?P<early>LATE_)?(?P<name>anon)_(?P<late>LATE_)?(?P<user>[A-Za-z0-9]{{5}}){_END}"
)
_OWNER = rf"_(?P<late>LATE_|late_)?(?P<user>[1-9]\d*){_END}"
_NAMED = re.compile(rf"(?P<name>[^A-Z\s]*?){_OWNER}")
_NUMBERED = re.compile(rf"(?P<name>(?P<stem>[^A-Z\s]*?)_(?P<count>\d+)){_OWNER}")  # team_101
_GROUP_WORD = re.compile(r"team|group|grp|grupp?[eo]|[eé]quip[eo]|project|section")
_ASSIGNMENT = re.compile(r"(?P<title>.*?) ?\(\d+\)")
_IDENTITY = {"student", "lastname", "firstname", "id", "sisuserid", "sisloginid"}
_IDENTITY |= {"integrationid", "rootaccount", "section"}


class Canvas(System):
    name = kind = "canvas"
    headings = {
        "login": {"sisloginid"},
        "id": {"canvasid", "canvasuserid"},
        "number": {"sisuserid"},
    }
    labels_can_be_chance = flags_late_work = rows_have_numbers = True
    separators = ",;"
    upload_steps = "In Canvas: Grades, Import. For feedback: the assignment, Re-Upload Submissions."

    def read_label(self, name: str, title: str, users: Collection[str]) -> Label | None:
        found = _ANONYMOUS.fullmatch(name) or _likelier(name, users)
        if not found:
            return None
        late = bool(found["late"] or found.groupdict().get("early"))
        student = self.student(found["name"], found["user"])
        upload, own_name = int(found["file"] or 0), found["own"] or ""
        return Label(student, marked_late=late, upload=upload, own_name=own_name)

    def is_renamed(self, before: str, after: str) -> bool:
        # ana_2026_1001_hw and bo_2026_1001_hw look like one user, and a group's work has the
        # number of a member. A student whose name has changed keeps a part of it.
        old, new = comparison_key(before), comparison_key(after)
        is_group = any(_GROUP_WORD.search(re.sub(r"\d", "", name)) for name in (old, new))
        shared = SequenceMatcher(None, old, new).find_longest_match().size
        return old == new or (shared >= 3 and not is_group)

    def feedback(self, student: Student, file: str, page: Page) -> tuple[str, bytes]:
        """Canvas renames the file to the student's own upload, so it must be of that type."""
        for part in PurePosixPath(file).parts:
            label = self.read_label(part, "", [student.lms_id])
            if label and label.upload:
                name = re.sub(r"[\W\d_]", "", label.student.name) or "student"
                start = f"{name}_{student.lms_id}_{label.upload}_feedback"  # it reads two numbers
                if part.lower().endswith(".zip"):
                    return f"{start}.zip", _as_zip(page(False))
                return f"{start}.ipynb", _as_notebook(page(True))
        return super().feedback(student, file, page)

    def recognizes(self, table: Sheet) -> bool:
        headings = set(heading_keys(table))
        named = "student" in headings or {"lastname", "firstname"} <= headings
        has_assignment = "section" in headings and bool(self.mark_columns(table))
        is_export = _points_row(table) or has_assignment or "sisloginid" in headings
        return named and "id" in headings and bool(is_export or {"student", "section"} <= headings)

    def listed(self, name: str, fields: Fields) -> Student | None:
        if sorted(words(name)) == ["student", "test"] and not fields["number"]:
            return None
        sortable = "".join(fields["last"] + fields["first"]) or name
        number = next(iter(fields["id"]), "")
        return self.student(re.sub(r"\W", "", sortable.lower()), number) if name or number else None

    def is_group_work(self, label: str, student: Student, class_words: Collection[str]) -> bool:
        """A group's work has the group's name, and the number of one of its members."""
        label, own = comparison_key(label), words(student.name)
        if not (label and own) or label == comparison_key(label_name(student)):
            return False
        rest = re.sub(r"\d", "", label)
        for word in own:  # a student whose name has changed keeps a part of it
            rest = rest.replace(word, "", 1)
        keeps_a_part = any(label.startswith(word) or label.endswith(word) for word in own)
        # Canvas labels the work of "Lee, Ann" leeann, so annlee or leeann2 is a group's.
        is_whole = all(word in label for word in own)
        is_after_them = "," in student.name and is_whole and rest in ("", "s")
        others = re.sub(r"^and|and$", "", rest)
        names_a_classmate = others in class_words or any(
            others[:at] in class_words and others[at:] in class_words for at in range(len(others))
        )
        says_so = bool(_GROUP_WORD.search(rest))
        return not keeps_a_part or is_after_them or names_a_classmate or says_so

    def mark_columns(self, table: Sheet) -> dict[int, str]:
        found = {at: _ASSIGNMENT.fullmatch(text.strip()) for at, text in enumerate(table.header)}
        return {at: heading["title"] for at, heading in found.items() if heading}

    def out_of(self, table: Sheet, column: int) -> float | None:
        row = _points_row(table)
        return maximum_in(row.get(column), table.where(row)) if row else None

    def kept_columns(self, table: Sheet) -> list[int]:
        return table.columns(_IDENTITY)

    def row_without_mark(self, cells: list[str], column: int, is_student: bool) -> list[str] | None:
        """A student's blank cell would erase the mark that Canvas has."""
        is_above_students = not cells[0].strip() or comparison_key(cells[0]) == "pointspossible"
        return cells if is_above_students and not is_student else None


def _likelier(name: str, users: Collection[str]) -> re.Match[str] | None:
    """Three numbers in a row: the first may end a group's name, or the last start a file's."""
    named, numbered = _NAMED.fullmatch(name), _NUMBERED.fullmatch(name)
    if not (named and numbered) or named["name"] != numbered["stem"]:
        return named
    if (named["user"] in users) != (numbered["user"] in users):
        return named if named["user"] in users else numbered
    if re.fullmatch(r"20\d\d([01]\d[0-3]\d)?", numbered["file"] or ""):  # a year or a date
        return named
    return numbered if len(numbered["count"]) < 3 or _GROUP_WORD.search(named["name"]) else named


def _points_row(table: Sheet) -> Row | None:
    rows = (row for row in table.rows[:3] if "pointspossible" in map(comparison_key, row.cells))
    return next(rows, None)


def _as_notebook(body: str) -> bytes:
    """The page as a cell's output, where its text is not taken for Markdown."""
    data = {"text/html": body, "text/plain": "Your feedback"}
    cell = {
        "cell_type": "code",
        "execution_count": None,
        "id": "feedback",
        "metadata": {"editable": False},
        "source": "# Your feedback is below. There is nothing to run.",
        "outputs": [{"output_type": "display_data", "metadata": {}, "data": data}],
    }
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": [cell], "metadata": {"kernelspec": kernel}}
    return json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5}, indent=1).encode()


def _as_zip(html: str) -> bytes:
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        archive.writestr("feedback.html", html.encode("utf-8", "replace"))
    return packed.getvalue()

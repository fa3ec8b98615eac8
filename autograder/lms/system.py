"""The interface to one LMS. What it does by default suits a plain folder and a plain list."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from autograder.coursework import Student
from autograder.lms.dates import Span
from autograder.lms.tables import Row, Sheet, comparison_key

ROSTER = "roster"  # the `lms` of a student who is known only from a row that has no LMS number
_LONGEST_ID = 100  # bytes

# What a column says about a student, and the headings that say it, as comparison keys.
Headings = dict[str, set[str]]
# One row's cells that are not blank, by what their column says.
Fields = dict[str, list[str]]
# Renders a feedback page: only its body if given True.
Page = Callable[[bool], str]


@dataclass(frozen=True)
class Label:
    """What the name of a file or folder says about the work in it."""

    student: Student
    submitted_at: datetime | None = None
    marked_late: bool = False
    upload: int = 0  # grows with each file that arrives, where the LMS numbers them
    is_receipt: bool = False
    assignment: str = ""  # the same in one student's every attempt at it, and in no other's
    own_name: str = field(default="", compare=False)  # the file's, without what the LMS put first


@dataclass(frozen=True)
class Times:
    """What a table says about when one student's work came, and was due."""

    submitted: Span | None = None
    due: Span | None = None
    extra: timedelta = timedelta()
    waived: bool = False


class System:
    """One kind of download and the table that goes with it."""

    name = ""  # as in `Student.lms`
    kind = "plain"  # of table
    headings: Headings = {}

    # ----- Downloads

    labels_can_be_chance = False  # a student's own name for a file may look like a label
    flags_late_work = False  # so that work without the flag was on time
    numbers_last_the_term = True
    numbers_are_logins = False  # so that students know theirs

    def read_label(self, name: str, title: str, users: Collection[str]) -> Label | None:
        """None for a name that this LMS did not make. See `registry.read_label`."""
        return None

    def student(self, name: str, number: str) -> Student:
        return Student(safe_id(f"{name}_{number}" if self.name else name), name, self.name, number)

    def is_renamed(self, before: str, after: str) -> bool:
        """Whether two labels that have one number, under these names, are one student's."""
        return True

    def feedback(self, student: Student, file: str, page: Page) -> tuple[str, bytes]:
        """The name and content under which a bulk upload gives `page` to the owner of `file`."""
        return f"{student.id}.html", page(False).encode("utf-8", "replace")

    # ----- Rosters

    is_for_one_assignment = False
    rows_have_numbers = False  # the same numbers as the download's

    def recognizes(self, table: Sheet) -> bool:
        return False

    def clean(self, cell: str) -> str:
        """A cell that identifies a student, without what this LMS puts around it."""
        return cell

    def listed(self, name: str, fields: Fields) -> Student | None:
        """A row's student while they have handed in nothing. None if the row is not a student."""
        first = next(iter([*keys_of(fields), name]))
        return Student(safe_id(first), lms=ROSTER) if first else None

    def number_is_theirs(self, label: str, name: str, group: str) -> bool:
        """Whether work labeled `label`, with the number of this row, is by the row's student."""
        return True

    def is_group_work(self, label: str, student: Student, class_words: Collection[str]) -> bool:
        """Whether work that has a row's number is labeled with a group's name, and not the row's.

        `class_words` are the words of all the roster's names.
        """
        return False

    def times(self, table: Sheet) -> dict[int, Times]:
        """By line."""
        return {}

    def is_draft(self, table: Sheet, row: Row) -> bool:
        return False

    # ----- Gradebooks

    takes_new_column = False
    has_one_mark_column = False
    separators = ","  # that its importer takes
    refuses_extra_credit = False
    upload_steps = ""

    def mark_columns(self, table: Sheet) -> dict[int, str]:
        """The title of each column that could take marks."""
        return {}

    def out_of(self, table: Sheet, column: int) -> float | None:
        return None

    def kept_columns(self, table: Sheet) -> list[int]:
        """Those that the importer needs besides the marks. Any other might change something."""
        return list(range(len(table.header)))

    def row_without_mark(self, cells: list[str], column: int, is_student: bool) -> list[str] | None:
        """How to write a row so that importing it changes nothing. None leaves it out."""
        return None

    def corrected(self, table: Sheet, cells: list[str], when: datetime) -> list[str]:
        """A row whose mark has differed since `when` from one that was exported earlier."""
        return cells


def keys_of(fields: Fields) -> list[str]:
    """A row's logins, numbers and addresses, the most readable first."""
    mailboxes = [email.partition("@")[0] for email in fields["email"]]
    return [*fields["login"], *mailboxes, *fields["number"], *fields["id"], *fields["email"]]


def safe_id(text: str) -> str:
    """`text`, changed only as far as a folder's name, a glob and a web address need."""
    text = re.sub(r'[<>:"/\\|?*\[\]#%&`]|[\x00-\x1f]|^[. ]', "_", text)
    text = re.sub(r"[. ]$", "_", text.encode()[:_LONGEST_ID].decode(errors="ignore"))
    reserved = re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?|", text)  # on Windows
    return f"_{text}" if reserved else text


def heading_keys(table: Sheet) -> list[str]:
    return [comparison_key(heading) for heading in table.header]


def parse_time(text: str, form: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(text, form)
    return None


def label_name(student: Student) -> str:
    """The name in the download, which the id keeps when the student takes the roster's name."""
    return re.sub(rf"_{re.escape(student.lms_id)}(~\w+)?$", "", student.id)

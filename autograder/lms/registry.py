"""Which LMS made a file or a table, and what a file's name says."""

from collections.abc import Collection

from autograder.coursework import Student
from autograder.lms.blackboard import Blackboard, read_receipt, receipt_key, shared_title
from autograder.lms.brightspace import Brightspace
from autograder.lms.canvas import Canvas
from autograder.lms.moodle import Moodle, Worksheet
from autograder.lms.plain import Plain
from autograder.lms.system import ROSTER, Label, System, label_name, safe_id

__all__ = [
    "ROSTER",
    "SYSTEMS",
    "Label",
    "could_be_chance",
    "is_renamed",
    "label_name",
    "make_student",
    "read_label",
    "read_receipt",
    "receipt_key",
    "safe_id",
    "shared_title",
    "system_named",
]

# Tried in this order, from the most distinctive names and tables to the least.
SYSTEMS: tuple[System, ...] = (
    Worksheet(),
    Moodle(),
    Blackboard(),
    Brightspace(),
    Canvas(),
    Plain(),
)


def system_named(lms: str) -> System:
    """The system that `Student.lms` names."""
    return next((system for system in SYSTEMS if system.name == lms), SYSTEMS[-1])


def make_student(name: str, lms: str = "", lms_id: str = "") -> Student:
    return system_named(lms).student(name, lms_id)


def read_label(name: str, title: str = "", users: Collection[str] = ()) -> Label | None:
    """What the name of a file or folder says, or None if no LMS made it.

    Where a name can be split in two ways, the assignment's `title` (see `shared_title`) and the
    class's numbers in the LMS, `users`, settle it.
    """
    return next(filter(None, (system.read_label(name, title, users) for system in SYSTEMS)), None)


def could_be_chance(student: Student) -> bool:
    """Whether a student's own name for a file, such as hw_2026_1001_final, could look so."""
    return system_named(student.lms).labels_can_be_chance


def is_renamed(before: Student, after: Student) -> bool:
    """Whether two labels with one number are one student's, and not a group's or a stranger's."""
    return system_named(after.lms).is_renamed(label_name(before), label_name(after))

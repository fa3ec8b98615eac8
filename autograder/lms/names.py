"""The names that each LMS gives to submitted files, and wants for feedback files."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from os.path import commonprefix
from pathlib import PurePosixPath

from autograder.values import Student

ROSTER = "roster"  # the `lms` of a student who is known only from a row that has no LMS number
_LONGEST_ID = 100  # bytes
_CANVAS_END = r"(?:(?P<file>[1-9]\d{2,})_.+|(?:text|link)\.html)"
_CANVAS = [
    re.compile(rf"{start}_{_CANVAS_END}")
    for start in (
        r"(?P<early>LATE_)?(?P<name>anon)_(?P<late>LATE_)?(?P<user>[A-Za-z0-9]{5})",
        # A name may end in a short number, as in team_2, so a long user id is tried first.
        r"(?P<name>[^A-Z\s]*?)_(?P<late>LATE_|late_)?(?P<user>[1-9]\d{2,})",
        r"(?P<name>[^A-Z\s]*?)_(?P<late>LATE_|late_)?(?P<user>[1-9]\d*)",
    )
]
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<user>\d+)_assignsubmission_.*")
_BLACKBOARD = re.compile(r"(?P<head>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?P<rest>[._].*)")
_BRIGHTSPACE = re.compile(
    r"(?P<start>(?P<user>\d+)-\d+ - (?P<name>.+?) - (?P<when>[^-]*\d{4}.*?))(?: ?- .+|\.ipynb.*)?"
)
_BRIGHTSPACE_TIME = re.compile(
    r"(?P<date>[^\W\d]+\.? \d\d?,? \d{4}|\d\d? [^\W\d]+\.?,? \d{4}),? "
    r"(?P<hour>\d\d?)[:_]?(?P<minute>\d\d)(?: ?(?P<half>[AaPp][Mm]))?"
)


@dataclass(frozen=True)
class Label:
    """What the name of a file or folder says about the work in it."""

    student: Student
    submitted_at: datetime | None = None
    marked_late: bool = False
    upload: int = 0  # Canvas numbers files in the order they arrive
    is_receipt: bool = False


def make_student(name: str, lms: str = "", lms_id: str = "") -> Student:
    if lms == "blackboard":
        return Student(safe_id(lms_id), name, lms, lms_id)
    return Student(safe_id(f"{name}_{lms_id}" if lms else name), name, lms, lms_id)


def safe_id(text: str) -> str:
    """`text`, changed only as far as a folder's name, a glob and a web address need."""
    text = re.sub(r'[<>:"/\\|?*\[\]#%&`]|[\x00-\x1f]|^[. ]', "_", text)
    text = re.sub(r"[. ]$", "_", text.encode()[:_LONGEST_ID].decode(errors="ignore"))
    reserved = re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?|", text)  # on Windows
    return f"_{text}" if reserved else text


def read_label(name: str, title: str = "") -> Label | None:
    """None for a name that no LMS made. `title` is the assignment's, if it is Blackboard's."""
    if found := _MOODLE.fullmatch(name):
        return Label(make_student(found["name"], "moodle", found["user"]))
    if found := _BLACKBOARD.fullmatch(name):
        head = found["head"]
        user = head.removeprefix(f"{title}_") if title else head.partition("_")[2]
        time = _time(found["time"], "%Y-%m-%d-%H-%M-%S")
        return Label(make_student("", "blackboard", user), time, is_receipt=found["rest"] == ".txt")
    if found := _BRIGHTSPACE.fullmatch(name):
        student = make_student(found["name"], "brightspace", found["user"])
        return Label(student, _brightspace_time(found["when"]))
    for pattern in _CANVAS:
        if found := pattern.fullmatch(name):
            late = bool(found["late"] or found.groupdict().get("early"))
            student = make_student(found["name"], "canvas", found["user"])
            return Label(student, marked_late=late, upload=int(found["file"] or 0))
    return None


def read_receipt(name: str, content: bytes) -> Student | None:
    """The student that the receipt of a Blackboard attempt names."""
    file = _BLACKBOARD.fullmatch(name)
    first_line = content[:500].decode("utf-8-sig", "replace").partition("\n")[0].strip()
    said = re.fullmatch(r"[^:]+: *(?P<name>.+) \((?P<user>[^()]+)\)", first_line)
    if not (file and said and file["head"].endswith(f"_{said['user']}")):
        return None
    return make_student(said["name"], "blackboard", said["user"])


def shared_title(names: Collection[str]) -> str:
    """A Blackboard title without receipts. Titles and user names may both hold underscores."""
    heads = [found["head"] for name in names if (found := _BLACKBOARD.fullmatch(name))]
    return commonprefix(heads).rpartition("_")[0]


def feedback_name(student: Student, file: str) -> str:
    """The name under which the LMS's own upload gives a page to the owner of `file`."""
    if student.lms == "moodle":  # it splits the name at underscores
        name = safe_id(student.name).replace("_", " ")
        return f"{name}_{student.lms_id}_assignsubmission_file_feedback.html"
    for part in PurePosixPath(file).parts:
        label = read_label(part)
        if label and label.upload and student.lms == "canvas":  # it reads the first two numbers
            name = re.sub(r"[\W\d_]", "", student.name) or "student"
            return f"{name}_{student.lms_id}_{label.upload}_feedback.html"
        if student.lms == "brightspace" and (found := _BRIGHTSPACE.fullmatch(part)):
            return f"{found['start']} - feedback.html"
    return f"{student.id}.html"


def _brightspace_time(text: str) -> datetime | None:
    found = _BRIGHTSPACE_TIME.match(text)
    if not found:
        return None
    date = " ".join(
        word[:3] if word.isalpha() else word for word in re.findall(r"\w+", found["date"])
    )
    text = f"{date} {found['hour']}:{found['minute']}{found['half'] or ''}"
    clock = "%I:%M%p" if found["half"] else "%H:%M"
    return _time(text, f"%b %d %Y {clock}") or _time(text, f"%d %b %Y {clock}")


def _time(text: str, form: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(text, form)
    return None

"""Whose each file is, and an id for each student that no classmate shares."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from hashlib import sha256

from autograder.collect.archives import ArchiveFile
from autograder.lms.names import (
    ROSTER,
    Label,
    make_student,
    read_label,
    read_receipt,
    shared_title,
)
from autograder.lms.tables import comparison_key
from autograder.values import Student
from course_lib.notebook.reading import Unreadable, read_notebook

_ENDING = re.compile(r"(?i)(\.ipynb.*|\.[a-z0-9]{1,5})$")
_COPY = re.compile(r"(?i)( ?\(\d+\)|[ -]+copy ?\d*)+$")
_DOCUMENTS = (".pdf", ".html", ".py", ".doc", ".docx", ".zip", ".rar", ".7z")
_FILE_WORDS = (
    "untitled",
    "draft",
    "final",
    "old",
    "new",
    "scratch",
    "backup",
    "notebook",
    "hw",
    "v",
)
_MAX_OWN_NOTEBOOKS = 4  # under names that say nothing of the course
_CLASS_FOLDERS = {"submissions", "submitted", "class", "students"}


@dataclass(frozen=True)
class Owned:
    entry: ArchiveFile
    label: Label


def find_owners(entries: list[ArchiveFile], notebooks: Collection[str]) -> list[Owned]:
    """The entries that belong to a student. `notebooks` are the names of the course's own."""
    placed = list(_unwrapped(entries, 0, notebooks))
    title, receipted = shared_title([entry.parts[depth] for entry, depth in placed]), {}
    for entry, depth in placed:
        label = read_label(entry.parts[depth])
        with suppress(Unreadable):
            if label and label.is_receipt and (said := read_receipt(entry.parts[-1], entry.read())):
                receipted[entry.parts[depth].partition("_attempt_")[0]] = said
    owned, from_lms = [], any(read_label(entry.parts[depth]) for entry, depth in placed)
    for entry, depth in placed:
        top = entry.parts[depth]
        if label := read_label(top, title):
            student = receipted.get(top.partition("_attempt_")[0], label.student)
            owned.append(Owned(entry, replace(label, student=student)))
        elif top == ".." or "/" in top:
            continue
        elif depth + 1 < len(entry.parts) or _is_handed_in(entry, from_lms):
            owned.append(Owned(entry, Label(make_student(_plain_name(entry, depth)))))
    return owned


def is_named_as_notebook(entry: ArchiveFile) -> bool:
    return ".ipynb" in entry.parts[-1].lower()


def stem(name: str) -> str:
    return _ENDING.sub("", name) or name


def settle_ids(students: Iterable[Student], known: Iterable[Student]) -> dict[Student, Student]:
    """Each student with a final id: the one they have in the course, else one that is free.

    Ids that differ only in case would share a folder on Windows and macOS.
    """
    known = [student for student in known if student.lms != ROSTER]  # they only hold a place
    students = sorted(set(students), key=_order)
    taken = {student.id.casefold(): student for student in known}
    earlier = {_identity(student): student for student in known}
    uses = Counter(map(_identity, students))
    settled = {}
    for student in students:
        before, holder = earlier.get(_identity(student)), taken.get(student.id.casefold())
        if before and uses[_identity(student)] == 1 and _is_renamed(before, student):
            final = replace(student, id=before.id)
        elif holder is None or (holder.id == student.id and _may_be_one(holder, student)):
            # A file named with a student's id is theirs: that is how a TA adds an emailed one.
            final = holder if holder and not student.lms else student
        else:
            mark = sha256(repr(_identity(student)).encode()).hexdigest()[:6]
            final = replace(student, id=f"{student.id}~{mark}")
        settled[student] = taken[final.id.casefold()] = final
    return settled


def _identity(student: Student) -> tuple[str, str]:
    name = student.name if student.name and not student.lms else student.id
    return student.lms, student.lms_id or name


def _is_renamed(before: Student, student: Student) -> bool:
    # ana_2026_1001_hw and bo_2026_1001_hw look like one Canvas user. A real one keeps some name.
    old, new = comparison_key(before.name), comparison_key(student.name)
    shared = SequenceMatcher(None, old, new).find_longest_match().size
    return student.lms != "canvas" or old == new or shared >= 3


def _order(student: Student) -> tuple[bool, bool, str, str]:
    return not student.lms, student.id != student.name, student.id.swapcase(), student.name


def _may_be_one(holder: Student, student: Student) -> bool:
    if student.lms == ROSTER:  # the same student, who has handed in another notebook
        return True
    if student.lms:
        return not holder.lms or _identity(holder) == _identity(student)
    return student.id == student.name


def _plain_name(entry: ArchiveFile, depth: int) -> str:
    top = entry.parts[depth]
    is_file = depth + 1 == len(entry.parts) or top.lower().endswith(".zip")
    return stem(top) if is_file else top


def _is_handed_in(entry: ArchiveFile, from_lms: bool) -> bool:
    """Whether a loose file stands for a student, as a roster or a README beside it does not."""
    if is_named_as_notebook(entry) or (entry.name.lower().endswith(_DOCUMENTS) and not from_lms):
        return True
    if entry.problem:
        return "." not in entry.parts[-1]  # a student's folder that could not be entered
    with suppress(Unreadable):
        return bool(read_notebook(entry.read()))
    return False


def _unwrapped(
    entries: list[ArchiveFile], depth: int, notebooks: Collection[str]
) -> Iterator[tuple[ArchiveFile, int]]:
    """Each entry, with the position in its path of the name that says whose it is."""
    folders = defaultdict(list)
    for entry in entries:
        if depth + 1 < len(entry.parts):
            folders[entry.parts[depth]].append(entry)
        else:
            yield entry, depth
    loose_work = any(is_named_as_notebook(e) for e in entries if depth + 1 == len(e.parts))
    alone = len(folders) == 1 and not loose_work
    for name, inside in folders.items():
        if name != ".." and not read_label(name) and _holds_class(inside, depth, alone, notebooks):
            yield from _unwrapped(inside, depth + 1, notebooks)
        else:
            yield from ((entry, depth) for entry in inside)


def _holds_class(
    inside: list[ArchiveFile], depth: int, alone: bool, notebooks: Collection[str]
) -> bool:
    """Whether a folder wraps several students' work, and is not one student's own."""
    labels = [label for entry in inside if (label := read_label(entry.parts[depth + 1]))]
    students = {label.student for label in labels}
    # A student's own file, such as hw_2026_1001_final, can pass for one of Canvas's.
    if len(students) > 1 or any(alone or student.lms != "canvas" for student in students):
        return True
    if stem(inside[0].parts[depth]).lower() in _CLASS_FOLDERS:
        return True
    if alone and any(read_label(part) for entry in inside for part in entry.parts[depth + 2 :]):
        return True
    work = [entry for entry in inside if is_named_as_notebook(entry)]
    names = {comparison_key(_COPY.sub("", _plain_name(entry, depth + 1))) for entry in work}
    words = "|".join(
        [*_FILE_WORDS, *(comparison_key(name.partition("_")[2] or name) for name in notebooks)]
    )
    people = [name for name in names if not re.fullmatch(rf"(\d*({words}))+\d*", name)]
    if not alone:  # such as a folder for each section
        return len(people) == len(names) > _MAX_OWN_NOTEBOOKS
    # Zips are often wrapped. On disk, a folder with two notebooks is likelier STUDENT/*.ipynb.
    is_flat = all(len(entry.parts) == depth + 2 for entry in work)
    return len(people) > (2 if is_flat and not inside[0].zipped else 1)

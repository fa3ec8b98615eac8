"""An id for each student that stays the same all term, and that no classmate shares."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from hashlib import sha256

from autograder.coursework import Student
from autograder.lms.registry import ROSTER, is_renamed
from autograder.lms.roster import Roster, match


def same_by_roster(
    students: Iterable[Student], known: Iterable[Student], roster: Roster
) -> dict[Student, Student]:
    """For each plain name, such as an emailed file's, the student who has the same row already."""
    known = [student for student in known if student.lms != ROSTER]
    ids = {student.id for student in known}
    plain = [student for student in students if not student.lms and student.id not in ids]
    if not plain:
        return {}
    by_id = {student.id: student for student in known}
    holders = {row: by_id[one] for one, row in match(roster, known).people.items()}
    rows = {student: match(roster, [student]).people.get(student.id) for student in plain}
    return {student: holders[row] for student, row in rows.items() if row in holders}


def same_group(student: Student, present: Iterable[Student], roster: Roster) -> Student:
    """Canvas files a group's work under one member's number, and not always the same member's."""
    namesakes = [one for one in present if (one.lms, one.name) == (student.lms, student.name)]
    if len(namesakes) != 1 or not student.lms:
        return student
    found = match(roster, [student])
    return namesakes[0] if found.teams or (found.people and found.unknown_groups) else student


def same_as_emailed(student: Student, present: Iterable[Student], roster: Roster) -> Student:
    """A file that was emailed before the LMS's first download has given its student a plain id."""
    plain = [one for one in present if not one.lms]
    if not (student.lms and plain):
        return student
    row, rows = match(roster, [student]).people.get(student.id), match(roster, plain).people
    return next((one for one in plain if row and rows.get(one.id) is row), student)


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
        if before and uses[_identity(student)] == 1 and is_renamed(before, student):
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


def _order(student: Student) -> tuple[bool, bool, str, str]:
    return not student.lms, student.id != student.name, student.id.swapcase(), student.name


def _may_be_one(holder: Student, student: Student) -> bool:
    if student.lms == ROSTER:  # the same student, who has handed in another notebook
        return True
    if student.lms:
        return not holder.lms or _identity(holder) == _identity(student)
    return student.id == student.name

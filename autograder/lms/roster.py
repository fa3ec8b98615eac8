"""Who is in a table of students, and which of its rows belongs to which submission."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from autograder.lms.names import ROSTER, make_student, safe_id
from autograder.lms.tables import Row, Sheet, comparison_key, read_sheet
from autograder.values import Student
from course_lib.errors import WorkbookError

Kind = Literal["canvas", "worksheet", "moodle", "plain"]

# Folded headings. Moodle writes them in the site's language.
_NAME = {"student", "name", "studentname", "fullname"}
_NAME |= {"vollstandigername", "nomcomplet", "nombrecompleto"}
_FIRST = {"firstname", "givenname", "first", "vorname", "prenom", "nombre"}
_LAST = {"lastname", "surname", "familyname", "last", "nachname", "nom", "nomdefamille"}
_LAST |= {"apellidos"}
_LOGIN = {"username", "user", "login", "loginid", "sisloginid", "netid"}
_ID = {"id", "studentid", "userid", "canvasid", "identifier", "identifiant", "identificador"}
_NUMBER = {"idnumber", "sisuserid", "studentnumber", "orgdefinedid", "sid", "idnummer"}
_EMAIL = {"email", "emailaddress", "emailadresse", "adressedecourriel", "direcciondecorreo"}
HEADINGS = _NAME | _FIRST | _LAST | _LOGIN | _ID | _NUMBER | _EMAIL
_NOT_STUDENTS = {"pointspossible", "total", "average", "mean", "median"}
_PARTICIPANT = re.compile(r"(?i)(?:part[ie]cipa|teilnehm|deelnem)\D*(\d+)")


@dataclass(frozen=True, eq=False)
class Person:
    """A row that stands for a student."""

    row: Row
    student: Student  # as they are listed while they have handed in nothing
    keys: frozenset[str]  # ids, logins and addresses
    names: frozenset[str]  # folded, with the family name first and last


@dataclass(frozen=True)
class Roster:
    table: Sheet
    kind: Kind
    people: list[Person]


@dataclass(frozen=True)
class Matches:
    people: dict[str, Person] = field(default_factory=dict)  # by student id
    doubts: dict[str, str] = field(default_factory=dict)  # by student id: why no row was chosen
    absent: list[Person] = field(default_factory=list)  # rows that no student could be


def read_roster(path: Path) -> Roster:
    roster = roster_of(read_sheet(path, HEADINGS))
    if not roster.people:
        raise WorkbookError(f"{path} lists no students.")
    return roster


def roster_of(table: Sheet) -> Roster:
    kind = _kind(table)
    columns = [
        table.columns(group) for group in (_NAME, _FIRST, _LAST, _LOGIN, _ID, _NUMBER, _EMAIL)
    ]
    if table.header == [""]:
        columns[0] = [0]
    people = []
    for row in table.rows:
        values = [
            [_tidy(row.get(at)) for at in group if comparison_key(row.get(at))] for group in columns
        ]
        if person := _person(row, kind, values):
            people.append(person)
    return Roster(table, kind, people)


def match(
    roster: Roster, students: Iterable[Student], aliases: Mapping[str, Collection[str]] = {}
) -> Matches:
    """Pair students and rows one to one, by the surest evidence there is for each.

    `aliases` gives further keys for a student's id, such as their address in the gradebook.
    """
    own_lms = {"canvas": "canvas", "worksheet": "moodle"}.get(roster.kind)

    def keys(student: Student) -> set[str]:
        if student.lms == own_lms:  # a namesake with another number is someone else
            return set()
        own = {student.id, *aliases.get(student.id, ())}
        if student.lms in ("", ROSTER):
            return own | {student.name} - {""}
        # Moodle's number is valid for one assignment, and means nothing in another table.
        return own if student.lms == "moodle" else own | {student.lms_id}

    def names(student: Student) -> set[str]:
        return set() if student.lms == own_lms else _spellings(student.name or student.id)

    stages: list[tuple[Callable[[Student], Iterable[str]], Callable[[Person], Iterable[str]]]] = [
        (lambda s: [s.lms_id] if s.lms == own_lms else [], lambda p: [p.student.lms_id]),
        (keys, lambda p: p.keys),
        (lambda s: map(_loose, keys(s)), lambda p: map(_loose, p.keys)),
        (names, lambda p: p.names),
    ]
    matches, waiting, free = Matches(), list(students), list(roster.people)
    for of_student, of_person in stages:
        index, claims = defaultdict(set), defaultdict(list)
        for person in free:
            for key in of_person(person):
                index[key].add(person)
        options = {s: {p for key in of_student(s) for p in index.get(key, ())} for s in waiting}
        for student, people in options.items():
            for person in people:
                claims[person].append(student.id)
        for student, people in options.items():
            rivals = {rival for person in people for rival in claims[person]} - {student.id}
            if len(people) == 1 and not rivals:
                matches.people[student.id] = next(iter(people))
            elif people:
                matches.doubts[student.id] = _doubt(roster.table, people, rivals)
        waiting = [student for student in waiting if not options[student]]
        free = [person for person in free if person not in claims]
    matches.absent.extend(free)
    return matches


def _doubt(table: Sheet, people: set[Person], rivals: set[str]) -> str:
    lines = " or ".join(str(line) for line in sorted(person.row.line for person in people))
    others = f", and so could {' and '.join(sorted(rivals))}" if rivals else ""
    return f"could be line {lines} of {table.path.name}{others}"


def _kind(table: Sheet) -> Kind:
    headings = [comparison_key(heading) for heading in table.header]
    has_points = any(comparison_key(row.cells[0]) == "pointspossible" for row in table.rows[:3])
    if {"student", "id"} <= set(headings) and (has_points or "section" in headings):
        return "canvas"
    identifiers = [row.get(at) for row in table.rows for at in table.columns(_ID)]
    if any(map(_PARTICIPANT.fullmatch, identifiers)):
        return "worksheet"
    if "lastdownloadedfromthiscourse" in headings or any(h.endswith("real") for h in headings):
        return "moodle"
    return "plain"


def _person(row: Row, kind: Kind, values: list[list[str]]) -> Person | None:
    full, first, last, logins, ids, numbers, emails = values
    parts = [*first[:1], *last[:1]]
    name = " ".join(parts) if len(parts) == 2 else next(iter(full + parts), "")
    keys = [*logins, *(email.partition("@")[0] for email in emails), *numbers, *ids, *emails]
    names = _spellings(name) | {comparison_key("".join(parts[::-1]))} - {""}
    if comparison_key(name or "".join(keys[:1])) in _NOT_STUDENTS and not emails:
        return None
    if kind == "canvas":
        is_test = comparison_key(name) in ("teststudent", "studenttest") and not numbers
        if is_test or not (name or ids):
            return None
        student = make_student(re.sub(r"\W", "", name.lower()), "canvas", ids[0] if ids else "")
    elif kind == "worksheet":
        found = _PARTICIPANT.fullmatch(ids[0] if ids else "")
        if not found:
            return None
        student = make_student(name or "Participant", "moodle", found[1])
    elif keys or name:
        student = Student(safe_id(keys[0] if keys else name), lms=ROSTER)
    else:
        return None
    keys += [student.id, *full] if kind == "plain" else [student.id]  # Student may head ids
    if "@" in name:
        keys.append(name.partition("@")[0])
    return Person(row, replace(student, name=name), frozenset(keys), frozenset(names))


def _spellings(name: str) -> set[str]:
    """A name from each of its words onward, since the family name may come first or last."""
    words = [word for word in map(comparison_key, re.split(r"[\s,_.]+", name)) if word]
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}


def _loose(key: str) -> str:
    return key.casefold().lstrip("0") or key  # a spreadsheet drops the zeros that start an id


def _tidy(text: str) -> str:
    """One spelling for accents, and an id without the decimals that a spreadsheet gave it."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", unicodedata.normalize("NFC", text))

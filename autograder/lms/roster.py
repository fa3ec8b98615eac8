"""Who is in a table of students, and which of its rows belong to which submission."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from autograder.coursework import Student
from autograder.lms.registry import ROSTER, SYSTEMS, label_name, system_named
from autograder.lms.system import Fields, System, keys_of
from autograder.lms.tables import Row, Sheet, comparison_key, read_sheet, tidy, words
from course_lib.errors import WorkbookError

_ROLES = {
    role: set().union(*(system.headings.get(role, ()) for system in SYSTEMS))
    for role in ("name", "first", "last", "login", "id", "number", "email", "group")
}
HEADINGS = set().union(*(headings for role, headings in _ROLES.items() if role != "group"))
_NOT_STUDENTS = {"pointspossible", "total", "average", "mean", "median"}


@dataclass(frozen=True, eq=False)
class Person:
    """A row that stands for a student."""

    row: Row
    student: Student  # as they are listed while they have handed in nothing
    keys: frozenset[str]  # ids, logins and addresses
    names: frozenset[str]  # as comparison keys, with the family name first and last
    term_key: str  # the same in every assignment's table
    group: str = ""

    @property
    def name(self) -> str:
        return self.student.name or self.student.id


@dataclass(frozen=True)
class Roster:
    table: Sheet
    system: System
    people: list[Person]
    has_groups_file: bool = False

    @property
    def kind(self) -> str:
        return self.system.kind

    @property
    def is_for_one_assignment(self) -> bool:
        return self.system.is_for_one_assignment

    @property
    def has_shared_columns(self) -> bool:
        """Whether a heading names the same column, whichever notebook is exported."""
        return not (self.system.has_one_mark_column or self.system.takes_new_column)

    @property
    def lms_ids(self) -> set[str]:
        """The class's numbers in a download, if the table has them."""
        return {person.student.lms_id for person in self.people} - {""}

    def is_group_work(self, student: Student, row: Person) -> bool:
        """Whether the work of `student`, which has the number of `row`, is a group's."""
        return self.system.is_group_work(label_name(student), row.student, self._words)

    @cached_property
    def _words(self) -> set[str]:
        return {word for person in self.people for word in words(person.name) if len(word) > 1}


@dataclass(frozen=True)
class Matches:
    """Each dict is by the id of a student, or of a group, in the download."""

    people: dict[str, Person] = field(default_factory=dict)
    teams: dict[str, list[Person]] = field(default_factory=dict)  # the members of a group
    doubts: dict[str, str] = field(default_factory=dict)  # why no row was chosen
    absent: list[Person] = field(default_factory=list)  # rows that no work could belong to
    unknown_groups: list[str] = field(default_factory=list)  # work of a group with unknown members
    unplaced: list[Person] = field(default_factory=list)  # rows that may belong to those groups

    def members(self, student: str) -> list[Person]:
        """Everyone who gets this work's mark."""
        return [self.people[student]] if student in self.people else self.teams.get(student, [])

    @property
    def names(self) -> dict[str, str]:
        """As the roster has them. A group's lists its members."""
        names = {id: p.student.name for id, p in self.people.items() if p.student.name}
        for id, team in self.teams.items():
            names[id] = f"{team[0].group} ({'; '.join(person.name for person in team)})"
        return names


def read_roster(path: Path) -> Roster:
    roster = roster_of(read_sheet(path, HEADINGS))
    if not roster.people:
        raise WorkbookError(f"{path} lists no students.")
    return roster


def roster_of(table: Sheet) -> Roster:
    system = next(system for system in SYSTEMS if system.recognizes(table))
    columns = {role: table.columns(headings) for role, headings in _ROLES.items()}
    if table.header == [""]:
        columns["name"] = [0]
    people = []
    for row in table.rows:
        fields = {
            role: [tidy(system.clean(row.get(at))) for at in found if comparison_key(row.get(at))]
            for role, found in columns.items()
        }
        if person := _person(row, system, fields):
            people.append(person)
    return Roster(table, system, people)


def grouped(roster: Roster, path: Path) -> Roster:
    """`roster`, with each student in the group that the table at `path` gives them."""
    members = [person for person in read_roster(path).people if person.group]
    if not members:
        raise WorkbookError(f"{path} needs a column headed Student, and one headed Group.")
    listed = {str(p.row.line): p for p in members}
    students = [Student(line, person.name) for line, person in listed.items()]
    stages: list[_Stage] = [
        (lambda s: map(_loose, listed[s.id].keys), lambda p: map(_loose, p.keys)),
        (lambda s: listed[s.id].names, lambda p: p.names),
    ]
    matches = Matches()
    waiting, _ = _pair(roster, students, list(roster.people), stages, matches)
    for line, doubt in [*matches.doubts.items(), *((s.id, "") for s in waiting)]:
        raise WorkbookError(
            f"{path.name}, line {line}: {listed[line].name} "
            f"{doubt.partition(', and so')[0] or f'is not in {roster.table.path.name}'}. "
            "Give each student one row, with their id or login."
        )
    groups = {person: listed[line].group for line, person in matches.people.items()}
    people = [replace(person, group=groups.get(person, "")) for person in roster.people]
    return replace(roster, people=people, has_groups_file=True)


def match(
    roster: Roster, students: Iterable[Student], aliases: Mapping[str, Collection[str]] = {}
) -> Matches:
    """Give each row at most one piece of work, by the surest evidence there is.

    `aliases` gives further keys for a student's id, such as their address in the gradebook.
    """
    system, students = roster.system, list(students)
    numbered = {person.student.lms_id: person for person in roster.people}

    def has_number(student: Student) -> bool:
        """If so, a namesake with another number is someone else."""
        return system.rows_have_numbers and student.lms == system.name

    def number(student: Student) -> list[str]:
        row = numbered.get(student.lms_id) if has_number(student) else None
        fits = row and system.number_is_theirs(label_name(student), row.name, row.group)
        return [student.lms_id] if fits else []

    def keys(student: Student) -> set[str]:
        if has_number(student):
            return set()
        own = {student.id, *aliases.get(student.id, ())}
        if student.lms in ("", ROSTER):
            return own | {student.name} - {""}
        return own | {student.lms_id} if system_named(student.lms).numbers_last_the_term else own

    def names(student: Student) -> set[str]:
        return (
            set()
            if has_number(student)
            else _spellings(student.name) | _spellings(label_name(student))
        )

    stages: list[_Stage] = [
        (number, lambda p: [p.student.lms_id]),
        (keys, lambda p: p.keys),
        (lambda s: map(_loose, keys(s)), lambda p: map(_loose, p.keys)),
        (names, lambda p: p.names),
    ]
    matches, teams = Matches(), _teams(roster, students)
    alone = [student for student in students if student.id not in teams]
    waiting, free = _pair(roster, alone, list(roster.people), stages, matches)
    in_teams = {person for team in teams.values() for person in team}
    _share_out(roster, teams, set(free), matches)
    free = [person for person in free if person not in in_teams]
    if not roster.has_groups_file:
        for student in alone:
            row = matches.people.get(student.id)
            if row and has_number(student) and roster.is_group_work(student, row):
                matches.unknown_groups.append(student.id)
    # Work that nothing but a name could match, and that has no student's, has groups' names.
    if not (matches.people or matches.teams or matches.doubts):
        unnumbered = (s for s in waiting if not system_named(s.lms).numbers_last_the_term)
        matches.unknown_groups.extend(student.id for student in unnumbered)
    (matches.unplaced if matches.unknown_groups else matches.absent).extend(free)
    return matches


_Stage = tuple[Callable[[Student], Iterable[str]], Callable[[Person], Iterable[str]]]


def _pair(
    roster: Roster, waiting: list[Student], free: list[Person], stages: list[_Stage], into: Matches
) -> tuple[list[Student], list[Person]]:
    """Pair students and rows one to one. Returns those of each that nothing fits."""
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
            claimants = {other for person in people for other in claims[person]} - {student.id}
            if len(people) == 1 and not claimants:
                into.people[student.id] = next(iter(people))
            elif people:
                into.doubts[student.id] = _doubt(roster.table, people, claimants)
        waiting = [student for student in waiting if not options[student]]
        free = [person for person in free if person not in claims]
    return waiting, free


def _teams(roster: Roster, students: list[Student]) -> dict[str, list[Person]]:
    """The members of each group that has handed in work under its own name."""
    groups = defaultdict(list)
    for person in roster.people:
        groups[comparison_key(person.group)].append(person)
    groups.pop("", None)
    numbered = {(p.student.lms, p.student.lms_id): p for p in roster.people if p.student.lms_id}
    teams = {}
    for student in students:
        label, row = label_name(student), numbered.get((student.lms, student.lms_id))
        if team := groups.get(comparison_key(label)):
            teams[student.id] = team
        elif row and row.group and roster.is_group_work(student, row):
            teams[student.id] = groups[comparison_key(row.group)]  # named otherwise in the table
    return teams


def _share_out(
    roster: Roster, teams: dict[str, list[Person]], free: set[Person], into: Matches
) -> None:
    """A member's own work stands before the group's. Two works of one group are a doubt."""
    for id, team in teams.items():
        claimants = {other for other in teams if teams[other] is team} - {id}
        members = [person for person in team if person in free]
        if claimants or len({person.group.casefold() for person in team}) > 1:
            into.doubts[id] = _doubt(roster.table, set(team), claimants)
        elif members:
            into.teams[id] = members


def _doubt(table: Sheet, people: set[Person], claimants: set[str]) -> str:
    lines = " or ".join(str(line) for line in sorted(person.row.line for person in people))
    others = f", and so could {' and '.join(sorted(claimants))}" if claimants else ""
    return f"could be line {lines} of {table.path.name}{others}"


def _person(row: Row, system: System, fields: Fields) -> Person | None:
    parts = [*fields["first"][:1], *fields["last"][:1]]
    name = " ".join(parts) if len(parts) == 2 else next(iter(fields["name"] + parts), "")
    keys = keys_of(fields)
    if comparison_key(name or "".join(keys[:1])) in _NOT_STUDENTS and not fields["email"]:
        return None
    if (student := system.listed(name, fields)) is None:
        return None
    lasting = [key for key in keys if system.numbers_last_the_term or key not in fields["id"]]
    term_key = next(iter(lasting), name or student.id).casefold()
    keys += [student.id] if system.name else [student.id, *fields["name"]]  # Student may head ids
    if "@" in name:
        keys.append(name.partition("@")[0])
    names = _spellings(name) | {comparison_key("".join(parts[::-1]))} - {""}
    group = next(iter(fields["group"]), "")
    student = replace(student, name=name)
    return Person(row, student, frozenset(keys), frozenset(names), term_key, group)


def _spellings(name: str) -> set[str]:
    """A name from each of its words onward, since the family name may come first or last."""
    found = words(name)
    return {"".join(found[at:] + found[:at]) for at in range(len(found))}


def _loose(key: str) -> str:
    return key.casefold().lstrip("0") or key  # a spreadsheet drops the zeros that start an id

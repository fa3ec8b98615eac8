"""A class that was dealt variants: which each copy had, and whether it was the student's own."""

from base64 import b64decode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat import NotebookNode

from autograder.coursework import Mark, Student
from autograder.lms.registry import system_named
from autograder.lms.roster import Roster, match, read_roster
from autograder.lms.system import label_name
from autograder.material.assignment import Assignment
from autograder.material.copying import RightAnswers, resemblance
from autograder.material.deals import FIRST_VERSION, Deal
from course_lib.checks.dealing import DealtKey, listed_id
from course_lib.checks.keys import Key
from course_lib.notebook.dealt_copies import stated_deal, with_deal
from course_lib.notebook.reading import Unreadable

EnteredIds = Mapping[str, Mapping[str, str]]  # by student, then by exercise


@dataclass(frozen=True)
class Classmate:
    name: str
    student: str = ""  # the id of their work, if they handed any in


@dataclass(frozen=True)
class Doubt:
    reason: str  # it names nobody
    others: list[Classmate] = field(default_factory=list)

    @property
    def for_staff(self) -> str:
        return "".join([self.reason, *(f" See {other.name}." for other in self.others)])


@dataclass(frozen=True)
class Owner:
    """Whose a file is."""

    name: str
    ids: frozenset[str]
    are_all: bool  # so that any other id is not theirs


def owners_of(students: Sequence[Student], rosters: Iterable[Roster]) -> dict[str, Owner]:
    """Each student's ids by the rosters that list them, or else by the download."""
    matches, owners = [match(roster, students) for roster in rosters], {}
    for student in students:
        people = [person for found in matches for person in found.members(student.id)]
        ids = {key for person in people for key in person.keys}
        system = system_named(student.lms)
        if not people:
            ids = {student.id, student.name, label_name(student)}
            ids |= {student.lms_id} if system.numbers_last_the_term else set()
        name = people[0].name if people else student.name or student.id
        are_all = bool(matches) or system.numbers_are_logins
        owners[student.id] = Owner(name, frozenset(map(listed_id, ids)) - {""}, are_all)
    return owners


def rosters_of(deals: Iterable[Deal]) -> Iterator[Roster]:
    for content, name in {deal.roster: deal.roster_name for deal in deals if deal.roster}.items():
        with TemporaryDirectory() as scratch:
            (path := Path(scratch, name)).write_bytes(b64decode(content))
            yield read_roster(path)


class DealtClass:
    """`built` are the notebook's keys as it was built, which judge a copy that went out undealt."""

    def __init__(
        self, built: Iterable[Key], deals: Sequence[Deal], owners: Mapping[str, Owner]
    ) -> None:
        self._built = {key.id: key for key in built if isinstance(key, DealtKey)}
        self._deals, self._owners = {deal.name: deal for deal in deals}, owners
        # A notebook of cases may have gone out undealt, with only its make-up dealt.
        usual = [it for it in deals if it.version == FIRST_VERSION]
        self._usual = next(reversed(usual or [it for it in deals if it.has_problems]), None)
        self._holders = {
            id: Classmate(seat.name) for deal in deals for seat in deal.seats for id in seat.ids
        }
        for student, owner in owners.items():
            self._holders |= dict.fromkeys(owner.ids, Classmate(owner.name, student))
        self._rights = cache(self._right_answers)

    def assignment_for(
        self, assignment: Assignment, submitted: NotebookNode, student: str
    ) -> Assignment:
        """The assignment with the pools that this copy drew from."""
        stated = stated_deal(submitted) if self._built else ""
        if stated and stated not in self._deals:
            raise Unreadable(
                f"Its problems were dealt by a release whose record, a file that ends in "
                f"{stated}.deal, is not here. Grade in the folder in which that release was made."
            )
        if (deal := self._deal_named(stated)) is None:
            return assignment
        seat = deal.seat_of(self._owners[student].ids)
        own_id = "" if seat is None else deal.seats[seat].ids[0]

        def as_dealt(key: Key) -> Key:
            if key.id not in deal.keys:
                return key
            counts = key.for_credit or deal.is_exam or bool(deal.seats)
            return replace(deal.keys[key.id], for_credit=counts, owner_id=own_id)

        keys, copy = list(map(as_dealt, assignment.keys)), assignment.student_copy
        return replace(assignment, keys=keys, student_copy=with_deal(copy, deal.name))

    def doubts(
        self, student: str, stated: str, marks: Sequence[Mark], entered: EnteredIds
    ) -> dict[str, Doubt]:
        """By exercise, why a TA should look at this student's work on what was dealt."""
        dealt = [mark for mark in marks if mark.exercise in self._built]
        doubts = {}
        if self._usual and not stated:
            reason = "the copy does not say which release it is from, so its numbers may differ."
            tried = (mark for mark in dealt if mark.status == "not yet")
            doubts = {mark.exercise: Doubt(reason) for mark in tried}
        doubts |= self._fits_elsewhere(student, self._deal_named(stated), dealt, entered)
        for mark in marks:
            if mark.case_id and (doubt := self._doubt_on_id(student, mark, entered)):
                doubts[mark.exercise] = doubt
        return doubts

    def _deal_named(self, stated: str) -> Deal | None:
        return self._deals.get(stated) if stated else self._usual

    def _doubt_on_id(self, student: str, mark: Mark, entered: EnteredIds) -> Doubt | None:
        owner, id = self._owners[student], mark.case_id
        if listed_id(id) in owner.ids:
            return None
        if holder := self._holders.get(listed_id(id)):
            return Doubt(f"the id entered, {id!r}, is another student's.", [holder])
        same = [who for who, ids in entered.items() if ids.get(mark.exercise) == id]
        if others := [Classmate(self._owners[who].name, who) for who in same if who != student]:
            return Doubt(f"another student also entered the id {id!r}.", others)
        if owner.are_all:
            return Doubt(f"the id entered, {id!r}, is not one that this student is listed under.")
        return None

    def _fits_elsewhere(
        self, student: str, deal: Deal | None, marks: list[Mark], entered: EnteredIds
    ) -> dict[str, Doubt]:
        """Wrong answers that are right for their own variants of another deal, or a classmate's."""
        own_ids = {mark.exercise: mark.case_id for mark in marks}
        wrong = {mark.exercise: mark.finding for mark in marks if mark.finding and mark.case_id}
        if not wrong:
            return {}

        def compared(name: str, places: Mapping[str, Sequence[int]]) -> tuple[int, list[str]]:
            rights = {exercise: self._rights(name, exercise) for exercise in places}
            found = resemblance({it: wrong[it] for it in places}, rights, places)
            return (found.classmate, found.exercises) if found else (0, [])

        current = deal.name if deal else ""
        for name in (name for name in ["", *self._deals] if name != current):
            keys = [key for it, key in self._keys(name).items() if it in wrong]
            own = {k.id: [k.place_of(own_ids[k.id])] for k in keys if k.accepts(own_ids[k.id])}
            if fitting := compared(name, own)[1]:
                reason = "the answer fits this student's variant in another release."
                return dict.fromkeys(fitting, Doubt(reason))
        keys = [key for it, key in self._keys(current).items() if it in wrong]
        classmates, places = self._classmates(student, deal, keys, entered)
        at, fitting = compared(current, places)
        reason = "the answer fits a classmate's variant and not their own, which may be chance."
        if len(fitting) > 1:
            reason = f"{len(fitting)} answers fit one classmate's variants and not their own."
        return {exercise: Doubt(reason, [classmates[at]]) for exercise in fitting}

    def _classmates(
        self, student: str, deal: Deal | None, keys: list[DealtKey], entered: EnteredIds
    ) -> tuple[list[Classmate], dict[str, Sequence[int]]]:
        """Everyone else whose variants are known, and their places in each key's pool."""
        if deal and deal.seats:
            own = deal.seat_of(self._owners[student].ids)
            seats = [place for place in range(len(deal.seats)) if place != own]
            holders = [self._holders[deal.seats[place].ids[0]] for place in seats]
            return holders, {key.id: seats for key in keys}
        others = {who: ids for who, ids in entered.items() if who != student and ids}
        places: dict[str, Sequence[int]] = {
            key.id: [key.place_of(it.get(key.id) or min(it.values())) for it in others.values()]
            for key in keys
        }
        return [Classmate(self._owners[who].name, who) for who in others], places

    def _keys(self, deal: str) -> dict[str, DealtKey]:
        return self._deals[deal].keys if deal else self._built

    def _right_answers(self, deal: str, exercise: str) -> RightAnswers:
        return RightAnswers(self._keys(deal)[exercise], self._built[exercise])

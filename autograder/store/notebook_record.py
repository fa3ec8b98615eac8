"""One notebook's facts, and all that follows from them. Nothing here is stored."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

from autograder.coursework import Mark, Part, Result, Student
from autograder.lms.export_plan import ExportInputs, as_exported, open_extensions
from autograder.lms.lateness import SeenTable
from autograder.lms.marks import Final
from autograder.lms.settings import ExportSettings
from autograder.store.attempts import Attempts, HandIn
from autograder.store.facts import (
    HAND_KINDS,
    KINDS,
    Asked,
    ClassList,
    Grading,
    ItemEdit,
    RubricItem,
    Scheme,
)
from autograder.store.hand_marks import HandMark, Signed, unreplaced
from autograder.store.record import Change, Fact, Record, in_force
from autograder.store.results import result_of
from autograder.store.rubrics import Rubric, rubric_of

T = TypeVar("T")
CLASS = ""  # in place of a student, for a fact about them all


def _remembered(*, with_class: bool) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Keep a method's result until there is a new fact about its first argument, a student.

    One that depends on the class's facts too is kept only until there is a new one of those.
    """

    def decorate(method: Callable[..., T]) -> Callable[..., T]:
        @wraps(method)
        def remembering(self: "NotebookRecord", student: str, *others: Any) -> T:
            known, key = self.worked_out[with_class][student], (method, *others)
            if key not in known:
                known[key] = method(self, student, *others)
            return known[key]

        return remembering

    return decorate


class NotebookRecord:
    def __init__(self, source: Record, name: str, without: Collection[str] = ()) -> None:
        """`without` names changes to leave out, to see how things stood before them."""
        self.source, self.name, self._without = source, name, without
        self.facts: dict[str, list[Fact]] = defaultdict(list)  # by student, in force or not
        self.changes: set[str] = set()
        self.worked_out = {with_class: defaultdict[str, Any](dict) for with_class in (False, True)}
        self.version = 0  # grows with every fact
        self.refresh()

    def refresh(self) -> None:
        """Read the facts that have been added since."""
        where = "notebook IN (?, '') AND number > ?"
        for fact in self.source.read(where, self.name, self.version):
            self.version = fact.number
            self.changes.add(fact.change)
            if fact.change not in self._without:
                self.facts[fact.student].append(fact)
            if fact.student == CLASS:
                self.worked_out[True].clear()
            for known in self.worked_out.values():
                known.pop(fact.student, None)

    def add(self, change: Change, bodies: Iterable[tuple[str, Any]]) -> None:
        self.source.add(change, self.name, bodies)
        self.refresh()

    @_remembered(with_class=False)
    def in_force(self, student: str) -> list[Fact]:
        return in_force(self.facts.get(student, []))

    def of_kind(self, kind: type, student: str = CLASS) -> list[Fact]:
        name = KINDS[kind]
        return [fact for fact in self.in_force(student) if fact.kind == name and fact.body]

    def every(self, kind: type[T], student: str = CLASS) -> list[T]:
        return [*map(self.source.body, self.of_kind(kind, student))]

    def ever(self, kind: type[T], student: str = CLASS) -> Iterator[T]:
        """Even those that were retracted, the latest first."""
        facts = reversed(self.facts.get(student, []))
        return (self.source.body(f) for f in facts if f.kind == KINDS[kind] and f.body)

    def last(self, kind: type[T]) -> T:
        """The latest that holds for the class, or else an empty one."""
        return self._last(CLASS, kind)

    @_remembered(with_class=True)
    def _last(self, _: str, kind: type) -> Any:
        facts = self.of_kind(kind)
        return self.source.body(facts[-1]) if facts else kind()

    # ----- The scheme

    @property
    def asked(self) -> Asked:
        return self.last(Scheme).asked

    @property
    def master(self) -> Path:
        return self.last(Scheme).master

    @property
    def all_parts(self) -> list[Part]:
        """All that the master has. Those outside the class's maximum are optional."""
        required = self.asked.of_class
        return [replace(p, optional=not required.get(p.id)) for p in self.last(Scheme).parts]

    @property
    def parts(self) -> list[Part]:
        """Those that some student's copy had."""
        return self._parts(CLASS)

    @_remembered(with_class=True)
    def _parts(self, _: str) -> list[Part]:
        others = (asked for own in self.asked.of_others.values() for asked in own)
        had = set(self.asked.of_class).union(*others, *self.asked.of_originals.values())
        return [part for part in self.all_parts if part.id in had]

    def known_items(self, exercise: str) -> dict[str, RubricItem]:
        """Every item that the scheme has had, since a TA may have ticked any."""
        schemes = reversed([*self.ever(Scheme)])
        return {item.id: item for one in schemes for item in one.rubrics.get(exercise, [])}

    def item_edits(self, exercise: str) -> dict[str, list[Signed[ItemEdit]]]:
        """By item, those that are unreplaced."""
        edits = defaultdict(list)
        for one in self.hand_edits(CLASS).get(exercise, []):
            edits[one.edit.item.id].append(one)
        return {item: unreplaced(own) for item, own in edits.items()}

    def rubric(self, exercise: str) -> Rubric:
        return self._rubric(CLASS, exercise)

    @_remembered(with_class=True)
    def _rubric(self, _: str, exercise: str) -> Rubric:
        scheme = self.last(Scheme)
        part = next((part for part in scheme.parts if part.id == exercise), None)
        if part is None or not part.written:
            return Rubric(part.points if part else 0)
        edits = {i: [one.edit for one in own] for i, own in self.item_edits(exercise).items()}
        listed = scheme.rubrics.get(exercise, [])
        return rubric_of(part.points, listed, self.known_items(exercise), edits)

    # ----- Each student

    @_remembered(with_class=False)
    def attempts(self, student: str) -> Attempts | None:
        received = self.every(HandIn, student)
        return Attempts(received) if received else None

    @property
    def present(self) -> dict[str, Attempts]:
        """Of each student who has handed something in."""
        found = ((name, self.attempts(name)) for name in sorted(self.facts, key=str.casefold))
        return {student: attempts for student, attempts in found if attempts}

    def student(self, name: str) -> Student:
        """One who is present, under the roster's name."""
        student = self.attempts(name).received[-1].student  # type: ignore[union-attr]
        return replace(student, name=self.last(ClassList).names.get(name) or student.name)

    @_remembered(with_class=False)
    def grading_of(self, student: str, original: str) -> Grading | None:
        gradings = map(self.source.body, reversed(self.of_kind(Grading, student)))
        return next((grading for grading in gradings if grading.original == original), None)

    def grading(self, result: Result) -> Grading | None:
        """Of the attempt that `result` is for, if that has a score."""
        return None if result.score is None else self.grading_of(result.student.id, result.original)

    @_remembered(with_class=False)
    def hand_edits(self, student: str) -> dict[str, list[Signed[Any]]]:
        """By exercise."""
        edits = defaultdict(list)
        for fact in self.in_force(student):
            if fact.kind in HAND_KINDS and fact.body:
                edit = self.source.body(fact)
                edits[edit.exercise].append(Signed(fact, edit))
        return edits

    def hand_mark(self, student: str, grading: Grading, mark: Mark) -> HandMark:
        edits, attempts = self.hand_edits(student).get(mark.exercise, []), self.attempts(student)
        earlier = attempts.originals_before(grading.original) if edits and attempts else ()
        return HandMark(grading, mark, self.rubric(mark.exercise), edits, earlier)

    @_remembered(with_class=True)
    def hand_mark_of(self, student: str, original: str, exercise: str) -> HandMark:
        grading = self.grading_of(student, original)
        assert grading
        mark = next(mark for mark in grading.marks if mark.exercise == exercise)
        return self.hand_mark(student, grading, mark)

    def hand_marks(self, student: str, original: str) -> dict[str, HandMark]:
        """By exercise."""
        grading = self.grading_of(student, original) or Grading(original, "")
        return {m.exercise: self.hand_mark_of(student, original, m.exercise) for m in grading.marks}

    def checklist(self, result: Result, exercise: str) -> list[tuple[RubricItem, bool]]:
        """The rubric's items of which a TA's mark says something, and whether each is ticked."""
        found = self.hand_marks(result.student.id, result.original).get(exercise)
        if found is None or result.score is None or found.state.status != "marked":
            return []
        state, rubric = found.state, found.rubric
        by_rubric = state.score is None or set(state.ticks) > set(state.deductions)
        judged = {*state.ticks, *rubric.offered * by_rubric} - set(state.unseen)
        return [
            (item, name in state.ticks) for name, item in rubric.items.items() if name in judged
        ]

    @_remembered(with_class=True)
    def latest_result(self, student: str) -> Result:
        """Of a present student's latest attempt, with the earlier ones inside it."""
        return result_of(self, student)

    # ----- The class

    def export_inputs(self) -> ExportInputs:
        out_of, present = sum(part.points for part in self.parts if not part.optional), self.present
        missing = [one for one in self.last(ClassList).missing if one.id not in present]
        results = [Result(student, self.name, "missing", out_of) for student in missing]
        results += map(self.latest_result, present)
        results.sort(key=lambda result: result.student.id.casefold())
        return ExportInputs(self.name, results, self.last(ExportSettings), self.rosters)

    @property
    def rosters(self) -> list[SeenTable]:
        """All that were given for this notebook, oldest first, or else the course's last."""
        facts = self.of_kind(SeenTable)
        return [*map(self.source.body, [fact for fact in facts if fact.notebook] or facts[-1:])]

    def finals(self) -> list[Final]:
        """The marks that `export` would give now."""
        return as_exported(self.export_inputs())

    def results(self) -> list[Result]:
        """Every student's, for the attempt that counts, with the marks given by hand."""
        inputs = self.export_inputs()
        if inputs.settings.options.penalty and any(r.earlier_attempts for r in inputs.results):
            counted = {final.result.student.id: final.result for final in as_exported(inputs)[::-1]}
            return [counted[r.student.id] if r.earlier_attempts else r for r in inputs.results]
        return inputs.results

    def open_extensions(self, now: datetime | None = None) -> list[str]:
        """The students who may still hand in without being late."""
        return open_extensions(self.export_inputs(), now or datetime.now().astimezone())

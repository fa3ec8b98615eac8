"""One notebook as the marking page sees it: each answer, and what is left to decide."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.coursework import Mark, Part, Result
from autograder.reports.work import AskedPart, answer_text, questions_in
from autograder.store.conflicts import Conflict, conflicts
from autograder.store.editing import item_state
from autograder.store.facts import Grading, ShareDealt
from autograder.store.folder import CourseFolder
from autograder.store.hand_marks import HandMark
from autograder.store.notebook_record import NotebookRecord
from autograder.store.shares import shares_of
from course_lib.files import digest


@dataclass(frozen=True)
class Paper:
    """A student's work that has a score."""

    result: Result  # as it was when the papers were last dealt
    grading: Grading
    number: int  # stands in for the name, and follows no order of names

    @property
    def name(self) -> str:
        return self.result.student.name or self.result.student.id

    def automatic(self, exercise: str) -> Mark:
        return next(mark for mark in self.grading.marks if mark.exercise == exercise)

    def group(self, exercise: str) -> str:
        """Equal for answers in code that gave identical results, and got the same verdict."""
        mark, grading = self.automatic(exercise), self.grading
        if mark.written or mark.case_id or mark.status == "not started":
            return ""  # one of two may own the id, and a blank cell's answer is somewhere else
        results = grading.results.get(exercise) or answer_text(grading, exercise).rstrip()
        verdict = mark.revision, mark.score, mark.mistake, mark.review, grading.doubts.get(exercise)
        return digest(json.dumps([mark.question, results, verdict]).encode())


@dataclass(frozen=True)
class QuestionProgress:
    part: Part
    answers: int
    to_mark: int
    to_review: int
    groups: int
    changed: int
    optional: int  # undecided, but outside the maximum
    before_an_item: int  # marked before an item was added to the rubric
    students: set[str]  # those with something left

    @property
    def left(self) -> int:
        return len(self.students)


@dataclass(frozen=True)
class Workload:
    questions: list[QuestionProgress]
    conflicts: list[Conflict]
    shares: list[tuple[ShareDealt, str | None]]

    @property
    def left(self) -> int:
        return sum(question.left for question in self.questions) + len(self.conflicts)


class MarkingView:
    def __init__(self, course: CourseFolder, notebook: str) -> None:
        self.course, self.notebook = course, notebook
        self._dealt_at = -1  # the record's version
        self._results: list[Result] = []
        self._papers: dict[str, Paper] = {}

    @cached_property
    def record(self) -> NotebookRecord:
        return self.course.record_of(self.notebook)

    @cached_property
    def parts(self) -> dict[str, Part]:
        return {part.id: part for part in self.record.parts}

    @cached_property
    def questions(self) -> dict[str, AskedPart]:
        return questions_in(self.record.master)

    @property
    def papers(self) -> dict[str, Paper]:
        if self._dealt_at < 0:
            self._deal()
        return self._papers

    def _deal(self) -> None:
        """Take each student's attempt that counts now.

        A mark can make another attempt the best. So this is done for the first screen only, and
        no answer changes under the TA's hand.
        """
        self.record.refresh()
        if self._dealt_at == self.record.version:
            return
        self._dealt_at, self._results = self.record.version, self.record.results()
        scored = [result for result in self._results if result.score is not None]
        scored.sort(key=lambda result: digest(f"{self.notebook}/{result.student.id}".encode()))
        self._papers = {
            result.student.id: Paper(result, grading, number)
            for number, result in enumerate(scored, 1)
            if (grading := self.record.grading(result))
        }

    def result(self, student: str) -> Result:
        """Of the student's paper, with the marks as they are now."""
        self.record.refresh()
        latest, shown = self.record.latest_result(student), self.papers[student].result
        return next(r for r in (latest, *latest.earlier_attempts) if r.attempt == shown.attempt)

    @property
    def missing(self) -> list[Result]:
        return [result for result in self._results if result.status == "missing"]

    @property
    def held(self) -> list[tuple[Result, str | None]]:
        """Each with our copy of their file: empty if there is none, None if no file is at fault."""
        held = []
        for result in (result for result in self._results if result.status == "held"):
            student, attempts = result.student.id, self.record.attempts(result.student.id)
            file = self.course.original_file(student, self.notebook, result.original)
            is_undecided = attempts and attempts.is_undecided
            held.append((result, None if is_undecided else str(file) * bool(result.original)))
        return held

    def answers(self, exercise: str) -> Iterator[tuple[Paper, HandMark, bool]]:
        """Those of the students whose copies had this exercise, and whether each is optional."""
        for student, paper in self.papers.items():
            for mark in paper.result.marks:
                if mark.exercise == exercise:
                    found = self.record.hand_mark_of(student, paper.result.original, exercise)
                    yield paper, found, mark.optional

    def workload(self) -> Workload:
        self._deal()
        questions = [self._progress(part) for part in self.parts.values()]
        return Workload(questions, conflicts(self.record, self._results), shares_of(self.record))

    def sheet(self, exercise: str) -> dict[str, Any]:
        """All that the page's script needs to mark one question."""
        self.record.refresh()
        rows = [
            {
                "student": paper.result.student.id,
                "name": paper.name,
                "number": paper.number,
                "optional": optional,
                "automatic": found.automatic.score,
                "doubted": paper.grading.is_doubted(found.automatic),
                "group": paper.group(exercise),
                "work": paper.grading.work(found.automatic),
                "state": found.state.to_json(),
            }
            for paper, found, optional in self.answers(exercise)
        ]
        rubric = self.record.rubric(exercise)
        # An item that the scheme has dropped stays while anyone has it.
        shown = set(rubric.offered).union(*(row["state"]["ticks"] for row in rows))  # type: ignore[index]
        items = [(name, item_state(item)) for name, item in rubric.items.items() if name in shown]
        return {"items": items, "rows": rows}

    def _progress(self, part: Part) -> QuestionProgress:
        counts, groups, students = Counter[str](), set(), set()
        for paper, found, optional in self.answers(part.id):
            student, status = paper.result.student.id, found.state.status
            counts["answers"] += 1
            counts["unseen"] += bool(found.state.unseen)
            if status not in ("open", "outdated"):
                continue
            counts["optional" if optional else status] += 1
            if not optional:
                students.add(student)
            if not optional and status == "open" and not part.written:
                groups.add(paper.group(part.id) or student)
        to_mark, to_review = (counts["open"], 0) if part.written else (0, counts["open"])
        rest = counts["outdated"], counts["optional"], counts["unseen"], students
        return QuestionProgress(part, counts["answers"], to_mark, to_review, len(groups), *rest)


def marking_views(course: CourseFolder) -> dict[str, MarkingView]:
    """By notebook."""
    return {notebook: MarkingView(course, notebook) for notebook in course.notebooks()}

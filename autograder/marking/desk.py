"""One notebook as the marking page sees it: each answer, and what is left to decide."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.reports.work import MarkingCopy, Question, answer_text, questions_in
from autograder.store.folder import GradingFolder
from autograder.store.history import Conflict, History, work_digest
from autograder.store.ledger import Grading
from autograder.store.marks import follow_scheme, reading, writing
from autograder.store.shares import shares_of
from autograder.values import Mark, Part, Result
from course_lib.files import digest


@dataclass(frozen=True)
class Paper:
    """A student's work that has a score."""

    result: Result  # as it was when the page was opened
    grading: Grading
    number: int  # stands in for the name, and follows no order of names

    @property
    def name(self) -> str:
        return self.result.student.name or self.result.student.id

    def automatic(self, exercise: str) -> Mark:
        return next(mark for mark in self.grading.marks if mark.exercise == exercise)

    def group(self, exercise: str) -> str:
        """Equal for answers that await review and that gave identical results."""
        mark, grading = self.automatic(exercise), self.grading
        if mark.written or not grading.is_doubted(mark):
            return ""
        if mark.case_id or mark.status == "not started":
            return ""  # one of two may own the id, and a blank cell's answer is somewhere else
        results = grading.results.get(exercise) or answer_text(grading, exercise).rstrip()
        facts = [results, mark.score, mark.mistake, grading.doubts.get(exercise)]
        return digest(json.dumps(facts).encode())


@dataclass(frozen=True)
class Progress:
    part: Part
    answers: int
    to_mark: int
    to_review: int
    groups: int
    changed: int
    optional: int  # undecided, but outside the maximum
    students: set[str]  # those with something left

    @property
    def left(self) -> int:
        return len(self.students)


@dataclass(frozen=True)
class Standing:
    questions: list[Progress]
    conflicts: list[Conflict]
    shares: list[tuple[str, int, str | None]]

    @property
    def left(self) -> int:
        return sum(question.left for question in self.questions) + len(self.conflicts)


class Desk:
    """The ledger is read once, since `grade` cannot run while marking does."""

    def __init__(self, course: GradingFolder, notebook: str) -> None:
        self.course, self.notebook = course, notebook
        self.parts = {part.id: part for part in course.ledger(notebook).parts}

    @cached_property
    def results(self) -> list[Result]:
        return self.course.results(self.notebook)

    @cached_property
    def papers(self) -> dict[str, Paper]:
        scored = {result.student.id: result for result in self.results if result.score is not None}
        gradings = {e.student.id: e.grading for e in self.course.ledger(self.notebook).entries()}
        order = sorted(scored, key=lambda student: digest(f"{self.notebook}/{student}".encode()))
        return {
            student: Paper(scored[student], grading, number)
            for number, student in enumerate(order, 1)
            if (grading := gradings[student])
        }

    @cached_property
    def gradings(self) -> dict[str, Grading]:
        return {student: paper.grading for student, paper in self.papers.items()}

    @cached_property
    def questions(self) -> dict[str, Question]:
        return questions_in(self.course.master_file(self.notebook))

    @cached_property
    def held(self) -> list[tuple[Result, str]]:
        """Each with our copy of their file, if there is one."""
        ledger, held = self.course.ledger(self.notebook), []
        for result in (result for result in self.results if result.status == "held"):
            entry = ledger.find(result.student.id)
            original = entry.hand_in.original if entry and entry.hand_in else ""
            path = self.course.original_file(result.student.id, self.notebook, original)
            held.append((result, str(path) if original else ""))
        return held

    def copy(self, student: str) -> MarkingCopy:
        return MarkingCopy(self.course.marking_file(student, self.notebook))

    @contextmanager
    def history(self, *, to_write: bool = False) -> Iterator[History]:
        gradings = self.gradings
        with (writing if to_write else reading)(self.course, self.notebook) as book:
            yield History(book, gradings)

    def asked(self, exercise: str) -> Iterator[tuple[str, Paper, bool]]:
        """The students whose copies had this exercise, and whether it was optional for each."""
        for student, paper in self.papers.items():
            for mark in paper.result.marks:
                if mark.exercise == exercise:
                    yield student, paper, mark.optional

    def standing(self) -> Standing:
        with self.history() as history:
            questions = [self._progress(history, part) for part in self.parts.values()]
            return Standing(questions, history.conflicts(), shares_of(history.book))

    def sheet(self, exercise: str) -> dict[str, Any]:
        """All that the page's script needs to mark one question."""
        with self.history() as history:
            states, rubric = history.book.states(exercise), history.book.rubric(exercise)
            version = history.version
        rows = [
            {
                "student": student,
                "name": paper.name,
                "number": paper.number,
                "optional": optional,
                "automatic": paper.automatic(exercise).score,
                "group": paper.group(exercise),
                "work": work_digest(paper.grading, paper.automatic(exercise)),
                "state": states[student].to_json(),
            }
            for student, paper, optional in self.asked(exercise)
        ]
        items = {item.id: item.state for item in rubric.items}
        return {"version": version, "items": list(items.items()), "rows": rows}

    def _progress(self, history: History, part: Part) -> Progress:
        states, counts = history.book.states(part.id), Counter[str]()
        groups, students = set(), set()
        for student, paper, optional in self.asked(part.id):
            counts["answers"] += 1
            if (status := states[student].status) not in ("open", "outdated"):
                continue
            counts["optional" if optional else status] += 1
            if not optional:
                students.add(student)
            if not optional and status == "open" and not part.written:
                groups.add(paper.group(part.id) or student)
        to_mark, to_review = (counts["open"], 0) if part.written else (0, counts["open"])
        rest = counts["outdated"], counts["optional"], students
        return Progress(part, counts["answers"], to_mark, to_review, len(groups), *rest)


def open_desks(course: GradingFolder) -> dict[str, Desk]:
    """By notebook. The caller is the only one to be changing marks."""
    for notebook in course.notebooks():
        follow_scheme(course, notebook)  # a killed `grade` may not have got this far
    return {notebook: Desk(course, notebook) for notebook in course.notebooks()}

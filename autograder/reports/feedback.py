"""A student's feedback page: one file that has no script, needs no network and holds no solution.

Its plots come from the run on public data. Outputs that 1.0.0 stored are never shown, since the
process that made them had seen the unseen data.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from markupsafe import Markup

from autograder.coursework import Mark, Part, Result
from autograder.reports.pages import TEMPLATES, templates
from autograder.reports.work import (
    AskedPart,
    MarkingCopy,
    ShownCell,
    Work,
    figure_of,
    options_of,
    questions_in,
)
from autograder.store.facts import Grading, RubricItem
from autograder.store.folder import CourseFolder
from autograder.store.notebook_record import NotebookRecord
from course_lib.files import digest, write_atomic

FinalMark = tuple[float, float, str]  # the mark, what it is out of, and how it follows


@dataclass(frozen=True)
class Section:
    part: Part
    mark: Mark
    automatic: Mark
    prompt: list[ShownCell]
    work: Work
    rubric: list[tuple[RubricItem, bool]]  # each item, and whether it was ticked
    is_held_back: bool

    @property
    def is_overridden(self) -> bool:
        return self.mark.score not in (None, self.automatic.score)

    @property
    def is_missed(self) -> bool:
        return self.mark.score is not None and self.mark.score < self.mark.points

    @property
    def wrong_options(self) -> list[tuple[str, str, str]]:
        """What the student did with each option that they got wrong, and its letter and text."""
        texts = options_of(self.prompt)
        errors = [("chose", option) for option in self.automatic.wrongly_chosen]
        errors += [("left out", option) for option in self.automatic.missed]
        return [(verb, option, texts.get(option, "")) for verb, option in errors]

    @property
    def figure(self) -> Markup:
        return figure_of(self.automatic)

    @property
    def verdict(self) -> str:
        if self.is_held_back:
            return "held back"
        if self.mark.score is None:
            return "not marked" if self.mark.optional else "awaits a mark"
        if self.is_overridden:
            return "marked by your TA"
        return "awaits review" if self.mark.review else self.mark.mistake or self.mark.status


class FeedbackPages:
    """One notebook's. A stored page is made again only if something that it shows has changed."""

    def __init__(
        self, course: CourseFolder, record: NotebookRecord, *, unseal: bool = False
    ) -> None:
        """Verdicts on work for credit are held back while anyone may hand in, unless `unseal`."""
        self._course, self._record = course, record
        self._parts = {part.id: part for part in record.parts}
        has_secrets = not unseal and any(part.is_secret for part in record.parts)
        self.waiting_for = record.open_extensions() if has_secrets else []
        files = [Path(__file__), *sorted(TEMPLATES.iterdir())]
        self._shared = [digest(file.read_bytes()) for file in files if file.is_file()]
        self._shared += [record.master.name, repr([self._parts, bool(self.waiting_for)])]

    def page(
        self, result: Result, final_mark: FinalMark | None = None, body_only: bool = False
    ) -> str:
        grading, stamp = self._stamped(result)
        if self._is_stored(result, stamp):
            stored = self._file(result).read_text("utf-8")
            main = stored.partition("<main>")[2].rpartition("</main>")[0]
        else:
            main = self._main(result, grading)
        return _whole(result, main, stamp, final_mark, body_only)

    def store(self, result: Result) -> None:
        grading, stamp = self._stamped(result)
        if not self._is_stored(result, stamp):
            write_atomic(self._file(result), _whole(result, self._main(result, grading), stamp))

    @cached_property
    def _questions(self) -> dict[str, AskedPart]:
        return questions_in(self._record.master)

    def _file(self, result: Result) -> Path:
        return self._course.feedback_file(result.student.id, self._record.name)

    def _stamped(self, result: Result) -> tuple[Grading | None, str]:
        grading, written = self._record.grading(result), (m for m in result.marks if m.written)
        ticks = [self._record.checklist(result, mark.exercise) for mark in written]
        shown = [self._shared, replace(result, earlier_attempts=()), ticks]
        run = grading and (grading.version, grading.copy.name)
        return grading, digest(repr([shown, run]).encode(errors="replace"))

    def _is_stored(self, result: Result, stamp: str) -> bool:
        try:
            with self._file(result).open("rb") as file:
                return stamp.encode() in file.read(200)
        except FileNotFoundError:
            return False

    def _main(self, result: Result, grading: Grading | None) -> str:
        copy = MarkingCopy((grading or Grading("", "")).copy)
        sections = []
        if grading:
            automatic = {mark.exercise: mark for mark in grading.marks}
            for mark in result.marks:
                part, question = self._parts[mark.exercise], self._questions.get(mark.exercise)
                work, is_held_back = (
                    copy.work(part, grading),
                    part.is_secret and bool(self.waiting_for),
                )
                prompt = work.prompt or (question.prompt if question else [])
                rubric = self._record.checklist(result, mark.exercise)
                sections.append(
                    Section(part, mark, automatic[part.id], prompt, work, rubric, is_held_back)
                )
        template = templates().get_template("feedback_main.html.jinja")
        public = copy.outputs_are_public
        return template.render(result=result, sections=sections, show_outputs=public)


def _whole(
    result: Result,
    main: str,
    stamp: str,
    final_mark: FinalMark | None = None,
    body_only: bool = False,
) -> str:
    template = templates().get_template("feedback.html.jinja")
    return template.render(
        result=result, main=Markup(main), stamp=stamp, final_mark=final_mark, body_only=body_only
    )

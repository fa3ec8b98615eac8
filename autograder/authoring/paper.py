"""A deal's problems as pages to print, and their answers as a key for the staff."""

from dataclasses import dataclass

import nbformat
from markupsafe import Markup

from autograder.authoring.rendering import render
from autograder.material.deals import Deal
from autograder.material.workbook import Lesson
from course_lib.checks.kinds.problem import ProblemKey
from course_lib.checks.variants.display import variant_html
from course_lib.checks.variants.variant import DrawnVariant
from course_lib.errors import WorkbookError
from course_lib.notebook.cells import grade_id, is_answer, is_optional
from course_lib.student.outlining import outline_of


@dataclass(frozen=True)
class PrintedProblem:
    points: float
    variant: DrawnVariant

    @property
    def html(self) -> Markup:
        return Markup(variant_html(self.variant))

    @property
    def key_lines(self) -> list[str]:
        """The right answer, and then each other that earns points."""
        answer, lines = self.variant.answer, []
        for outcome in answer.outcomes if answer else []:
            for (given,) in outcome.variants if answer and outcome.share else []:
                text = ", ".join(given) if isinstance(given, list) else f"{given:.5g}"
                text += f" ± {answer.within:.2g}" if answer and answer.within else ""
                earned = self.points * outcome.share
                lines.append(text if outcome.share == 1 else f"{text} earns {earned:g}")
        return lines


@dataclass(frozen=True)
class PrintedPaper:
    number: int
    student: str  # empty without a roster
    problems: list[PrintedProblem]


@dataclass(frozen=True)
class Printout:
    name: str
    pages: str
    key: str
    left_out: list[str]  # the exercises that need a computer, or are not dealt


def printout(lesson: Lesson, deal: Deal) -> Printout:
    keys = [key for key in deal.keys.values() if isinstance(key, ProblemKey) and not key.optional]
    if not keys:
        raise WorkbookError(f"{lesson.name} has no problems to print.")
    names = [seat.name for seat in deal.seats] or [""] * min(len(key.pool) for key in keys)
    order = sorted(range(len(names)), key=lambda place: names[place].casefold())
    papers = [
        PrintedPaper(
            place + 1, names[place], [PrintedProblem(k.points, k.variant(place)) for k in keys]
        )
        for place in order
    ]
    cells = nbformat.read(lesson.master, as_version=4).cells
    values = {
        "title": outline_of(lesson.name, cells).title,
        "version": deal.version,
        "papers": papers,
        "keys": keys,
    }
    asked = [str(grade_id(cell)) for cell in cells if is_answer(cell) and not is_optional(cell)]
    left_out = [name for name in asked if name not in [key.id for key in keys]]
    pages, key = render("paper.html", **values), render("paper_key.html", **values)
    return Printout(f"{lesson.name}_{deal.version}", pages, key, left_out)

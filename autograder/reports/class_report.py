"""The class report: one page, with no script and nothing to fetch."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean, quantiles

from autograder.coursework import Mark, Part, Result, Student
from autograder.reports.exercise_summaries import (
    CommonMistake,
    ExerciseSummary,
    Source,
    Wording,
    exercise_summary,
)
from autograder.reports.findings import Asking, Findings, findings_on
from autograder.reports.pages import templates
from autograder.reports.similarity import Match, find_matches
from autograder.reports.work import (
    MarkingCopy,
    ShownCell,
    answer_text,
    given_in,
    options_of,
    questions_in,
)
from autograder.spreadsheet import number
from autograder.store.facts import Grading
from autograder.store.folder import CourseFolder
from autograder.store.notebook_record import NotebookRecord

MAX_BARS = 12
MISTAKES_TO_RETEACH = 5


@dataclass(frozen=True)
class Distribution:
    out_of: float
    is_partial: bool  # written answers are left out, since not all are marked
    quartiles: list[float]
    mean: float
    bars: list[tuple[float, int]]  # the lowest score in each, and its number of students


@dataclass(frozen=True)
class NotebookSummary:
    name: str
    statuses: Counter[str]
    distribution: Distribution | None
    exercises: list[ExerciseSummary]
    reteach: list[tuple[ExerciseSummary, CommonMistake]]
    findings: Findings
    attention: dict[str, list[tuple[Result, str]]]
    students: dict[str, Student]
    matches: list[tuple[Part, Match]] = field(default_factory=list)


def report_page(notebooks: Sequence[NotebookSummary]) -> str:
    return templates().get_template("report.html.jinja").render(notebooks=notebooks)


def summary_of(course: CourseFolder, notebook: str) -> NotebookSummary:
    record = course.record_of(notebook)
    results = record.results()
    papers = {r.student.id: grading for r in results if (grading := record.grading(r))}
    results = [_without_overridden(result, papers.get(result.student.id)) for result in results]
    missed = {
        part.id: _missed_items(record, part, results) for part in record.parts if part.written
    }
    master = record.master
    questions, given = questions_in(master), given_in(master)
    matches = []
    for part in record.parts:
        answers = {student: answer_text(grading, part.id) for student, grading in papers.items()}
        solution = questions[part.id].model_answer if part.id in questions else ""
        matches += [(part, m) for m in find_matches(answers, solution, given, written=part.written)]
    if any(match.source for _, match in matches):
        finals = record.finals()
        groups = {final.result.student.id: final.person.group for final in finals if final.person}
        matches = [(part, match) for part, match in matches if not match.is_within_one_of(groups)]
    prompts = {name: question.prompt for name, question in questions.items()}
    wordings = _wordings(record.parts, prompts, papers.values())
    return replace(summarize(notebook, results, wordings, missed), matches=matches)


def _wordings(
    parts: Sequence[Part], prompts: Mapping[str, list[ShownCell]], papers: Iterable[Grading]
) -> dict[Asking, Wording]:
    """Each part as it is asked today, and after it any earlier revision that a copy asked."""
    earlier: dict[str, dict[int, Path]] = {part.id: {} for part in parts}
    for grading in papers:
        for mark in grading.marks:
            if mark.revision is not None and mark.exercise in earlier:
                earlier[mark.exercise][mark.revision] = grading.copy
    wordings: dict[Asking, Wording] = {}
    for part in parts:
        options = options_of(prompts.get(part.id, []))
        wordings[part.id, None] = Wording(part.title, options, part.takes_several)
        for revision, copy in sorted(earlier[part.id].items()):
            own = options_of(MarkingCopy(copy).own_prompt(part.id)) or options
            title = f"{part.title} (as an earlier release asked it)"
            wordings[part.id, revision] = Wording(title, own, part.takes_several)
    return wordings


def summarize(
    name: str,
    results: Sequence[Result],
    wordings: Mapping[Asking, Wording],
    missed: Mapping[str, list[CommonMistake]] | None = None,
) -> NotebookSummary:
    """By exercise, `missed` gives the rubric items that cost points."""
    graded = [result for result in results if result.score is not None]
    marks: dict[Asking, list[Mark]] = {asking: [] for asking in wordings}
    for result in graded:
        for mark in result.marks:
            marks.setdefault((mark.exercise, mark.revision), []).append(mark)
    wordings = {asking: wordings.get(asking, Wording(asking[0])) for asking in marks}
    exercises = [
        exercise_summary(wordings[asking], own, (missed or {}).get(asking[0], []))
        for asking, own in marks.items()
        if own
    ]
    mistakes = [(exercise, mistake) for exercise in exercises for mistake in exercise.mistakes]
    titles = {exercise: one.title for (exercise, old), one in wordings.items() if old is None}
    return NotebookSummary(
        name=name,
        statuses=Counter[str](result.status for result in results),
        distribution=_distribution(graded) if graded else None,
        exercises=exercises,
        reteach=sorted(mistakes, key=lambda pair: -pair[1].students)[:MISTAKES_TO_RETEACH],
        findings=findings_on(graded, wordings),
        attention=_attention(results, titles),
        students={result.student.id: result.student for result in results},
    )


def _without_overridden(result: Result, grading: Grading | None) -> Result:
    """Where a TA gave another score, the automatic verdict is not one to reteach from."""
    automatic = {mark.exercise: mark.score for mark in grading.marks} if grading else {}
    if all(mark.written or mark.score == automatic[mark.exercise] for mark in result.marks):
        return result
    marks = (
        m
        if m.score == automatic[m.exercise]
        else replace(m, mistake=None, fault="", status="", wrongly_chosen=[], missed=[])
        for m in result.marks
    )
    return replace(result, marks=tuple(marks))


def _missed_items(record: NotebookRecord, part: Part, results: list[Result]) -> list[CommonMistake]:
    judged = [line for result in results for line in record.checklist(result, part.id)]
    missed = []
    for item in record.rubric(part.id).items.values():
        ticks = [is_ticked for one, is_ticked in judged if one.id == item.id]
        if count := ticks.count(item.points <= 0):
            name = f"not met: {item.text}" if item.points > 0 else item.text
            missed.append(CommonMistake(name, count, len(ticks), Source.RUBRIC))
    return sorted(missed, key=lambda mistake: -mistake.students)


def _distribution(graded: list[Result]) -> Distribution:
    # Totals with and without a written mark are not on one scale.
    awaited = {exercise for result in graded for exercise in result.awaiting_marks}
    counted = [[mark for mark in r.counted if mark.exercise not in awaited] for r in graded]
    scores = [
        sum(mark.score or 0 for mark in own) * result.scale + result.extra_credit
        for own, result in zip(counted, graded, strict=True)
    ]
    out_of = sum(mark.points for mark in counted[0]) * graded[0].scale
    step = max(1, math.ceil(out_of / MAX_BARS))
    last = int(out_of // step)
    counts = Counter(min(last, max(0, int(round(score, 6) // step))) for score in scores)
    bars = [(float(bar * step), counts[bar]) for bar in range(last + 1)]
    quartiles = quantiles(scores, method="inclusive") if len(scores) > 1 else scores * 3
    return Distribution(out_of, bool(awaited), quartiles, fmean(scores), bars)


def _attention(
    results: Sequence[Result], titles: Mapping[str, str]
) -> dict[str, list[tuple[Result, str]]]:
    """Those whom a TA should look at or write to, by what there is to do."""
    held, unusual, struggling, missing, unmarked = [], [], [], [], []
    for result in results:
        if result.status == "held":
            held.append((result, " ".join(result.notes)))
        elif result.status == "missing":
            missing.append((result, ""))
        if review := [titles.get(exercise, exercise) for exercise in result.awaiting_review]:
            unusual.append((result, "; ".join(review)))
        possible = result.scale * sum(m.points for m in result.counted if m.score is not None)
        if result.score is not None and result.score < possible / 2:
            so_far = " so far" if result.awaiting_marks else ""
            struggling.append((result, f"{number(result.score)} of {number(possible)}{so_far}"))
        if result.awaiting_marks:
            unmarked.append((result, ""))
    groups = {
        "Held: no score until you act": held,
        "An answer to check by hand": unusual,
        "Under half of the points": sorted(struggling, key=lambda item: item[0].score or 0),
        "Handed in nothing": missing,
        "Awaiting a mark from you": unmarked,
    }
    return {heading: students for heading, students in groups.items() if students}

"""What `grade` and `mark` tell the TA when they end."""

import shlex
from collections.abc import Iterable, Iterator
from statistics import median

from autograder.spreadsheet import number
from autograder.store.folder import GradingFolder
from autograder.values import Result
from autograder.workflows.grade import Graded, GradingRun

LONGEST_TABLE = 30


def after_grading(outcome: GradingRun) -> str:
    lines = [outcome.confinement]
    for name, graded in outcome.notebooks.items():
        lines += ["", *_notebook(name, graded)]
        lines.append(f"Scores: {outcome.course.scores_file(name)}")
    lines.append(f"Feedback: {outcome.course.feedback_file('STUDENT', 'NOTEBOOK')}")
    lines += _section("Not used", (f"{file}: {why}" for file, why in outcome.unused.items()))
    results = {name: graded.results for name, graded in outcome.notebooks.items()}
    return _printable([*lines, "", *_next_steps(outcome.course, results)])


def after_marking(course: GradingFolder, results: dict[str, list[Result]]) -> str:
    saved = f"The marks are in {course.folder / 'scores'} and on the feedback pages."
    return _printable([saved, *_next_steps(course, results)])


def _notebook(name: str, graded: Graded) -> Iterator[str]:
    results = graded.results
    statuses = [result.status for result in results]
    counts = (f"{statuses.count(s)} {s}" for s in ("graded", "repaired", "held", "missing"))
    scores = [result.score for result in results if result.score is not None]
    yield (
        f"{name}: {', '.join(counts)}. "
        f"Run now: {len(graded.run)}; unchanged: {len(scores) - len(graded.run)}."
    )
    if len(results) <= LONGEST_TABLE:
        yield from _table(results)
    elif scores:
        yield (
            f"Scores so far, out of {number(results[0].max_score)}: lowest {number(min(scores))}, "
            f"median {number(median(scores))}, highest {number(max(scores))}."
        )
    held = (f"{r.student.id}: {r.notes[0]}" for r in results if r.status == "held")
    yield from _section("Held, with no score", held)
    if len(results) > LONGEST_TABLE:
        yield from _section("Missing", (r.student.id for r in results if r.status == "missing"))
    yield from _section("Scores that moved", _moves(graded))
    outdated = (f"{who}: {', '.join(which)}" for who, which in graded.outdated.items() if which)
    yield from _section("Changed since you marked it, so mark it again", outdated)
    to_review = (
        f"{result.student.id}: {', '.join(exercises)}"
        for result in results
        if (exercises := [mark.exercise for mark in result.marks if mark.review])
    )
    yield from _section("Lost points that deserve a look", to_review)


def _table(results: list[Result]) -> Iterator[str]:
    rows = [("student", "status", "score", "")]
    for result in results:
        score = "" if result.score is None else f"{number(result.score)}/{result.max_score:g}"
        remarks = [mark.mistake for mark in result.marks if mark.mistake]
        remarks += [f"{exercise} awaits a mark" for exercise in result.awaiting_marks]
        rows.append((result.student.id, result.status, score, "; ".join(remarks)))
    width = max(len(row[0]) for row in rows)
    for student, status, score, remark in rows:
        yield f"  {student:<{width}}  {status:<8}  {score:>7}  {remark}".rstrip()


def _moves(graded: Graded) -> Iterator[str]:
    for result in graded.results:
        before = graded.scores_before.get(result.student.id, result.score)
        was, now = ("no score" if s is None else number(s) for s in (before, result.score))
        if was != now:
            so_far = " so far" if result.awaiting_marks else ""
            yield f"{result.student.id}: {was} -> {now}{so_far}"


def _next_steps(course: GradingFolder, results: dict[str, list[Result]]) -> Iterator[str]:
    marks = [mark for own in results.values() for result in own for mark in result.marks]
    awaiting, review = sum(m.score is None for m in marks), sum(m.review for m in marks)
    where = (
        ""
        if course.folder == GradingFolder().folder
        else f" --course {shlex.quote(str(course.folder))}"
    )
    if awaiting or review:
        yield f"Answers that await a mark: {awaiting}. Answers to review: {review}."
        yield f"Next: workbook mark{where}"
    else:
        yield f"Nothing awaits a mark. Next: workbook export{where}"


def _section(title: str, items: Iterable[str]) -> list[str]:
    lines = [f"  {item}" for item in items]
    return [f"{title} ({len(lines)}):", *lines] if lines else []


def _printable(lines: list[str]) -> str:
    """A student's text must not send commands to the terminal."""
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)

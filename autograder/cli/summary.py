"""What `grade` and `undo` tell the TA when they end."""

from collections.abc import Callable, Iterable, Iterator
from statistics import median

from autograder.coursework import Result
from autograder.spreadsheet import number
from autograder.store.folder import CourseFolder
from autograder.workflows.grade import Graded, GradingRun
from autograder.workflows.undo import Undone

LONGEST_TABLE = 30


def after_grading(outcome: GradingRun) -> str:
    lines = list(outcome.remarks)
    for name, graded in outcome.notebooks.items():
        lines += [""] * bool(lines) + [*_notebook(name, graded)]
        lines.append(f"Scores: {outcome.course.scores_file(name)}")
    lines.append(f"Feedback: {outcome.course.feedback_file('STUDENT', 'NOTEBOOK')}")
    lines += _section("Not used", (f"{file}: {why}" for file, why in outcome.unused.items()))
    results = {name: graded.results for name, graded in outcome.notebooks.items()}
    return _printable([*lines, "", *_next_steps(outcome.course, results)])


def after_undoing(undone: Undone) -> str:
    lines = [f"Took back the grading of {undone.download}. Marks given by hand are kept."]
    for name, results in undone.after.items():
        before = {result.student.id: result.score for result in undone.before[name]}
        gone = before.keys() - {result.student.id for result in results}
        lines += _section(f"{name}, no longer listed", sorted(gone))
        lines += _section(f"{name}, scores that moved", _moves(before, results))
    return _printable([*lines, "If you uploaded marks since, export and upload them again."])


def _notebook(name: str, graded: Graded) -> Iterator[str]:
    results = graded.results
    statuses = [result.status for result in results]
    counts = (f"{statuses.count(s)} {s}" for s in ("graded", "repaired", "held", "missing"))
    scores = [result.score for result in results if result.score is not None]
    run = set(graded.run)
    unchanged = sum(r.score is not None and r.student.id not in run for r in results)
    yield (f"{name}: {', '.join(counts)}. Run now: {len(run)}; unchanged: {unchanged}.")
    if len(results) <= LONGEST_TABLE:
        yield from _table(results)
    elif scores:
        yield (
            f"Scores so far, out of {number(results[0].max_score)}: lowest {number(min(scores))}, "
            f"median {number(median(scores))}, highest {number(max(scores))}."
        )
    held = (f"{r.student.id}: {r.notes[0]}" for r in results if r.status == "held")
    yield from _section("Held, with no score", held)
    earlier = (f"{r.student.id}: {r.set_aside}" for r in results if r.set_aside)
    yield from _section("Handed in again, with no work that can be graded", earlier)
    if len(results) > LONGEST_TABLE:
        yield from _section("Missing", (r.student.id for r in results if r.status == "missing"))
    yield from _section("Scores that moved", _moves(graded.scores_before, results))
    outdated = _listed(results, lambda r: [m.exercise for m in r.counted if m.earlier is not None])
    yield from _section("Changed since you marked it, so mark it again", outdated)
    to_review = _listed(results, lambda result: result.awaiting_review)
    yield from _section("Not exported yet: lost points that deserve a look", to_review)
    heading = "Groups whose members are not known, so give export --groups FILE"
    yield from _section(heading, graded.unknown_groups)
    if graded.uncounted:
        yield f"Not in the class's copies, so outside the maximum: {', '.join(graded.uncounted)}."


def _listed(results: list[Result], exercises: Callable[[Result], list[str]]) -> Iterator[str]:
    return (f"{r.student.id}: {', '.join(which)}" for r in results if (which := exercises(r)))


def _table(results: list[Result]) -> Iterator[str]:
    rows = [("student", "status", "score", "")]
    for result in results:
        score = "" if result.score is None else f"{number(result.score)}/{result.max_score:g}"
        remarks = [mark.mistake for mark in result.marks if mark.mistake]
        remarks += [f"{exercise} awaits a mark" for exercise in result.awaiting_marks]
        who = result.student
        named = who.id if who.id.startswith(who.name) else f"{who.id} ({who.name})"
        rows.append((named, result.status, score, "; ".join(remarks)))
    width = max(len(row[0]) for row in rows)
    for student, status, score, remark in rows:
        yield f"  {student:<{width}}  {status:<8}  {score:>7}  {remark}".rstrip()


def _moves(scores_before: dict[str, float | None], results: list[Result]) -> Iterator[str]:
    for result in results:
        before = scores_before.get(result.student.id, result.score)
        was, now = ("no score" if s is None else number(s) for s in (before, result.score))
        if was != now:
            so_far = " so far" if result.awaiting_marks else ""
            yield f"{result.student.id}: {was} -> {now}{so_far}"


def _next_steps(course: CourseFolder, results: dict[str, list[Result]]) -> Iterator[str]:
    marks = [mark for own in results.values() for result in own for mark in result.counted]
    awaiting, review = sum(m.score is None for m in marks), sum(m.review for m in marks)
    where = course.option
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

"""A notebook's scores as a table, a row per student."""

from collections.abc import Iterable

from autograder.spreadsheet import Cell, csv_bytes
from autograder.values import Part, Result
from course_lib.errors import WorkbookError

_LEADING, _LAST = ["student", "status", "score", "max_score"], "notes"


def require_distinct_columns(notebook: str, parts: list[Part]) -> None:
    for part in parts:
        if part.id.lower() in [*_LEADING, _LAST]:
            raise WorkbookError(
                f"{notebook} has an exercise with the id {part.id!r}, which is also a fixed "
                "column of the scores file. Give the exercise another id."
            )


def scores_csv(parts: list[Part], results: Iterable[Result]) -> bytes:
    header: list[Cell] = [*_LEADING, *(part.id for part in parts), _LAST]
    return csv_bytes([header, *(_row(parts, result) for result in results)])


def _row(parts: list[Part], result: Result) -> list[Cell]:
    scores = {mark.exercise: mark.score for mark in result.marks}
    notes = list(result.notes)
    if to_review := [mark.exercise for mark in result.marks if mark.review]:
        notes.insert(0, f"To review: {', '.join(to_review)}.")
    if result.awaiting_marks:
        notes.insert(0, f"Awaiting a mark: {', '.join(result.awaiting_marks)}.")
    if result.extra_credit:
        notes.append(f"Extra credit: {result.extra_credit:g}.")
    leading: list[Cell] = [result.student.id, result.status, result.score, result.max_score]
    return [*leading, *(scores.get(part.id) for part in parts), " ".join(notes)]

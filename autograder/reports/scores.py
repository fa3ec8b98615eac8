"""Scores as tables, a row per student: one notebook's, and the whole term's."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from autograder.coursework import FIXED_COLUMNS, Part, Result
from autograder.lms.marks import Final
from autograder.spreadsheet import Cell, csv_bytes
from course_lib.errors import WorkbookError

*_LEADING, _LAST = FIXED_COLUMNS


def require_distinct_columns(notebook: str, parts: list[Part]) -> None:
    if notebook.lower() == "term":
        raise WorkbookError("scores/term.csv is the whole term's. Give the notebook another name.")
    for part in parts:
        if part.id.lower() in FIXED_COLUMNS:
            raise WorkbookError(
                f"{notebook} has an exercise with the id {part.id!r}, which is also a fixed "
                "column of the scores file. Give the exercise another id."
            )


def scores_csv(parts: list[Part], results: Iterable[Result]) -> bytes:
    header: list[Cell] = [*_LEADING, *(part.id for part in parts), _LAST]
    return csv_bytes([header, *(_row(parts, result) for result in results)])


class TermMark(NamedTuple):
    key: str  # see `Final.key`
    id: str
    name: str
    mark: float | None


def term_marks(finals: Iterable[Final]) -> list[TermMark]:
    return [TermMark(final.key, final.id, final.name, final.mark) for final in finals]


def term_csv(columns: Mapping[str, Sequence[TermMark]]) -> bytes:
    """Each notebook's marks as they are exported. One that is not final is an empty cell."""
    people: dict[str, TermMark] = {}
    marks: dict[tuple[str, str], float] = {}
    for notebook, own in columns.items():
        for one in own:
            if one.key not in people or one.name:
                people[one.key] = one
            if one.mark is not None:
                marks[one.key, notebook] = one.mark
    rows: list[list[Cell]] = [["student", "name", *columns]]
    for key, one in sorted(people.items(), key=lambda item: (item[1].name or item[0]).casefold()):
        rows.append([one.id, one.name, *(marks.get((key, notebook)) for notebook in columns)])
    return csv_bytes(rows)


def _row(parts: list[Part], result: Result) -> list[Cell]:
    scores = {mark.exercise: mark.score for mark in result.marks}
    notes = [*result.notes, *result.staff_notes]
    if to_review := result.awaiting_review:
        notes.insert(0, f"To review: {', '.join(to_review)}.")
    if result.awaiting_marks:
        notes.insert(0, f"Awaiting a mark: {', '.join(result.awaiting_marks)}.")
    if result.extra_credit:
        notes.append(f"Extra credit: {result.extra_credit:g}.")
    leading: list[Cell] = [result.student.id, result.status, result.score, result.max_score]
    return [*leading, *(scores.get(part.id) for part in parts), " ".join(notes)]

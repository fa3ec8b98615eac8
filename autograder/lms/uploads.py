"""The two files that go back to the LMS: the marks, and a zip of feedback."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import partial
from zipfile import ZIP_DEFLATED, ZipFile

from autograder.coursework import Result, Student
from autograder.lms.columns import Column
from autograder.lms.marks import Final
from autograder.lms.registry import system_named
from autograder.lms.settings import Exported
from autograder.spreadsheet import Cell, csv_bytes

# A mark that is not the score: the mark, what it is out of, and how it was reached.
FinalMark = tuple[float, float, str]


def with_corrections(
    before: Mapping[str, Exported], finals: Iterable[Final], now: datetime
) -> dict[str, Exported]:
    """The record of exported marks, once `finals` have been exported at the time `now`."""
    record = dict(before)
    for final in finals:
        if final.mark is not None and (old := before.get(final.key)) and old.mark != final.mark:
            record[final.key] = Exported(final.mark, now.isoformat())
        elif final.mark is not None:
            record.setdefault(final.key, Exported(final.mark))
    return record


def marks_file(
    finals: Sequence[Final], column: Column | None, record: Mapping[str, Exported] = {}
) -> bytes:
    if column:
        marks, corrected = {}, {}
        for final in finals:
            if final.person and final.mark is not None:
                marks[final.person.row.line] = final.mark
                if final.key in record and (when := record[final.key].corrected_at):
                    corrected[final.person.row.line] = datetime.fromisoformat(when)
        return column.filled_in(marks, corrected)
    rows: list[list[Cell]] = [
        ["student", "name", "status", "score", "max_score", "days_late", "notes"]
    ]
    for final in finals:
        notes = ": ".join(filter(None, [final.withheld, final.detail])) or final.working
        notes = f"{notes} {final.which_attempt}".strip()
        who = [final.id, final.name, final.result.status]
        rows.append([*who, final.mark, final.out_of, final.days_late, notes])
    return csv_bytes(rows)


def feedback_zip(
    finals: Iterable[Final],
    page_of: Callable[[Result, FinalMark | None, bool], str],
    file_of: Callable[[Result], str],
) -> bytes:
    """A page for each work whose mark is exported. The LMS gives a group's to all its members."""
    by_work = defaultdict(list)
    for final in finals:
        if final.mark is not None:
            by_work[final.result.student.id].append(final)
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for final, *teammates in by_work.values():
            # One member's extension is not for the others to read.
            is_shared = all(other.mark == final.mark for other in teammates)
            mark = (final.mark or 0, final.out_of, final.working)
            page = partial(page_of, final.result, mark if final.working and is_shared else None)
            owner = _owner(final)
            archive.writestr(*system_named(owner.lms).feedback(owner, file_of(final.result), page))
    return packed.getvalue()


def _owner(final: Final) -> Student:
    """An emailed file has no number to route a page by, but its row may.

    In group work the LMS would take that number for a group's, and give the page to strangers.
    """
    student, row = final.result.student, final.person
    return row.student if row and row.student.lms_id and not (student.lms or row.group) else student

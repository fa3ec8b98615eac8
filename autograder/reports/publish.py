"""Bringing a course folder's views up to date: scores, feedback and nbgrader's files."""

import json
import shutil
import sqlite3
from collections.abc import Collection, Mapping

from autograder.lms.lateness import SeenTable
from autograder.reports.feedback import FeedbackPages
from autograder.reports.nbgrader_gradebook import remove_marks, take_in_edits, write_marks
from autograder.reports.scores import TermMark, scores_csv, term_csv, term_marks
from autograder.store.facts import KINDS, RunFinished, ShareDealt, ShareMerged, UndoFinished
from autograder.store.folder import CourseFolder
from autograder.store.notebook_record import CLASS, NotebookRecord
from autograder.store.record import Damaged, connected, set_aside
from course_lib.files import write_atomic

# Kinds of fact that no view shows.
_UNSEEN = tuple(KINDS[kind] for kind in (RunFinished, UndoFinished, ShareDealt, ShareMerged))


def publish(
    course: CourseFolder, records: Mapping[str, NotebookRecord] = {}, whole: Collection[str] = ()
) -> None:
    """Write what has changed since the last time, and all the views of the notebooks in `whole`.

    `records` are used in place of reading those notebooks again. The caller has the files' lock.
    """
    try:
        _publish(course, records, whole)
    except Damaged as error:
        if error.path != course.gradebook_file:
            raise
        set_aside(course.gradebook_file)
        _publish(course, records, whole)


def _publish(
    course: CourseFolder, records: Mapping[str, NotebookRecord], whole: Collection[str]
) -> None:
    take_in_edits(course)
    graded = course.notebooks()
    with_roster = {fact.notebook for fact in course.record.of_kind(SeenTable)}
    with connected(course.gradebook_file) as db:
        shown = dict(db.execute("SELECT notebook, last_fact FROM workbook_views"))
        for name in shown.keys() - set(graded):
            _remove(course, db, name, keeping=())
            course.scores_file(name).unlink(missing_ok=True)
            db.execute("DELETE FROM workbook_views WHERE notebook = ?", [name])
        for name in graded:
            has_files = course.scores_file(name).exists() and (course.folder / "feedback").exists()
            since = shown.get(name) if has_files and name not in whole else None
            # The course's roster, which is of no notebook, serves those that have none.
            students = _changed(course, name, name if name in with_roster else "", since)
            if students != set():
                record = records.get(name) or course.record_of(name)
                _publish_notebook(course, db, record, students)
                db.commit()
        columns = db.execute("SELECT notebook, term FROM workbook_views ORDER BY notebook")
        term = {name: [TermMark(*one) for one in json.loads(marks)] for name, marks in columns}
    write_atomic(course.scores_file("term"), term_csv(term))


def _changed(course: CourseFolder, notebook: str, also: str, since: str | None) -> set[str] | None:
    """The students about whom there are facts after the one with this id. None for everyone."""
    if not (found := course.record.read("id = ?", since)):
        return None
    later = course.record.read("notebook IN (?, ?) AND number > ?", notebook, also, found[0].number)
    students = {fact.student for fact in later if fact.kind not in _UNSEEN}
    return None if CLASS in students else students


def _publish_notebook(
    course: CourseFolder, db: sqlite3.Connection, record: NotebookRecord, students: set[str] | None
) -> None:
    record.refresh()
    name, results, pages = record.name, record.results(), FeedbackPages(course, record)
    present = [result for result in results if result.status != "missing"]
    changed = [r for r in present if students is None or r.student.id in students]
    for result in changed:
        pages.store(result)
        copy, grading = course.marking_file(result.student.id, name), record.grading(result)
        if grading and grading.copy.exists():
            write_atomic(copy, grading.copy.read_bytes())
        else:
            copy.unlink(missing_ok=True)
    if record.master.exists():
        write_atomic(course.master_file(name), record.master.read_bytes())
    write_atomic(course.scores_file(name), scores_csv(record.parts, results))
    term = json.dumps(term_marks(record.finals()))
    # The gradebook is locked from here until the caller commits.
    if len(changed) != len(students or ()) or students is None:
        _remove(course, db, name, keeping={result.student.id for result in present})
    write_marks(db, record, changed)
    [last] = course.record.read("number = ?", record.version)
    db.execute("REPLACE INTO workbook_views VALUES (?, ?, ?)", [name, last.id, term])


def _remove(
    course: CourseFolder, db: sqlite3.Connection, notebook: str, keeping: Collection[str]
) -> None:
    """Remove the views of all other students."""
    for view in ("feedback", "autograded"):
        for folder in course.folder.glob(f"{view}/*/{notebook}"):
            if folder.parent.name not in keeping:
                shutil.rmtree(folder)
    query = "SELECT student FROM workbook_answers WHERE notebook = ?"
    for (student,) in db.execute(query, [notebook]).fetchall():
        if student not in keeping:
            remove_marks(db, notebook, student)

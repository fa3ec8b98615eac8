"""Keeping a roster that `grade` or `export` was given."""

from pathlib import Path

from autograder.lms.lateness import SeenTable
from autograder.lms.roster import read_roster
from autograder.store.folder import CourseFolder
from autograder.store.notebook_record import NotebookRecord


def keep_roster(
    course: CourseFolder, record: NotebookRecord, path: Path
) -> tuple[SeenTable | None, SeenTable | None]:
    """What is new about this roster, for the notebook and for the course.

    Moodle's worksheet holds for one assignment. Any other roster serves later ones too.
    """
    kept = course.keep_table(f"roster{path.suffix or '.csv'}", path.read_bytes())
    is_worksheet = read_roster(path).is_for_one_assignment
    latest = {name: own.latest.id for name, own in record.present.items() if is_worksheet}
    own = [record.source.body(fact) for fact in record.of_kind(SeenTable) if fact.notebook]
    if (table := SeenTable(kept, latest)) in own[-1:]:
        return None, None
    return table, None if is_worksheet or course.roster("") == kept else table

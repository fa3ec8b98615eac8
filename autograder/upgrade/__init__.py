"""Bringing course folders and shares of earlier formats to today's. The work is imported late."""

from contextlib import suppress
from pathlib import Path

from autograder.store.folder import FORMAT, CourseFolder
from autograder.store.record import Damaged, connected


def upgrade_folder(course: CourseFolder) -> None:
    """Each step can be done again, so an upgrade that is killed is finished by the next."""
    if course.format < FORMAT or (course.folder / "ledger").exists():
        from autograder.upgrade.folders import put_old_files_away, record_folder

        with course.changing_marks(), course.using_files():
            if course.format < FORMAT:
                record_folder(course)
                course.write_settings(course.secret, course.folder)
            put_old_files_away(course)


def upgrade_share(path: Path) -> None:
    """A file that is no whole share is left as it is, for `open_share` to refuse."""
    if path.is_file():
        with suppress(Damaged):
            with connected(path) as db:
                found, _, notebook, _ = db.execute("SELECT * FROM workbook_share").fetchone()
            if found < FORMAT:
                from autograder.upgrade.folders import record_share

                record_share(path, notebook)

"""Bringing course folders and shares of earlier formats to today's. The work is imported late."""

from contextlib import suppress
from pathlib import Path

from autograder.store.folder import FORMAT, CourseFolder
from autograder.store.record import Damaged, connected

UPGRADE = "upgrade"  # the id of the change that holds an earlier format's marks


def upgrade_folder(course: CourseFolder) -> None:
    """Each step can be done again, so an upgrade that is killed is finished by the next."""
    if course.format < FORMAT or (course.folder / "ledger").exists():
        from autograder.upgrade.folders import put_old_files_away, record_folder

        with course.changing_marks(), course.using_files():
            if course.format < FORMAT:
                record_folder(course)
                course.write_settings(course.secret, course.folder)
            put_old_files_away(course)


def is_old_share(path: Path) -> bool:
    """A file that is no whole share is not one, and is left for `open_share` to refuse."""
    if path.is_file():
        with suppress(Damaged), connected(path) as db:
            return bool(
                db.execute("SELECT 1 FROM workbook_share WHERE format < ?", [FORMAT]).fetchone()
            )
    return False


def upgrade_share(path: Path) -> None:
    if is_old_share(path):
        from autograder.upgrade.folders import record_share

        record_share(path)

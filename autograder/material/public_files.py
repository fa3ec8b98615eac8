"""The data sets and practice keys that go with some notebooks, and with no other."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.material.build_record import public_data
from autograder.material.workbook import Lesson
from course_lib.checks.key_files import read_key, to_json
from course_lib.checks.outline import OUTLINE
from course_lib.errors import WorkbookError
from course_lib.files import write_atomic
from course_lib.locations import DEFAULT_PATHS


def copy_public_files(lessons: Iterable[Lesson], *, keys: Path, data: Path) -> None:
    origins: dict[str, Path] = {}
    for lesson in lessons:
        for key in lesson.keys.glob("*.json"):
            write_atomic(keys / lesson.name / key.name, to_json(read_key(key).for_release()))
        for outline in lesson.keys.glob(OUTLINE):
            copy_file(outline, keys / lesson.name / OUTLINE)
        for file in public_data(lesson):
            if origins.setdefault(file.name, file) != file:
                raise WorkbookError(
                    f"Your data set {file.stem} has the name of a bundled one, which an included "
                    "notebook uses. Rename yours."
                )
            copy_file(file, data / file.name)


@contextmanager
def public_folder(lessons: Iterable[Lesson]) -> Iterator[Path]:
    """A stand-in for the workbook folder that students' code may read."""
    with TemporaryDirectory(prefix="workbook-public-") as scratch:
        folder = Path(scratch).resolve()
        keys, data = (folder / DEFAULT_PATHS[kind] for kind in ("keys", "data"))
        copy_public_files(lessons, keys=keys, data=data)
        for path in keys.glob("*/*.json"):
            # Its practice answer is the graded one, and an exam's release does not have it.
            if (key := read_key(path)).IS_SCORED and not key.HAS_UNSEEN_DATA:
                write_atomic(path, to_json(key.form_only()))
        for path in (folder, *folder.rglob("*")):  # that code may run as another user
            path.chmod(0o755 if path.is_dir() else 0o644)
        yield folder


def copy_file(source: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, copy)

"""The data sets and practice keys that go with some notebooks, and with no other."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.material.build_record import public_data
from autograder.material.deals import Deal
from autograder.material.notebook_files import pack_files
from autograder.material.workbook import Lesson
from course_lib.checks.key_files import read_keys, to_json
from course_lib.checks.keys import Key
from course_lib.checks.outline import OUTLINE
from course_lib.checks.revisions import REVISIONS, Revision, history_text, read_history
from course_lib.data.files import is_bundled
from course_lib.errors import WorkbookError
from course_lib.files import write_atomic
from course_lib.locations import DEALS, DEFAULT_PATHS


def write_keys(
    lesson: Lesson, folder: Path, shown: Callable[[Key], Key], deal: Deal | None = None
) -> None:
    """Write the lesson's keys into `folder`, those of earlier revisions too, each as `shown`."""
    dealt: Mapping[str, Key] = deal.keys if deal else {}
    current = {key.id: dealt.get(key.id, key) for key in read_keys(lesson.keys)}
    for key in current.values():
        write_atomic(folder / f"{key.id}.json", to_json(shown(key)))

    def earlier(revision: Revision) -> Key | None:
        key = current.get(revision.exercise)
        return shown(revision.key_for(key)) if key and revision.key else None

    if history := read_history(lesson.keys):
        write_atomic(folder / REVISIONS, history_text(history, earlier))


def copy_public_files(
    lessons: Iterable[Lesson],
    *,
    keys: Path,
    data: Path,
    shown: Callable[[Key], Key] = lambda key: key.for_release(),
) -> None:
    origins: dict[str, Path] = {}
    for lesson in lessons:
        write_keys(lesson, keys / lesson.name, shown)
        for outline in lesson.keys.glob(OUTLINE):
            copy_file(outline, keys / lesson.name / OUTLINE)
        pack_files(lesson, data)
        for file in public_data(lesson):
            if origins.setdefault(file.name, file) != file:
                raise WorkbookError(
                    f"Your data set {file.stem} has the name of a bundled one, which an included "
                    "notebook uses. Rename yours."
                )
            copy_file(file, data / file.name)


def write_dealt_keys(lesson: Lesson, deals: Iterable[Deal], keys: Path) -> None:
    """Put beside the folder `keys` what graded code needs to draw from each deal."""
    for deal in deals:
        folder = keys.with_name(DEALS) / deal.name / lesson.name
        write_keys(lesson, folder, _for_graded_code, deal)


@contextmanager
def public_folder(
    lessons: Sequence[Lesson], deals: Mapping[str, Iterable[Deal]] = {}
) -> Iterator[Path]:
    """A stand-in for the workbook folder that students' code may read."""
    with TemporaryDirectory(prefix="workbook-public-") as scratch:
        folder = Path(scratch).resolve()
        keys, data = (folder / DEFAULT_PATHS[kind] for kind in ("keys", "data"))
        copy_public_files(lessons, keys=keys, data=data, shown=_for_graded_code)
        for bundled in (it for one in lessons for it in public_data(one) if is_bundled(it)):
            (data / bundled.name).unlink(missing_ok=True)  # `load` reads it faster where it is
        for lesson in lessons:
            write_dealt_keys(lesson, deals.get(lesson.name, ()), keys)
        for path in (folder, *folder.rglob("*")):  # that code may run as another user
            path.chmod(0o755 if path.is_dir() else 0o644)
        yield folder


def _for_graded_code(key: Key) -> Key:
    return key.for_graded_code()


def copy_file(source: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, copy)

"""Bringing a master into a workbook, whole or not at all."""

import re
import shutil
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.build import build
from autograder.authoring.importing.belongings import (
    files_for_students,
    files_for_tests,
    take_pictures,
)
from autograder.authoring.importing.choosing import Question, questions_of
from autograder.authoring.importing.master import Master
from autograder.authoring.importing.reading import read_master
from autograder.authoring.importing.trial import try_master
from autograder.authoring.importing.writing import scheme_text, source_text
from autograder.kinds.item import ItemError
from autograder.material.workbook import ENGINE_FILES, Lesson, Workbook, open_workbook
from autograder.scheme import Assertions, Item, RecordedCalls, Task, Variables, Written
from course_lib.checks.key_files import read_keys
from course_lib.errors import WorkbookError
from course_lib.files import write_atomic

_PICTURES = "pictures"  # beside the sources, with a folder for each notebook
_MAX_LISTED = 12
_HOW_MARKED: dict[type[Item], str] = {
    Variables: "Compared with your solution, in place of your tests",
    RecordedCalls: "Compared with your solution, on your tests' calls",
    Assertions: "Checked by your tests",
    Task: "Code for a TA",
    Written: "Text for a TA",
}


@dataclass(frozen=True)
class Imported:
    lesson: Lesson
    questions: list[Question]
    files: list[str]  # that go out with it
    notes: list[str]  # for the author's eye


def import_master(
    workbook: Workbook, path: Path, name: str = "", tell: Callable[[str], object] = str
) -> Imported:
    """Write and build a source and a scheme. `tell` is called before the master's code runs."""
    if workbook.root == ENGINE_FILES:
        raise WorkbookError("Import into a workbook of your own. Make one with `workbook new DIR`.")
    lesson = workbook.lesson_named(name or re.sub(r"[^\w-]+", "_", path.stem).strip("_-"))
    try:
        master = read_master(path)
        _require_free(lesson, workbook)
        files = files_for_students(master, path.parent)
        pictures = take_pictures(master, path.parent, f"{_PICTURES}/{lesson.name}")
        tell(
            f"{path.name} is a master for {master.tool}. Its code will now run, with your own "
            "rights, as it would in Jupyter."
        )
        findings, written = try_master(master, files_for_tests(master, path.parent) | files)
        taken = [it.stem for other in workbook.lessons.values() for it in other.keys.glob("*.json")]
        questions = questions_of(master, findings, lesson.name, taken)
        for output in sorted(written & files.keys()):  # last time's copy may hold an answer
            master.note(f"The notebook writes {output}, so students do not get your copy of it.")
            del files[output]
        with _undone_on_failure(lesson):
            _write_belongings(lesson, files, pictures)
            _build(lesson, master, questions)
    except WorkbookError as error:
        raise WorkbookError(f"{path}: {error} Nothing was changed.") from error
    return Imported(lesson, questions, sorted(files), list(_notes(lesson, master, questions)))


def summary_of(imported: Imported) -> Iterator[str]:
    """Say what was made, and then what needs the author's eye."""
    lesson, kinds = imported.lesson, defaultdict(list)
    for question in imported.questions:
        kinds[question.choices[0].kind].append(question.id)
    points = sum(it.cell.asked.points for it in imported.questions if it.cell.asked)
    yield (
        f"Wrote {lesson.shown(lesson.source)} and {lesson.shown(lesson.scheme)}, worth "
        f"{points:g} point{'s' * (points != 1)}, and built them."
    )
    for kind, how in _HOW_MARKED.items():
        yield from [_wrapped(f"{how} ({kind.__name__}): {', '.join(kinds[kind])}")] * bool(
            kinds[kind]
        )
    if files := imported.files:
        more = f" and {len(files) - _MAX_LISTED} more" if len(files) > _MAX_LISTED else ""
        folder = lesson.shown(lesson.data / lesson.name)
        yield _wrapped(
            f"Students get the files in {folder}: {', '.join(files[:_MAX_LISTED])}{more}"
        )
    yield f"Hand it out with `workbook release OUT {lesson.name}`."
    yield from ["", "These need your eye:"] if imported.notes else []
    yield from map(_wrapped, imported.notes)


def _wrapped(text: str) -> str:
    return textwrap.fill(
        text, 96, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False
    )


def _places_of(lesson: Lesson) -> list[Path]:
    own = [lesson.source, lesson.scheme, lesson.master, lesson.build_record, lesson.keys]
    return [*own, lesson.data / lesson.name, lesson.source.parent / _PICTURES / lesson.name]


def _require_free(lesson: Lesson, workbook: Workbook) -> None:
    remedy = "Give the notebook another name with --name."
    if not re.fullmatch(r"[^\W_][\w-]*", lesson.name) or lesson.name.lower() == "term":
        raise WorkbookError(f"{lesson.name!r} cannot be a notebook's name. {remedy}")
    if lesson.name.casefold() in map(str.casefold, workbook.lessons):
        raise WorkbookError(f"this workbook has a notebook {lesson.name} already. {remedy}")
    for place in filter(Path.exists, _places_of(lesson)):
        raise WorkbookError(f"the import would replace {lesson.shown(place)}. {remedy}")


@contextmanager
def _undone_on_failure(lesson: Lesson) -> Iterator[None]:
    places = _places_of(lesson)
    new_folders = {folder for place in places for folder in place.parents if not folder.exists()}
    try:
        yield
    except BaseException:
        for place in places:
            shutil.rmtree(place) if place.is_dir() else place.unlink(missing_ok=True)
        for folder in sorted(new_folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()
        raise


def _write_belongings(
    lesson: Lesson, files: Mapping[str, Path], pictures: Mapping[str, bytes]
) -> None:
    for name, file in files.items():
        write_atomic(lesson.data / lesson.name / name, file.read_bytes())
    for name, content in pictures.items():
        write_atomic(lesson.source.parent / name, content)


def _build(lesson: Lesson, master: Master, questions: Sequence[Question]) -> None:
    """Build, and give each question whose check does not hold its next kind, until all do."""
    while True:
        write_atomic(lesson.scheme, scheme_text(questions))
        write_atomic(lesson.source, source_text(master, questions))
        try:
            list(build(open_workbook(lesson.home), [lesson.name]))
        except ItemError as error:
            failed = next(question for question in questions if question.id == error.id)
            if len(failed.choices) == 1:
                raise
            del failed.choices[0]
            if len(failed.choices) == 1:
                master.note(f"No check of {failed.id} could be built. The last fault: {error}")
        else:
            return


def _notes(lesson: Lesson, master: Master, questions: Sequence[Question]) -> Iterator[str]:
    ids = defaultdict(list)
    for question in questions:
        for remark in question.choices[0].remarks:
            ids[remark].append(question.id)
    for key in read_keys(lesson.keys):
        if key.remarks_for_author():
            ids["Altering the data does not move all of it, so a typed-in answer passes"] += [
                key.id
            ]
    yield from (f"{', '.join(listed)}: {remark}." for remark, listed in ids.items())
    if figures := sum(bool(cell.alt) for cell in master.cells):
        yield f"Reword the `alt` text of the cells that draw ({figures}), to say what each shows."
    yield from master.notes

"""Which notebooks went out as exams. Each is sealed: no command gives out its answers unasked."""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from pathlib import Path

from autograder.material.workbook import ENGINE_FILES, Lesson, Workbook
from course_lib.files import write_atomic

_BUNDLED_SEALS = ".workbook-exams"


class Disclosure(Enum):
    """How much of its answers a notebook goes out with."""

    EXAM = "exam"  # none: a check tells only an answer's form
    PRACTICE = "practice"  # verdicts and hints, except on what counts for credit
    SOLUTIONS = "solutions"  # everything


def is_sealed(workbook: Workbook, lesson: Lesson) -> bool:
    return any(path.exists() for path in _seal_files(workbook, lesson))


def seal(workbook: Workbook, lesson: Lesson) -> None:
    note = f"Released as an exam. To lift this, add --unseal {lesson.name} to `workbook release`.\n"
    write_atomic(_seal_files(workbook, lesson)[0], note)


def unseal(workbook: Workbook, lesson: Lesson) -> None:
    for path in _seal_files(workbook, lesson):
        path.unlink(missing_ok=True)


def disclosures(
    workbook: Workbook, names: Sequence[str], wanted: Disclosure
) -> dict[Lesson, Disclosure]:
    """What each of the named notebooks, or of all, may go out with.

    A sealed one stays an exam, unless solutions are wanted for sealed notebooks alone, by name.
    """
    lessons = workbook.choose(names)
    sealed = [lesson for lesson in lessons if is_sealed(workbook, lesson)]
    if wanted is Disclosure.SOLUTIONS and names and sealed == lessons:
        sealed = []
    return {lesson: Disclosure.EXAM if lesson in sealed else wanted for lesson in lessons}


def without_exams(workbook: Workbook) -> Workbook:
    """The workbook, with its sealed notebooks taken out of its book."""
    book = {
        heading: [name for name in names if not is_sealed(workbook, workbook.lessons[name])]
        for heading, names in workbook.book.items()
    }
    return replace(workbook, book=book)


def exam_folders(workbook: Workbook, lesson: Lesson) -> list[Path]:
    """Where its seal and its deals are looked for. New ones are written to the first."""
    return [path.parent for path in _seal_files(workbook, lesson)]


def _seal_files(workbook: Workbook, lesson: Lesson) -> list[Path]:
    """The places where a seal counts. A new one is written to the first."""
    if lesson.home != ENGINE_FILES:
        return [lesson.editions.with_suffix(".exam")]
    # One installed course may serve many classes, so the seal stays where its instructor works.
    here = Path.cwd().resolve()
    is_at_home = workbook.root != ENGINE_FILES or here.is_relative_to(workbook.root)
    folders = [workbook.root] if is_at_home else [here, *here.parents, workbook.root]
    return [folder / _BUNDLED_SEALS / f"{lesson.name}.exam" for folder in folders]

"""A notebook's keys: practice keys from a public seed, and grading keys from a secret."""

import re
from dataclasses import replace

from autograder.kinds.item import PRACTICE_SECRET, Item, ItemError, KeyRequest
from autograder.kinds.master_code import MasterCode
from autograder.material.master_cells import master_code
from autograder.material.notebook_files import among_its_files
from autograder.material.workbook import Lesson, origin_of
from course_lib.checks.key_files import read_keys, scored
from course_lib.checks.keys import Key
from course_lib.errors import WorkbookError


def make_practice_keys(lesson: Lesson) -> list[Key]:
    code = master_code(lesson)
    keys = (
        key_of(lesson, item, position, code=code) for position, item in enumerate(lesson.items())
    )
    return [key for key in keys if key]


def make_grading_keys(lesson: Lesson, secret: str) -> list[Key]:
    """The same secret always gives the same keys, and a function's practice results fail them."""
    practice = {key.id: key for key in read_keys(lesson.keys)}
    code = master_code(lesson)
    keys = (
        key_of(lesson, item, position, secret, practice.get(item.id), code)
        for position, item in enumerate(lesson.items())
    )
    return scored(key for key in keys if key)


def key_of(
    lesson: Lesson,
    item: Item,
    position: int,
    secret: str = PRACTICE_SECRET,
    practice: Key | None = None,
    code: MasterCode | None = None,
) -> Key | None:
    try:
        origin = origin_of(item.id) if item.reused else lesson
        request = KeyRequest(lesson.name, position, secret, practice, _cell_of(origin, item))
        request = replace(request, master=code if code and not item.reused else master_code(origin))
        with origin.at_home(), among_its_files(origin):
            return make_key(item, request)
    except WorkbookError as error:
        raise ItemError(f"{lesson.shown(lesson.scheme)}, {error}", item.id) from error


def make_key(item: Item, request: KeyRequest) -> Key | None:
    """Make an item's key. Whatever its author's code raises becomes an error that names it."""
    try:
        return item.key(request)
    except WorkbookError as error:
        raise WorkbookError(f"exercise {item.id}: {error}") from error
    except Exception as error:
        raise WorkbookError(f"exercise {item.id}: {type(error).__name__}: {error}") from error


def _cell_of(lesson: Lesson, item: Item) -> str:
    marked = rf'^# %%[^\n]* {item.MARKER}="{re.escape(item.id)}"[^\n]*\n(.*?)(?=^# %%|\Z)'
    found = re.search(marked, lesson.source.read_text("utf-8-sig"), re.MULTILINE | re.DOTALL)
    return found[1] if found else ""

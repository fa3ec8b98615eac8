"""Drawing the variants of a lesson's bank that students practice on."""

import json

from autograder.authoring.bank import objectives_in
from autograder.material.build_record import module_digest
from autograder.material.workbook import Lesson
from course_lib.errors import WorkbookError
from course_lib.files import digest, write_atomic
from course_lib.spaced_practice.pools import POOLS, BankProblem, LessonBank, pools_file, read_bank

POOL_SIZE = 30  # a daily round meets one problem about this often in a term, at the very most


def are_pools_current(lesson: Lesson) -> bool:
    path = lesson.keys / POOLS
    if not (path.exists() and lesson.bank.exists()):
        return path.exists() == lesson.bank.exists()
    return read_bank(path).drawn_from == _definition(lesson)


def require_pools(lesson: Lesson) -> None:
    if not are_pools_current(lesson):
        raise WorkbookError(
            f"{lesson.name} has not been built since its bank of problems changed. "
            f"Run `workbook build {lesson.name}`, then try again."
        )


def write_pools(lesson: Lesson) -> None:
    path, problems = lesson.keys / POOLS, lesson.problems()
    if not lesson.bank.exists():
        path.unlink(missing_ok=True)
        return
    with lesson.at_home():
        pools = {problem.id: problem.variants(min(POOL_SIZE, problem.size)) for problem in problems}
    listed = [
        BankProblem(it.id, list(it.objectives), it.section, len(pools[it.id])) for it in problems
    ]
    bank = LessonBank(lesson.name, objectives_in(lesson), listed, _definition(lesson))
    write_atomic(path, pools_file(bank, pools))


def _definition(lesson: Lesson) -> str:
    return digest(json.dumps([module_digest(lesson, lesson.bank), objectives_in(lesson)]).encode())

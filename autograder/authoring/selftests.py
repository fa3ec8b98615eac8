"""The tests that every notebook gets, in any workbook. Each yields the faults that it finds."""

import ast
import linecache
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout, suppress
from functools import cached_property
from io import StringIO
from typing import Any

import nbformat
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from autograder.authoring.key_patterns import choices_in, pattern_faults
from autograder.kinds.item import PRACTICE_SECRET, Checked, Faults, Item
from autograder.material.keys import key_of
from autograder.material.master_cells import master_code
from autograder.material.notebook_files import among_its_files
from autograder.material.student_copies import make_student_copy
from autograder.material.workbook import Lesson
from course_lib.checks.dealing import ID_NAME
from course_lib.checks.key_files import read_keys, scored
from course_lib.checks.keys import Key
from course_lib.checks.reruns.workspace import Workspace
from course_lib.notebook.cells import BEGIN_HIDDEN, BEGIN_SOLUTION, grade_id

USES_ANSWERS = "uses-answers"  # a tag: the cell may fail until the answers above are written


class BuiltNotebook:
    """A notebook as it was built, and the course secrets to try it under."""

    def __init__(self, lesson: Lesson, secrets: Sequence[str]) -> None:
        self.lesson, self.secrets = lesson, secrets
        self.practice = {key.id: key for key in read_keys(lesson.keys)}
        self._grading: dict[tuple[str, str], Key | None] = {}
        self._code = master_code(lesson)

    @cached_property
    def master(self) -> NotebookNode:
        return nbformat.read(self.lesson.master, as_version=4)

    @cached_property
    def student_copy(self) -> NotebookNode:
        return make_student_copy(self.lesson.master)

    def key(self, item: Item, secret: str = PRACTICE_SECRET) -> Any:
        practice, made = self.practice[item.id], self._grading
        if secret == PRACTICE_SECRET:
            return practice
        if (item.id, secret) not in made:
            made[item.id, secret] = key_of(
                self.lesson, item, practice.position, secret, practice, self._code
            )
        return made[item.id, secret]

    def solution(self, item: Checked) -> Any:
        return _answer_in(self.master, item)

    def workspace(self, item: Checked, *, untouched: bool = False) -> Workspace:
        starter = self._code.cell(item.id).starter
        return self._code.workspace(item.id, starter if untouched else None)

    def solution_cell(self, item: Checked) -> ast.Module:
        return _parsed(_source_in(self.master, item))

    def untouched(self, item: Checked) -> Any:
        return _answer_in(self.student_copy, item)


def each_item_passes_its_kinds_tests(built: BuiltNotebook) -> Faults:
    for item in built.lesson.items():
        yield from (f"{item.id}: {fault}" for fault in item.self_test(built))


def no_wrong_answer_passes(built: BuiltNotebook) -> Faults:
    for item in built.lesson.items():
        yield from (f"{item.id}: {fault}" for fault in item.holes(built))


def student_copy_holds_no_solution(built: BuiltNotebook) -> Faults:
    copy = built.student_copy
    nbformat.validate(copy)
    for cell in copy.cells:
        if cell.get("outputs") or BEGIN_SOLUTION in cell.source or BEGIN_HIDDEN in cell.source:
            yield f"The student copy has a solution or an output in `{cell.source[:40]}`."


def no_lesson_cell_needs_an_answer(built: BuiltNotebook) -> Faults:
    answers = {name for key in scored(built.practice.values()) for name in key.names}
    for cell in built.student_copy.cells:
        if cell.cell_type != "code" or grade_id(cell):
            continue
        if USES_ANSWERS in cell.metadata.get("tags", ()):
            continue
        for statement in _parsed(cell.source).body:
            names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
            if ast.unparse(statement).startswith("with when_answered():"):
                names = [node for node in names if isinstance(node.ctx, ast.Store)]
            for name in sorted(answers & {node.id for node in names}):
                yield f"A cell overwrites `{name}`, or uses it outside `with when_answered():`."


def keys_show_no_pattern(built: BuiltNotebook) -> Faults:
    return pattern_faults(choices_in(built.lesson))


SELF_TESTS: list[Callable[[BuiltNotebook], Faults]] = [
    each_item_passes_its_kinds_tests,
    no_wrong_answer_passes,
    student_copy_holds_no_solution,
    no_lesson_cell_needs_an_answer,
    keys_show_no_pattern,
]


def faults_of(lesson: Lesson, secrets: int) -> list[str]:
    built = BuiltNotebook(lesson, [f"secret {number}" for number in range(secrets)])
    with lesson.at_home(), among_its_files(lesson):
        return list(dict.fromkeys(fault for test in SELF_TESTS for fault in test(built)))


def _answer_in(notebook: NotebookNode, item: Checked) -> Any:
    """An exercise's answer, made from the set-up cell and that exercise's cell alone."""
    setup = next(cell.source for cell in notebook.cells if cell.cell_type == "code")
    source = _source_in(notebook, item)
    namespace: dict[str, Any] = {ID_NAME: ""}
    for statement in [*_parsed(setup).body, *_parsed(source).body]:
        # A magic, or a line that tries the answer out on the lesson's data, cannot run here.
        with suppress(NameError, NotImplementedError), redirect_stdout(StringIO()):
            exec(_compiled(statement, source), namespace)
    return namespace.get(item.name)


def _source_in(notebook: NotebookNode, item: Checked) -> str:
    code = (cell for cell in notebook.cells if cell.cell_type == "code")
    return str(next(cell.source for cell in code if grade_id(cell) == item.id))


def _parsed(source: str) -> ast.Module:
    return ast.parse(TransformerManager().transform_cell(source))


def _compiled(statement: ast.stmt, source: str) -> Any:
    """With its source on record, as a notebook's cell has."""
    name = f"<cell {hash(source)}>"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    return compile(ast.Module([statement], []), name, "exec")

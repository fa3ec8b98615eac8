"""Reading an nbgrader master: its cells' metadata, and the regions in their text."""

import ast
import re
from itertools import pairwise
from typing import Any

from autograder.authoring.importing.master import (
    Asked,
    ImportedCell,
    Master,
    fault_in,
    points_in,
    solution_region,
    spaces_of,
    tests_only,
)
from autograder.material.student_copies import HIDDEN_REGION, SOLUTION_REGION
from course_lib.checks.stubs import CODE_HERE, STUB, TEXT_STUB
from course_lib.errors import WorkbookError
from course_lib.notebook.answer_code import parsed
from course_lib.notebook.cell_usage import usage_of
from course_lib.notebook.cells import BEGIN_SOLUTION, grading_fields

# nbgrader looks for these anywhere in a line. Another letter case counts only in a bare comment.
_REGIONS = "SOLUTION|HIDDEN TESTS|MARK SCHEME"
_DELIMITER = re.compile(rf"(BEGIN|END) ({_REGIONS})")
_MISSPELLED = re.compile(r"(?i)^\W*#\W*(BEGIN|END)[ _]*(SOLUTION|HIDDEN[ _]*TESTS?)\W*$")
_MARK_SCHEME = re.compile(r"(?ms)^[ \t]*### BEGIN MARK SCHEME\n(.*?)### END MARK SCHEME\n?")
_AUTOTEST = re.compile(r"(?m)^([ \t]*)#+ *(?:HASHED +)?AUTOTEST\b(.*)$")


def is_nbgrader(cells: list[Any]) -> bool:
    marks = (grading_fields(cell).get(it) for cell in cells for it in ("solution", "grade", "task"))
    return any(marks)


def read_nbgrader(cells: list[Any]) -> Master:
    _require_solutions(cells)
    reader = _Reader()
    for cell in cells:
        reader.take(cell)
    reader.give_tasks_their_cells()
    return reader.master


def _require_solutions(cells: list[Any]) -> None:
    answers = [cell for cell in cells if grading_fields(cell).get("solution")]
    is_released = any("checksum" in grading_fields(cell) for cell in answers)
    stubs = [it for it in answers if CODE_HERE in it.source and STUB in it.source]
    stubs += [it for it in answers if it.source.strip() == TEXT_STUB]
    has_regions = any("BEGIN SOLUTION" in cell.source for cell in answers)
    if not has_regions and stubs and (is_released or len(stubs) == len(answers)):
        raise WorkbookError(
            "this is a student's copy. Import the one with solutions, in the folder source."
        )


class _Reader:
    def __init__(self) -> None:
        self.master = Master("nbgrader")
        self._untested: list[ImportedCell] = []  # answers in code since the last test
        self._tested: Asked | None = None  # the question that a further test would belong to
        self._between: list[str] = []  # given code since that answer, or its last test
        self._tasks: list[ImportedCell] = []

    def take(self, cell: Any) -> None:
        fields, source = grading_fields(cell), _with_our_markers(cell, self.master)
        mark_scheme = "\n".join(_MARK_SCHEME.findall(source)).strip()
        taken = ImportedCell.of(cell, _MARK_SCHEME.sub("", source))
        is_graded = bool(fields.get("grade") or fields.get("task"))
        points = points_in(fields.get("points") or 0, cell.number) if is_graded else 0
        asked = Asked(str(fields.get("grade_id", "")), points, mark_scheme=mark_scheme)
        if fields.get("solution") or BEGIN_SOLUTION in source:
            self._take_answer(taken, asked, is_graded=is_graded)
        elif is_graded and taken.is_code and not fields.get("task"):
            self._take_test(taken, asked)
        elif is_graded:
            self._tasks.append(ImportedCell(mark_scheme, False, cell.number, asked))
            self.master.cells += [taken, self._tasks[-1]]
        else:
            self.master.cells.append(taken)
            self._between += [HIDDEN_REGION.sub("", taken.source)] if taken.is_code else []
        if mark_scheme and not (taken.asked or self.master.cells[-1].asked):
            self.master.note(f"Cell {cell.number} has no answer, so its mark scheme is left out.")

    def give_tasks_their_cells(self) -> None:
        """A task's points go to the answer cell right below it, where that has none of its own."""
        covered = [cell for _, asked in self.master.answers for cell in asked.earlier]
        for task, below in list(pairwise(self.master.cells)):
            is_free = below.asked and not (below.asked.points or below.asked.tests)
            if task in self._tasks and is_free and below not in covered:
                below.asked = task.asked
                self.master.cells.remove(task)

    def _take_answer(self, cell: ImportedCell, asked: Asked, *, is_graded: bool) -> None:
        cell.asked = asked
        if not cell.is_code:
            self.master.cells += _written(cell)
            return
        if BEGIN_SOLUTION not in cell.source:
            first, _, rest = cell.source.partition("\n")
            magic, code = ([first], rest) if first.startswith("%%") else ([], cell.source)
            cell.source = "\n".join([*magic, solution_region([code])])
        self.master.cells.append(cell)
        self._untested = [] if is_graded else [*self._untested, cell]
        self._tested, self._between = None, []

    def _take_test(self, cell: ImportedCell, own: Asked) -> None:
        if self._untested:
            *earlier, answer = self._untested
            assert answer.asked
            self._tested, self._untested = answer.asked, []
            self._tested.earlier = earlier
        elif self._tested is None:
            self._tested = Asked(own.name)
            self.master.cells.append(tests_only(self._tested, cell.number))
        asked = self._tested
        code, autotests = _AUTOTEST.subn(lambda line: line[1] + line[2].strip(), cell.source)
        code = code if autotests else _demanding_all(code, own.points)
        asked.has_assertions &= not autotests
        asked.has_partial_credit |= bool(asked.points and own.points)
        asked.points += own.points
        asked.tests = "\n\n".join([asked.tests, *_needed_by(code, self._between), code]).strip()
        cell.source = _AUTOTEST.sub("", HIDDEN_REGION.sub("", cell.source)).strip()
        cell.is_test, cell.tags = True, []
        self.master.cells.append(cell)


def _needed_by(test: str, given: list[str]) -> list[str]:
    """Take from the given cells those that work out what the test reads."""
    usage = usage_of(test)
    wanted, needed = usage.reads | usage.used_later, list[str]()
    for code in reversed(given):
        usage = usage_of(code)
        if (usage.binds | usage.alters | set(re.findall(r"(\w+)\.fit\w*\(", code))) & wanted:
            wanted = wanted | usage.reads | usage.used_later
            needed.insert(0, code)
    given[:] = [code for code in given if code not in needed]
    return needed


def _written(cell: ImportedCell) -> list[ImportedCell]:
    """Part the text around a single solution from it, since that text is the prompt."""
    parts = SOLUTION_REGION.split(cell.source)
    if len(parts) != 4:
        return [cell]
    before, _, cell.source, after = parts
    around = [
        ImportedCell(it, False, cell.number, attachments=cell.attachments) for it in (before, after)
    ]
    return [around[0], cell, around[1]]


def _with_our_markers(cell: Any, master: Master) -> str:
    lines, opened, is_misspelled = [], "", False
    for line in cell.source.split("\n"):
        if found := _DELIMITER.search(line) or _MISSPELLED.match(line):
            edge, region = found[1].upper(), found[2].upper()
            region = "HIDDEN TESTS" if region.startswith("HIDDEN") else region
            if edge == "BEGIN" and opened:
                raise fault_in(cell.number, f"BEGIN {region} comes before END {opened}.")
            if edge == "END" and opened != region:
                continue  # nbgrader drops such a line too
            opened, is_misspelled = region * (edge == "BEGIN"), found.re is _MISSPELLED
            line = f"{spaces_of(line)}### {edge} {region}"
            if is_misspelled:
                master.note(f"Cell {cell.number} misspells a marker. What it marks is withheld.")
        lines.append(line)
    if opened and not is_misspelled:
        raise fault_in(cell.number, f"BEGIN {opened} has no END {opened}.")
    return "\n".join(lines + [f"### END {opened}"] * bool(opened))


def _demanding_all(code: str, points: float) -> str:
    """Have a test fail if it ends in a number below its points, which nbgrader would award."""
    tree = None if re.search(r"(?m)^\s*[%!]", code) else parsed(code)  # magics move the lines
    last = tree.body[-1] if tree and tree.body else None
    if not isinstance(last, ast.Expr) or last.col_offset or not points:
        return code
    if re.search(r"\b(assert|raise)", code) and not isinstance(last.value, ast.Name):
        return code
    lines = code.split("\n")
    lines[last.lineno - 1] = f"_earned = {lines[last.lineno - 1]}"
    claim = f"assert type(_earned) not in (int, float) or not 0 <= _earned < {points:g}"
    lines.insert(last.end_lineno or last.lineno, claim)
    return "\n".join(lines)

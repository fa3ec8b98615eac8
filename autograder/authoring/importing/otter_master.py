"""Reading an Otter Assign master, in today's syntax or in the one that Otter 5 removed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode

from autograder.authoring.importing.master import (
    Asked,
    ImportedCell,
    Master,
    fault_in,
    hidden_region,
    points_in,
    solution_region,
    tests_only,
)
from autograder.authoring.importing.otter_code import (
    OtterTest,
    read_test,
    settings_in,
    with_our_markers,
    without_ignored,
)
from course_lib.notebook.cells import BEGIN_SOLUTION

_BOUNDARY = re.compile(
    r"(?i)\s*#\s*(?:(BEGIN|END)\s+(QUESTION|PROMPT|SOLUTION|TESTS)|ASSIGNMENT\s+CONFIG)"
)
_FILE_SETTINGS = ("files", "student_files")
_FENCED = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)^[ \t]*```[ \t]*$")
_IGNORED_CELL = re.compile(r"(?i)##\s*ignore\s*##|#\s*ignore\b")
_OLD_SETTINGS = re.compile(r"(?ms)^```[^\n]*\n *BEGIN (QUESTION|ASSIGNMENT) *\n(.*?)^```[ \t]*$")
_OLD_TEST = re.compile(r'(?i)#+\s*(hidden\s*)?test|"""\s*#\s*BEGIN\s*TEST\s*CONFIG')
_OLD_WRITTEN = re.compile(r"(?im)^(<strong>|\*\*)solution:?(</strong>|\*\*):?")
_OTTER_CALL = re.compile(
    r"(?m)^(?:import otter\b|from otter\b|\w+ *= *otter\.Notebook\(|grader\.\w+\(.*\)\s*$).*\n?"
    r"|^[^\n]*# BEGIN PLUGIN(?s:.*?)# END PLUGIN.*"
)


@dataclass
class _Block:
    """The cells of one question that are not its text."""

    settings: dict[str, Any]
    number: int
    parts: dict[str, list[Any]] = field(
        default_factory=lambda: {"PROMPT": [], "SOLUTION": [], "TESTS": []}
    )
    place: int | None = None  # of the answer among the master's cells, once that is known


def is_otter(cells: list[Any]) -> bool:
    return any(_boundary(cell) for cell in _in_todays_syntax(cells))


def read_otter(cells: list[Any]) -> Master:
    master, block, part = Master("Otter"), None, ""
    for cell in _in_todays_syntax(cells):
        edge, name = _boundary(cell) or ("", "")
        if _IGNORED_CELL.match(cell.source):
            master.note(f"Cell {cell.number} is marked IGNORE, and is left out.")
        elif edge == "SETTINGS":
            _take_settings(settings_in(cell.source, cell.number), master)
        elif (edge, name) == ("BEGIN", "QUESTION") and not block:
            block = _Block(settings_in(cell.source, cell.number), cell.number)
        elif block and edge == "BEGIN" and name in block.parts and not part:
            part = name
            block.place = len(master.cells) if name == "SOLUTION" else block.place
        elif edge == "END" and name == part:
            part = ""
        elif block and (edge, name) == ("END", "QUESTION") and not part:
            place = len(master.cells) if block.place is None else block.place
            master.cells[place:place] = _answer_cells(block, master)
            block = None
        elif edge:
            raise fault_in(cell.number, f"# {edge} {name} is out of place.")
        elif block and part:
            block.parts[part].append(cell)
        else:
            master.cells.append(_given(cell, master))
    if block:
        raise fault_in(block.number, "# BEGIN QUESTION has no # END QUESTION.")
    return master


def _boundary(cell: Any) -> tuple[str, str] | None:
    found = _BOUNDARY.match(cell.source) if cell.cell_type == "raw" else None
    return found and ((found[1] or "SETTINGS").upper(), (found[2] or "").upper()) or None


def _in_todays_syntax(cells: list[Any]) -> Iterator[Any]:
    """Give each boundary a raw cell of its own."""
    if any(it.cell_type == "markdown" and _OLD_SETTINGS.search(it.source) for it in cells):
        yield from _from_old_syntax(cells)
        return
    for cell in cells:
        texts = _FENCED.split(cell.source) if cell.cell_type == "markdown" else [cell.source]
        for at, text in enumerate(texts):
            yield _raw(text, cell) if at % 2 else NotebookNode(cell, source=text)


def _from_old_syntax(cells: list[Any]) -> Iterator[Any]:
    """There a question is a text cell with settings, then one solution cell, then its tests."""
    waiting = [cell for cell in cells if cell.source.strip()]
    while waiting:
        cell = waiting.pop(0)
        found = _OLD_SETTINGS.search(cell.source) if cell.cell_type == "markdown" else None
        if not found:
            yield from _old_question("", [cell], cell) if _is_old_written(cell) else [cell]
            continue
        yield NotebookNode(cell, source=cell.source.replace(found[0], ""))
        if found[1] == "ASSIGNMENT":
            yield _raw(f"# ASSIGNMENT CONFIG\n{found[2]}", cell)
            continue
        while waiting and _is_old_prose(waiting[0]):
            yield waiting.pop(0)
        own = [waiting.pop(0)] if waiting and not _OLD_SETTINGS.search(waiting[0].source) else []
        while waiting and (_is_old_test(waiting[0]) or _IGNORED_CELL.match(waiting[0].source)):
            own.append(waiting.pop(0))
        yield from _old_question(found[2], own, cell)


def _old_question(settings: str, cells: list[Any], first: Any) -> Iterator[Any]:
    yield _raw(f"# BEGIN QUESTION\n{settings or 'points: 0'}", first)
    for part, is_test in (("SOLUTION", False), ("TESTS", True)):
        yield _raw(f"# BEGIN {part}", first)
        yield from (cell for cell in cells if _is_old_test(cell) == is_test)
        yield _raw(f"# END {part}", first)
    yield _raw("# END QUESTION", first)


def _is_old_test(cell: Any) -> bool:
    return cell.cell_type == "code" and bool(_OLD_TEST.match(cell.source))


def _is_old_written(cell: Any) -> bool:
    return cell.cell_type == "markdown" and bool(_OLD_WRITTEN.search(cell.source))


def _is_old_prose(cell: Any) -> bool:
    is_other = _is_old_written(cell) or _OLD_SETTINGS.search(cell.source)
    return bool(_IGNORED_CELL.match(cell.source)) or (cell.cell_type != "code" and not is_other)


def _raw(source: str, place: Any) -> NotebookNode:
    return NotebookNode(cell_type="raw", source=source, number=place.number, metadata={})


def _take_settings(settings: dict[str, Any], master: Master) -> None:
    for files in filter(None, map(settings.get, _FILE_SETTINGS)):
        master.files += map(str, files if isinstance(files, list) else [files])
    if unused := ", ".join(str(name) for name in settings if name not in _FILE_SETTINGS):
        master.note(f"These settings of Otter's are not carried over: {unused}.")


def _given(cell: Any, master: Master) -> ImportedCell:
    """A cell outside any solution block. What is marked as a solution there is still withheld."""
    if cell.cell_type != "code":
        return ImportedCell.of(cell)
    taken = ImportedCell.of(cell, _code_of(cell, master))
    taken.asked = Asked("") if BEGIN_SOLUTION in taken.source else None
    return taken


def _code_of(cell: Any, master: Master) -> str:
    source = without_ignored(cell.source)
    if source != cell.source:
        master.note(f"Cell {cell.number} has lines marked IGNORE, which are left out.")
    source, calls = _OTTER_CALL.subn("", source)
    if calls:
        master.note("Lines that call Otter or its plugins are left out.")
    if "# SEED" in source:
        master.note("Lines marked SEED now reach students, so that they draw what you drew.")
    return with_our_markers(source, cell.number)


def _answer_cells(block: _Block, master: Master) -> list[ImportedCell]:
    prompt, solution, tested = (
        [it for it in cells if it.source.strip()] for cells in block.parts.values()
    )
    tests = [read_test(cell) for cell in tested if cell.cell_type == "code"]
    asked = Asked(str(block.settings.get("name", "")), _points_of(block, tests))
    asked.tests = "\n\n".join(hidden_region(it.code) if it.is_hidden else it.code for it in tests)
    stated = [test.points for test in tests]
    weights = [
        it for it in stated if it or (it is None and sum(filter(None, stated)) < asked.points)
    ]
    asked.has_partial_credit = len(weights) > 1 and not block.settings.get("all_or_nothing")
    if any(test.has_message for test in tests):
        master.note("The tests' success and failure messages are left out. Cards say what differs.")
    code, prose = _code_answer(prompt, solution, master), _written_answer(solution)
    text = [ImportedCell.of(cell) for cell in prompt if cell.cell_type != "code"]
    if tests and not block.settings.get("manual"):
        if prose:
            master.note(
                f"The text in the solution of {asked.name}, cell {prose.number}, is left out."
            )
        answers = [code] if code else [tests_only(asked, block.number)]
    else:
        answers = [it for it in (code, prose) if it] or [ImportedCell("", False, block.number)]
    if len(answers) == 2:
        master.note(f"{asked.name} has code and text, which now have half of its points each.")
        asked.points /= 2
        answers[1].asked = Asked(f"{asked.name}_text", asked.points)
    if tests and block.settings.get("manual"):
        master.note(f"{asked.name} is manual, so its tests are left out.")
        asked.tests = ""
    answers[0].asked = asked
    return text + answers


def _code_answer(prompt: list[Any], solution: list[Any], master: Master) -> ImportedCell | None:
    """Join a question's code cells into one."""
    starter, own = ([it for it in cells if it.cell_type == "code"] for cells in (prompt, solution))
    if not (starter or own):
        return None
    code = "\n\n".join(_code_of(cell, master) for cell in own)
    if BEGIN_SOLUTION not in code:
        lines = [line for cell in starter for line in cell.source.split("\n")]
        code = solution_region([code], lines)
        if not starter:
            master.note(f"Cell {own[0].number} marks no line as its solution, so all is withheld.")
    elif starter:
        code = "\n\n".join([solution_region([], starter[0].source.split("\n")), code])
    return ImportedCell.of((own or starter)[0], code)


def _written_answer(solution: list[Any]) -> ImportedCell | None:
    texts = [cell for cell in solution if cell.cell_type != "code"]
    return ImportedCell.of(texts[0], "\n\n".join(cell.source for cell in texts)) if texts else None


def _points_of(block: _Block, tests: list[OtterTest]) -> float:
    """Total a question's points by Otter's rules."""
    match block.settings.get("points"):
        case None:
            stated = [test.points for test in tests]
            return sum(filter(None, stated)) or float(None in stated or not tests)
        case list(each):
            return sum(points_in(points, block.number) for points in each)
        case dict(rule):
            return points_in(rule.get("each", 1), block.number) * len(tests)
        case total:
            return points_in(total, block.number)

"""Which statements of a referee exercise's report are sound, going by the solution."""

import ast
from collections.abc import Iterator
from typing import Any

from course_lib.notebook.cells import BEGIN_SOLUTION, END_SOLUTION
from course_lib.tutor.flow import header
from course_lib.tutor.program import LOOPS, names_in
from course_lib.tutor.report import wording


def report_statements(cell: str, is_sound: bool = False) -> dict[str, list[str]]:
    """Only the report's own code, which students have. Sound is what the solution also does."""
    try:
        report, solution = map(ast.parse, cell.partition(END_SOLUTION)[0].split(BEGIN_SOLUTION))
    except (SyntaxError, ValueError):  # the build says what is wrong with the cell
        return {}
    own = names_in(report, ast.Store) - {n.arg for n in ast.walk(report) if isinstance(n, ast.arg)}
    found: dict[str, list[str]] = {"sound": [], "flawed": []}
    for statement, loops in _statements(report, 0):
        if worked := [part for part in header(statement) if not _is_target(part)]:
            is_kept = is_sound or any(_same(worked[-1], node, own) for node in ast.walk(solution))
            found["sound" if is_kept else "flawed"].append(wording(statement, loops))
    return found


def _statements(node: ast.AST, loops: int) -> Iterator[tuple[ast.stmt, int]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child, loops
            yield from _statements(child, loops + isinstance(child, LOOPS))


def _is_target(node: Any) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)


def _same(given: Any, other: Any, own: set[str]) -> bool:
    """The solution may rename the report's own variables, or write their values out."""
    if isinstance(given, ast.Name) and given.id in own:
        return True
    if type(given) is not type(other):
        return False
    if isinstance(given, list):
        pairs = zip(given, other, strict=False)
        return len(given) == len(other) and all(_same(a, b, own) for a, b in pairs)
    if isinstance(given, ast.AST):
        return all(_same(part, getattr(other, name), own) for name, part in ast.iter_fields(given))
    return bool(given == other)

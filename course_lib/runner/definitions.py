"""Which parts of a broken cell are still worth running."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

_WORK = (ast.Call, ast.Await, ast.comprehension, ast.Mult, ast.Pow)
_NEW_STATEMENT = re.compile(r"^(?=[\w@%!])", re.MULTILINE)
_MAX_LINES_JOINED = 20


def is_definition(node: ast.stmt) -> bool:
    """A function, class, import or constant: safe to run even though the line above it failed."""
    match node:
        case ast.FunctionDef() | ast.ClassDef() | ast.Import() | ast.ImportFrom():
            return True
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            works = any(isinstance(part, _WORK) for part in ast.walk(value))
            return isinstance(value, ast.Lambda) or not works
    return False


def names_defined(node: ast.stmt) -> list[str]:
    """The names that an import, a `def` or a `class` binds."""
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return [node.name]
        case ast.Import() | ast.ImportFrom():
            return [alias.asname or alias.name.partition(".")[0] for alias in node.names]
    return []


def definitions_in(source: str) -> Iterator[str]:
    """The source of each definition in a cell that cannot be parsed as a whole."""
    pieces = _NEW_STATEMENT.split(source)
    start = 0
    while start < len(pieces):
        text, nodes, start = _next_statement(pieces, start)
        if nodes and all(is_definition(node) for node in nodes):
            yield text


def _next_statement(pieces: list[str], start: int) -> tuple[str, list[ast.stmt], int]:
    # A decorator, a long string or an open bracket carries a statement past an unindented line.
    for end in range(start + 1, min(len(pieces), start + _MAX_LINES_JOINED) + 1):
        text = "".join(pieces[start:end])
        with suppress(SyntaxError, ValueError):
            return text, ast.parse(text).body, end
    return "", [], start + 1

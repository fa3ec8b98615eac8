"""Finding the statements of a function that only check or print, and so cannot shape its result."""

import ast
import dis
import linecache
from functools import lru_cache
from types import CodeType

_REPORTERS = ("print", "pprint", "display", "warn", "debug", "info", "warning")
# Inside a `print` or an `assert`, these would carry a value out of it.
_STORING = {"append", "extend", "insert", "add", "update", "setdefault", "fill", "put", "copyto"}
_STORING |= {"__setitem__", "setattr", "exec"}
Span = tuple[tuple[int, int], tuple[int, int]]  # a first and a last line and column


def is_in_self_check(function: CodeType, place: dis.Positions | None, draws: bool) -> bool:
    """Whether this place in a function's code belongs to such a statement."""
    if place is None or place.lineno is None or place.col_offset is None:
        return False
    lines, at = tuple(linecache.getlines(function.co_filename)), (place.lineno, place.col_offset)
    spans = _spans(lines, function.co_name, function.co_firstlineno, draws)
    return any(start <= at < end for start, end in spans)


@lru_cache(maxsize=64)
def _spans(lines: tuple[str, ...], name: str, first_line: int, draws: bool) -> list[Span]:
    try:
        tree = ast.parse("".join(lines))
    except (SyntaxError, ValueError):
        return []
    return [
        ((it.lineno, it.col_offset), (it.end_lineno or 0, it.end_col_offset or 0))
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef) and node.name == name
        if min([node.lineno, *(it.lineno for it in node.decorator_list)]) == first_line
        for it in _self_checks(node, draws)
    ]


def _self_checks(function: ast.FunctionDef, draws: bool) -> list[ast.stmt]:
    """The checks themselves, and the statements that set names which only they read."""
    nodes = list(ast.walk(function))
    statements = [it for it in nodes[1:] if isinstance(it, ast.stmt) and not _stores(it)]
    reads = [it for it in nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Load)]
    shared = {n for it in nodes if isinstance(it, ast.Global | ast.Nonlocal) for n in it.names}
    # A call can draw though nobody reads what it returns.
    feeders = [
        it
        for it in statements
        if _names_set(it) and not (draws and _names_set(it).isdisjoint(r.id for r in reads))
    ]
    checks = [it for it in statements if _only_checks(it)]
    while True:
        idle = {node for statement in (*checks, *feeders) for node in ast.walk(statement)}
        needed = shared | {read.id for read in reads if read not in idle}
        kept = [it for it in feeders if not _names_set(it) & needed]
        if len(kept) == len(feeders):
            return checks + feeders
        feeders = kept


def _only_checks(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assert() | ast.Raise() | ast.Pass():
            return True
        case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name))):
            return name in _REPORTERS or name.startswith("assert_")
        case ast.If(body=body, orelse=orelse):
            return all(map(_only_checks, [*body, *orelse]))
    return False


def _names_set(statement: ast.stmt) -> set[str]:
    """The names that a statement sets, if that is all that it does."""
    match statement:
        case ast.Assign(targets):
            parts = [part for target in targets for part in ast.walk(target)]
            if not any(isinstance(part, ast.Subscript | ast.Attribute) for part in parts):
                return {part.id for part in parts if isinstance(part, ast.Name)}
        case ast.AnnAssign(ast.Name(name)) | ast.FunctionDef(name=name):
            return {name}
        case ast.ImportFrom(names=aliases):
            return {alias.asname or alias.name for alias in aliases}
    return set()


def _stores(statement: ast.stmt) -> bool:
    """Whether an expression in it keeps a value somewhere."""
    for node in ast.walk(statement):
        match node:
            case ast.NamedExpr() | ast.keyword(arg="out"):
                return True
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name in _STORING:
                return True
    return False

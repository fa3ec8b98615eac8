"""Compiles a program with edits made, and with calls that count its work and note its values."""

import ast
from collections.abc import Collection, Mapping
from types import CodeType
from typing import Any

from course_lib.tutor.program import Program, callee

FILENAME = "<the tutor's copy>"
Changes = Mapping[Any, Any]  # for a node, the node or the statements that take its place

_ENDLESS_OR_HUGE = {"count", "cycle", "combinations", "permutations", "product"}
_NEVER_KEPT = {"pop", "next", "locals", "vars", "eval", "super", "sample", "resample"}
_DECORATION = [
    "annotate",
    "axhline",
    "axvline",
    "close",
    "colorbar",
    "grid",
    "legend",
    "savefig",
    "savetxt",
    "set",
    "set_title",
    "set_xlabel",
    "set_xticklabels",
    "set_xticks",
    "set_ylabel",
    "show",
    "sleep",
    "suptitle",
    "text",
    "tight_layout",
    "title",
    "to_csv",
    "xlabel",
    "xticks",
    "ylabel",
]
_PLACE = {"lineno": 1, "col_offset": 0, "end_lineno": 1, "end_col_offset": 0}


def is_decoration(statement: Any) -> bool:
    """Whether a statement only labels, shows or saves something. Copies leave these out."""
    return isinstance(statement, ast.Expr) and callee(statement.value) in _DECORATION


def has_value(node: Any) -> bool:
    """Whether a node is an expression that could be passed to a function as it stands."""
    if isinstance(node, ast.Tuple) and any(isinstance(part, ast.Slice) for part in node.elts):
        return False
    loaded = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    partial = isinstance(node, ast.Slice | ast.Starred | ast.FormattedValue | ast.Constant)
    return isinstance(node, ast.expr) and loaded and not partial


class Rewriter:
    """Only the path to a change is built anew; the rest of the tree is shared between copies."""

    def __init__(self, program: Program, watched: Collection[Any]) -> None:
        self._program, self._watched = program, watched
        self._numbers = {node: number for number, node in enumerate(program.nodes)}
        self._built: dict[Any, Any] = {}
        self._changes: dict[Any, Any] = {}
        self._stale: set[Any] = set()
        self._made: set[Any] = set()

    def compile(self, changes: Changes) -> CodeType:
        self._changes, self._made = dict(changes), set()
        self._stale = {*changes}.union(*map(self._program.ancestors, changes))
        return compile(self._build(self._program.tree), FILENAME, "exec")

    def compile_borrowed(self) -> CodeType:
        return compile(self._build(ast.Module(self._program.borrowed, [])), "<helper>", "exec")

    def _build(self, node: Any) -> Any:
        if not isinstance(node, ast.AST) or not node._fields and not node._attributes:
            return node
        stale = node in self._stale
        if not stale and node in self._built:
            return self._built[node]
        is_wrapped = node in self._made
        new = self._changes.pop(node, node)  # once only: what replaces a node may contain it
        if new is not node:
            self._made.add(node)
        built: Any = self._block(new) if isinstance(new, list) else self._copy(new)
        if is_wrapped:
            return built
        if stale and (has_value(node) or has_value(new)):
            built = _hook("_limit_", node, self._numbers[node], built)
        if node in self._watched:
            built = _hook("_note_", node, self._numbers[node], built)
        if not stale and node in self._numbers:
            self._built[node] = built
        return built

    def _block(self, statements: list[Any]) -> list[Any]:
        block = []
        for statement in statements:
            built = self._build(statement)
            block.append(ast.Expr(_hook("_tick_", statement), **_place(statement)))
            block += built if isinstance(built, list) else [built]
        return block

    def _copy(self, node: Any) -> Any:
        if is_decoration(node):
            return ast.Pass(**_place(node))
        if isinstance(node, ast.pattern):
            return node
        fields: dict[str, Any] = {}
        for name, part in ast.iter_fields(node):
            if name in ("annotation", "returns") and not isinstance(node, ast.AnnAssign):
                continue
            if not isinstance(part, list):
                fields[name] = self._build(part)
            elif part and isinstance(part[0], ast.stmt):
                fields[name] = self._block(part)
            else:
                fields[name] = [self._build(item) for item in part]
        new = type(node)(**fields, **(_place(node) if node._attributes else {}))
        match new:
            case ast.comprehension():
                new.ifs.insert(0, _hook("_tick_", node.iter))
            case ast.BinOp(op=ast.Pow()) if not isinstance(new.right, ast.Constant):
                new.right = _hook("_exponent_", node, new.right)
            case ast.Call() if callee(node) in _ENDLESS_OR_HUGE:
                return _hook("_counted_", node, new)
            case ast.Call() if hasattr(node, "lineno") and callee(node) not in _NEVER_KEPT:
                new.func = _hook("_memo_", node, str(_place(node)), new.func)
        return new


def _place(node: Any) -> dict[str, Any]:
    return {name: getattr(node, name) for name in _PLACE} if hasattr(node, "lineno") else _PLACE


def _hook(name: str, at: Any, *arguments: Any) -> ast.Call:
    place = _place(at)
    given = [a if isinstance(a, ast.AST) else ast.Constant(a, **place) for a in arguments]
    return ast.Call(ast.Name(name, ast.Load(), **place), given, [], **place)  # type: ignore[arg-type]

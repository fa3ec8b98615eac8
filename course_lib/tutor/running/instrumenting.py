"""Compiles a mutant, with calls added that note its values and stop it if it runs away."""

import ast
from collections.abc import Collection, Mapping
from types import CodeType
from typing import Any

from course_lib.tutor.program import LOOPS, ParsedProgram, Replacements, callee

FILENAME = "<the tutor's copy>"
LARGEST = 2_000  # that a mutant may make an integer or a length, if the student's was small

_ENDLESS_OR_HUGE = {"count", "cycle", "combinations", "permutations", "product"}
_ALLOCATING = {"arange", "linspace", "zeros", "ones", "empty", "eye", "identity", "full"}
_DECORATION = (
    "annotate axhline axvline close colorbar display grid legend savefig savetxt set set_title "
    "set_xlabel set_xticklabels set_xticks set_ylabel set_option show sleep suptitle text "
    "tight_layout title to_csv xlabel xticks ylabel"
)
_NOWHERE = {"lineno": 1, "col_offset": 0, "end_lineno": 1, "end_col_offset": 0}


def is_decoration(statement: Any) -> bool:
    """Whether a statement only labels, shows or saves something. Copies leave these out."""
    return isinstance(statement, ast.Expr) and callee(statement.value) in _DECORATION.split()


def has_value(node: Any) -> bool:
    """Whether a node is an expression that could be passed to a function as it stands."""
    if isinstance(node, ast.Tuple) and any(isinstance(part, ast.Slice) for part in node.elts):
        return False
    loaded = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    partial = isinstance(node, ast.Slice | ast.Starred | ast.FormattedValue | ast.Constant)
    return isinstance(node, ast.expr) and loaded and not partial


class Instrumenter:
    """Only the path to a replacement is built anew; mutants share the rest of the tree.

    A watched expression notes its value, and so does a watched variable as it is assigned. A
    watched statement notes that it ran, and an `except` what it caught. `sizes` says how large each
    of the student's own values was.
    """

    def __init__(
        self, program: ParsedProgram, watched: Collection[Any], sizes: Mapping[Any, int]
    ) -> None:
        self._program, self._watched, self._sizes = program, watched, sizes
        self._numbers = {node: number for number, node in enumerate(program.nodes)}
        self._built: dict[Any, Any] = {}
        self._waiting: dict[Any, Any] = {}
        self._stale: set[Any] = set()
        self._replaced: set[Any] = set()

    def compile(self, replacements: Replacements) -> CodeType:
        self._waiting, self._replaced = dict(replacements), set()
        self._stale = {*replacements}.union(*map(self._program.ancestors, replacements))
        return compile(self._build(self._program.tree), FILENAME, "exec")

    def _build(self, node: Any) -> Any:
        if not isinstance(node, ast.AST) or not node._fields and not node._attributes:
            return node
        stale = node in self._stale
        if not stale and node in self._built:
            return self._built[node]
        is_within_its_replacement = node in self._replaced
        new = self._waiting.pop(node, node)
        if new is not node:
            self._replaced.add(node)
        built: Any = self._block(new) if isinstance(new, list) else self._copy(new)
        if is_within_its_replacement:
            return built
        if stale and (has_value(node) or has_value(new)):
            built = _hook("_limit_", node, LARGEST + 10 * self._sizes.get(node, 0), built)
        if node in self._watched and has_value(node):
            built = _hook("_note_", node, self._numbers[node], built)
        if not stale and node in self._numbers:
            self._built[node] = built
        return built

    def _block(self, statements: list[Any]) -> list[Any]:
        block = []
        for statement in statements:
            built = self._build(statement)
            block += self._noting(statement, True)
            block += built if isinstance(built, list) else [built]
            match statement:
                case ast.Assign(targets=targets):
                    block += self._noting_names(targets)
                case ast.AugAssign(target=target) | ast.AnnAssign(target=target, value=ast.expr()):
                    block += self._noting_names([target])
        return block

    def _noting(self, node: Any, value: Any) -> list[Any]:
        if node not in self._watched:
            return []
        return [ast.Expr(_hook("_note_", node, self._numbers[node], value), **_position(node))]

    def _noting_names(self, targets: list[Any]) -> list[Any]:
        names = [n for t in targets for n in getattr(t, "elts", [t]) if isinstance(n, ast.Name)]
        read = [(name, ast.Name(name.id, ast.Load(), **_position(name))) for name in names]
        return [note for name, value in read for note in self._noting(name, value)]

    def _copy(self, node: Any) -> Any:
        if is_decoration(node):
            return ast.Pass(**_position(node))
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
        new = type(node)(**fields, **(_position(node) if node._attributes else {}))
        if isinstance(new, LOOPS):
            counters = self._noting_names([node.target] if isinstance(node, ast.For) else [])
            new.body[:0] = [ast.Expr(_hook("_tick_", node), **_position(node)), *counters]
        match new:
            case ast.ExceptHandler():
                new.body[:0] = self._noting(node, _hook("_caught_", node))
            case ast.comprehension():
                new.ifs.insert(0, _hook("_tick_", node.iter))
            case ast.BinOp(op=ast.Pow()) if not isinstance(new.right, ast.Constant):
                new.right = _hook(
                    "_limit_", node, LARGEST + 10 * self._sizes.get(node.right, 0), new.right
                )
            case ast.Call() if callee(node) in _ALLOCATING:
                new.args = [_hook("_size_", node, a) if has_value(a) else a for a in new.args]
            case ast.Call() if callee(node) in _ENDLESS_OR_HUGE:
                return _hook("_counted_", node, new)
        return new


def _position(node: Any) -> dict[str, Any]:
    return {name: getattr(node, name) for name in _NOWHERE} if hasattr(node, "lineno") else _NOWHERE


def _hook(name: str, at: Any, *arguments: Any) -> ast.Call:
    place = _position(at)
    given = [a if isinstance(a, ast.AST) else ast.Constant(a, **place) for a in arguments]
    return ast.Call(ast.Name(name, ast.Load(), **place), given, [], **place)  # type: ignore[arg-type]

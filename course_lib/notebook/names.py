"""Which top-level names a piece of code sets, and which it needs from other cells."""

import ast
import builtins
from collections.abc import Sequence

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension)


def names_bound(node: ast.AST) -> set[str]:
    """`table["new"] = ...` counts as setting `table`."""
    match node:
        case ast.alias():
            return {node.asname or node.name.partition(".")[0]}
        case ast.Name(ctx=ast.Store()):
            return {node.id}
        case ast.Subscript(ctx=ast.Store(), value=ast.Name(id=name)):
            return {name}
        case _ if isinstance(node, _SCOPES):
            return {node.name} if hasattr(node, "name") else set()
    return {name for child in ast.iter_child_nodes(node) for name in names_bound(child)}


def names_needed(node: ast.AST) -> set[str]:
    match node:
        case ast.Name(ctx=ast.Load()):
            return {node.id} - vars(builtins).keys()
    needed = {name for child in ast.iter_child_nodes(node) for name in names_needed(child)}
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        inside = list(ast.walk(node))
        needed -= {part.arg for part in inside if isinstance(part, ast.arg)}
        needed -= {p.id for p in inside if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)}
    return needed


def suppliers(wanted: set[str], candidates: Sequence[ast.AST], at_hand: set[str]) -> list[int]:
    """The positions of the candidates that set `wanted`, and of those that they need in turn."""
    chosen: set[int] = set()
    wanted = wanted - at_hand
    while more := {i for i, c in enumerate(candidates) if names_bound(c) & wanted} - chosen:
        chosen |= more
        wanted |= {name for i in more for name in names_needed(candidates[i])} - at_hand
    return sorted(chosen)
